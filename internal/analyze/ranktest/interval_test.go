package ranktest

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The tables of the Mann-Whitney test give 0, 2 and 23 as the critical U at 5%, for 4, 5 and 10 runs a side.
func TestIntervalsFollowTheTables(t *testing.T) {
	for runs, critical := range map[int]int{4: 0, 5: 2, 10: 23} {
		a, b := make([]float64, runs), make([]float64, runs)
		for i := range runs { // the pairs' ratios are the powers of 2, from 2^0 to 2^(runs²−1)
			a[i], b[i] = math.Ldexp(1, -i), math.Ldexp(1, runs*i)
		}
		low, high := Intervals(runs, runs, 0.05)(a, b)
		if low != math.Ldexp(1, critical)-1 || high != math.Ldexp(1, runs*runs-1-critical)-1 {
			t.Errorf("%d runs: from %g to %g", runs, low, high)
		}
	}
	if _, high := Intervals(3, 3, 0.05)([]float64{1, 1, 1}, []float64{1, 1, 1}); !math.IsInf(high, 1) {
		t.Errorf("three runs a side bound the change, at %g", high)
	}
}

func TestIntervalsHoldTheTrueChange(t *testing.T) {
	const trials = 1000
	random := rand.New(rand.NewPCG(1, 1))
	skewed := func(count int, scale float64) (values []float64) {
		for range count {
			values = append(values, scale*(1+random.ExpFloat64()))
		}
		return values
	}
	for _, size := range [][2]int{{10, 10}, {6, 20}, {60, 8}} {
		interval, missed := Intervals(size[0], size[1], 0.05), 0
		for range trials {
			if low, high := interval(skewed(size[0], 1), skewed(size[1], 1.3)); low > 0.3 || high < 0.3 {
				missed++
			}
		}
		if missed < 25 || missed > 70 {
			t.Errorf("%v runs: %d of %d intervals miss the change", size, missed, trials)
		}
	}
}
