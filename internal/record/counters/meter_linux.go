package counters

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (e event) open(leader int) (int, error) { return e.openOn(anyCPU, leader) }

const anyCPU = -1

func (t term) openOn(cpu, leader int) (int, error) {
	attributes := unix.PerfEventAttr{
		Type: t.kind, Config: t.config, Size: unix.PERF_ATTR_SIZE_VER0, Bits: unix.PerfBitExcludeHv,
		Read_format: unix.PERF_FORMAT_GROUP | unix.PERF_FORMAT_TOTAL_TIME_ENABLED | unix.PERF_FORMAT_TOTAL_TIME_RUNNING,
	}
	if !t.inKernel() {
		attributes.Bits |= unix.PerfBitExcludeKernel
	}
	return unix.PerfEventOpen(&attributes, 0, cpu, leader, unix.PERF_FLAG_FD_CLOEXEC)
}

func (t term) try() (err error) {
	copies := t.copies(coreTypes())
	for _, e := range copies {
		var fd int
		if fd, err = e.open(-1); err != nil {
			break
		}
		_ = unix.Close(fd) // nothing was written
	}
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.EOPNOTSUPP), errors.Is(err, unix.EINVAL):
		if len(copies) > 1 {
			return errors.New("not every kind of core can count it")
		}
		return errors.New("the processor lacks it, or a virtual machine hides it")
	case errors.Is(err, unix.EACCES), errors.Is(err, unix.EPERM):
		level := 2
		if t.inKernel() {
			level = 1
		}
		return fmt.Errorf("the kernel does not allow it; it needs kernel.perf_event_paranoid at %d or less", level)
	default:
		return err
	}
}

// A meter reads counters for the thread that opened it.
type meter struct {
	groups  []*group
	tallies []tally
	fds     []int
}

// descriptors counts those of all meters, which leave most of the limit to the program.
var descriptors atomic.Int64

func openMeter(counters []Counter) (*meter, error) {
	return openMeterWith(counters, coreTypes(), event.open)
}

type opener func(e event, leader int) (fd int, err error)

func openMeterWith(counters []Counter, coreTypes []uint32, open opener) (*meter, error) {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return nil, err
	}
	if uint64(descriptors.Load()) >= limit.Cur/4 {
		return nil, errors.New("too many files are open")
	}
	m, newest := &meter{}, map[int]*group{} // by PMU
	for i, counter := range counters {
		for _, t := range counter.terms {
			sum := tally{counter: i, weight: t.weight}
			for _, e := range t.copies(coreTypes) {
				g, err := m.add(e, newest[e.pmu], open)
				if err != nil {
					m.close()
					return nil, err
				}
				newest[e.pmu], sum.copies = g, append(sum.copies, g.join())
			}
			m.tallies = append(m.tallies, sum)
		}
	}
	for _, g := range m.groups {
		g.control(unix.PERF_EVENT_IOC_ENABLE)
	}
	return m, nil
}

// add opens an event in g, or in a new group if g is nil or has no room. The groups then take turns.
func (m *meter) add(e event, g *group, open opener) (*group, error) {
	if g != nil {
		fd, err := open(e, g.leader)
		if err == nil && (e.kind == software || g.runsAlone()) {
			m.keep(fd)
			return g, nil
		} else if err == nil {
			_ = unix.Close(fd) // nothing was written
		}
	}
	fd, err := open(e, -1)
	if err != nil {
		return nil, err
	}
	m.keep(fd)
	g = &group{leader: fd}
	// It waits for its members: one that joins a running group may count nothing for a while.
	g.control(unix.PERF_EVENT_IOC_DISABLE)
	m.groups = append(m.groups, g)
	return g, nil
}

func (m *meter) keep(fd int) {
	m.fds = append(m.fds, fd)
	descriptors.Add(1)
}

// runsAlone tries the group with its new member. The kernel opens any group that would fit on
// an idle processor. But the NMI watchdog holds a counter, and a group that needs it never runs.
func (g *group) runsAlone() bool {
	g.control(unix.PERF_EVENT_IOC_ENABLE)
	defer g.control(unix.PERF_EVENT_IOC_DISABLE)
	trial := group{g.leader, make([]uint64, len(g.now)+1), make([]uint64, len(g.now)+1)}
	trial.read()
	trial.read()
	return trial.increase(running) > 0
}

func (g *group) control(request uint) {
	_ = unix.IoctlSetInt(g.leader, request, 0) // it fails only for another kind of file
}

func (g *group) read() {
	copy(g.last, g.now)
	// The read never blocks, and the scheduler's bookkeeping would be counted.
	_, _, _ = unix.RawSyscall(unix.SYS_READ, uintptr(g.leader), uintptr(unsafe.Pointer(&g.now[0])), uintptr(8*len(g.now)))
}

func (m *meter) close() {
	for _, fd := range m.fds {
		_ = unix.Close(fd) // nothing was written
	}
	descriptors.Add(-int64(len(m.fds)))
}

// read sets counts to what has happened since the last read. It reports false if the meter's thread has ended.
func (m *meter) read(counts []float64) (alive bool) {
	for _, g := range m.groups {
		g.read()
		alive = alive || g.increase(enabled) > 0
	}
	clear(counts)
	for _, t := range m.tallies {
		counts[t.counter] += t.estimate()
	}
	return alive
}

func threadID() int { return unix.Gettid() }
