package counters

import (
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (t term) open(leader int) (int, error) {
	attributes := unix.PerfEventAttr{
		Type: t.kind, Config: t.config, Size: unix.PERF_ATTR_SIZE_VER0, Bits: unix.PerfBitExcludeHv,
		Read_format: unix.PERF_FORMAT_GROUP | unix.PERF_FORMAT_TOTAL_TIME_ENABLED | unix.PERF_FORMAT_TOTAL_TIME_RUNNING,
	}
	if !t.inKernel() {
		attributes.Bits |= unix.PerfBitExcludeKernel
	}
	return unix.PerfEventOpen(&attributes, 0, -1, leader, unix.PERF_FLAG_FD_CLOEXEC)
}

func (t term) try() error {
	switch fd, err := t.open(-1); {
	case err == nil:
		return unix.Close(fd)
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.EOPNOTSUPP), errors.Is(err, unix.EINVAL):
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
	groups []group
	fds    []int
}

// descriptors counts those of all meters, which leave most of the limit to the program.
var descriptors atomic.Int64

func openMeter(counters []Counter) (*meter, error) {
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_NOFILE, &limit); err != nil {
		return nil, err
	}
	if uint64(descriptors.Load()) >= limit.Cur/4 {
		return nil, errors.New("too many files are open")
	}
	m := &meter{}
	for i, counter := range counters {
		for _, t := range counter.terms {
			if err := m.add(i, t); err != nil {
				m.close()
				return nil, err
			}
		}
	}
	// An event that joins a running group of another kind counts nothing until the thread next leaves its core.
	for _, g := range m.groups {
		_ = unix.IoctlSetInt(g.leader, unix.PERF_EVENT_IOC_DISABLE, 0) // these fail only for another kind of file
		_ = unix.IoctlSetInt(g.leader, unix.PERF_EVENT_IOC_ENABLE, 0)
	}
	return m, nil
}

// add begins a new group when the processor has no room in the last. The groups then take turns.
func (m *meter) add(counter int, t term) error {
	fd, err := -1, error(unix.EINVAL)
	if len(m.groups) > 0 {
		fd, err = t.open(m.groups[len(m.groups)-1].leader)
	}
	if err != nil {
		if fd, err = t.open(-1); err != nil {
			return err
		}
		m.groups = append(m.groups, group{leader: fd})
	}
	m.fds = append(m.fds, fd)
	descriptors.Add(1)
	m.groups[len(m.groups)-1].join(counter, t.weight)
	return nil
}

func (m *meter) close() {
	for _, fd := range m.fds {
		_ = unix.Close(fd) // nothing was written
	}
	descriptors.Add(-int64(len(m.fds)))
}

// read sets counts to what has happened since the last read. It reports false if the meter's thread has ended.
func (m *meter) read(counts []float64) (alive bool) {
	clear(counts)
	for i := range m.groups {
		g := &m.groups[i]
		// The read never blocks, and the scheduler's bookkeeping would be counted.
		_, _, _ = unix.RawSyscall(unix.SYS_READ, uintptr(g.leader), uintptr(unsafe.Pointer(&g.now[0])), uintptr(8*len(g.now)))
		alive = g.advance(counts) || alive
	}
	return alive
}

func threadID() int { return unix.Gettid() }
