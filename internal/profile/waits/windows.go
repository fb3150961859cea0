package waits

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

type span struct{ start, end int64 }

func (s span) length() int64 { return max(s.end-s.start, 0) }

func (s span) within(other span) span { return span{max(s.start, other.start), min(s.end, other.end)} }

// coveredSpans returns the spans in which no thread has a hole, and the span of the whole job.
func coveredSpans(threads []*Thread) (covered []span, whole span) {
	whole = span{math.MaxInt64, math.MinInt64}
	var holes []span
	for _, t := range threads {
		whole = span{min(whole.start, t.Began), max(whole.end, t.Ended)}
		known := t.Began
		for i := range t.Calls {
			if c := &t.Calls[i]; c.Skipped {
				holes = append(holes, span{known, c.After})
			}
			known = t.Calls[i].End
		}
		if t.Cut {
			holes = append(holes, span{known, t.Ended})
		}
	}
	slices.SortFunc(holes, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	start := whole.start
	for _, hole := range append(holes, span{whole.end, whole.end}) {
		if hole.start > start {
			covered = append(covered, span{start, hole.start})
		}
		start = max(start, hole.end)
	}
	return covered, whole
}

// A window is the calls of all threads in one covered span. Its memory serves one span after another.
type window struct {
	span
	threads []*Thread
	leads   []bool  // for each, whether it stands for its rank
	first   []int32 // where each thread's steps begin, and the last one's end
	steps   []step
	parts   []part
	groups  []group
	members []int32 // the steps that post collectives, group by group
	byMatch groupTable

	clocks []line  // what each must be corrected by
	error  float64 // the most that a corrected clock may be off, in nanoseconds
	ideal  int64   // its length in the replay
}

// A step is a call in a window, by the corrected clock.
type step struct {
	after, begin, end int64
	thread, call      int32
	parts             int32 // how many belong to it and to those before it

	cause int32 // the step that it waited for, or none
	kind  kind
	ideal int64 // when it begins in the replay
}

const none = -1

func (w *window) load(s span) {
	w.span, w.first, w.steps = s, w.first[:0], w.steps[:0]
	calls, operations := 0, 0
	for _, t := range w.threads {
		if first, end := t.callsIn(s); first < end {
			calls, operations = calls+end-first, operations+int(t.Calls[end-1].Operations-t.Calls[first].Operations)+len(t.operationsOf(first))
		}
	}
	// A trace's window may have millions, which would be copied over and over as they grow.
	w.steps, w.parts, w.groups = slices.Grow(w.steps, calls), slices.Grow(w.parts[:0], operations), slices.Grow(w.groups[:0], operations/4)
	w.byMatch.reset(operations)
	for i, t := range w.threads {
		w.first = append(w.first, int32(len(w.steps)))
		for at, end := t.callsIn(s); at < end; at++ {
			c := &t.Calls[at]
			w.steps = append(w.steps, step{after: c.After, begin: c.Begin, end: c.End, thread: int32(i), call: int32(at), cause: none})
		}
	}
	w.first = append(w.first, int32(len(w.steps)))
}

// callsIn includes the first call that begins after a span, for the sake of its gap.
func (t *Thread) callsIn(s span) (first, end int) {
	return sort.Search(len(t.Calls), func(at int) bool { return t.Calls[at].End > s.start }),
		sort.Search(len(t.Calls), func(at int) bool { return t.Calls[at].After >= s.end })
}

// waitsUntil returns when a step's wait ended, which is its begin if it had none.
func (w *window) waitsUntil(s *step) int64 {
	if s.cause == none {
		return s.begin
	}
	return min(w.steps[s.cause].begin, s.end)
}
