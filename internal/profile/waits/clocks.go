package waits

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// maxDrift is far more than any quartz clock has.
const maxDrift = 1e-3

// A line is the nanoseconds to add to a clock, at a time since the window's start.
type line struct{ offset, drift float64 }

func (l line) at(time float64) float64 { return l.offset + l.drift*time }

// A point is something known of such a correction at one time.
type point struct{ time, value float64 }

// A link is what the operations between two clocks say of the second's correction, if the first needs none.
type link struct {
	lower, upper []point // no message arrives before it is sent
	together     []point // the members of a collective leave it at about the same time
	latency      []float64
}

// alignClocks corrects every step, and cuts the window down to the time that all clocks have in it.
func (w *window) alignClocks() {
	clear(w.clocks)
	if w.error = 0; len(w.clocks) == 1 {
		return
	}
	w.joinClocks(w.links())
	nominal := w.span
	correct := func(time *int64, l line) { *time += int64(math.Round(l.at(float64(*time - nominal.start)))) }
	for i := range w.steps {
		s := &w.steps[i]
		l := w.clocks[w.threads[s.thread].Clock]
		correct(&s.after, l)
		correct(&s.begin, l)
		correct(&s.end, l)
	}
	w.span = span{math.MinInt64, math.MaxInt64}
	for _, l := range w.clocks {
		own := nominal
		correct(&own.start, l)
		correct(&own.end, l)
		w.span = w.within(own)
	}
}

func (w *window) links() map[[2]int]*link {
	links := map[[2]int]*link{}
	clockOf := func(at int32) int { return w.threads[w.steps[at].thread].Clock }
	between := func(a, b int) *link {
		key := [2]int{min(a, b), max(a, b)}
		if links[key] == nil {
			links[key] = &link{}
		}
		return links[key]
	}
	// The sender's step began before the receiver's ended.
	order := func(sender, receiver int32) {
		from, to := clockOf(sender), clockOf(receiver)
		sent, arrived := w.steps[sender].begin, w.steps[receiver].end
		if from < to {
			l := between(from, to)
			l.lower = append(l.lower, point{float64(arrived - w.start), float64(sent - arrived)})
		} else if to < from {
			l := between(from, to)
			l.upper = append(l.upper, point{float64(sent - w.start), float64(arrived - sent)})
		}
	}
	// A collective is compared with one of its members, or the links would grow with the square of the nodes.
	anchors, latencies := make([]int32, len(w.groups)), make([]int64, len(w.groups))
	for i := range anchors {
		anchors[i], latencies[i] = none, math.MaxInt64
	}
	for i := range w.steps {
		for _, p := range w.partsOf(int32(i)) {
			if p.role == All {
				if latencies[p.group] = min(latencies[p.group], w.steps[i].end-w.steps[i].begin); anchors[p.group] == none {
					anchors[p.group] = int32(i)
				}
			}
		}
	}
	for i := range w.steps {
		at := int32(i)
		for _, p := range w.partsOf(at) {
			g, anchor := &w.groups[p.group], anchors[p.group]
			switch {
			case p.role == Receive && g.source != none:
				order(g.source, at)
			case p.role == All && clockOf(anchor) != clockOf(at) && len(w.partsOf(at)) == 1:
				first, second := &w.steps[anchor], &w.steps[at]
				if clockOf(anchor) > clockOf(at) {
					first, second = second, first
				}
				l := between(clockOf(anchor), clockOf(at))
				l.together = append(l.together, point{float64(second.end - w.start), float64(first.end - second.end)})
				l.latency = append(l.latency, float64(latencies[p.group]))
			}
		}
	}
	return links
}

// joinClocks takes the surest links that join all clocks to the first. One that has none stays as it is.
func (w *window) joinClocks(links map[[2]int]*link) {
	type edge struct {
		from, to int
		line
		error float64
	}
	var edges []edge
	for _, key := range slices.SortedFunc(maps.Keys(links), func(a, b [2]int) int { return slices.Compare(a[:], b[:]) }) {
		l, err := links[key].fit()
		edges = append(edges, edge{key[0], key[1], l, err})
	}
	slices.SortStableFunc(edges, func(a, b edge) int { return cmp.Compare(a.error, b.error) })
	leaders, tree := make([]int, len(w.clocks)), make([][]edge, len(w.clocks))
	for i := range leaders {
		leaders[i] = i
	}
	leader := func(clock int) int {
		for ; leaders[clock] != clock; clock = leaders[clock] {
			leaders[clock] = leaders[leaders[clock]]
		}
		return clock
	}
	for _, e := range edges {
		if a, b := leader(e.from), leader(e.to); a != b {
			leaders[max(a, b)] = min(a, b)
			tree[e.from] = append(tree[e.from], e)
			tree[e.to] = append(tree[e.to], edge{e.to, e.from, line{-e.offset, -e.drift}, e.error})
		}
	}
	var spread func(clock, from int, squares float64)
	spread = func(clock, from int, squares float64) {
		w.error = max(w.error, math.Sqrt(squares))
		for _, e := range tree[clock] {
			if e.to != from {
				w.clocks[e.to] = line{w.clocks[clock].offset + e.offset, w.clocks[clock].drift + e.drift}
				spread(e.to, clock, squares+e.error*e.error)
			}
		}
	}
	for clock := range w.clocks {
		if leader(clock) == clock {
			spread(clock, none, 0)
		}
	}
}

// fit returns the surer of what the messages and the collectives say, and how far it may be off.
func (l *link) fit() (line, float64) {
	byMessages, messagesError := l.fitBounds()
	if byEnds, endsError := l.fitEnds(); endsError < messagesError {
		return byEnds, endsError
	}
	return byMessages, messagesError
}

// fitBounds finds the line with the most room between the bounds.
func (l *link) fitBounds() (line, float64) {
	tightest := func(points []point, drift, sign float64) (best point) {
		best.value = math.Inf(-int(sign))
		for _, p := range points {
			if value := p.value - drift*p.time; sign*value > sign*best.value {
				best = point{p.time, value}
			}
		}
		return best
	}
	lower, upper := tightest(l.lower, 0, 1).value, tightest(l.upper, 0, -1).value
	switch {
	case len(l.lower)+len(l.upper) == 0:
		return line{}, math.Inf(1)
	case len(l.lower) == 0: // the nodes' own time is believed as far as it can be true
		return line{offset: min(upper, 0)}, max(upper, 0)
	case len(l.upper) == 0:
		return line{offset: max(lower, 0)}, max(-lower, 0)
	}
	// The room is concave in the drift, and grows with it while the tightest lower bound is the later one.
	least, most := -maxDrift, maxDrift
	for range 24 {
		if drift := (least + most) / 2; tightest(l.lower, drift, 1).time > tightest(l.upper, drift, -1).time {
			least = drift
		} else {
			most = drift
		}
	}
	drift := 0.0
	if low, high := tightest(l.lower, least, 1).value, tightest(l.upper, least, -1).value; upper-lower < (high-low)/2 {
		lower, upper, drift = low, high, least // a steady clock does not explain the messages nearly as well
	}
	return line{(lower + upper) / 2, drift}, math.Abs(upper-lower) / 2
}

// fitEnds goes through the medians of the earlier and the later half, since a rank may lose its core at any moment.
func (l *link) fitEnds() (line, float64) {
	const fewForDrift = 8
	if len(l.together) == 0 {
		return line{}, math.Inf(1)
	}
	middle := func(points []point) point {
		return point{medianOf(points, func(p point) float64 { return p.time }), medianOf(points, func(p point) float64 { return p.value })}
	}
	var fitted line
	slices.SortFunc(l.together, func(a, b point) int { return cmp.Compare(a.time, b.time) })
	if half := len(l.together) / 2; len(l.together) >= fewForDrift {
		if early, late := middle(l.together[:half]), middle(l.together[half:]); late.time > early.time {
			fitted.drift = min(max((late.value-early.value)/(late.time-early.time), -maxDrift), maxDrift)
		}
	}
	fitted.offset = medianOf(l.together, func(p point) float64 { return p.value - fitted.drift*p.time })
	scatter := medianOf(l.together, func(p point) float64 { return math.Abs(p.value - fitted.at(p.time)) })
	return fitted, scatter + medianOf(l.latency, func(latency float64) float64 { return latency })
}

func medianOf[T any](items []T, value func(T) float64) float64 {
	values := make([]float64, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}
