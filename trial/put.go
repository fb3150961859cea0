package trial

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

// Put stores one value under the names that [Trial.Value] takes, adding the
// thread, event and metric if they are new. A new metric has no unit; to give
// it one, call [Trial.AddMetric] first.
//
// No other value changes: those that were derived from this one stay as they
// were. The first Put therefore loads every metric.
func (t *Trial) Put(kind Kind, thread ThreadID, event, metric string, value float64) error {
	switch {
	case kind > SumSqr:
		return fmt.Errorf("there is no %s", kind)
	case math.IsNaN(value):
		return fmt.Errorf("thread %s: the %s value of %q is not a number", thread, kind, event)
	case kind <= Exclusive && metric == "":
		return errors.New("inclusive and exclusive values need a metric")
	}
	t.loadAll()
	var m *Metric
	if kind <= Exclusive {
		m = t.AddMetric(Metric{Name: metric})
	}
	if err := t.pin(kind, m); err != nil {
		return err
	}
	th := t.AddThread(thread)
	view, ids := t.rowsNamed(kind, event)
	if len(ids) == 0 {
		ids = []ID{t.addRow(view, event)}
	}
	column := t.private(view, kind, m)
	column.Set(th, ids[0], value)
	for _, namesake := range ids[1:] {
		if column.Rule == Sum {
			column.remove(th, namesake)
		} else {
			column.Set(th, namesake, value)
		}
	}
	if root, ok := t.onlyAsRoot(view, ids[0]); ok {
		t.private(Tree, kind, m).Set(th, root, value)
	}
	return nil
}

// loadAll leaves no metric to be loaded later, from a trial that has changed.
// Errors stay with their columns.
func (t *Trial) loadAll() {
	if t.Load != nil {
		for _, view := range []View{Flat, Tree} {
			t.Stores(view, Calls, nil)
			t.Stores(view, Subroutines, nil)
		}
		for kind := NumEvents; kind <= SumSqr; kind++ {
			t.Stores(User, kind, nil)
		}
		t.Load = nil
	}
	for _, m := range t.metrics {
		if m.Load == nil {
			continue
		}
		for _, view := range []View{Flat, Tree} {
			t.Stores(view, Inclusive, m)
			t.Stores(view, Exclusive, m)
		}
		m.Load = nil
		for _, lazy := range t.stored {
			lazy.private = false // the metric may have borrowed from any of them
		}
	}
}

// private is Store for a column that shares no memory with another, as those of
// readers and of derived metrics may.
func (t *Trial) private(view View, kind Kind, metric *Metric) *Column {
	column := t.Store(view, kind, metric)
	own := t.stored[t.key(view, kind, metric)]
	if own.private {
		return column
	}
	for _, other := range t.stored {
		if other != own && other.column == column {
			twin := *column
			other.column = &twin
		}
	}
	column.unshare()
	own.private = true
	return column
}

// pin stores the columns that are derived from those of this kind, or they from.
func (t *Trial) pin(kind Kind, metric *Metric) error {
	if kind >= NumEvents {
		_, err := t.Values(User, kind, nil)
		return err
	}
	kinds := []Kind{kind}
	if metric != nil {
		kinds = []Kind{Inclusive, Exclusive}
	}
	pinned := make(map[columnKey]*Column, 4)
	for _, kind := range kinds {
		for _, view := range []View{Flat, Tree} {
			column, err := t.Values(view, kind, metric)
			if err != nil {
				return err
			}
			pinned[t.key(view, kind, metric)] = column
		}
	}
	for key, column := range pinned {
		t.stored[key].column = column
	}
	return nil
}

func (t *Trial) addRow(view View, name string) ID {
	switch view {
	case User:
		return t.AddUserEvent(name)
	case Flat:
		return t.AddRegion(name)
	}
	if t.Shape == FlatList {
		t.Shape = CutPaths
		for _, th := range t.Threads() {
			if th.Halt != nil && th.Halt.Path != None {
				th.Halt.Path = t.AddPath(None, th.Halt.Path) // it was a region's id
			}
		}
	}
	path := None
	for step := range strings.SplitSeq(name, Separator) {
		path = t.AddPath(path, t.AddRegion(step))
	}
	return path
}

// onlyAsRoot returns the path of a region that is a root of a full tree and is
// called from nowhere. The two rows have one name, and are one event.
func (t *Trial) onlyAsRoot(view View, region ID) (root ID, ok bool) {
	root, ok = t.pathIDs.first[Path{None, region}]
	if view != Flat || t.Shape != FullTree || !ok {
		return None, false
	}
	for id, path := range t.paths {
		if path.Region == region && ID(id) != root {
			return None, false
		}
	}
	return root, true
}
