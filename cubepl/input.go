package cubepl

import (
	"slices"
	"sync"

	"github.com/stint/stint/trial"
)

// An input is a reference as one job means it. It loads nothing before it is used.
type input struct {
	reference
	kind  trial.Kind
	in    [2]*table // by view
	whole func() float64
}

// A table is a column, with its aggregates kept.
type table struct {
	view        trial.View
	column      func() *trial.Column
	total, mean func() trial.Row
	threads     int
}

func (s *scope) newInput(ref reference, kind trial.Kind) *input {
	switch ref.mod {
	case 'i':
		kind = trial.Inclusive
	case 'e':
		kind = trial.Exclusive
	}
	in := &input{reference: ref, kind: kind, whole: sync.OnceValue(func() float64 { return s.whole(ref.target, kind) })}
	for _, view := range []trial.View{trial.Flat, trial.Tree} {
		t := &table{view: view, threads: len(s.report.trial.Threads())}
		t.column = sync.OnceValue(func() *trial.Column { return s.column(ref.target, view, kind) })
		t.total = sync.OnceValue(func() trial.Row { return t.column().Total() })
		t.mean = sync.OnceValue(func() trial.Row { return t.column().Mean(t.threads) })
		in.in[view] = t
	}
	return in
}

func (t *table) row(of selection) trial.Row {
	switch {
	case of.blank:
		return trial.Row{}
	case of.thread != nil:
		return t.column().Row(of.thread)
	case of.some == nil && of.mean == 0:
		return t.total()
	case of.some == nil && of.mean == t.threads:
		return t.mean()
	}
	return of.combine(t.view, t.column())
}

func (t *table) at(of selection, id trial.ID) float64 {
	if x, present := t.row(of).At(id); present {
		return x
	}
	return missingIn(t.column())
}

// over combines a row's values on some threads.
func (t *table) over(threads []*trial.Thread, id trial.ID) float64 {
	switch {
	case len(threads) == 1:
		return t.at(selection{thread: threads[0]}, id)
	case len(threads) == t.threads:
		return t.at(selection{}, id)
	case t.column().Aggregates != nil:
		failf("metric::call:: can give a metric that is not a sum for one location or for all, but not for a part of the system")
	}
	sum := newSum(t.column())
	for _, th := range threads {
		if x, present := t.column().Row(th).At(id); present {
			sum.add(x)
		}
	}
	return sum.result()
}

// sameIDs is quick for the two common cases: one slice, and every row from 0.
func sameIDs(a, b []trial.ID) bool {
	last := len(a) - 1
	return len(a) == len(b) && (last < 0 || &a[0] == &b[0] || int(a[last]) == last && int(b[last]) == last || slices.Equal(a, b))
}

// union merges ascending ids. It returns one of the two if that holds the other.
func union(a, b []trial.ID) []trial.ID {
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(b) == 0 || sameIDs(a, b) || int(a[len(a)-1]) == len(a)-1 && int(b[len(b)-1]) < len(a) {
		return a
	}
	merged, i := make([]trial.ID, 0, len(a)+len(b)/4), 0
	for _, id := range b {
		for ; i < len(a) && a[i] <= id; i++ {
			if a[i] != id {
				merged = append(merged, a[i])
			}
		}
		merged = append(merged, id)
	}
	if merged = append(merged, a[i:]...); len(merged) == len(a) {
		return a
	}
	return merged
}

// gather returns a row's values beside other ids. It uses the buffer only if those differ from the row's own.
func gather(row trial.Row, ids []trial.ID, missing float64, buffer *[]float64) []float64 {
	if sameIDs(row.IDs, ids) {
		return row.Values
	}
	out := resize(buffer, len(ids))
	if last := len(row.IDs) - 1; last >= 0 && int(row.IDs[last]) == last && len(ids) > 0 && int(ids[len(ids)-1]) <= last {
		for i, id := range ids {
			out[i] = row.Values[id]
		}
		return out
	}
	next := 0
	for i, id := range ids {
		for next < len(row.IDs) && row.IDs[next] < id {
			next++
		}
		if out[i] = missing; next < len(row.IDs) && row.IDs[next] == id {
			out[i] = row.Values[next]
		}
	}
	return out
}

func resize(buffer *[]float64, length int) []float64 {
	*buffer = slices.Grow((*buffer)[:0], length)[:length]
	return *buffer
}
