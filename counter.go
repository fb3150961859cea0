package stint

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/counters"
	"github.com/stint/stint/internal/record/goroutine"
	"github.com/stint/stint/internal/record/ledger"
)

// A Counter is a metric that the program counts itself, such as floating-point
// operations or cells updated. Make one with [NewCounter].
type Counter struct {
	id   uint32
	name string
}

// NewCounter returns the counter with this name, making it if it is new.
func NewCounter(name string) *Counter {
	p := self()
	if name == "" {
		name = unnamed
	} else if name == wellknown.TimeMetric || slices.ContainsFunc(p.machine.Counters, func(c counters.Counter) bool { return c.Name == name }) {
		name += " (own)"
	}
	return registry.counter(p.ledger, name, ledger.OwnCount)
}

// Add adds to the counter in the innermost timer that this goroutine has open.
func (c *Counter) Add(amount uint64) {
	s := ownSlot()
	checkRoom(s.tree.Count(c.id, float64(amount)))
	s.leave()
}

// Add is [Counter.Add] in this lane.
func (l *Lane) Add(c *Counter, amount uint64) { checkRoom(l.tree.Count(c.id, float64(amount))) }

func (c *catalogue) counter(w *ledger.Writer, name string, kind ledger.CounterKind) *Counter {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.counters, func(known *Counter) bool { return known.name == name }); i >= 0 {
		return c.counters[i]
	}
	counter := &Counter{c.add(nil), name}
	c.counters = append(c.counters, counter)
	_ = w.NameCounter(counter.id, name, kind) // the first Add reports a full ledger
	return counter
}

// machineCounters are those that the environment asks for. Each start and stop
// charges what they have counted since the last to the timer that was innermost.
type machineCounters struct {
	counters.Set
	ids     []uint32
	warned  sync.Once
	starved []sync.Once // by counter
}

func (p *process) findCounters() {
	var missing []error
	p.machine.Counters, missing = counters.Find(counters.Requested())
	p.machine.starved = make([]sync.Once, len(p.machine.Counters))
	for _, err := range missing {
		p.warn(err.Error())
	}
	for _, counter := range p.machine.Counters {
		kind := ledger.MachineCount
		if counter.IsTime() {
			kind = ledger.MachineTime
		}
		p.machine.ids = append(p.machine.ids, registry.counter(p.ledger, counter.Name, kind).id)
	}
}

// charge comes before a start or a stop. It returns the size that the lane had.
func (s *slot) charge() (size int) {
	if size = s.tree.Size(); s.pin == nil {
		return size
	}
	for i, count := range s.pin.Read() {
		if !math.IsNaN(count) {
			checkRoom(s.tree.Count(self().machine.ids[i], count))
		} else if p := self(); s.pin.Starved(i) {
			p.machine.starved[i].Do(func() {
				p.warn(fmt.Sprintf("counter %s has no values on some threads: the NMI watchdog or another program holds the processor's counters", p.machine.Counters[i].Name))
			})
		}
	}
	return size
}

// settle comes after it.
func (s *slot) settle(size int) {
	switch p := self(); {
	case p.machine.ids == nil:
	case s.pin == nil && !s.tree.Idle():
		var err error
		if s.pin, err = p.machine.Pin(); err == nil {
			s.pin.Read()
		} else {
			p.machine.warned.Do(func() { p.warn(fmt.Sprintf("some goroutines have no counters: %v", err)) })
		}
	case s.pin != nil && s.tree.Idle():
		s.pin.Release()
		s.pin = nil
	case s.pin != nil && s.tree.Size() != size:
		s.pin.Read() // making cells is not the program's work
	}
}

// chargeCaller brings the counts of the calling goroutine's open timers up to date.
func chargeCaller() {
	if s := findSlot(goroutine.Current()); s != nil {
		s.charge()
		s.leave()
	}
}
