package tabular

import (
	"iter"
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// ThreadSamples yields the user events that a thread has, in no set order.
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

// CombineSamples pools the samples of all threads, for each user event. A Mean
// divides the count and the sum of squares by the number of threads, which
// leaves the other values and the standard deviation as they are.
func CombineSamples(t *trial.Trial, threads Threads) []trial.Samples {
	absent := math.NaN()
	pooled := slices.Repeat([]trial.Samples{{Count: absent, Min: absent, Max: absent, Mean: absent, SumSqr: absent}}, t.Len(trial.User))
	seen := make([]bool, len(pooled))
	for _, th := range t.Threads() {
		for id, samples := range ThreadSamples(t, th) {
			if seen[id] {
				samples = pooled[id].Merge(samples)
			}
			pooled[id], seen[id] = samples, true
		}
	}
	if threads == Mean {
		count := float64(len(t.Threads()))
		for id := range pooled {
			pooled[id].Count /= count
			pooled[id].SumSqr /= count
		}
	}
	return pooled
}
