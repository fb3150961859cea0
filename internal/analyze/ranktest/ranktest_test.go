package ranktest

import (
	"math"
	"testing"
)

// The example of R's wilcox.test, from Hollander and Wolfe (1973): W = 35, and one-sided p = 0.1272.
func TestThePValueOfAPublishedExample(t *testing.T) {
	term := []float64{0.80, 0.83, 1.89, 1.04, 1.45, 1.38, 1.91, 1.64, 0.73, 1.46}
	early := []float64{1.15, 0.88, 0.90, 0.74, 1.21}
	for _, s := range []Sample{{A: term, B: early}, {A: early, B: term}} {
		if p := s.P(); math.Abs(p-0.1272) > 0.00005 {
			t.Errorf("p = %g, want 0.1272", p)
		}
	}
}

// Of the 252 orders of five runs a side, 1 has U = 0, 2 have U ≤ 1, and 4 have U ≤ 2.
func withU(u int, weight float64) Sample {
	return Sample{A: []float64{1, 2, 3, 4, 5}, B: []float64{5.5 - float64(u), 7, 8, 9, 10}, Weight: weight}
}

func TestHolmsAdjustment(t *testing.T) {
	// Holm multiplies the smallest p by 3, the next by 2 and the last by 1.
	outcomes := Family([]Sample{withU(2, 1), withU(0, 1), withU(1, 1)}, 0.05)
	for i, want := range []float64{4.0 / 252, 3.0 / 252, 4.0 / 252} {
		if o := outcomes[i]; !o.Tested || math.Abs(o.P-want) > 1e-12 || o.MedianA != 3 || o.MedianB != 8 {
			t.Errorf("sample %d: %+v, want p = %g", i, o, want)
		}
	}
}

func TestASampleThatCouldNeverBeSignificantIsLeftOut(t *testing.T) {
	// With a hundredth of alpha, the light sample would need p < 0.0005, and 1/252 is the smallest.
	outcomes := Family([]Sample{withU(0, 1), withU(0, 99)}, 0.05)
	if outcomes[0].Tested || math.Abs(outcomes[1].P-1.0/252) > 1e-12 {
		t.Errorf("the outcomes are %+v", outcomes)
	}
}

func TestRunsForAPValue(t *testing.T) {
	// C(6,3) = 20, C(8,4) = 70, C(10,5) = 252 and C(14,7) = 3,432.
	for p, want := range map[float64]int{0.06: 3, 0.02: 4, 0.01: 5, 0.001: 7} {
		if got := RunsFor(p); got != want {
			t.Errorf("p < %g needs %d runs, want %d", p, got, want)
		}
	}
}
