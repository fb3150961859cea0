package analysis_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/trial"
)

// noisyRuns have 200 regions, of which the nth takes 1/n s. Each region has 3% noise of
// its own, and each run 3% more on all regions, as a busy machine gives.
func noisyRuns(random *rand.Rand, count int, slow string, slowdown float64) []*trial.Trial {
	runs := make([]*trial.Trial, count)
	for i := range runs {
		t := trial.New()
		th, machine := t.AddThread(trial.ThreadID{}), 1+0.03*random.NormFloat64()*float64(random.IntN(2))
		column := t.Store(trial.Flat, trial.Exclusive, t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds}))
		for n := 1; n <= 200; n++ {
			name := "r" + strconv.Itoa(n)
			column.Add(th, t.AddRegion(name), when(name == slow, slowdown, 1)*machine*(1+0.03*random.NormFloat64())/float64(n))
		}
		runs[i] = t
	}
	return runs
}

func result(v *analysis.Verdict, event string) string {
	if i := slices.IndexFunc(v.Tests, func(t analysis.Test) bool { return t.Event == event }); i >= 0 {
		return v.Tests[i].Result
	}
	return "untested"
}

func TestCheckRarelyErrs(t *testing.T) {
	const comparisons = 100
	random := rand.New(rand.NewPCG(7, 7))
	alarms, caught := 0, 0
	for i := range comparisons {
		baseline, slow := noisyRuns(random, 10, "", 1), fmt.Sprint("r", 1+i%5)
		if must(analysis.Check(baseline, noisyRuns(random, 10, "", 1), analysis.CheckOptions{})).Result != "pass" {
			alarms++
		}
		if v := must(analysis.Check(baseline, noisyRuns(random, 10, slow, 1.15), analysis.CheckOptions{})); v.Result == "fail" && result(v, slow) == "regressed" {
			caught++
		}
	}
	if t.Logf("%d false alarms and %d caught, of %d", alarms, caught, comparisons); alarms >= 5 || caught <= 95 {
		t.Fail()
	}
}

func TestCheckWithFewRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	check := func(runs int, slowdown float64, o analysis.CheckOptions) *analysis.Verdict {
		return must(analysis.Check(noisyRuns(random, runs, "", 1), noisyRuns(random, runs, "r1", slowdown), o))
	}
	v := check(3, 5, analysis.CheckOptions{})
	if says(t, v.Missing, "Take at least 4"); v.Result != "inconclusive" || len(v.Tests) > 0 {
		t.Errorf("three runs: %+v", v)
	}
	v = check(4, 5, analysis.CheckOptions{})
	if says(t, v.Missing, "smaller regions"); result(v, analysis.WholeRun) != "regressed" {
		t.Errorf("four runs: %+v", v)
	}
	if v = check(10, 0.5, analysis.CheckOptions{}); v.Result != "pass" || result(v, "r1") != "improved" {
		t.Errorf("a speed-up: %+v", v)
	}
	if v = check(10, 1.3, analysis.CheckOptions{LeastEffect: 0.5}); v.Result != "pass" {
		t.Errorf("a change below the least effect: %+v", v)
	}
}

func TestBudgets(t *testing.T) {
	candidate := []*trial.Trial{ranks(2, func(r run, th *trial.Thread, _ float64) {
		r.spend(th, "void solve(int)", 6, 1)
		r.spend(th, "void solve(int)/MPI_Send()", 2, 1)
	})}
	budgets := []analysis.Budget{{Event: "solve", Limit: 8}, {Event: "MPI_Send", Limit: 0.2, Share: true}, {Event: analysis.WholeRun, Limit: 9}}
	v := must(analysis.Check(nil, candidate, analysis.CheckOptions{Budgets: budgets}))
	want := []analysis.Spending{{Budget: budgets[0], Spent: 8}, {Budget: budgets[1], Spent: 0.25, Exceeded: true}, {Budget: budgets[2], Spent: 8}}
	if v.Result != "fail" || !slices.Equal(v.Budgets, want) {
		t.Errorf("got %+v", v)
	}
	_, err := analysis.Check(nil, candidate, analysis.CheckOptions{Budgets: []analysis.Budget{{Event: "sovle"}}})
	says(t, []string{fmt.Sprint(err)}, "no run has such a region")
}
