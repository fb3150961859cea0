package paraver

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Every record starts kind:cpu:application:task:thread:time.
const (
	stateRecord   = 1 // then end:state
	eventRecord   = 2 // then type:value, repeated
	messageRecord = 3 // then a second time, the same six for the receiver, and size:tag

	timeField = 5
)

func readTrace(files map[kind][]*formats.File, extraTypes []uint) (*trial.Trial, error) {
	file := files[trace][0]
	r := newReducer(extraTypes)
	err := r.readCompanions(file, files)
	if err != nil {
		return nil, err
	}
	err = file.ReadLines(func(lines *formats.Lines) error {
		for lines.Next() && !bytes.HasPrefix(bytes.TrimSpace(lines.Bytes()), []byte("#Paraver")) {
			continue // a job's output
		}
		if r.header, err = parseHeader(string(bytes.TrimSpace(lines.Bytes()))); err != nil {
			return lines.Errorf("%w", err)
		}
		r.threads = make([]*thread, r.header.threads)
		return r.readRecords(lines)
	})
	if errors.Is(err, io.ErrUnexpectedEOF) && r.latest > 0 { // of a gzip stream
		r.cutShort(file.Errorf)
	} else if err != nil {
		return nil, err
	}
	r.finish()
	return r.trial, nil
}

func (r *reducer) readCompanions(file *formats.File, given map[kind][]*formats.File) (err error) {
	if pcf := companion(file, given[names], ".pcf"); pcf == nil {
		r.trial.Warn("%s: there is no .pcf file of the same stem, so regions and counters have numbers for names", file.Path)
	} else if r.names, err = readDictionary(r.trial, pcf); err != nil {
		return err
	}
	if row := companion(file, given[layout], ".row"); row != nil {
		r.labels, err = readLayout(row)
	}
	return err
}

func (r *reducer) readRecords(lines *formats.Lines) error {
	var fields []uint64
	for lines.Next() {
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 || line[0] == '#' || line[0] == 'c' || line[0] == 'i' { // comments and communicators
			continue
		}
		var err error
		fields, err = parseFields(fields[:0], line)
		if err == nil {
			err = checkLength(fields)
		}
		if lines.Cut() && (err != nil || max(r.latest, lastTime(fields)) < r.header.end) {
			r.cutShort(lines.Errorf)
			return nil
		}
		if err == nil {
			err = r.add(fields)
		}
		if err != nil {
			return lines.Errorf("%w", err)
		}
	}
	if r.latest < r.header.end-r.header.end/100 {
		r.trial.Warn("%v", lines.Errorf("the records end at %g s of %g s, so the trace may be cut short", r.seconds(r.latest), r.seconds(r.header.end)))
	}
	return nil
}

// cutShort ends the profile at the last record, and says so once.
func (r *reducer) cutShort(errorf func(string, ...any) error) {
	if !r.trial.Incomplete {
		r.trial.Incomplete, r.header.end = true, r.latest
		r.trial.Warn("%v", errorf("the trace is cut short; the profile is of its first %g s", r.seconds(r.latest)))
	}
}

// parseFields is the inner loop of reading a trace.
func parseFields(fields []uint64, line []byte) ([]uint64, error) {
	const safeDigits = 19
	for at := 0; at <= len(line); at++ {
		start, value := at, uint64(0)
		for ; at < len(line) && line[at]-'0' <= 9; at++ {
			value = value*10 + uint64(line[at]-'0')
		}
		if at == start || at-start > safeDigits || at < len(line) && line[at] != ':' {
			field, _, _ := bytes.Cut(line[start:], []byte(":"))
			var err error
			if value, err = parseRareField(string(field)); err != nil {
				return fields, err
			}
			at = start + len(field)
		}
		fields = append(fields, value)
	}
	return fields, nil
}

// parseRareField takes 20 digits, and negative numbers such as tags, in two's complement.
func parseRareField(field string) (uint64, error) {
	if value, err := strconv.ParseUint(field, 10, 64); err == nil {
		return value, nil
	}
	if value, err := strconv.ParseInt(field, 10, 64); err == nil {
		return uint64(value), nil
	}
	return 0, fmt.Errorf("%.30q is not a whole number of 64 bits", field)
}

func checkLength(fields []uint64) error {
	switch kind, n := fields[0], len(fields); {
	case kind == stateRecord && n != 8:
		return fmt.Errorf("a state has 8 fields, not %d", n)
	case kind == eventRecord && (n < 8 || n%2 != 0):
		return errors.New("an event lacks its type or its value")
	case kind == messageRecord && n != 15:
		return fmt.Errorf("a message has 15 fields, not %d", n)
	case kind < stateRecord || kind > messageRecord+1 || n <= timeField: // old traces have collectives as kind 4
		return fmt.Errorf("no record is of kind %d with %d fields", kind, n)
	}
	return nil
}

func lastTime(fields []uint64) uint64 {
	if fields[0] == stateRecord {
		return fields[timeField+1]
	}
	return fields[timeField]
}
