package stint

import (
	"cmp"
	"sync"
)

const (
	defaultGroup = "TAU_USER"
	unnamed      = "(unnamed)"
)

// catalogue holds the process's timers, events and groups.
type catalogue struct {
	mu            sync.Mutex
	timers        []*Timer // by id; nil for an event or a counter, and for 0, which is a lane's root
	timersByLabel map[label]*Timer
	eventsByName  map[string]*Event
	counters      []*Counter
	groups
}

var registry = catalogue{
	timers:        []*Timer{nil},
	timersByLabel: map[label]*Timer{},
	eventsByName:  map[string]*Event{},
	groups:        groups{ids: map[string]uint64{}, byName: map[string]rule{}, byID: map[uint64]rule{}},
}

func (c *catalogue) add(t *Timer) uint32 {
	c.timers = append(c.timers, t)
	return uint32(len(c.timers) - 1)
}

func (c *catalogue) timer(id uint32) *Timer {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.timers[id]
}

func timerFor(l label, options []Option) *Timer {
	for _, option := range options {
		option(&l)
	}
	self()
	registry.mu.Lock()
	defer registry.mu.Unlock()
	t := registry.timersByLabel[l]
	if t == nil {
		t = &Timer{label: l, groupID: registry.idOf(l.group)}
		t.id = registry.add(t)
		registry.publishTimer(t)
	}
	return t
}

func (l label) isPlain() bool { return l == label{name: l.name, group: defaultGroup} }

func (c *catalogue) publishTimer(t *Timer) {
	c.applyRules(t)
	checkRoom(self().ledger.NameTimer(t.id, t.listed(), t.group, t.phase))
	if t.name == "" || c.timersByLabel[t.label] != nil {
		return
	}
	c.timersByLabel[t.label] = t
	if t.isPlain() {
		plainTimers.Store(t.name, t)
	}
}

func (c *catalogue) publishEvent(e *Event) {
	checkRoom(self().ledger.NameEvent(e.id, cmp.Or(e.name, unnamed)))
	if e.name != "" && c.eventsByName[e.name] == nil {
		c.eventsByName[e.name] = e
	}
}

func (t *Timer) currentLabel() label {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	return t.label
}

func (t *Timer) relabel(change Option) {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	old := t.label
	if change(&t.label); t.label == old {
		return
	}
	if t.group != old.group {
		t.groupID = registry.idOf(t.group)
	}
	if registry.timersByLabel[old] == t { // two timers may have come to share a label
		delete(registry.timersByLabel, old)
		plainTimers.CompareAndDelete(old.name, t)
	}
	registry.publishTimer(t)
}
