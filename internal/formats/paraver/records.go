package paraver

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/stint/stint/internal/formats"
)

// Every record starts kind:cpu:application:task:thread:time.
const (
	stateRecord   = 1 // then end:state
	eventRecord   = 2 // then type:value, repeated
	messageRecord = 3 // then a second time, the same six for the receiver, and size:tag

	timeField = 5
)

// A batch is records on their way from the goroutine that parses them to the one that reduces them.
type batch struct {
	fields  []uint64 // of all records
	records []record
}

type record struct {
	line, end int // where its fields end
}

// batchFields makes a batch large enough that handing it over costs little, and small enough for a core's cache.
const batchFields = 16 << 10

// A recordParser parses the lines that follow the header.
type recordParser struct {
	lines  *formats.Lines
	end    uint64 // as the header states it
	latest uint64
	cut    bool // the file ends within a record
	done   bool
}

// fill parses the next lines into a batch. If it fails, the batch has the records before the fault.
func (p *recordParser) fill(b *batch) error {
	b.fields, b.records = b.fields[:0], b.records[:0]
	for len(b.fields) < batchFields {
		if p.done = !p.lines.Next(); p.done {
			return nil
		}
		line := bytes.TrimSpace(p.lines.Bytes())
		if len(line) == 0 || line[0] == '#' || line[0] == 'c' || line[0] == 'i' { // comments and communicators
			continue
		}
		all, err := parseFields(b.fields, line)
		fields := all[len(b.fields):]
		if err == nil {
			err = checkLength(fields)
		}
		if p.lines.Cut() && (err != nil || max(p.latest, lastTime(fields)) < p.end) {
			p.cut, p.done = true, true
			return nil
		}
		if err != nil {
			p.done = true
			return p.lines.Errorf("%w", err)
		}
		p.latest = max(p.latest, lastTime(fields))
		b.fields, b.records = all, append(b.records, record{p.lines.Number(), len(all)})
	}
	return nil
}

// parseFields is the inner loop of reading a trace.
func parseFields(fields []uint64, line []byte) ([]uint64, error) {
	const safeDigits = 19
	start, value := 0, uint64(0)
	for at, c := range line {
		if digit := c - '0'; digit <= 9 {
			value = value*10 + uint64(digit)
			continue
		}
		if c != ':' || uint(at-start-1) >= safeDigits {
			return parseRareFields(fields, line[start:])
		}
		fields, start, value = append(fields, value), at+1, 0
	}
	if uint(len(line)-start-1) >= safeDigits {
		return parseRareFields(fields, line[start:])
	}
	return append(fields, value), nil
}

// parseRareFields takes 20 digits, and negative numbers such as tags, in two's complement.
func parseRareFields(fields []uint64, rest []byte) ([]uint64, error) {
	for field := range bytes.SplitSeq(rest, []byte(":")) {
		if value, err := strconv.ParseUint(string(field), 10, 64); err == nil {
			fields = append(fields, value)
		} else if value, err := strconv.ParseInt(string(field), 10, 64); err == nil {
			fields = append(fields, uint64(value))
		} else {
			return fields, fmt.Errorf("%.30q is not a whole number of 64 bits", field)
		}
	}
	return fields, nil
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
