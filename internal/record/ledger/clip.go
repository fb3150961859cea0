package ledger

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// kindOffset is laid out as the node or event at its Parent. What was recorded of that is the offset,
// if the offset's ID is 1 for a pause, and otherwise the sum of both.
const kindOffset = 48

// An Edge is a moment at which the recording of a node begins or ends.
type Edge struct {
	At    time.Time
	Image *Image // the process's ledger then, or nil if it had none
}

// A Recording says which part of a process's life its values cover.
type Recording struct {
	Clipped bool          // if not, it is all of it, and the rest is zero
	Paused  bool          // by the program itself
	Length  time.Duration // without the pauses
}

// Recording says what [Image.Clip] has left of the ledger.
func (im Image) Recording() Recording {
	h := im.header()
	if h.Clipped == 0 {
		return Recording{}
	}
	return Recording{true, h.FirstPause != 0, time.Duration(float64(h.Recorded) * h.rate() * 1e9)}
}

// Clip returns the ledger with only what was recorded between two edges, of which either may be nil,
// and outside the program's own pauses. What is open stays open, so the ledger still tells where the process is.
func (im Image) Clip(begin, end *Edge) Image {
	if h := im.header(); h.Clipped != 0 || h.PID == 0 || begin == nil && end == nil && h.FirstPause == 0 {
		return im // a ledger without a process id is merged from clipped ones
	}
	from, until := moment{}, im.totalsNow()
	if begin != nil {
		from = im.totalsAt(begin)
	}
	if end != nil {
		until = im.totalsAt(end)
	}
	clipped, last := Image{cells: slices.Clone(im.cells)}, im.lastAlive()
	for i := headerCells; i < len(im.cells); i++ {
		c := &clipped.cells[i]
		switch kind := as[node](c).Kind; {
		case kind == kindOffset:
			*c = cell{}
		case kind == kindLogged && (as[logged](c).Begin < from.at || end != nil && as[logged](c).End > until.at):
			*c = cell{}
		case kind == kindSamples:
			clipEvent(as[samples](c), as[samples](from.cell(i, kind)), as[samples](until.cell(i, kind)))
		case kind == kindFrame, kind == kindCall, kind == kindLeafEnd, kind == kindHidden, kind == kindBlame:
			f, a, b := as[frame](c), as[frame](from.cell(i, kind)), as[frame](until.cell(i, kind))
			f.Samples, f.CPU, f.Ready = less(b.Samples, a.Samples), less(b.CPU, a.CPU), less(b.Ready, a.Ready)
		case kind == kindWorkTotal: // which has nothing that was launched in a pause
			as[workTotal](c).clip(as[workTotal](from.cell(i, kind)), as[workTotal](until.cell(i, kind)))
		case isTimed(kind):
			clipNode(as[node](c), as[node](from.cell(i, kind)), as[node](until.cell(i, kind)), last)
		}
	}
	clipped.cells = append(clipped.cells, cell{})
	*as[recordedSpan](&clipped.cells[len(im.cells)]) = recordedSpan{Kind: kindRecorded, From: from.at, Until: until.at}
	h := clipped.header()
	h.Cells++
	h.Clipped, h.Recorded, h.Losses.Samples = 1, less(until.recorded, from.recorded), less(until.lost, from.lost)
	share := min(float64(h.Recorded)/float64(max(last-h.Started, 1)), 1) // stacks are taken all along
	h.Overhead, h.Interrupts = uint64(share*float64(h.Overhead)), uint64(share*float64(h.Interrupts))
	if h.ParallelBegan != 0 {
		h.ParallelBegan = h.Started + less(until.beforeParallel, from.beforeParallel)
	}
	if h.ParallelEnded != 0 {
		h.ParallelEnded = h.Started + less(until.untilParallelEnd, from.untilParallelEnd)
	}
	return clipped
}

func isTimed(kind uint32) bool {
	return kind == kindThread || kind == kindLane || kind == kindNode || kind == kindSizeClass || kind == kindLeaf || kind == kindLockBlame || kind == kindFileUse
}

// less stops at zero, since a program may purge its own measurements.
func less[T uint32 | uint64](a, b T) T { return a - min(a, b) }

func clipNode(n, from, until *node, last uint64) {
	open := n.isOpen()
	n.Calls, n.Span, n.Sent, n.Received = less(until.Calls, from.Calls), less(until.Span, from.Span), less(until.Sent, from.Sent), less(until.Received, from.Received)
	if n.Span > 0 || n.Kind == kindLane { // a call that began before the recording counts, as it has time
		n.Calls = max(n.Calls, 1)
	}
	switch {
	case open:
		n.Span += 1 - 2*last
	case n.Kind == kindThread && n.Calls == 0 && n.Parent != 0: // a row of zeros would lower every mean
		*n = node{}
	}
}

// clipEvent leaves out an extreme that may be from before the first edge.
func clipEvent(s, from, until *samples) {
	s.Count, s.Sum, s.SumSqr, s.Min, s.Max = less(until.Count, from.Count), until.Sum-from.Sum, until.SumSqr-from.SumSqr, until.Min, until.Max
	if from.Count == 0 || s.Count == 0 {
		return
	}
	const rounding = 1e-12
	if mean := s.Sum / float64(s.Count); until.Min == until.Max {
		return
	} else if math.Abs(s.SumSqr-mean*s.Sum) <= rounding*s.SumSqr {
		s.Min, s.Max = mean, mean
		return
	}
	if until.Min == from.Min {
		s.Min = math.NaN()
	}
	if until.Max == from.Max {
		s.Max = math.NaN()
	}
}

// A moment is what a process had recorded up to some time, with every timer closed. Times are in ticks.
type moment struct {
	cells                                          []cell
	at, recorded, beforeParallel, untilParallelEnd uint64
	lost                                           uint32
}

// cell returns zeros for one that was not there yet.
func (m moment) cell(i int, kind uint32) *cell {
	if i < len(m.cells) && as[node](&m.cells[i]).Kind == kind {
		return &m.cells[i]
	}
	return new(cell)
}

// totalsAt knows that a process may be older than its ledger, and that only the main thread's root then has that time.
func (im Image) totalsAt(edge *Edge) moment {
	if edge.Image != nil {
		return edge.Image.totalsNow()
	}
	h := im.header()
	age := min(uint64(max(edge.At.Sub(time.Unix(0, h.StartedUnix)), 0).Seconds()/h.rate()), im.lastAlive()-h.Started)
	m := moment{at: h.Started + age, recorded: age, beforeParallel: age, untilParallelEnd: age}
	for i := headerCells; i < len(im.cells) && age > 0; i++ {
		if n := as[node](&im.cells[i]); n.Kind == kindThread && n.Parent == 0 {
			m.cells = make([]cell, i+1)
			*as[node](&m.cells[i]) = node{Kind: kindThread, Calls: 1, Span: 2 * age}
			break
		}
	}
	return m
}

func (im Image) totalsNow() moment {
	h, last := im.header(), im.lastAlive()
	closed := func(span uint64) uint64 { return uint64(max(int64(span+(span&1)*(2*last-1)), 0)) }
	paused := h.Pauses&1 != 0
	m := moment{cells: slices.Clone(im.cells), at: last, recorded: less(last-h.Started, closed(h.Pauses)/2), lost: h.Losses.Samples}
	m.beforeParallel, m.untilParallelEnd = m.recorded, m.recorded
	if h.ParallelBegan != 0 {
		m.beforeParallel = min(m.recorded, h.ParallelBegan-h.Started, cmp.Or(h.FirstPause, last)-h.Started)
	}
	if h.ParallelEnded != 0 && !paused {
		m.untilParallelEnd = less(m.recorded, less(last, h.ParallelEnded))
	}
	offsets := map[uint32]*cell{}
	for i := headerCells; i < len(im.cells); i++ {
		if n := as[node](&im.cells[i]); n.Kind == kindOffset {
			offsets[n.Parent] = &im.cells[i]
		}
	}
	for i := headerCells; i < len(m.cells); i++ {
		n, offset, inPause := as[node](&m.cells[i]), offsets[uint32(i)], paused
		if offset == nil { // it is newer than the last switch
			offset = new(cell)
		} else {
			inPause = as[node](offset).ID != 0
		}
		if isTimed(n.Kind) {
			n.Span = closed(n.Span)
			n.addOffset(as[node](offset), inPause)
		} else if n.Kind == kindSamples {
			as[samples](&m.cells[i]).addOffset(as[samples](offset), inPause)
		}
	}
	return m
}

// withOffset keeps within what is possible, as the process may have been seen or killed in the midst of a switch.
func withOffset(total, offset uint64, paused bool) uint64 {
	if !paused {
		offset += total
	}
	return min(uint64(max(int64(offset), 0)), total)
}

func (n *node) addOffset(offset *node, paused bool) {
	n.Calls, n.Span = withOffset(n.Calls, offset.Calls, paused), withOffset(n.Span, offset.Span, paused)
	n.Sent, n.Received = withOffset(n.Sent, offset.Sent, paused), withOffset(n.Received, offset.Received, paused)
}

func (s *samples) addOffset(offset *samples, paused bool) {
	s.Count = withOffset(s.Count, offset.Count, paused)
	if paused {
		s.Sum, s.SumSqr, s.Min, s.Max = offset.Sum, offset.SumSqr, offset.Min, offset.Max
	} else {
		s.Sum, s.SumSqr = s.Sum+offset.Sum, s.SumSqr+offset.SumSqr
	}
	if s.Count > 0 && s.Min > s.Max { // its thread added a sample while the extremes were put back
		s.Min, s.Max = math.NaN(), math.NaN()
	}
}
