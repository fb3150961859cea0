package trial

import (
	"fmt"
	"sync"
)

// A View is a way to list a trial's rows.
type View uint8

// The views.
const (
	Flat View = iota // one row a region
	Tree             // one row a call path
	User             // one row a user event
)

func (v View) String() string { return [...]string{"flat", "tree", "user"}[v] }

// A Kind is one of the nine values that a thread can have for a row.
type Kind uint8

// The first two kinds belong to a metric, and the last five to the User view.
const (
	Inclusive Kind = iota
	Exclusive
	Calls
	Subroutines // calls made directly from the row
	NumEvents
	Max
	Min
	Mean
	SumSqr
)

func (k Kind) String() string {
	if k > SumSqr {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return [...]string{"inclusive", "exclusive", "calls", "subroutines", "numevents", "max", "min", "mean", "sumsqr"}[k]
}

type columnKey struct {
	view   View
	kind   Kind
	metric *Metric
}

func (t *Trial) key(view View, kind Kind, metric *Metric) columnKey {
	if kind > Exclusive {
		metric = nil
	}
	if view == Tree && t.Shape == FlatList {
		view = Flat
	}
	return columnKey{view, kind, metric}
}

func (k columnKey) newColumn() *Column {
	if k.metric == nil {
		return &Column{}
	}
	return &Column{Rule: k.metric.Rule}
}

// A lazyColumn is filled outside the trial's lock, since one column's source
// may ask for another.
type lazyColumn struct {
	once   sync.Once
	column *Column // nil if there is none
	err    error

	private bool // see Trial.private
}

func (t *Trial) cached(cache map[columnKey]*lazyColumn, key columnKey, fill func(columnKey) (*Column, error)) *lazyColumn {
	t.mu.Lock()
	lazy := cache[key]
	if lazy == nil {
		lazy = &lazyColumn{}
		cache[key] = lazy
	}
	t.mu.Unlock()
	lazy.once.Do(func() { lazy.column, lazy.err = fill(key) })
	return lazy
}

func (t *Trial) load(key columnKey) (*Column, error) {
	load, name := t.Load, key.kind.String()
	if key.metric != nil {
		load, name = key.metric.Load, "metric "+key.metric.Name
	}
	if load == nil {
		return nil, nil
	}
	column, err := load(key.view, key.kind)
	if err == nil && column != nil {
		column.settle()
		err = t.checkRows(key, column)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return column, nil
}

// Values returns a column for reading, which is empty if the trial has no such
// values. The metric matters for Inclusive and Exclusive alone. The error is
// that of a metric that failed to load.
func (t *Trial) Values(view View, kind Kind, metric *Metric) (*Column, error) {
	key := t.key(view, kind, metric)
	lazy := t.cached(t.stored, key, t.load)
	if lazy.column == nil && lazy.err == nil {
		lazy = t.cached(t.derived, key, t.derive)
	}
	return lazy.column, lazy.err
}

// Store returns a column for writing. A column that is stored is no longer
// derived, so store either all of its cells or none.
func (t *Trial) Store(view View, kind Kind, metric *Metric) *Column {
	key := t.key(view, kind, metric)
	if len(t.derived) > 0 {
		for _, lazy := range t.derived {
			if lazy.column != nil {
				lazy.column.all() // whoever holds it must not see the change
			}
		}
		clear(t.derived)
		t.lastFlat.Store(nil)
	}
	lazy := t.stored[key]
	if lazy == nil {
		lazy = t.cached(t.stored, key, t.load)
	}
	if lazy.column == nil {
		lazy.column = key.newColumn()
	}
	return lazy.column
}

// Stores reports whether a column comes from the source rather than being
// derived. One that fails to load does, and Values gives its error.
func (t *Trial) Stores(view View, kind Kind, metric *Metric) bool {
	lazy := t.cached(t.stored, t.key(view, kind, metric), t.load)
	return lazy.column != nil || lazy.err != nil
}
