package taurows

import (
	"slices"

	"github.com/stint/stint/trial"
)

// A layout says where a view's cells lie among a thread's rows. Threads that
// have the same rows share one, and with it their ids.
type layout struct {
	ids     []trial.ID
	cells   []cell
	places  []int32 // by id: its index in ids, if it is there
	sorting []trial.ID
}

// A cell has an index in the thread's rows and one in ids.
type cell struct{ from, to int32 }

func (b *Builder) layOut(timers []Timer) {
	if slices.Equal(timers, b.laidOut) {
		return
	}
	b.laidOut = append(b.laidOut[:0], timers...)
	b.flat.arrange(timers, false)
	b.tree.arrange(timers, true)
}

func (l *layout) arrange(timers []Timer, paths bool) {
	l.cells, l.sorting = l.cells[:0], l.sorting[:0]
	for i, timer := range timers {
		if timer.isPath == paths {
			l.cells, l.sorting = append(l.cells, cell{from: int32(i)}), append(l.sorting, timer.id)
		}
	}
	if ids := l.sorted(l.sorting); !slices.Equal(ids, l.ids) {
		l.ids = slices.Clone(ids)
	}
	for place, id := range l.ids {
		l.places[id] = int32(place)
	}
	for i, c := range l.cells {
		l.cells[i].to = l.places[timers[c.from].id]
	}
}

// sorted returns the ids in order and once each, in their own memory. Unless they are few of
// many, marking them in places is quicker than comparing.
func (l *layout) sorted(ids []trial.ID) []trial.ID {
	if len(ids) == 0 {
		return nil
	}
	if missing := int(slices.Max(ids)) + 1 - len(l.places); missing > 0 {
		l.places = append(l.places, make([]int32, missing)...)
	}
	if len(l.places) > 8*len(ids) {
		slices.Sort(ids)
		return slices.Compact(ids)
	}
	const marked = -1
	for _, id := range ids {
		l.places[id] = marked
	}
	ids = ids[:0]
	for id, place := range l.places {
		if place == marked {
			ids = append(ids, trial.ID(id))
		}
	}
	return ids
}

func (l *layout) gather(values []float64, divisor float64) trial.Row {
	row := trial.Row{IDs: l.ids, Values: make([]float64, len(l.ids))}
	clear(row.Values) // a fresh page that is read before it is written faults twice
	for _, c := range l.cells {
		row.Values[c.to] += values[c.from] / divisor
	}
	return row
}

// share gives a row the ids of the row before if they are the same, so that
// thousands of threads hold one copy.
func share(row trial.Row, last *[]trial.ID) trial.Row {
	if slices.Equal(row.IDs, *last) {
		row.IDs = *last
	}
	*last = row.IDs
	return row
}
