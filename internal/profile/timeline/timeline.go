// Package timeline works with what threads did over time: it makes timelines, coarsens them, and cuts spans out of them.
package timeline

import (
	"errors"
	"sort"

	"github.com/stint/stint/trial"
)

// A Span is a stretch of a run, in seconds since that began.
type Span struct{ From, Until float64 }

// Length is 0 for a span that ends before it begins.
func (s Span) Length() float64 { return max(s.Until-s.From, 0) }

// Within returns the part of a span that lies in another.
func (s Span) Within(other Span) Span {
	return Span{max(s.From, other.From), min(s.Until, other.Until)}
}

// ErrNone is the error for a trial that has no time axis.
var ErrNone = errors.New("the profile has only totals, and no timeline or trace; `stint run` records one, and so do tools that write traces")

// Has reports whether a trial has a time axis of either kind.
func Has(t *trial.Trial) bool { return t.HasTimelines() || t.HasTraces() }

// traceBins is how many bins a trace is cut into.
const traceBins = 256

// Of returns a thread's timeline, and makes it of the trace if the trial has only that.
func Of(t *trial.Trial, th *trial.Thread) (*trial.Timeline, error) {
	if t.HasTimelines() || !t.HasTraces() {
		return t.Timeline(th)
	}
	trace, err := t.Trace(th)
	if err != nil {
		return nil, err
	}
	whole, line := ExtentOfTrace(trace), &trial.Timeline{}
	if whole.Length() == 0 {
		return line, nil
	}
	var sums Sums
	for bin := range traceBins + 1 {
		line.Edges = append(line.Edges, whole.From+whole.Length()*float64(bin)/traceBins)
		if bin > 0 {
			sums.AddTrace(t, trace, Bin(line, bin-1))
			line.Shares = sums.Take(line.Shares, bin-1)
		}
	}
	return line, nil
}

// Finest returns a thread's trace if that tells more of a span, and otherwise its timeline. The other is nil.
// Samples say more of the time between two calls than a trace does, unless the span has fewer than so many bins.
func Finest(t *trial.Trial, th *trial.Thread, span Span, bins int) (*trial.Timeline, *trial.Trace, error) {
	line, err := t.Timeline(th)
	if err != nil || !t.HasTraces() || t.HasTimelines() && span.Length()*float64(Bins(line)) >= Extent(line).Length()*float64(bins) {
		return line, nil, err
	}
	trace, err := t.Trace(th)
	const covered = 0.99
	if err != nil || t.HasTimelines() && ExtentOfTrace(trace).Within(span).Length() < covered*Extent(line).Within(span).Length() { // it has reached its limit
		return line, nil, err
	}
	return nil, trace, nil
}

// Bin returns the span of one bin.
func Bin(line *trial.Timeline, bin int) Span { return Span{line.Edges[bin], line.Edges[bin+1]} }

// Bins returns how many there are.
func Bins(line *trial.Timeline) int { return max(len(line.Edges)-1, 0) }

// Extent returns the span of all bins.
func Extent(line *trial.Timeline) Span {
	if Bins(line) == 0 {
		return Span{}
	}
	return Span{line.Edges[0], line.Edges[len(line.Edges)-1]}
}

// ExtentOfTrace returns the span from the first step to the last.
func ExtentOfTrace(trace *trial.Trace) Span {
	if len(trace.Times) == 0 {
		return Span{}
	}
	return Span{momentOf(trace, 0), momentOf(trace, len(trace.Times)-1)}
}

func momentOf(trace *trial.Trace, step int) float64 { return float64(trace.Times[step]) / 1e9 }

// StepAt returns the step of a trace that holds at some moment, or -1 before the first.
func StepAt(trace *trial.Trace, seconds float64) int {
	return sort.Search(len(trace.Times), func(i int) bool { return momentOf(trace, i) > seconds }) - 1
}

// StepAfter is [StepAt] for a moment no earlier than some step. It takes less time the nearer that is.
func StepAfter(trace *trial.Trace, step int, seconds float64) int {
	stride := 1
	for ; step+stride < len(trace.Times) && momentOf(trace, step+stride) <= seconds; stride *= 2 {
		step += stride
	}
	return step + sort.Search(min(stride, len(trace.Times)-step)-1, func(i int) bool { return momentOf(trace, step+1+i) > seconds })
}

// StepSpan returns how long a step holds.
func StepSpan(trace *trial.Trace, step int) Span {
	return Span{momentOf(trace, step), momentOf(trace, min(step+1, len(trace.Times)-1))}
}

// SharesIn returns the shares of the bins that overlap a span.
func SharesIn(line *trial.Timeline, span Span) []trial.Share {
	first := sort.Search(len(line.Shares), func(i int) bool { return line.Edges[line.Shares[i].Bin+1] > span.From })
	rest := line.Shares[first:]
	return rest[:sort.Search(len(rest), func(i int) bool { return line.Edges[rest[i].Bin] >= span.Until })]
}
