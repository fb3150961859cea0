package paraver

import (
	"math"

	"github.com/stint/stint/trial"
)

// A cell is what a thread spent in one call path, apart from those below it.
type cell struct {
	path         trial.ID
	ticks, calls uint64
	counters     []float64 // garbage near 2^63 occurs, and must not wrap around
}

// unread is a counter that has had no reading. Adding any, even 0, clears its sign.
var unread = math.Copysign(0, -1)

func (c *cell) count(counter int, increase float64) {
	for counter >= len(c.counters) {
		c.counters = append(c.counters, unread)
	}
	c.counters[counter] += increase
}

func (c *cell) reading(counter int) float64 {
	if counter >= len(c.counters) {
		return unread
	}
	return c.counters[counter]
}

// A cellTable finds a thread's cells by path. A trace takes its threads in turns, so
// each search starts with a cold cache, where a map would miss several times and this once.
type cellTable struct {
	slots []slot // a power of two, at most three quarters full, probed linearly
	cells []*cell
}

type slot struct {
	path trial.ID
	cell *cell
}

func (t *cellTable) find(path trial.ID) *slot {
	const goldenRatio = 0x9E3779B97F4A7C15
	for i := uint64(path) * goldenRatio >> 32; ; i++ {
		if s := &t.slots[i&uint64(len(t.slots)-1)]; s.cell == nil || s.path == path {
			return s
		}
	}
}

// at returns the cell of a path. A new one has room for so many counters.
func (t *cellTable) at(path trial.ID, counters int) *cell {
	if 4*len(t.cells) >= 3*len(t.slots) {
		t.slots = make([]slot, max(2*len(t.slots), 4))
		for _, c := range t.cells {
			*t.find(c.path) = slot{c.path, c}
		}
	}
	s := t.find(path)
	if s.cell == nil {
		*s = slot{path, &cell{path: path, counters: make([]float64, 0, counters)}}
		t.cells = append(t.cells, s.cell)
	}
	return s.cell
}

// visits are calls that have ended, and are not yet in their threads' cells. The cells of all
// threads do not fit in a cache, and a processor waits for many at once only in a tight loop.
type visits struct {
	list [256]struct {
		cell
		table *cellTable
		total *cell
	}
	count int
}

// endFrom takes what a thread's frames have spent, from a depth on, and leaves them at zero.
func (v *visits) endFrom(th *thread, depth int) {
	for i := depth; i < len(th.stack); i++ {
		if v.count == len(v.list) {
			v.flush()
		}
		visit, spent := &v.list[v.count], &th.stack[i].cell
		visit.cell, *spent = *spent, cell{counters: visit.counters[:0]}
		visit.table = &th.cellTable
		v.count++
	}
}

func (v *visits) flush() {
	list := v.list[:v.count]
	for i := range list {
		list[i].total = list[i].table.at(list[i].path, len(list[i].counters))
	}
	for i := range list {
		list[i].total.ticks += list[i].ticks
		list[i].total.calls += list[i].calls
	}
	for i := range list {
		for counter, increase := range list[i].counters {
			list[i].total.count(counter, increase)
		}
	}
	v.count = 0
}
