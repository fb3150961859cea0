package ledger

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// SampleVariable asks libstint to sample the process, if it is 1.
const SampleVariable = "STINT_SAMPLE"

// SampleRateVariable replaces the usual number of samples for each second of CPU time.
const SampleRateVariable = "STINT_SAMPLE_RATE"

// FiltersVariable is a number of seccomp filters. A process that has just so many may ask for a perf event without being killed.
const FiltersVariable = "STINT_HARMLESS_FILTERS"

// OutsideAttribute is set in the ledger that a sampler keeps for another process.
const OutsideAttribute = "Sampled From Outside"

// The kinds of cell that hold samples. The first five are frames.
const (
	kindSampledThread = 16 // a root; Address is the root of the thread's lane, or 0
	kindAnchor        = 17 // Address is the node that was open, or 0 before the thread had a lane
	kindFrame         = 18
	kindGap           = 19 // stands for the callers of a stack that was cut
	kindOrigin        = 20 // ends the stack that first started the node at Address
	kindModule        = 21 // text: path, NUL, size and time

	// A reader on the process's node adds these to its copy.
	kindName  = 22 // text: a function's or a file's
	kindPlace = 23
)

// A frame is one step of a thread's sampled stacks.
type frame struct {
	Kind    uint32 // stored last
	Module  uint32 // in a root, the kernel's id of the thread, or 0
	Parent  uint32 // a cell's number; in a root, the thread's place in order of creation
	Self    uint32
	Address uint64
	Into    uint32 // how far Address is into its function, or 0 if unknown
	Samples uint32 // of the stacks that end here, as are the next two
	CPU     uint64 // nanoseconds
	Ready   uint64 // the same, with the time spent waiting for a core
	_       [2]uint64
}

type samplingLosses struct {
	Doubtful uint32 // samples that only the kernel's tick could take, of threads whose waits may keep step with it
	Samples  uint32
	Threads  uint32 // that got no timer
	Pauses   uint32 // threads that have the sampler's signal blocked, or are in a sandbox
}

// A Module is an executable or library, as it was when it ran. Code that has no
// file has a path such as [vdso], or none.
type Module struct {
	Path           string
	Size, Modified int64 // Modified is in seconds since 1970

	// One Python function counts as a module too, whose addresses are its lines.
	Function  string
	FirstLine int
}

func (m Module) identity() string { return fmt.Sprint(m.Size, " ", m.Modified) }

func (im Image) modules() map[uint32]Module {
	modules := map[uint32]Module{}
	for head, fields := range im.texts(kindModule, kindCode) {
		m := Module{Path: fields[0]}
		if head.Kind == kindCode {
			m.Path, m.Function, m.FirstLine = strings.ReplaceAll(m.Path, "/./", "/"), fields[1], int(head.Flags)
		} else {
			_, _ = fmt.Sscan(fields[1], &m.Size, &m.Modified) // zeros match no file
		}
		modules[head.ID] = m
	}
	return modules
}

// Sampling is what a ledger says of its samples as a whole.
type Sampling struct {
	Busy  time.Duration // the time that they stand for, on all threads
	CPU   time.Duration // the same, without the wait for a core
	Timed time.Duration // in calls of the C library, other than those that wait for a thread or a child
	Files time.Duration // the part of that which is in calls on files
	Life  time.Duration // the process's
	Only  bool          // the ledger was made for them, and has no timer or event
	Teams bool          // it would be that, but for the timers of OpenMP
}

// Sampling sums up the samples.
func (im Image) Sampling() Sampling {
	im = im.indexed()
	h := im.header()
	s, timed := Sampling{Only: h.Flags&flagSamples != 0 || h.Losses != samplingLosses{}}, h.Ranks > 0 || h.Flags&flagStandIn != 0
	timed = timed || im.count(kindNode)+im.count(kindSamples)+im.count(kindMark) > 0
	for i, f := range each[frame](im, kindFileUse, kindSampledThread, kindFrame, kindLeafEnd) {
		switch f.Kind {
		case kindFileUse:
			s.Files += time.Duration(float64(as[node](&im.cells[i]).Span/2) * h.rate() * 1e9)
		default:
			s.Busy, s.CPU, s.Only = s.Busy+time.Duration(f.Ready), s.CPU+time.Duration(f.CPU), true
		}
	}
	s.Only, s.Teams = s.Only && !timed, timed && h.Ranks == 0 && im.timesOnlyTeams()
	s.Life, s.Timed = im.life(), im.timeInLeaves()
	return s
}

func (im Image) life() time.Duration {
	h := im.header()
	return time.Duration(float64(im.lastAlive()-h.Started) * h.rate() * 1e9)
}

func (l samplingLosses) warnings(program string) (warnings []string) {
	if l.Threads > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has threads that were not sampled, since the system refused them a timer: raise `ulimit -i`", program))
	}
	if l.Pauses > 0 {
		warnings = append(warnings, fmt.Sprintf("%s uses SIGURG or seccomp in a way that ended the sampling of some threads", program))
	}
	const minDoubtful = 64
	if l.Doubtful >= minDoubtful {
		warnings = append(warnings, fmt.Sprintf("%s often waits, and without perf events its samples fall on the kernel's tick, "+
			"so the functions of a loop with a fixed period may have wrong shares: see stint doctor", program))
	}
	return warnings
}

// A Site is an instruction. In a caller, it is one that lies inside the call.
type Site struct {
	Module  Module
	Address uint64 // as the module's file has it
	Into    uint32 // how far into its function, or 0 if unknown
}

// A Stack is one sample.
type Stack struct {
	Thread int    // in order of creation; the main thread is 0
	Sites  []Site // the innermost first
	Whole  bool
	CPU    time.Duration
}

// As in libstint: past the first limit, a new stack keeps only its innermost frame.
const (
	cellsForStacks = 16 << 20 / cellSize
	cellsInAll     = 2 * cellsForStacks
)

// A StackWriter records samples that were taken from outside. It is for one goroutine.
type StackWriter struct {
	w       *Writer
	modules map[Module]uint32
	frames  map[frameKey]*frame
}

type frameKey struct {
	kind, parent uint32
	site
}

type site struct {
	module  uint32
	address uint64
}

// Stacks returns a writer of samples.
func (w *Writer) Stacks() *StackWriter {
	return &StackWriter{w, map[Module]uint32{}, map[frameKey]*frame{}}
}

// Add records a sample, or counts it as lost.
func (s *StackWriter) Add(stack Stack) {
	anchor := s.anchor(stack.Thread, 0)
	s.count(s.descend(anchor, stack.Sites, stack.Whole, cellsForStacks), anchor, stack.Sites, 1, uint64(stack.CPU))
}

func (s *StackWriter) root(thread int) *frame {
	return s.frame(frameKey{kind: kindSampledThread, parent: uint32(thread)}, 0, cellsInAll)
}

// anchor takes the cell of the open timer, or 0.
func (s *StackWriter) anchor(thread int, timer uint32) *frame {
	root := s.root(thread)
	if root == nil {
		return nil
	}
	return s.frame(frameKey{kindAnchor, root.Self, site{address: uint64(timer)}}, 0, cellsInAll)
}

// count adds samples to the end of a stack. If that is nil for lack of room, only the innermost site is kept.
func (s *StackWriter) count(end, anchor *frame, sites []Site, samples uint32, cpu uint64) {
	if end == nil && len(sites) > 0 {
		end = s.descend(anchor, sites[:1], false, cellsInAll)
	}
	if end == nil || len(sites) == 0 {
		s.Lose(int(samples))
		return
	}
	atomic.AddUint64(&end.CPU, cpu)
	atomic.AddUint64(&end.Ready, cpu)
	atomic.AddUint32(&end.Samples, samples)
}

// Lose counts samples that never arrived.
func (s *StackWriter) Lose(count int) { atomic.AddUint32(&s.w.header.Losses.Samples, uint32(count)) }

func (s *StackWriter) descend(f *frame, sites []Site, whole bool, limit int) *frame {
	if !whole {
		f = s.child(f, kindGap, limit)
	}
	for i := len(sites) - 1; i >= 0 && f != nil; i-- {
		f = s.frame(frameKey{kindFrame, f.Self, site{s.module(sites[i].Module), sites[i].Address}}, sites[i].Into, limit)
	}
	return f
}

func (s *StackWriter) child(parent *frame, kind uint32, limit int) *frame {
	if parent == nil {
		return nil
	}
	return s.frame(frameKey{kind: kind, parent: parent.Self}, 0, limit)
}

func (s *StackWriter) frame(key frameKey, into uint32, limit int) *frame {
	if f := s.frames[key]; f != nil || len(s.frames) >= limit {
		return f
	}
	cells, number, err := s.w.allocate(1)
	if err != nil {
		return nil
	}
	f := as[frame](&cells[0])
	f.Module, f.Parent, f.Self, f.Address, f.Into = key.module, key.parent, number, key.address, into
	atomic.StoreUint32(&f.Kind, key.kind)
	s.frames[key] = f
	return f
}

func (s *StackWriter) module(m Module) uint32 {
	id := s.modules[m]
	if id == 0 {
		id = uint32(len(s.modules) + 1)
		s.modules[m] = id
		kind, about := uint32(kindModule), m.identity()
		if m.Function != "" {
			kind, about = kindCode, m.Function
		}
		_ = s.w.writeText(kind, id, uint32(m.FirstLine), m.Path, about) // a full ledger says so itself
	}
	return id
}
