package paraver

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

func readTrace(files map[kind][]*formats.File, extraTypes []uint, groupLimit int) (*trial.Trial, error) {
	r := newReducer(extraTypes)
	if err := r.read(files); err != nil {
		return nil, err
	}
	r.addSilentThreads()
	groups := r.groups(groupLimit)
	r.finish()
	r.offerTraces(files, groups)
	return r.trial, nil
}

func (r *reducer) read(files map[kind][]*formats.File) error {
	file := files[trace][0]
	err := r.readCompanions(file, files)
	if err != nil {
		return err
	}
	err = file.ReadLines(func(lines *formats.Lines) error {
		for lines.Next() && !bytes.HasPrefix(bytes.TrimSpace(lines.Bytes()), []byte("#Paraver")) {
			continue // a job's output
		}
		if r.header, err = parseHeader(string(bytes.TrimSpace(lines.Bytes()))); err != nil {
			return lines.Errorf("%w", err)
		}
		r.threads = make([]*thread, r.header.threads)
		return r.readRecords(file, lines)
	})
	if errors.Is(err, io.ErrUnexpectedEOF) && r.latest > 0 { // of a gzip stream
		r.cutShort(file.Errorf)
		return nil
	}
	return err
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

// readRecords parses on one core and reduces on another, as the two take about as long.
func (r *reducer) readRecords(file *formats.File, lines *formats.Lines) error {
	const batches = 8
	empty, full := make(chan *batch, batches), make(chan *batch, batches)
	for range batches {
		empty <- &batch{}
	}
	var fault error
	go func() {
		defer close(empty)
		for b := range full {
			if fault = r.addBatch(file, b); fault != nil {
				return
			}
			empty <- b
		}
	}()
	parser := recordParser{lines: lines, end: r.header.end}
	var damage error
	for b := range empty { // which ends when the reducer has
		if !parser.done {
			damage = parser.fill(b)
			if full <- b; parser.done {
				close(full)
			}
		}
	}
	switch r.latest = parser.latest; {
	case fault != nil || damage != nil:
		return cmp.Or(fault, damage)
	case parser.cut:
		r.cutShort(lines.Errorf)
	case r.latest < r.header.end-r.header.end/100:
		r.trial.Warn("%v", lines.Errorf("the records end at %g s of %g s, so the trace may be cut short", r.seconds(r.latest), r.seconds(r.header.end)))
	}
	return nil
}

func (r *reducer) addBatch(file *formats.File, b *batch) error {
	start := 0
	for _, record := range b.records {
		if err := r.add(b.fields[start:record.end]); err != nil {
			return fmt.Errorf("%s:%d: %w", file.Path, record.line, err)
		}
		start = record.end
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
