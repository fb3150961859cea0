package aggregate_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

var lacks = math.NaN()

// oneRegion returns a trial with these times in its only region, by rank and thread. Each has 2 calls.
func oneRegion(t *testing.T, rule trial.Rule, ranks ...[]float64) (*trial.Trial, *trial.Column) {
	run := trial.New()
	column := run.Store(trial.Flat, trial.Exclusive, run.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds, Rule: rule}))
	region := run.AddRegion("solve")
	for rank, threads := range ranks {
		for thread, value := range threads {
			if th := run.AddThread(trial.ThreadID{Node: rank, Thread: thread}); !math.IsNaN(value) {
				column.Set(th, region, value)
				run.Store(trial.Flat, trial.Calls, nil).Set(th, region, 2)
			}
		}
	}
	if err := run.Finish(); err != nil {
		t.Fatal(err)
	}
	return run, column
}

type numbers struct{ sum, mean, min, max, deviation, imbalance float64 }

func numbersOf(s *aggregate.Set, column *trial.Column) numbers {
	stats := s.Stats(trial.Flat, column)
	return numbers{
		s.Combine(trial.Flat, column, aggregate.Sum).Value(0), s.Combine(trial.Flat, column, aggregate.Mean).Value(0),
		stats[0].Min, stats[0].Max, s.Deviations(column, stats)[0], stats[0].Imbalance(),
	}
}

func (n numbers) near(other numbers) bool {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b) || math.IsNaN(a) && math.IsNaN(b) }
	return near(n.sum, other.sum) && near(n.mean, other.mean) && near(n.min, other.min) && near(n.max, other.max) &&
		near(n.deviation, other.deviation) && near(n.imbalance, other.imbalance)
}

// The deviations are those of Python's statistics.stdev.
func TestKnownValues(t *testing.T) {
	for name, c := range map[string]struct {
		rule  trial.Rule
		ranks [][]float64
		want  numbers
	}{
		"on all ranks":        {trial.Sum, [][]float64{{2}, {4}, {9}}, numbers{15, 5, 2, 9, 3.6055513, 1.8}},
		"on one of two ranks": {trial.Sum, [][]float64{{4}, {lacks}}, numbers{4, 2, 0, 4, 2.8284271, 2}},
		"beside helpers":      {trial.Sum, [][]float64{{3, lacks}, {1, 0}}, numbers{4, 1, 0, 3, 1.4142136, 1.5}},
		"on one rank's team":  {trial.Sum, [][]float64{{3, 3}, {lacks, lacks}}, numbers{6, 1.5, 0, 3, 1.7320508, 1.5}},
		"a loss":              {trial.Sum, [][]float64{{-4}, {lacks}}, numbers{-4, -2, -4, 0, 2.8284271, lacks}},
		"maxima":              {trial.Maximum, [][]float64{{2}, {4}, {9}}, numbers{9, 5, 2, 9, 3.6055513, 1.8}},
		"minima":              {trial.Minimum, [][]float64{{2}, {4}, {9}}, numbers{2, 5, 2, 9, 3.6055513, 1.8}},
		"a small spread":      {trial.Sum, [][]float64{{1e9 + 1}, {1e9 + 2}, {1e9 + 3}}, numbers{3e9 + 6, 1e9 + 2, 1e9 + 1, 1e9 + 3, 1, 1}},
	} {
		run, column := oneRegion(t, c.rule, c.ranks...)
		for _, s := range []*aggregate.Set{aggregate.All(run), aggregate.NewIndex(run).All()} {
			if got := numbersOf(s, column); !got.near(c.want) {
				t.Errorf("%s: got %+v, want %+v", name, got, c.want)
			}
		}
	}
}

func TestAFormulaIsEvaluatedForTheChosenThreads(t *testing.T) {
	run, _ := oneRegion(t, trial.Sum, []float64{1}, []float64{4}, []float64{lacks}, []float64{100})
	for formula, want := range map[string]numbers{
		"metric::time() * 2":                {10, 10. / 3, 2, 8, 4.2426407, 1.6},
		"metric::visits() / metric::time()": {0.8, 0.8, 0.5, 2, 1.0606602, 1.6},
	} {
		if err := cubepl.New(run, cubepl.Options{}).Define(cubepl.Definition{Name: formula, Formula: formula}); err != nil {
			t.Fatal(err)
		}
		column, err := run.Values(trial.Flat, trial.Exclusive, run.Metric(formula))
		if got := numbersOf(aggregate.Of(run, run.Threads()[:3]...), column); err != nil || !got.near(want) {
			t.Errorf("%s: got %+v, %v, want %+v", formula, got, err, want)
		}
	}
}

// Ranks of 1 to 3 threads straddle the blocks of 256 threads.
func TestAnIndexChangesNoNumber(t *testing.T) {
	random, ranks := rand.New(rand.NewPCG(8, 8)), make([][]float64, 700)
	for rank := range ranks {
		for range 1 + random.IntN(3) {
			ranks[rank] = append(ranks[rank], []float64{lacks, 0, random.Float64(), random.Float64()}[random.IntN(4)])
		}
	}
	run, column := oneRegion(t, trial.Sum, ranks...)
	index, all := aggregate.NewIndex(run), run.Threads()
	for range 200 {
		from, other := random.IntN(len(all)), random.IntN(len(all))
		to := from + 1 + random.IntN(len(all)-from)
		var chosen []*trial.Thread
		for place, th := range all {
			if from <= place && place < to || place == other {
				chosen = append(chosen, th)
			}
		}
		got := numbersOf(index.Select([]aggregate.Span{{From: other, To: other + 1}, {From: from, To: to}}), column)
		if want := withImbalance(numbersOf(aggregate.Of(run, chosen...), column), column, chosen); !got.near(want) {
			t.Fatalf("threads %d-%d and %d: got %+v, want %+v", from, to-1, other, got, want)
		}
	}
}

// withImbalance counts the peers rank by rank.
func withImbalance(n numbers, column *trial.Column, threads []*trial.Thread) numbers {
	active, peers := map[int]int{}, 0
	for _, th := range threads {
		value, _ := column.At(th, 0)
		active[th.ID.Node] += int(math.Ceil(value))
	}
	for _, count := range active {
		peers += max(count, 1)
	}
	n.imbalance = n.max / (n.sum / float64(peers))
	return n
}
