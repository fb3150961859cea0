package changepoint

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestFind(t *testing.T) {
	for name, c := range map[string]struct {
		values          []float64
		steps, outliers []int
	}{
		"too few":       {values: []float64{1, 1, 9}},
		"constant":      {values: []float64{3, 3, 3, 3, 3}},
		"zeros":         {values: []float64{0, 0, 0, 0}},
		"exact step":    {values: []float64{1, 1, 2, 2}, steps: []int{2}},
		"from zero":     {values: []float64{0, 0, 0, 2, 2.1, 1.9}, steps: []int{3}},
		"three a side":  {values: []float64{1, 1.01, 0.99, 1.5, 1.52, 1.49}, steps: []int{3}},
		"too small":     {values: []float64{1, 1, 1, 1, 1.02, 1.02, 1.02, 1.02}},
		"up and down":   {values: []float64{1, 1.01, 0.99, 1, 2, 2.02, 1.98, 1, 1.02, 0.99}, steps: []int{4, 7}},
		"a spike":       {values: []float64{1, 1.01, 0.99, 7, 1, 1.02, 0.98}, outliers: []int{3}},
		"only the last": {values: []float64{1, 1.01, 0.99, 1, 1.02, 2}, outliers: []int{5}},
	} {
		if steps, outliers := Find(c.values); !slices.Equal(steps, c.steps) || !slices.Equal(outliers, c.outliers) {
			t.Errorf("%s: steps %v and outliers %v, want %v and %v", name, steps, outliers, c.steps, c.outliers)
		}
	}
}

func noisy(random *rand.Rand, count int, level, noise float64) (values []float64) {
	for range count {
		values = append(values, level*(1+noise*random.NormFloat64()))
	}
	return values
}

const rounds = 1000

func TestNoiseIsRarelyAStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, count := range []int{5, 10, 30, 200} {
		alarms := 0
		for range rounds {
			if steps, _ := Find(noisy(random, count, 1, 0.1)); len(steps) > 0 {
				alarms++
			}
		}
		if alarms > 2*alpha*rounds {
			t.Errorf("%d of %d series of %d have a step", alarms, rounds, count)
		}
	}
}

func TestAStepIsFoundAtItsRun(t *testing.T) {
	random, found := rand.New(rand.NewPCG(3, 4)), 0
	for range rounds {
		at := 5 + random.IntN(20)
		if steps, _ := Find(append(noisy(random, at, 1, 0.03), noisy(random, 30-at, 1.2, 0.03)...)); slices.Equal(steps, []int{at}) {
			found++
		}
	}
	if found < 0.95*rounds {
		t.Errorf("%d of %d were found", found, rounds)
	}
}
