// Package perfsample samples a program into which nothing can be preloaded, a Go or
// a static one, through the kernel's perf events. It needs no hardware counters.
package perfsample

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/ledger"
)

// period is the CPU time between samples.
const period = 4 * time.Millisecond

// A Sampler follows one command, with all its threads and descendants.
type Sampler struct {
	rings   []*ring
	wake    int // an eventfd that ends the reading
	release chan struct{}
	done    chan struct{}
}

// Start calls start, which must start the command and return its process id, or 0.
// It does so even if sampling fails, and the error then says what to do.
func Start(stacks *ledger.StackWriter, start func() (pid int)) (*Sampler, error) {
	s := &Sampler{wake: -1, release: make(chan struct{}), done: make(chan struct{})}
	started := make(chan error)
	var pid int
	// The events belong to one thread and stay off there. Its child inherits them, and exec turns them on.
	go func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := s.open()
		pid = start()
		started <- err
		<-s.release // until then, whatever else it started would be sampled too
	}()
	if err := <-started; err != nil {
		s.close()
		return nil, explain(err)
	}
	go s.read(newFollower(pid, stacks))
	return s, nil
}

// Check reports why sampling would fail here, and what to do.
func Check() error {
	s := &Sampler{wake: -1, release: make(chan struct{})}
	defer s.close()
	if err := s.open(); err != nil {
		return fmt.Errorf("%w; %s", err, remedy(err, paranoia()))
	}
	return nil
}

func (s *Sampler) open() (err error) {
	if stackPointer == 0 {
		return errors.ErrUnsupported
	}
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return err
	}
	// The kernel lets threads inherit only an event that is tied to one core.
	for cpu := 0; len(s.rings) < allowed.Count(); cpu++ {
		if !allowed.IsSet(cpu) {
			continue
		}
		r, err := openRing(cpu)
		if err != nil {
			s.closeRings()
			return err
		}
		s.rings = append(s.rings, r)
	}
	s.wake, err = unix.Eventfd(0, unix.EFD_CLOEXEC)
	return err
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

func (s *Sampler) read(f *follower) {
	defer close(s.done)
	const longestWait = 100 // milliseconds; a kill of everything loses no more
	polled := []unix.PollFd{{Fd: int32(s.wake), Events: unix.POLLIN}}
	for _, r := range s.rings {
		polled = append(polled, unix.PollFd{Fd: int32(r.fd), Events: unix.POLLIN})
	}
	for last := false; !last; {
		_, _ = unix.Poll(polled, longestWait) // a signal only makes it early
		last = polled[0].Revents != 0
		var records []record
		for _, r := range s.rings {
			records = r.drain(records)
		}
		f.follow(records)
	}
}

// Stop records the last samples, once the command has ended. A nil Sampler has none.
func (s *Sampler) Stop() {
	if s == nil {
		return
	}
	_, _ = unix.Write(s.wake, []byte{1, 0, 0, 0, 0, 0, 0, 1}) // any count but 0, in either byte order
	<-s.done
	s.close()
}

func (s *Sampler) close() {
	s.closeRings()
	unix.Close(s.wake)
	close(s.release)
}

func (s *Sampler) closeRings() {
	for _, r := range s.rings {
		r.close()
	}
	s.rings = nil
}
