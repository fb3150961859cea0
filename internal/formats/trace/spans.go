package trace

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stint/stint/internal/formats"
)

// MaxSpans bounds the calls of a file that must be held in order to be sorted.
const MaxSpans = 100_000_000

// ErrTooManySpans is the error for more than MaxSpans.
var ErrTooManySpans = fmt.Errorf("the events are %w of %d million", formats.ErrOverLimit, MaxSpans/1_000_000)

// MaxSteps bounds the steps of a [trial.Trace].
const MaxSteps = 200_000_000

// ErrTooManySteps is the error for more than MaxSteps.
var ErrTooManySteps = fmt.Errorf("the events of a thread are %w of %d million", formats.ErrOverLimit, MaxSteps/1_000_000)

// Unfinished is the End of a span that the trace does not see end.
const Unfinished = math.MaxInt64

// A Span is a call that a trace records as one event, with both of its times.
type Span struct {
	Start, End int64
	Region     Region
	Leaf       bool // it calls nothing, like a kernel: what runs during it only overlaps it
}

// Replay sorts one thread's spans, and gives them to a handler as enter and leave events.
// Each keeps its length. A span is called by the last one that holds it, where rounding
// may let it end up to slack ticks too late. Replay returns how many overlap a span
// by more than that, and still are not held by it.
func Replay(spans []Span, slack int64, h Handler) (overlaps int, err error) {
	slices.SortStableFunc(spans, func(a, b Span) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End), compareLeaves(a, b))
	})
	var open []Span
	leave := func() {
		last := open[len(open)-1]
		open = open[:len(open)-1]
		if last.End != Unfinished {
			h.Leave(last.End, last.Region)
		}
	}
	for _, s := range spans {
		for len(open) > 0 && !holds(open[len(open)-1], s, slack) {
			if last := open[len(open)-1]; !last.Leaf && last.End-s.Start > slack {
				overlaps++
			}
			leave()
		}
		if err := h.Enter(s.Start, s.Region); err != nil {
			return overlaps, err
		}
		if s.End == Unfinished { // it cannot outlast its caller
			if s.Leaf = false; len(open) > 0 {
				s.End = open[len(open)-1].End
			}
		}
		open = append(open, s)
	}
	for len(open) > 0 {
		leave()
	}
	return overlaps, nil
}

// ReplayAgain is [Replay] for spans whose overlaps have been counted.
func ReplayAgain(spans []Span, slack int64, h Handler) error {
	_, err := Replay(spans, slack, h)
	return err
}

// compareLeaves puts a leaf after a span of the same times, which may hold it.
func compareLeaves(a, b Span) int {
	switch {
	case a.Leaf == b.Leaf:
		return 0
	case a.Leaf:
		return 1
	}
	return -1
}

// holds is asked of an inner span that starts no earlier than the outer.
func holds(outer, inner Span, slack int64) bool {
	switch {
	case outer.Leaf, inner.Start >= outer.End:
		return false
	case inner.End <= outer.End, inner.End == Unfinished:
		return true
	}
	beyond := inner.End - outer.End
	return beyond <= slack && beyond < outer.End-inner.Start
}
