// Package perfsample samples programs that libstint cannot, Go and static ones,
// through the kernel's perf events. It needs no hardware counters.
//
// One process on each node does it, on request, so a run that has no such program opens no event.
package perfsample

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/record/ledger"
)

// The CPU time between samples. What a process uses after its last sample is lost,
// so a program that has just been seen to end within a few periods gets the shorter one.
const usualPeriod, shortPeriod = 4 * time.Millisecond, 250 * time.Microsecond

// A Sampler follows the threads that ask for it, with all their descendants.
type Sampler struct {
	dir  string
	rate int // samples for each second of CPU time, if the user chose it
	warn func(string)

	mu       sync.Mutex
	rings    map[int]*ring // by core
	events   [][]int       // those of each request, one for each core
	early    []record      // read, but not yet in order
	follower *follower
}

// Serve answers the requests in a spool for as long as this process lives. A rate of 0 is the usual one.
func Serve(dir string, rate int, warn func(string)) *Sampler {
	s := &Sampler{dir: dir, rate: rate, warn: warn, rings: map[int]*ring{}, follower: newFollower(dir)}
	// As a writer too, it never meets the end.
	if fifo, err := unix.Open(filepath.Join(dir, ledger.RequestsName), unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		go s.serve(fifo)
	}
	return s
}

func (s *Sampler) serve(fifo int) {
	const longestWait = 100 // milliseconds; a kill of everything loses no more
	for polled := []unix.PollFd{{Revents: unix.POLLIN}}; ; {
		s.mu.Lock()
		s.drain()
		s.closeFinished(polled[1:])
		if polled[0].Revents != 0 {
			_, _ = unix.Read(fifo, make([]byte, 4096)) // the lines say nothing
			s.answer()
		}
		polled = append(polled[:0], unix.PollFd{Fd: int32(fifo), Events: unix.POLLIN})
		for _, events := range s.events {
			polled = append(polled, unix.PollFd{Fd: int32(events[0]), Events: unix.POLLIN})
		}
		for _, r := range s.rings {
			polled = append(polled, unix.PollFd{Fd: int32(r.fd), Events: unix.POLLIN})
		}
		wait := longestWait
		if len(s.events) == 0 && len(s.follower.processes) == 0 {
			wait = -1
		}
		s.mu.Unlock()
		_, _ = unix.Poll(polled, wait) // a signal only makes it early
	}
}

// closeFinished takes the result of polling the first event of each request, which hangs up when no thread is left.
func (s *Sampler) closeFinished(polled []unix.PollFd) {
	for i := len(s.events) - 1; i >= 0; i-- {
		if polled[i].Revents&unix.POLLHUP != 0 {
			closeAll(s.events[i])
			s.events = slices.Delete(s.events, i, i+1)
		}
	}
}

func closeAll(fds []int) {
	for _, fd := range fds {
		unix.Close(fd)
	}
}

// Flush records all samples so far.
func (s *Sampler) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drain()
}

// drain takes the records of all cores in order of time, since code is mapped on one and runs on
// another. Those that were written meanwhile wait, as an earlier one may yet come from another core.
func (s *Sampler) drain() {
	var clock unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &clock) // this clock always exists
	now, records := uint64(clock.Nano()), s.early
	for _, r := range s.rings {
		records = r.drain(records)
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.time(), b.time()) })
	s.early = nil
	for _, r := range records {
		if r.time() <= now || r.time() > now+uint64(time.Second) { // a time namespace shifts our clock
			s.follower.follow(r)
		} else {
			s.early = append(s.early, r)
		}
	}
	s.follower.visit(now)
}

// attach does nothing for a thread that has inherited events.
func (s *Sampler) attach(tid int, program string) error {
	if s.follower.threads[uint32(tid)] != nil {
		return nil
	}
	rings, err := s.ringsFor(tid)
	if err != nil {
		return err
	}
	period := usualPeriod
	if s.rate > 0 {
		period = time.Second / time.Duration(s.rate)
	} else if s.follower.wasShort(program) {
		period = shortPeriod
	}
	var events []int
	for _, r := range rings {
		fd, err := r.follow(tid, period)
		if err != nil {
			closeAll(events)
			return err
		}
		events = append(events, fd)
	}
	s.events = append(s.events, events)
	s.follower.add(processOf(tid), uint32(tid))
	return nil
}

func processOf(tid int) (pid uint32) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", tid)) // then it will start nothing
	_, rest, _ := strings.Cut(string(status), "\nTgid:")
	_, _ = fmt.Sscan(rest, &pid)
	return pid
}

// ringsFor returns one for each core that a thread or this process may use.
// The kernel lets threads inherit only an event that is tied to one core.
func (s *Sampler) ringsFor(tid int) (rings []*ring, err error) {
	if machine == nil {
		return nil, errors.ErrUnsupported
	}
	var own, its unix.CPUSet
	if err := errors.Join(unix.SchedGetaffinity(0, &own), unix.SchedGetaffinity(tid, &its)); err != nil {
		return nil, err
	}
	for cpu := range 8 * int(unsafe.Sizeof(own)) {
		if !own.IsSet(cpu) && !its.IsSet(cpu) {
			continue
		}
		if s.rings[cpu] == nil {
			r, err := openRing(cpu)
			if err != nil {
				return nil, err
			}
			s.rings[cpu] = r
		}
		rings = append(rings, s.rings[cpu])
	}
	return rings, nil
}

// Check reports why sampling would fail here, and what to do.
func Check() error {
	s := &Sampler{rings: map[int]*ring{}}
	_, err := s.ringsFor(0)
	for _, r := range s.rings {
		r.close()
	}
	if err != nil {
		return fmt.Errorf("%w; %s", err, remedy(err, paranoia()))
	}
	return nil
}

func explain(err error) error {
	const otherwise = "or link it dynamically if it is C, C++ or Fortran; --no-sample silences this"
	return fmt.Errorf("%w; %s, %s", err, remedy(err, paranoia()), otherwise)
}

func paranoia() string {
	level, _ := os.ReadFile("/proc/sys/kernel/perf_event_paranoid") // then it is not the cause
	return strings.TrimSpace(string(level))
}

func remedy(err error, paranoia string) string {
	switch {
	case errors.Is(err, errNoBuffer):
		return "raise `ulimit -l` or kernel.perf_event_mlock_kb"
	case errors.Is(err, os.ErrPermission) && !slices.Contains([]string{"", "-1", "0", "1", "2"}, paranoia):
		return "have kernel.perf_event_paranoid lowered from " + paranoia + " to 2"
	case errors.Is(err, os.ErrPermission):
		return "let the container or sandbox allow perf_event_open (in Docker, --cap-add PERFMON)"
	}
	return "use a kernel that has perf events, on x86-64 or Arm64"
}
