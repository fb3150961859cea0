package ranktest

import (
	"math"
	"slices"
	"sort"

	"github.com/aclements/go-moremath/stats"
)

// Change returns b's change from a, as a part of a. From 0 it is infinite.
func Change(a, b float64) float64 {
	if a == b {
		return 0
	}
	return (b - a) / math.Abs(a)
}

// Intervals returns a function that bounds the [Change] from m runs to n, and errs with a
// chance of at most alpha. This is Moses's interval, which goes with the Mann-Whitney
// test: of the changes between all pairs of runs, it drops those at either end.
func Intervals(m, n int, alpha float64) func(a, b []float64) (low, high float64) {
	pairs := float64(m * n)
	cdf := stats.UDist{N1: m, N2: n}.CDF
	if max(m, n) > stats.MannWhitneyExactLimit {
		normal := stats.NormalDist{Mu: pairs / 2, Sigma: math.Sqrt(pairs * float64(m+n+1) / 12)}
		cdf = func(u float64) float64 { return normal.CDF(u + 0.5) }
	}
	dropped := sort.Search(m*n/2, func(u int) bool { return cdf(float64(u)) > alpha/2 }) - 1
	return func(a, b []float64) (low, high float64) {
		if dropped < 0 {
			return math.Inf(-1), math.Inf(1)
		}
		changes := make([]float64, 0, m*n)
		for _, from := range a {
			for _, to := range b {
				changes = append(changes, Change(from, to))
			}
		}
		slices.Sort(changes)
		return changes[dropped], changes[len(changes)-1-dropped]
	}
}
