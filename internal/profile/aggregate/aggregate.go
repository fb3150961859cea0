// Package aggregate combines a trial's values over any set of its threads. The terminal,
// the page, SQL, the exports and the analyses all take these numbers from here.
//
// A thread that lacks a region counts as 0: in the sum, the mean, the minimum, the maximum
// and the deviation. The imbalance counts every rank, but of a rank's several threads only
// those that have the region, so that helper threads do not dilute it.
//
// A formula, such as a ratio, is never added up. Its value for a set of threads is the formula
// of their sums, or of their means. It has no value on a thread that lacks the region, so its
// minimum, maximum and deviation are those of the other threads.
package aggregate

import (
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// A Mode says what becomes of several threads.
type Mode string

// The modes, as --threads names them.
const (
	Each Mode = "each"
	Sum  Mode = "sum" // by the metric's rule: the sum of maxima is their maximum
	Mean Mode = "mean"
)

// Name says what the mode makes of a metric with this rule: mean, sum, min or max.
func (m Mode) Name(rule trial.Rule) string {
	if m != Sum {
		return string(m)
	}
	return [...]string{trial.Sum: "sum", trial.Minimum: "min", trial.Maximum: "max"}[rule]
}

// DefaultMode prefers the mean, unless that would mislead: a mean of maxima is no maximum,
// and where a rank's threads do different things, a region of one of them dwindles.
func DefaultMode(all *Set, metric *trial.Metric) Mode {
	const crowd = 64 // threads a rank
	threads, ranks := len(all.threads), all.Ranks()
	switch {
	case metric != nil && metric.Rule != trial.Sum, threads > crowd*ranks:
		return Sum
	case threads == ranks:
		return Mean
	}
	calls, err := all.t.Values(trial.Flat, trial.Calls, nil)
	if err != nil {
		return Mean // whoever reads the calls reports it
	}
	var entered, byFew int
	for id, s := range all.accumulate(trial.Flat, calls) {
		if s.Present > 0 && !all.t.Region(trial.ID(id)).Program {
			if entered++; 2*s.Present <= threads {
				byFew++
			}
		}
	}
	if byFew > 0 && 2*byFew >= entered {
		return Sum
	}
	return Mean
}

// Overflows reports whether a value is far above any measurement, as after CubePL's division
// by zero, or is no number. No axis can hold such a value.
func Overflows(value float64) bool { return !(math.Abs(value) < 1e150) }

// A Set is some threads of one trial. It keeps what it has worked out, and is for one goroutine.
type Set struct {
	t       *trial.Trial
	threads []*trial.Thread

	index *Index // may be nil
	spans []Span // of the threads, if there is an index

	accumulated map[*trial.Column][]Stats
}

// All returns the set of all of a trial's threads.
func All(t *trial.Trial) *Set { return &Set{t: t, threads: t.Threads()} }

// Of returns the set of t's threads that have the ids of the given ones. Those must be
// distinct, and may belong to a trial that t was made from, or that was made from t.
func Of(t *trial.Trial, threads ...*trial.Thread) *Set {
	s := &Set{t: t, threads: make([]*trial.Thread, 0, len(threads))}
	for _, th := range threads {
		if own := t.Thread(th.ID); own != nil {
			s.threads = append(s.threads, own)
		}
	}
	slices.SortFunc(s.threads, func(a, b *trial.Thread) int { return a.ID.Compare(b.ID) })
	return s
}

// Threads returns the threads in order of id. The slice must not be changed.
func (s *Set) Threads() []*trial.Thread { return s.threads }

// Ranks counts the ranks that have a thread in the set.
func (s *Set) Ranks() int {
	count := 0
	for i, th := range s.threads {
		if i == 0 || th.ID.Node != s.threads[i-1].ID.Node {
			count++
		}
	}
	return count
}

func (s *Set) isAll() bool { return len(s.threads) == len(s.t.Threads()) }
