package perf

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/stint/stint/internal/formats"
)

// The fields that a sample may have, as perf_event_open(2) numbers them.
const (
	sampleIP = 1 << iota
	sampleTID
	sampleTime
	sampleAddr
	sampleRead
	sampleCallchain
	sampleID
	sampleCPU
	samplePeriod
	sampleStreamID
	sampleRaw
	sampleBranchStack
	sampleRegsUser
	sampleStackUser
	_
	_
	sampleIdentifier
)

// The fields of the counters' values within a sample.
const (
	readTimeEnabled = 1 << iota
	readTimeRunning
	readID
	readGroup
	readLost
)

const (
	flagInherit, flagFrequency, flagIDAll, flagNoUserChain = 1 << 1, 1 << 10, 1 << 18, 1 << 22

	branchCallStack, branchHardwareIndex, branchCounters = 1 << 11, 1 << 17, 1 << 19

	firstAttrSize = 64
)

// An attr is how an event was opened, which settles the layout of its records.
type attr struct {
	*event
	period, fields, readFormat, flags uint64
	branchFormat, userRegisters       uint64
}

func (d *dataFile) addAttr(fields []byte, ids *cursor) error {
	if len(d.attrs) == maxEvents {
		return fmt.Errorf("the events are %w of %d", formats.ErrOverLimit, maxEvents)
	}
	c := cursor{rest: fields}
	kind, _, config := c.u32(), c.u32(), c.u64()
	a := &attr{event: &event{name: builtInName(kind, config)}, period: c.u64(), fields: c.u64(), readFormat: c.u64(), flags: c.u64()}
	c.words(3)
	a.branchFormat, a.userRegisters = c.u64(), c.u64()
	a.hasPeriod = a.fields&(samplePeriod|sampleRead) != 0 || a.flags&flagFrequency == 0
	for len(ids.rest) > 0 {
		d.byID[ids.u64()] = a
	}
	d.attrs, d.events = append(d.attrs, a), append(d.events, a.event)
	return nil
}

// builtInName serves where a file has lost perf's own names, which come after the samples.
func builtInName(kind uint32, config uint64) string {
	names := [][]string{
		{"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses", "bus-cycles", "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"},
		{"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults", "major-faults", "alignment-faults", "emulation-faults"},
	}
	if kind < uint32(len(names)) && config < uint64(len(names[kind])) {
		return names[kind][config]
	}
	return fmt.Sprintf("event %d/%#x", kind, config)
}

// offsetAfter returns where a field starts, given those that may precede it.
func (a *attr) offsetAfter(fields uint64) int { return 8 * bits.OnesCount64(a.fields&fields) }

// attrOfSample relies on perf, which has all events put their id in the same place.
func (d *dataFile) attrOfSample(body []byte) (*attr, error) {
	if len(d.attrs) == 0 {
		return nil, errors.New("a sample comes before any event is described")
	}
	first, at := d.attrs[0], 0
	if len(d.attrs) == 1 || first.fields&(sampleIdentifier|sampleID) == 0 {
		return first, nil
	} else if first.fields&sampleIdentifier == 0 {
		at = first.offsetAfter(sampleIP | sampleTID | sampleTime | sampleAddr)
	}
	c := cursor{rest: body[min(at, len(body)):]}
	switch id := c.u64(); {
	case d.byID[id] != nil:
		return d.byID[id], nil
	case id == 0 && !c.short: // perf made the sample itself
		return first, nil
	}
	return nil, errors.New("a sample is of no event that the file describes")
}

// timeOf returns the time at the end of a record other than a sample.
func (d *dataFile) timeOf(body []byte) uint64 {
	if len(d.attrs) == 0 || len(body) < 8 {
		return 0
	}
	a := d.attrs[0]
	if own := d.byID[binary.LittleEndian.Uint64(body[len(body)-8:])]; own != nil && a.fields&sampleIdentifier != 0 {
		a = own
	}
	at := len(body) - a.offsetAfter(sampleTime|sampleID|sampleStreamID|sampleCPU|sampleIdentifier)
	if a.fields&sampleTime == 0 || at < 0 {
		return 0
	}
	return binary.LittleEndian.Uint64(body[at:])
}

// isTimed reports whether all records tell their time. If not, their order in the file stands for it.
func (d *dataFile) isTimed() bool {
	return len(d.attrs) > 0 && d.attrs[0].fields&sampleTime != 0 && d.attrs[0].flags&flagIDAll != 0
}

// A sample's slices alias its record.
type sample struct {
	task             taskID
	ip, time, period uint64
	counters         []byte // each has so many bytes as the stride, and starts with its value
	stride, idAt     int
	chain            []byte
	registers, stack []byte
}

func (a *attr) decode(body []byte) (s sample, err error) {
	c := cursor{rest: body}
	optional := func(field uint64) uint64 {
		if a.fields&field == 0 {
			return 0
		}
		return c.u64()
	}
	optional(sampleIdentifier)
	s.ip = optional(sampleIP)
	ids := optional(sampleTID)
	s.task, s.time = taskID{int(int32(ids)), int(int32(ids >> 32))}, optional(sampleTime)
	c.take(uint64(a.offsetAfter(sampleAddr | sampleID | sampleStreamID | sampleCPU)))
	if s.period = optional(samplePeriod); a.fields&samplePeriod == 0 {
		s.period = a.period
	}
	if a.fields&sampleRead != 0 {
		a.decodeCounters(&c, &s)
	}
	s.chain = c.words(optional(sampleCallchain))
	if a.fields&sampleStackUser != 0 {
		a.decodeStack(&c, &s)
	}
	if c.short {
		return s, errors.New("a sample is shorter than its event says")
	}
	return s, nil
}

func (a *attr) decodeCounters(c *cursor, s *sample) {
	count := func(fields uint64) uint64 { return uint64(bits.OnesCount64(a.readFormat & fields)) }
	times, each := count(readTimeEnabled|readTimeRunning), 1+count(readID|readLost)
	if a.readFormat&readGroup == 0 {
		s.counters, s.stride, s.idAt = c.words(times+each), int(8*(times+each)), int(8*(1+times))
		return
	}
	members := c.u64()
	c.words(times)
	s.counters, s.stride, s.idAt = c.words(min(members, 1<<16)*each), int(8*each), 8
}

func (a *attr) decodeStack(c *cursor, s *sample) {
	if a.fields&sampleRaw != 0 {
		c.take(uint64(c.u32()))
	}
	if a.fields&sampleBranchStack != 0 {
		branches := min(c.u64(), 1<<16)
		c.words(3*branches + min(a.branchFormat&branchHardwareIndex, 1) + branches*min(a.branchFormat&branchCounters, 1))
	}
	const abi64 = 2
	if a.fields&sampleRegsUser != 0 {
		if abi := c.u64(); abi != 0 {
			if s.registers = c.words(uint64(bits.OnesCount64(a.userRegisters))); abi != abi64 {
				s.registers = nil
			}
		}
	}
	if s.stack = c.take(c.u64()); len(s.stack) > 0 {
		s.stack = s.stack[:min(c.u64(), uint64(len(s.stack)))]
	}
}
