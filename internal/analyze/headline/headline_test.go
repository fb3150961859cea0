package headline

import (
	"slices"
	"testing"

	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/trialtest"
)

func TestSizeTotalAndMeaning(t *testing.T) {
	type threads = map[string]trialtest.Seconds
	two, one := threads{"0": {"solve": 3}, "1": {"solve": 4, "": 1}}, threads{"0": {"solve": 8}}
	for name, c := range map[string]struct {
		threads       threads
		metadata      map[string]string
		size, meaning string
		total         float64
	}{
		"ranks":                 {two, nil, "2 ranks", "wall time", 5},
		"a timed command":       {two, map[string]string{wellknown.WallTimeKey: "6.5"}, "2 ranks", "wall time", 6.5},
		"a script's processes":  {threads{"0": {"solve": 3}, "0.1.0": {"solve": 4}}, nil, "2 threads", "on the longest thread", 4},
		"a sum":                 {one, map[string]string{wellknown.SummedRanksKey: "4"}, "the sum of 4 ranks", "on the mean rank", 2},
		"a sum and its longest": {one, map[string]string{wellknown.SummedRanksKey: "4", wellknown.LongestRankKeys[0]: "2.5"}, "the sum of 4 ranks", "on the longest rank", 2.5},
	} {
		run := trialtest.Tree(t, c.threads)
		run.Metadata = c.metadata
		wholes, err := ThreadWholes(run, run.TimeMetric())
		if err != nil {
			t.Fatal(err)
		}
		sum := 0.0
		for _, whole := range wholes {
			sum += whole
		}
		total := Total(run, run.TimeMetric(), slices.Max(wholes), sum)
		if size, meaning := Size(run), Meaning(run, run.TimeMetric()); size != c.size || meaning != c.meaning || total != c.total {
			t.Errorf("%s: %s, %g s %s; want %s, %g s %s", name, size, total, meaning, c.size, c.total, c.meaning)
		}
	}
}

func TestARecursivePhaseCountsOnce(t *testing.T) {
	run := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"": 8, "cycle": 1, "cycle/cycle": 2, "cycle/cycle/cycle": 4}})
	phase, err := remap.UnderPhase(run, "cycle")
	if err != nil {
		t.Fatal(err)
	}
	if wholes, err := ThreadWholes(phase, phase.TimeMetric()); err != nil || !slices.Equal(wholes, []float64{7}) {
		t.Errorf("got %v, %v", wholes, err)
	}
}
