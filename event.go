package stint

// An Event keeps the count, minimum, maximum, mean and sum of squares of the
// values that it is given, in each lane. Make one with [NewEvent].
type Event struct {
	id   uint32
	name string // guarded by registry.mu
}

// NewEvent returns the event with this name, making it if it is new. An empty
// name always makes a new event, to be named later.
func NewEvent(name string) *Event {
	self()
	registry.mu.Lock()
	defer registry.mu.Unlock()
	e := registry.eventsByName[name]
	if e == nil {
		e = &Event{id: registry.add(nil), name: name}
		registry.publishEvent(e)
	}
	return e
}

// Trigger records a value.
func (e *Event) Trigger(value float64) {
	s := ownSlot()
	checkRoom(s.tree.Trigger(e.id, value))
	s.leave()
}

// Name returns the event's name.
func (e *Event) Name() string {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	return e.name
}

// SetName renames the event, and so all that it has recorded.
func (e *Event) SetName(name string) {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	if name == e.name {
		return
	}
	if registry.eventsByName[e.name] == e {
		delete(registry.eventsByName, e.name)
	}
	e.name = name
	registry.publishEvent(e)
}
