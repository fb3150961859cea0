package analysis_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/trial"
)

// noisy has 60 regions of 1 s with 3% noise, and a solver whose time depends on the rank.
func noisy(seed uint64, count int, solve func(rank float64) float64) *trial.Trial {
	random := rand.New(rand.NewPCG(seed, 0))
	return ranks(count, func(r run, th *trial.Thread, rank float64) {
		for n := range 60 {
			r.spend(th, "r"+strconv.Itoa(n), 1+0.03*random.NormFloat64(), 1)
		}
		r.spend(th, "solve", solve(rank)*(1+0.01*random.NormFloat64()), 1)
	})
}

func groupNames(c *analysis.Clustering) (names []string) {
	for _, g := range c.Groups {
		names = append(names, g.Name)
	}
	return names
}

func TestClusterFindsThePlantedGroups(t *testing.T) {
	for _, c := range []struct {
		ranks int
		solve func(rank float64) float64
		want  []string
	}{
		{200, func(float64) float64 { return 10 }, []string{"ranks 0-199"}},
		{6, func(float64) float64 { return 10 }, []string{"ranks 0-5"}},
		{200, func(rank float64) float64 { return 10 + rank/10 }, []string{"ranks 0-199"}},
		{200, func(rank float64) float64 { return when(rank < 64 || rank == 128, 11, 10) }, []string{"ranks 64-127,129-199", "ranks 0-63,128"}},
		{600, func(rank float64) float64 { return when(rank == 333, 14, 10) }, []string{"ranks 0-332,334-599", "rank 333"}},
		{4, func(rank float64) float64 { return when(rank == 2, 20, 10) }, []string{"ranks 0-1,3", "rank 2"}},
		{100, func(rank float64) float64 { return 10 + 3*math.Floor(rank/20) }, []string{"ranks 0-19", "ranks 20-39", "ranks 40-59", "ranks 60-79", "ranks 80-99"}},
	} {
		for seed := range uint64(5) {
			found := must(analysis.Cluster(noisy(seed, c.ranks, c.solve), analysis.ClusterOptions{Seed: seed}))
			if got := groupNames(found); !slices.Equal(got, c.want) {
				t.Errorf("seed %d: got %q, want %q", seed, got, c.want)
			} else if len(got) > 1 && found.Regions[0].Event != "solve" {
				t.Errorf("seed %d: %q are told apart by %+v", seed, got, found.Regions)
			}
		}
	}
}

func TestComponentsAndCorrelation(t *testing.T) {
	c := must(analysis.Cluster(ranks(9, func(r run, th *trial.Thread, rank float64) {
		r.spend(th, "solve", 1+4*rank, 1)
		r.spend(th, "wait", 30-3*rank, 1)
	}), analysis.ClusterOptions{K: 3}))
	if len(c.Groups) != 3 || len(c.Components) != 1 || len(c.Correlations) != 1 {
		t.Fatalf("got %+v", c)
	}
	component, pair := c.Components[0], c.Correlations[0]
	near(t, "share", component.Share, 1, 1e-9)
	near(t, "solve's weight", component.Loadings[0].Weight, 0.8, 1e-9)
	near(t, "wait's weight", component.Loadings[1].Weight, -0.6, 1e-9)
	near(t, "the last rank's score", component.Scores[8], 20, 1e-9)
	near(t, "r", pair.R, -1, 1e-9)
	near(t, "slope", pair.Slope, -0.75, 1e-9)
	near(t, "intercept", pair.Intercept, 30.75, 1e-9)
}

func TestClusterSaysWhatIsMissing(t *testing.T) {
	same := func(r run, th *trial.Thread, _ float64) { r.spend(th, "solve", 1, 1) }
	says(t, must(analysis.Cluster(ranks(1, same), analysis.ClusterOptions{})).Missing, "one thread")
	says(t, must(analysis.Cluster(ranks(4, same), analysis.ClusterOptions{K: 2})).Missing, "the same values")
}
