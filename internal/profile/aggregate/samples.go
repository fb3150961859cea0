package aggregate

import (
	"iter"
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// ThreadSamples yields the user events that a thread has, in order of id.
func ThreadSamples(t *trial.Trial, th *trial.Thread) iter.Seq2[trial.ID, trial.Samples] {
	return func(yield func(trial.ID, trial.Samples) bool) {
		var ids []trial.ID
		for kind := trial.NumEvents; kind <= trial.SumSqr; kind++ {
			column, _ := t.Values(trial.User, kind, nil) // only a metric can fail to load
			ids = append(ids, column.Row(th).IDs...)
		}
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			if samples, _ := t.Samples(th, id); !yield(id, samples) {
				return
			}
		}
	}
}

// Samples yields each user event that some thread of the set has, in order of id, with the samples
// of all of them pooled. A Mean divides the count and the sum of squares by the number of threads,
// which leaves the other values and the standard deviation as they are.
func (s *Set) Samples(mode Mode) iter.Seq2[trial.ID, trial.Samples] {
	if len(s.threads) == 1 {
		return ThreadSamples(s.t, s.threads[0])
	}
	return func(yield func(trial.ID, trial.Samples) bool) {
		pooled, seen := make([]trial.Samples, s.t.Len(trial.User)), make([]bool, s.t.Len(trial.User))
		for _, th := range s.threads {
			for id, samples := range ThreadSamples(s.t, th) {
				if seen[id] {
					samples = pooled[id].Merge(samples)
				}
				pooled[id], seen[id] = samples, true
			}
		}
		for id, samples := range pooled {
			if mode == Mean {
				samples.Count /= float64(len(s.threads))
				samples.SumSqr /= float64(len(s.threads))
			}
			if seen[id] && !yield(trial.ID(id), samples) {
				return
			}
		}
	}
}

// SampleDeviation returns a user event's standard deviation, without the rounding error
// that a sum of squares leaves where all samples are equal.
func SampleDeviation(s trial.Samples) float64 {
	if s.Min == s.Max && !math.IsNaN(s.SumSqr) {
		return 0
	}
	return s.StdDev()
}
