package timeline

import (
	"slices"

	"github.com/stint/stint/trial"
)

// Sums adds up seconds and calls by call path. Its zero value is ready. Each method that returns the sums starts it again.
type Sums struct {
	byPath []sum
	paths  []trial.ID
}

type sum struct{ seconds, calls float64 }

// Add passes over no path, and over nothing.
func (s *Sums) Add(path trial.ID, seconds, calls float64) {
	if path == trial.None || !(seconds+calls > 0) {
		return
	}
	if missing := int(path) + 1 - len(s.byPath); missing > 0 {
		s.byPath = append(s.byPath, make([]sum, missing)...)
	}
	own := &s.byPath[path]
	if *own == (sum{}) {
		s.paths = append(s.paths, path)
	}
	own.seconds, own.calls = own.seconds+seconds, own.calls+calls
}

// AddTimeline adds what lies in a span. It takes each share to be spread evenly over its bin.
func (s *Sums) AddTimeline(line *trial.Timeline, span Span) {
	for _, share := range SharesIn(line, span) {
		bin := Bin(line, int(share.Bin))
		part := bin.Within(span).Length() / bin.Length()
		s.Add(share.Path, part*float64(share.Seconds), part*float64(share.Calls))
	}
}

// AddTrace adds what lies in a span, and the calls that began there.
func (s *Sums) AddTrace(t *trial.Trial, trace *trial.Trace, span Span) {
	first := StepAt(trace, span.From)
	for first > 0 && momentOf(trace, first) >= span.From {
		first--
	}
	for i := max(first, 0); i+1 < len(trace.Times) && momentOf(trace, i) < span.Until; i++ {
		s.Add(trace.Paths[i], StepSpan(trace, i).Within(span).Length(), 0)
		before := trial.None
		if i > 0 {
			before = trace.Paths[i-1]
		}
		for path, stayed := trace.Paths[i], CommonCaller(t, before, trace.Paths[i]); path != stayed && momentOf(trace, i) >= span.From; path = t.Path(path).Parent {
			if !t.Region(t.Path(path).Region).Class.Sampled {
				s.Add(path, 0, 1)
			}
		}
	}
}

// CommonCaller returns the longest path that two others begin with, or None.
func CommonCaller(t *trial.Trial, a, b trial.ID) trial.ID {
	for a != b { // a caller has a lower id than what it calls
		a, b = min(a, b), t.Path(max(a, b)).Parent
	}
	return a
}

func (s *Sums) each(yield func(trial.ID, sum)) {
	slices.Sort(s.paths)
	for _, path := range s.paths {
		yield(path, s.byPath[path])
		s.byPath[path] = sum{}
	}
	s.paths = s.paths[:0]
}

// Rows returns the sums. Only paths that have calls are in that row.
func (s *Sums) Rows() (seconds, calls trial.Row) {
	s.each(func(path trial.ID, own sum) {
		seconds.IDs, seconds.Values = append(seconds.IDs, path), append(seconds.Values, own.seconds)
		if own.calls > 0 {
			calls.IDs, calls.Values = append(calls.IDs, path), append(calls.Values, own.calls)
		}
	})
	return seconds, calls
}

// Take appends the sums as the shares of a bin.
func (s *Sums) Take(shares []trial.Share, bin int) []trial.Share {
	s.each(func(path trial.ID, own sum) {
		shares = append(shares, trial.Share{Bin: int32(bin), Path: path, Seconds: float32(own.seconds), Calls: float32(own.calls)})
	})
	return shares
}
