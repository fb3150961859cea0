package trial

import (
	"cmp"
	"slices"
	"strings"
)

// An EventValue is an event's name with one of its values.
type EventValue struct {
	Event string
	Value float64
}

// Value returns one value by name, and whether the trial has it.
//
// The event is a region, a call path such as "main => solve" or, for the kinds
// from NumEvents on, a user event. Rows that share a name, as two call sites
// do, are combined by the metric's rule. The metric matters for Inclusive and
// Exclusive alone; if it fails to load, its values are absent and the trial
// gets a warning.
func (t *Trial) Value(kind Kind, thread ThreadID, event, metric string) (value float64, ok bool) {
	th := t.Thread(thread)
	view, ids := t.rowsNamed(kind, event)
	if th == nil || len(ids) == 0 {
		return 0, false
	}
	column := t.columnNamed(view, kind, metric)
	for _, id := range ids {
		if part, present := column.At(th, id); present && ok {
			value = column.Rule.Combine(value, part)
		} else if present {
			value, ok = part, true
		}
	}
	return value, ok
}

// columnNamed returns an empty column where there is none.
func (t *Trial) columnNamed(view View, kind Kind, metric string) *Column {
	m := t.Metric(metric)
	if kind > SumSqr || kind <= Exclusive && m == nil {
		return &Column{}
	}
	column, err := t.Values(view, kind, m)
	if err != nil {
		t.Warn("%v", err)
		return &Column{}
	}
	return column
}

func (t *Trial) rowsNamed(kind Kind, event string) (View, []ID) {
	if kind >= NumEvents {
		if id, ok := t.FindUserEvent(event); ok {
			return User, []ID{id}
		}
		return User, nil
	}
	if ids := t.regionIDs.appendAll(nil, event); len(ids) > 0 || !strings.Contains(event, Separator) {
		return Flat, ids
	}
	return Tree, t.pathsNamed([]ID{None}, event)
}

// pathsNamed follows a name down from some parents. It tries every separator
// as the end of the first step, since a region's own name may hold one.
func (t *Trial) pathsNamed(parents []ID, name string) []ID {
	for end := 0; ; end++ {
		next := strings.Index(name[end:], Separator)
		if next < 0 {
			return t.childrenNamed(parents, name)
		}
		end += next
		if children := t.childrenNamed(parents, name[:end]); len(children) > 0 {
			if found := t.pathsNamed(children, name[end+len(Separator):]); len(found) > 0 {
				return found
			}
		}
	}
}

func (t *Trial) childrenNamed(parents []ID, name string) (children []ID) {
	for _, region := range t.regionIDs.appendAll(nil, name) {
		for _, parent := range parents {
			children = t.pathIDs.appendAll(children, Path{parent, region})
		}
	}
	return children
}

// Events returns the names of the regions and of the call paths below the roots, sorted.
func (t *Trial) Events() []string {
	var names []string
	for _, region := range t.regions {
		names = append(names, region.Name)
	}
	measured := t.measuredPaths()
	for id, path := range t.paths {
		if path.Parent != None && measured[id] {
			names = append(names, t.pathName(ID(id)))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// measuredPaths leaves out those that only lead to others: a source that holds
// the cut path "a => b => c" need not hold "a => b".
func (t *Trial) measuredPaths() []bool {
	if t.Shape != CutPaths {
		return slices.Repeat([]bool{true}, len(t.paths))
	}
	measured := make([]bool, len(t.paths))
	mark := func(kind Kind, metric string) {
		for _, id := range t.columnNamed(Tree, kind, metric).Total().IDs {
			measured[id] = true
		}
	}
	mark(Calls, "")
	mark(Subroutines, "")
	for _, m := range t.metrics {
		mark(Inclusive, m.Name)
		mark(Exclusive, m.Name)
	}
	return measured
}

// UserEvents returns the names of the user events, sorted.
func (t *Trial) UserEvents() []string { return slices.Sorted(slices.Values(t.userEvents)) }

// UserEventsOf returns the names of the user events that a thread has, sorted.
func (t *Trial) UserEventsOf(thread ThreadID) []string {
	th := t.Thread(thread)
	return slices.DeleteFunc(t.UserEvents(), func(name string) bool {
		if th == nil {
			return true
		}
		_, found := t.Samples(th, t.userIDs[name])
		return !found
	})
}

// MainEvent returns the region with the largest inclusive value on any one
// thread, in the main time metric or, if there is none, the first. Ties go to
// the lower thread, then the earlier name. It fails if no value is above zero.
func (t *Trial) MainEvent() (main EventValue, ok bool) {
	if len(t.metrics) == 0 {
		return EventValue{}, false
	}
	column := t.columnNamed(Flat, Inclusive, cmp.Or(t.TimeMetric(), t.metrics[0]).Name)
	var holder *Thread
	for _, th := range t.Threads() {
		row := column.Row(th)
		for i, value := range row.Values {
			name := t.regions[row.IDs[i]].Name
			if value > main.Value || value == main.Value && th == holder && name < main.Event {
				main, holder = EventValue{name, value}, th
			}
		}
	}
	return main, holder != nil
}

// An Order is a direction for sorting.
type Order int8

// The orders.
const (
	Ascending  Order = 1
	Descending Order = -1
)

// SortedByValue returns the events for which a thread has a value, in order of
// that value. Ties are in order of name, whichever the direction.
func (t *Trial) SortedByValue(kind Kind, thread ThreadID, metric string, order Order) []EventValue {
	events := t.Events
	if kind >= NumEvents {
		events = t.UserEvents
	}
	var sorted []EventValue
	for _, event := range events() {
		if value, ok := t.Value(kind, thread, event, metric); ok {
			sorted = append(sorted, EventValue{event, value})
		}
	}
	slices.SortStableFunc(sorted, func(a, b EventValue) int { return int(order) * cmp.Compare(a.Value, b.Value) })
	return sorted
}
