package counters

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// maxPinned keeps well below the 10,000 threads at which the runtime gives up.
const maxPinned = 1024

// A Set is the counters of a Go program.
//
// The kernel counts for threads, and goroutines share those. So a goroutine is
// pinned to its thread for as long as it is counted, and no other runs there.
type Set struct {
	Counters []Counter

	mu     sync.Mutex
	idle   map[int]*Pin // by thread
	pinned int
}

// A Pin holds a goroutine to a thread, and reads that thread's counters.
type Pin struct {
	set    *Set
	thread int
	meter  *meter
	counts []float64
}

var errCrowded = fmt.Errorf("more than %d goroutines were inside timers at once", maxPinned)

// Pin begins to count for the calling goroutine.
func (s *Set) Pin() (*Pin, error) {
	if !s.admit() {
		return nil, errCrowded
	}
	runtime.LockOSThread()
	p := s.takeIdle(threadID())
	if p.meter != nil && !p.meter.read(p.counts) { // it is that of an ended thread with the same id
		p.meter.close()
		p.meter = nil
	}
	if p.meter == nil {
		var err error
		if p.meter, err = openMeter(s.Counters); err != nil {
			p.Release()
			return nil, err
		}
	}
	return p, nil
}

func (s *Set) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pinned == maxPinned {
		return false
	}
	s.pinned++
	return true
}

func (s *Set) takeIdle(thread int) *Pin {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.idle[thread]; p != nil {
		delete(s.idle, thread)
		return p
	}
	return &Pin{set: s, thread: thread, counts: make([]float64, len(s.Counters))}
}

// Read returns what each counter has counted since the last Read, or NaN if that is unknown.
// The slice is good until the next.
func (p *Pin) Read() []float64 {
	p.meter.read(p.counts)
	return p.counts
}

// Starved reports whether a counter is unknown because others hold all of the processor's counters.
func (p *Pin) Starved(counter int) bool {
	return slices.ContainsFunc(p.meter.tallies, func(t tally) bool { return t.counter == counter && t.starved() })
}

// Release lets the calling goroutine, which made the pin, move again.
func (p *Pin) Release() {
	s := p.set
	s.mu.Lock()
	if s.idle == nil {
		s.idle = map[int]*Pin{}
	}
	s.idle[p.thread] = p
	s.pinned--
	s.mu.Unlock()
	runtime.UnlockOSThread()
}

// Abandon is Release for a goroutine that has ended, and so taken its thread along.
func (p *Pin) Abandon() {
	p.meter.close()
	p.set.mu.Lock()
	defer p.set.mu.Unlock()
	p.set.pinned--
}
