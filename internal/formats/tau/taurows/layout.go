package taurows

import (
	"slices"

	"github.com/stint/stint/trial"
)

// A layout says where a view's cells lie among a thread's rows. Threads that
// have the same rows share one, and with it their ids.
type layout struct {
	ids   []trial.ID
	cells []cell
}

type cell struct {
	id       trial.ID
	from, to int32 // indices in the thread's rows and in ids
}

func (b *Builder) layOut(timers []Timer) {
	if slices.Equal(timers, b.laidOut) {
		return
	}
	b.laidOut = append(b.laidOut[:0], timers...)
	b.flat.arrange(timers, false)
	b.tree.arrange(timers, true)
}

func (l *layout) arrange(timers []Timer, paths bool) {
	l.cells = l.cells[:0]
	for i, timer := range timers {
		if timer.isPath == paths {
			l.cells = append(l.cells, cell{id: timer.id, from: int32(i)})
		}
	}
	slices.SortFunc(l.cells, func(a, b cell) int { return int(a.id - b.id) })
	ids := make([]trial.ID, 0, len(l.cells))
	for i, c := range l.cells {
		if i == 0 || c.id != ids[len(ids)-1] {
			ids = append(ids, c.id)
		}
		l.cells[i].to = int32(len(ids) - 1)
	}
	if !slices.Equal(ids, l.ids) {
		l.ids = ids
	}
}

func (l *layout) gather(values []float64, divisor float64) trial.Row {
	row := trial.Row{IDs: l.ids, Values: make([]float64, len(l.ids))}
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
