package perf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/unwind"
	"github.com/stint/stint/trial"
)

// A dataFile is perf.data. Its records come from a buffer for each CPU, and so out of order.
// Sorting them would hold the samples in memory. So a first pass learns what each process had
// mapped at what time, and a second looks each sample up in that.
type dataFile struct {
	*recording
	file    *formats.File
	content *io.SectionReader
	data    section
	damage  error // the first that leaves something to read

	attrs      []*attr
	byID       map[uint64]*attr
	eventNames []string
	buildIDs   map[string]string // by path
	inFolder   bool              // perf record --threads writes a file for each thread of its own

	history history
	namer   *namer
	lost    [2]uint64 // by the kernel's notices, and by perf's count at the end
	number  uint64    // of the record
	sound   uint64    // how many the first pass could read

	counters map[counter]uint64 // their last values
	stack    []trial.ID
	cutShort bool // some samples' callers are in a form that is not read

	machine                *unwind.Machine // or nil
	unwound, unwoundInPart int             // samples
}

type counter struct {
	id  uint64
	tid int
}

const lostAdvice = "record with a lower frequency (-F) or a larger buffer (-m)"

func readData(r *recording, file *formats.File, shared *binaries) (err error) {
	d := &dataFile{recording: r, file: file, sound: math.MaxUint64, byID: map[uint64]*attr{}, buildIDs: map[string]string{}, counters: map[counter]uint64{}}
	if d.content, err = file.OpenAt(); err != nil {
		return err
	}
	if err := d.readHeader(); err != nil {
		return file.Errorf("%w", err)
	}
	damage := d.eachRecord(d.learn)
	if errors.Is(damage, formats.ErrOverLimit) {
		return damage
	}
	d.sound = d.number
	if len(d.eventNames) == len(d.attrs) {
		for i, a := range d.attrs {
			a.name = cmp.Or(d.eventNames[i], a.name)
		}
	}
	d.namer = newNamer(r.trial, file, shared, d.buildIDs)
	d.machine = unwind.MachineOf(r.trial.Metadata[archKey])
	d.history.replay(d.namer)
	if err := d.eachRecord(d.count); err != nil && !errors.Is(err, errUnread) {
		damage = err
	}
	if d.conclude(); d.damage != nil && (damage == nil || errors.Is(damage, errCut)) {
		return file.Errorf("%w", d.damage)
	}
	return damage
}

var errUnread = errors.New("the first pass did not come this far")

func (d *dataFile) eachRecord(visit func(record) error) error {
	d.number = 0
	numbered := func(r record) error {
		if d.number++; d.number > d.sound {
			return errUnread
		}
		return visit(r)
	}
	if err := eachRecord(io.NewSectionReader(d.content, int64(d.data.offset), int64(d.data.size)), int64(d.data.offset), numbered); err != nil {
		return d.file.Errorf("%w", err)
	}
	for k := 0; d.inFolder; k++ {
		sibling := formats.NewFile(fmt.Sprintf("%s.%d", d.file.Path, k))
		if info, err := os.Stat(sibling.Path); (err != nil || !info.Mode().IsRegular()) && k > 0 {
			break
		}
		r, err := sibling.Open()
		if err != nil {
			return d.file.Errorf("its samples are in other files of its folder: %w", err)
		}
		if err = errors.Join(eachRecord(r, 0, numbered), r.Close()); err != nil {
			return sibling.Errorf("%w", err)
		}
	}
	return nil
}

// learn is the first pass.
func (d *dataFile) learn(r record) error {
	c := &cursor{rest: r.body}
	switch r.kind {
	case recordAttr:
		if len(r.body) < firstAttrSize {
			return errors.New("the description of an event is too short")
		}
		return d.addAttr(c.take(uint64(binary.LittleEndian.Uint32(r.body[4:]))), c)
	case recordFeature:
		d.readFeature(int(min(c.u64(), 1<<16)), c)
	case recordEventUpdate:
		const newName = 2
		if kind, a := c.u64(), d.byID[c.u64()]; kind == newName && a != nil {
			a.name = cString(c.rest)
		}
	case recordBuildID:
		d.readBuildID(r.misc, c)
	case recordLost:
		c.u64()
		d.lost[0] += c.u64()
	case recordLostSamples:
		d.lost[1] += c.u64()
	case recordAuxTrace:
		d.trial.Warn("%s: the processor's trace is left out; open what `perf script --itrace=i100usg` prints of it", d.file.Path)
	case recordMmap, recordMmap2, recordComm, recordFork, recordKernelSymbol:
		time := d.number
		if d.isTimed() {
			time = d.timeOf(r.body)
		}
		return d.history.add(r, time)
	}
	return nil
}

// count is the second pass.
func (d *dataFile) count(r record) error {
	if r.kind != recordSample {
		return nil
	}
	a, err := d.attrOfSample(r.body)
	if err != nil {
		return err
	}
	s, err := a.decode(r.body)
	if err != nil {
		return err
	}
	if !d.isTimed() {
		s.time = d.number
	}
	leaf := d.readStack(a, &s, r.misc&modeMask)
	key := tallyKey{d.task(s.task), a.event, d.path(d.stack), leaf}
	if a.fields&sampleRead == 0 || a.readFormat&readID == 0 {
		d.add(key, float64(s.period))
		return nil
	}
	// The sample has the values of a group of counters. Each is sampled by what it has grown since the last.
	for values := s.counters; len(values) > 0; values = values[s.stride:] {
		value, which := binary.LittleEndian.Uint64(values), counter{id: binary.LittleEndian.Uint64(values[s.idAt:])}
		if a.flags&flagInherit != 0 {
			which.tid = s.task.tid
		}
		if member, last := d.byID[which.id], d.counters[which]; member != nil && value > last {
			key.event, d.counters[which] = member.event, value
			d.add(key, float64(value-last))
		}
	}
	return nil
}

func (d *dataFile) conclude() {
	for id, t := range d.tasks {
		t.command = d.history.command(id.tid)
	}
	if lost := max(d.lost[0], d.lost[1]); lost > 0 {
		d.trial.Warn("%s: perf lost %d samples or other records, so values are too low; %s", d.file.Path, lost, lostAdvice)
	}
	if d.cutShort {
		d.hasCallers = false
		d.trial.Warn("%s: the callers are in a form that only perf unwinds, so there are exclusive values alone; for call paths, open what `perf script -i %[1]s` prints", d.file.Path)
	}
	if 20*d.unwoundInPart > d.unwound {
		d.trial.Warn("%s: the stacks of %d of %d samples could not be followed to their start, so inclusive values are too low; "+
			"record more of each with --call-graph dwarf,65528, or compare with what `perf script` prints", d.file.Path, d.unwoundInPart, d.unwound)
	}
	d.namer.warn()
	d.lineAt = d.namer.lineFinder()
}
