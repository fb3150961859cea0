// Package ranktest compares many pairs of samples at once, and bounds the chance
// that any of them differs by luck.
package ranktest

import (
	"cmp"
	"slices"

	"golang.org/x/perf/benchmath"
)

// A Sample is one quantity in two sets of runs. Its Weight is its claim on the
// family's alpha, and must not depend on which set a run is in.
type Sample struct {
	A, B   []float64
	Weight float64
}

// P is the sample's own p-value: one-sided, in the direction of the difference.
func (s Sample) P() float64 { return benchmath.AssumeNothing.Compare(sorted(s.A), sorted(s.B)).P / 2 }

// An Outcome is the test of one sample.
type Outcome struct {
	Tested           bool
	MedianA, MedianB float64
	P                float64 // one-sided, in the direction of the difference, and adjusted
}

// Family gives each sample a Mann-Whitney test, and adjusts the p-values by Holm's
// weighted method. Few runs allow no small p-value, so as Tarone does it leaves out
// the lightest samples until each of the others could be significant.
func Family(samples []Sample, alpha float64) []Outcome {
	order := make([]int, len(samples))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(samples[b].Weight, samples[a].Weight) })
	outcomes, weights := make([]Outcome, len(samples)), 0.0
	for count, i := range order {
		s := samples[i]
		if MinP(len(s.A), len(s.B))*(weights+s.Weight)/s.Weight >= alpha {
			order = order[:count]
			break
		}
		weights += s.Weight
		outcomes[i] = Outcome{true, Median(s.A), Median(s.B), s.P()}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Compare(outcomes[a].P/samples[a].Weight, outcomes[b].P/samples[b].Weight)
	})
	adjusted := 0.0
	for _, i := range order {
		adjusted = min(max(adjusted, outcomes[i].P*weights/samples[i].Weight), 1)
		outcomes[i].P, weights = adjusted, weights-samples[i].Weight
	}
	return outcomes
}

func sorted(values []float64) *benchmath.Sample {
	return benchmath.NewSample(slices.Clone(values), &benchmath.DefaultThresholds)
}

// Median returns the middle value, or the mean of the middle two.
func Median(values []float64) float64 {
	ordered := slices.Sorted(slices.Values(values))
	return (ordered[(len(ordered)-1)/2] + ordered[len(ordered)/2]) / 2
}

// MinP is the one-sided p-value where all of m runs beat all of n: 1 / C(m+n, m).
func MinP(m, n int) float64 {
	p := 1.0
	for i := 1; i <= m; i++ {
		p *= float64(i) / float64(n+i)
	}
	return p
}

// RunsFor returns how many runs a side can give a p-value below p, which is above zero.
func RunsFor(p float64) int {
	runs := 1
	for MinP(runs, runs) >= p {
		runs++
	}
	return runs
}
