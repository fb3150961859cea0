package ledger

import (
	"slices"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// This file turns the nodes of timers into call paths with their values.

// tally is what the decoder works out for one cell.
type tally struct {
	thread      *trial.Thread // nil if the cell is no part of a tree
	ticks       uint64
	calleeTicks uint64
	calleeCalls uint64
	path        trial.ID
	open        bool // it and all its callers
	dissolved   bool // it has no row, but is a part of its path's
	estimated   bool // its timeline has been told that samples take from it
}

func (d *decoder) tallyAt(cell uint64) *tally {
	if cell < uint64(len(d.tallies)) && d.tallies[cell].thread != nil {
		return &d.tallies[cell]
	}
	return nil
}

// placed yields the cells that are a part of some tree, callers first.
func (d *decoder) placed(yield func(uint32, *tally) bool) {
	for _, cell := range d.nodes {
		if own := &d.tallies[cell]; own.thread != nil && !yield(cell, own) {
			return
		}
	}
}

// placeCells goes over the cells again while that places more, since a worker's node may lie before its opener's.
func (d *decoder) placeCells() {
	root := d.rootPath()
	for pass, placed := 0, true; placed && pass <= min(len(d.stacks.teams), maxNesting); pass++ {
		placed = false
		for _, i := range d.nodes {
			if d.tallies[i].thread == nil {
				d.placeCell(int(i), root)
				placed = placed || d.tallies[i].thread != nil
			}
		}
	}
	for i := range each[samples](d.Image, kindSamples) {
		d.addSamples(int(i))
	}
}

func (d *decoder) placeCell(i int, root trial.ID) {
	switch n := as[node](&d.cells[i]); n.Kind {
	case kindThread, kindLane:
		d.tallies[i] = tally{thread: d.thread(int(n.Parent)), path: root, open: true}
	case kindNode:
		parent := d.parent(i)
		// A call that was not recorded may still be where the process hangs.
		if parent == nil || n.Calls == 0 && !n.isOpen() || d.placeInTeam(i, parent) {
			return
		}
		if timer := d.namedTimer(n.ID); timer != nil {
			d.addTimer(timer)
			d.tallies[i] = tally{thread: parent.thread, path: timer.pathFrom(d.t, d.callerPath(i, parent)), open: parent.open && n.isOpen()}
		}
	}
}

func (d *decoder) thread(number int) *trial.Thread {
	if limit := d.place.MaxThreads; limit > 0 {
		number = min(number, limit-1)
	}
	first := trial.ThreadID{Node: d.place.Node, Context: d.place.Context}
	th := d.t.AddThread(trial.ThreadID{Node: first.Node, Context: first.Context, Thread: number})
	if th.Kind != trial.UnknownThread {
		return th
	}
	th.Host, th.Kind = d.process.Attributes[wellknown.HostKey], trial.MainThread
	if number != 0 {
		th.Kind, th.Parent = trial.WorkerThread, &first
	}
	if d.process.isMerged() {
		th.Kind = trial.MergedProcesses
	}
	return th
}

func (d *decoder) parent(i int) *tally {
	if parent := as[node](&d.cells[i]).Parent; uint64(parent) < uint64(i) && d.tallies[parent].thread != nil {
		return &d.tallies[parent]
	}
	return nil
}

func (d *decoder) addSamples(i int) {
	s, lane := as[samples](&d.cells[i]), d.parent(i)
	switch e, named := d.events[as[node](&d.cells[i]).ID]; {
	case !named || lane == nil || s.Count == 0:
	case e.kind != 0:
		d.addCount(e, lane, s.Sum)
	default:
		count := float64(s.Count)
		d.t.AddSamples(lane.thread, d.t.AddUserEvent(e.name), trial.Samples{Count: count, Min: s.Min, Max: s.Max, Mean: s.Sum / count, SumSqr: s.SumSqr})
	}
}

// addTicks goes from the leaves up. A caller lasts at least as long as its
// callees, which may have been copied later or have outlived the last stamp.
func (d *decoder) addTicks() {
	for _, i := range slices.Backward(d.nodes) {
		n, own := as[node](&d.cells[i]), &d.tallies[i]
		if own.thread == nil {
			continue
		}
		own.ticks = max(n.ticksUntil(d.end), own.calleeTicks)
		if n.Kind == kindNode {
			parent := d.parent(int(i))
			parent.calleeTicks += own.ticks
			parent.calleeCalls += n.Calls
		}
	}
}

func (d *decoder) timeMetric() *trial.Metric {
	return d.t.AddMetric(trial.Metric{Name: wellknown.TimeMetric, Unit: trial.Seconds, Main: true})
}

// storeValues gives each thread whole rows, which share their ids and need no room to grow.
func (d *decoder) storeValues() {
	time := d.timeMetric()
	columns := [...]*trial.Column{
		d.t.Store(trial.Tree, trial.Inclusive, time), d.t.Store(trial.Tree, trial.Exclusive, time),
		d.t.Store(trial.Tree, trial.Calls, nil), d.t.Store(trial.Tree, trial.Subroutines, nil),
	}
	cellsOf := map[*trial.Thread]*[]uint64{} // each below its path, to be sorted by that
	var last *trial.Thread
	var cells *[]uint64
	room := len(d.nodes) // mostly one thread has them all
	for i, own := range d.placed {
		if own.dissolved {
			continue
		}
		if own.thread != last {
			if last, cells = own.thread, cellsOf[own.thread]; cells == nil {
				list := make([]uint64, 0, room)
				cells, room = &list, 0
				cellsOf[last] = cells
			}
		}
		*cells = append(*cells, uint64(own.path)<<32|uint64(i))
		if n := as[node](&d.cells[i]); n.Sent != 0 || n.Received != 0 {
			d.addBytes(*own, wellknown.SentMetric, n.Sent)
			d.addBytes(*own, wellknown.ReceivedMetric, n.Received)
		}
	}
	for thread, cells := range cellsOf {
		sortByPath(*cells)
		ids, values := make([]trial.ID, len(*cells)), [len(columns)][]float64{}
		all := make([]float64, len(values)*len(ids))
		for c := range values {
			values[c] = all[c*len(ids):][:len(ids)]
		}
		for i, cell := range *cells {
			own := &d.tallies[uint32(cell)]
			ids[i], values[0][i], values[1][i] = own.path, d.seconds(own.ticks), d.seconds(own.ticks-own.calleeTicks)
			values[2][i], values[3][i] = float64(as[node](&d.cells[uint32(cell)]).Calls), float64(own.calleeCalls)
		}
		for c, column := range columns {
			row := trial.Row{IDs: ids, Values: values[c]}
			if samples := column.Row(thread); len(samples.IDs) > 0 {
				row = trial.Row{IDs: slices.Concat(samples.IDs, row.IDs), Values: slices.Concat(samples.Values, row.Values)}
			}
			column.SetRow(thread, row)
		}
	}
}

// sortByPath sorts by the upper half, a byte at a time, and keeps the order of equals.
func sortByPath(cells []uint64) {
	var used uint64
	for _, cell := range cells {
		used |= cell
	}
	from, to := cells, make([]uint64, len(cells))
	for shift := 32; used>>shift != 0; shift += 8 {
		var next [256]int32
		for _, cell := range from {
			next[byte(cell>>shift)]++
		}
		before := int32(0)
		for digit, count := range next {
			next[digit], before = before, before+count
		}
		for _, cell := range from {
			to[next[byte(cell>>shift)]] = cell
			next[byte(cell>>shift)]++
		}
		from, to = to, from
	}
	copy(cells, from)
}

func (d *decoder) addBytes(own tally, name string, bytes uint64) {
	column := d.t.Store(trial.Tree, trial.Exclusive, d.t.AddMetric(trial.Metric{Name: name, Unit: trial.Bytes}))
	column.Zeros = true
	column.Add(own.thread, own.path, float64(bytes))
}
