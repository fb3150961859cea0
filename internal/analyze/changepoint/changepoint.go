// Package changepoint finds where a noisy series steps from one level to another.
//
// Lone outliers are set aside. The rest is cut into the levels that fit it best, at a
// price for each cut, and cuts that a t test does not bear out are undone, weakest
// first. A rank test would need a dozen runs to confirm even a doubling.
package changepoint

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/stint/stint/internal/analyze/ranktest"
)

const (
	shortestLevel = 2
	// MinValues is the shortest series that can show a step.
	MinValues = 2 * shortestLevel

	alpha     = 0.01 // the chance of a false step, over the whole series
	minEffect = 0.05 // as in stint check
)

// Find returns the index of the first value of each new level, and those of the outliers.
func Find(values []float64) (steps, outliers []int) {
	if len(values) < MinValues {
		return nil, nil
	}
	scaled := rescale(values)
	noise := noiseOf(scaled)
	var s series
	var places []int
	for i := range values {
		if isOutlier(scaled, i, 4*noise) && isOutlier(values, i, minEffect*math.Abs(values[i])) {
			outliers = append(outliers, i)
		} else {
			s.values, s.scaled, places = append(s.values, values[i]), append(s.scaled, scaled[i]), append(places, i)
		}
	}
	bounds := s.undoWeakCuts(partition(s.scaled, 3*noise*noise*math.Log(float64(len(values)))))
	for _, at := range bounds[1 : len(bounds)-1] {
		steps = append(steps, places[at])
	}
	return steps, outliers
}

// MinStep returns about the smallest relative step that the noise lets [Find] see, in the
// middle of the series. It is 0 if that is not known.
func MinStep(values []float64) float64 {
	if len(values) < MinValues || slices.Min(values) <= 0 {
		return 0
	}
	n := float64(len(values))
	t := distuv.StudentsT{Sigma: 1, Nu: n - 2}.Quantile(1 - alpha/(n-1)/2)
	return math.Expm1(t * noiseOf(rescale(values)) * math.Sqrt(4/n))
}

// rescale takes logarithms where it can, since noise grows with the level.
func rescale(values []float64) []float64 {
	scaled := slices.Clone(values)
	if slices.Min(values) > 0 {
		for i, value := range values {
			scaled[i] = math.Log(value)
		}
	}
	return scaled
}

// noiseOf estimates the standard deviation from the differences of neighbours, which
// steps and outliers barely move. It is above zero unless all values are equal.
func noiseOf(values []float64) float64 {
	const medianDifference = 0.954 // of two standard normal values
	differences := make([]float64, len(values)-1)
	for i := range differences {
		differences[i] = math.Abs(values[i+1] - values[i])
	}
	return max(ranktest.Median(differences)/medianDifference, slices.Max(differences)/1e4)
}

// isOutlier compares a value with the median of three, which beside a step is on its own level.
func isOutlier(values []float64, i int, limit float64) bool {
	first := min(max(i-1, 0), len(values)-3)
	return math.Abs(values[i]-ranktest.Median(values[first:first+3])) > limit
}

// partition returns the bounds, from 0 to the end, that minimise the squared deviations
// from each level plus a penalty a level.
func partition(values []float64, penalty float64) (bounds []int) {
	n := len(values)
	sums, costs, starts := make([]float64, n+1), make([]float64, n+1), make([]int, n+1)
	for i, value := range values {
		sums[i+1] = sums[i] + value - values[0]
	}
	for end := 1; end <= n; end++ {
		costs[end] = math.Inf(1)
		for start := range end - shortestLevel + 1 {
			sum := sums[end] - sums[start] // the squares add up to the same, wherever the cuts are
			if cost := costs[start] - sum*sum/float64(end-start) + penalty; cost < costs[end] {
				costs[end], starts[end] = cost, start
			}
		}
	}
	for end := n; end > 0; end = starts[end] {
		bounds = append(bounds, end)
	}
	bounds = append(bounds, 0)
	slices.Reverse(bounds)
	return bounds
}

type series struct{ values, scaled []float64 }

func (s series) undoWeakCuts(bounds []int) []int {
	doubts := make([]float64, len(bounds))
	judge := func(i int) {
		if i > 0 && i < len(bounds)-1 {
			doubts[i] = s.doubt(bounds[i-1], bounds[i], bounds[i+1])
		}
	}
	for i := range bounds {
		judge(i)
	}
	for slices.Max(doubts) > 1 {
		weakest := slices.Index(doubts, slices.Max(doubts))
		bounds, doubts = slices.Delete(bounds, weakest, weakest+1), slices.Delete(doubts, weakest, weakest+1)
		judge(weakest - 1)
		judge(weakest)
	}
	return bounds
}

// doubt is above 1 for a step that is too small, or could be luck at any of the series' places.
func (s series) doubt(start, at, end int) float64 {
	meanA, varianceA := stat.MeanVariance(s.scaled[start:at], nil)
	meanB, varianceB := stat.MeanVariance(s.scaled[at:end], nil)
	a, b := float64(at-start), float64(end-at)
	pooled := ((a-1)*varianceA + (b-1)*varianceB) / (a + b - 2)
	t := math.Abs(meanB-meanA) / math.Sqrt(pooled*(1/a+1/b))
	if math.IsNaN(t) {
		return math.MaxFloat64
	}
	luck := 2 * distuv.StudentsT{Sigma: 1, Nu: a + b - 2}.Survival(t) * float64(len(s.values)-1) / alpha
	before, after := ranktest.Median(s.values[start:at]), ranktest.Median(s.values[at:end])
	if before == after {
		return math.MaxFloat64
	}
	return max(luck, minEffect*math.Abs(before/(after-before)))
}
