package ledger

import (
	"maps"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const (
	kindHidden    = 75 // a frame below a root, with the samples that took no stack; Address says where they fell
	kindScheduled = 76
	kindCoreList  = 77 // text
)

const hiddenCommunicating, hiddenStarting = 1, 2 // in MPI; in its start or end

// A scheduled is what the kernel has counted of another process's thread. `stint run` keeps these in its stand-in.
type scheduled struct {
	Kind        uint32 // stored last
	PID, Thread uint32
	Cores       uint32 // the id of their list
	CPU, Delay  uint64 // nanoseconds on a core, and in wait for one
	_           [4]uint64
}

// A ScheduledThread is one look at a thread.
type ScheduledThread struct {
	PID, Thread int
	CPU, Delay  time.Duration
	Cores       string // those that it may use, as in 0-3,8
}

// A SchedulerWriter records how the threads of other processes were scheduled. It is for one goroutine.
type SchedulerWriter struct {
	w     *Writer
	cells map[int]*scheduled // by thread
	lists map[string]uint32
}

// Scheduler returns a writer of scheduled threads.
func (w *Writer) Scheduler() *SchedulerWriter {
	return &SchedulerWriter{w, map[int]*scheduled{}, map[string]uint32{"": 0}}
}

// Set replaces what is known of a thread. Past a limit, new threads are passed over.
func (s *SchedulerWriter) Set(t ScheduledThread) {
	const most = 4096
	c := s.cells[t.Thread]
	if c == nil {
		if len(s.cells) >= most {
			return
		}
		cells, _, err := s.w.allocate(1)
		if err != nil {
			return
		}
		c = as[scheduled](&cells[0])
		s.cells[t.Thread] = c
	}
	if _, known := s.lists[t.Cores]; !known && len(s.lists) < most {
		s.lists[t.Cores] = uint32(len(s.lists))
		_ = s.w.writeText(kindCoreList, s.lists[t.Cores], 0, t.Cores) // a full ledger says so itself
	}
	c.PID, c.Thread, c.Cores, c.CPU, c.Delay = uint32(t.PID), uint32(t.Thread), s.lists[t.Cores], uint64(t.CPU), uint64(t.Delay)
	atomic.StoreUint32(&c.Kind, kindScheduled)
}

// A Machine is what the stand-ins of one rank have seen of its cores.
type Machine struct {
	metadata map[string]string
	threads  map[threadKey]ScheduledThread // thread 0 has the sum over a process
}

type threadKey struct{ pid, thread uint32 }

// Machines has a node's, by the rank of their stand-ins.
type Machines map[int]*Machine

// Add takes what a stand-in has recorded, if anything.
func (all Machines) Add(standIn Image, p Process) {
	if p.Attributes[wellknown.NodeCoresKey] == "" {
		return
	}
	if all[p.Node] == nil {
		all[p.Node] = &Machine{map[string]string{}, map[threadKey]ScheduledThread{}}
	}
	m, lists := all[p.Node], map[uint32]string{}
	for _, key := range wellknown.MachineKeys {
		if value := p.Attributes[key]; value != "" {
			m.metadata[key] = value
		}
	}
	for head, fields := range standIn.texts(kindCoreList) {
		lists[head.ID] = fields[0]
	}
	for _, s := range each[scheduled](standIn, kindScheduled) {
		own, sum := ScheduledThread{CPU: time.Duration(s.CPU), Delay: time.Duration(s.Delay), Cores: lists[s.Cores]}, m.threads[threadKey{s.PID, 0}]
		m.threads[threadKey{s.PID, s.Thread}] = own
		m.threads[threadKey{s.PID, 0}] = ScheduledThread{CPU: sum.CPU + own.CPU, Delay: sum.Delay + own.Delay, Cores: own.Cores}
	}
}

// coreTime is a thread's samples by where they fell, in nanoseconds.
type coreTime struct {
	id                    uint32 // the kernel's, or 0 if unknown
	cpu, computing        uint64
	starting              uint64 // is in none of the others
	waited, waitedInCalls uint64 // for a core: in all, and in MPI
}

func (d *decoder) coreTimes() map[*trial.Thread]*coreTime {
	times, byCell := map[*trial.Thread]*coreTime{d.thread(0): {}}, make([]*coreTime, len(d.cells))
	for i, f := range each[frame](d.Image, kindSampledThread, kindAnchor, kindFrame, kindGap, kindLeafEnd, kindCall, kindHidden) {
		switch {
		case f.Kind == kindSampledThread:
			if row := d.rowOf(f); row != nil {
				if times[row] == nil {
					times[row] = &coreTime{}
				}
				byCell[i], times[row].id = times[row], f.Module
			}
		case f.Parent >= i || byCell[f.Parent] == nil:
		case f.Kind == kindHidden && f.Address == hiddenStarting:
			byCell[f.Parent].starting += f.CPU
		default:
			t, waited := byCell[f.Parent], less(f.Ready, f.CPU)
			byCell[i], t.cpu, t.waited = t, t.cpu+f.CPU, t.waited+waited
			if f.Kind == kindFrame {
				t.computing += f.CPU
			} else if f.Kind == kindCall || f.Kind == kindHidden && f.Address == hiddenCommunicating {
				t.waitedInCalls += waited
			}
		}
	}
	return times
}

// driversTime returns the CPU time of the threads that a device's driver has started. Where the device is the CPU
// itself, they run the program's kernels, so it is no fault that they keep its other threads from a core.
func (d *decoder) driversTime(times map[*trial.Thread]*coreTime) uint64 {
	if d.device == nil {
		return 0
	}
	cpu := uint64(max(d.process.Usage.CPU, 0))
	for _, t := range times {
		cpu = less(cpu, t.cpu+t.starting)
	}
	return cpu
}

// rowOf returns nil for a thread that was merged or left out.
func (d *decoder) rowOf(root *frame) *trial.Thread {
	if root.Parent == 0 {
		return d.thread(0)
	} else if row := d.laneThread(root.Address); row != nil {
		return row
	}
	return d.sampledThreads[root.Self]
}

// describeMachine gives each thread its cores, and its wait for one. Samples see that wait only while a thread
// does not sleep. The kernel sees all of it, but only up to the last look, so its ratio to CPU time is carried over.
func (d *decoder) describeMachine() {
	m := d.place.Machine
	if m == nil || d.process.isMerged() {
		return
	}
	maps.Copy(d.thread(0).Metadata, m.metadata)
	set := func(row *trial.Thread, key string, nanoseconds uint64) {
		row.SetMetadata(key, strconv.FormatFloat(float64(nanoseconds)*1e-9, 'f', 3, 64))
	}
	times := d.coreTimes()
	drivers := d.driversTime(times)
	for row, t := range times {
		seen := m.threads[threadKey{d.header().PID, t.id}]
		if seen.Cores != "" {
			row.SetMetadata(wellknown.CoresKey, seen.Cores)
		}
		if uint64(seen.CPU) > max(t.cpu/8, 8*t.starting) && d.header().Clipped == 0 { // or else the look says little of what counts
			t.waited = max(t.waited, uint64(float64(seen.Delay)*float64(t.cpu)/float64(seen.CPU)))
		}
		if t.waited = less(t.waited, drivers); t.waited > max(t.cpu/100, briefThread) {
			set(row, wellknown.CoreWaitTimeKey, t.waited)
			set(row, wellknown.CoreWaitInMPIKey, t.waitedInCalls)
			set(row, wellknown.ComputingTimeKey, t.computing)
		}
	}
}
