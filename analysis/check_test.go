package analysis_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/trial"
)

// A program gives each region's seconds.
type program map[string]float64

// harmonic has 200 regions, of which the nth takes 1/n s.
func harmonic() program {
	p := program{}
	for n := 1; n <= 200; n++ {
		p["r"+strconv.Itoa(n)] = 1 / float64(n)
	}
	return p
}

func (p program) with(changed program) program {
	edited := maps.Clone(p)
	maps.Copy(edited, changed)
	return edited
}

// runs gives each region noise of its own, and half of the runs as much again on all regions, as a busy machine does.
func (p program) runs(random *rand.Rand, count int, noise float64) []*trial.Trial {
	runs, names := make([]*trial.Trial, count), slices.Sorted(maps.Keys(p))
	for i := range runs {
		t := trial.New()
		th, machine := t.AddThread(trial.ThreadID{}), noise*random.NormFloat64()*float64(random.IntN(2))
		column := t.Store(trial.Flat, trial.Exclusive, t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds}))
		for _, name := range names {
			if p[name] > 0 {
				column.Add(th, t.AddRegion(name), p[name]*math.Exp(machine+noise*random.NormFloat64()))
			}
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
	many := harmonic()
	app := program{"solve": 6, "dot": 0.3, "io": 0.7, "MPI_Recv()": 2, "MPI_Waitall()": 0.5, "pthread_cond_wait": 0.5}
	helpers, inlined := program{}, program{"io": 1.3}
	for n := range 30 {
		helpers[fmt.Sprint("helper", n)], inlined[fmt.Sprint("helper", n)] = 0.02, 0
	}
	type span [2]int // of a number of comparisons
	// A rate of 5%, which alpha allows, gives up to 8 in 100 in most samples.
	rare, nearlyAll, anyShare := span{0, 8}, span{92, 100}, span{0, 100}
	for _, c := range []struct {
		name       string
		before     program
		change     program
		noise      float64
		fail, pass span
	}{
		{"no change", many, nil, 0.03, span{0, 4}, span{96, 100}},
		{"no change, noisy", app, nil, 0.1, rare, span{85, 100}},
		{"no change, very noisy", app, nil, 0.5, rare, anyShare},
		{"a region of 17% is 15% slower", many, program{"r1": 1.15}, 0.03, span{96, 100}, rare},
		{"a region of 3% is 15% slower", many, program{"r5": 0.23}, 0.03, nearlyAll, rare},
		{"MPI is 30% slower", app, program{"MPI_Recv()": 2.9}, 0.03, nearlyAll, rare},
		{"a new function costs 4%", app, program{"log": 0.4}, 0.01, nearlyAll, rare},
		{"a renaming hides a slowdown", app, program{"solve": 0, "solve2": 7}, 0.03, nearlyAll, rare},
		{"the run is 93% slower, very noisy", app, program{"solve": 15.3}, 0.5, anyShare, span{0, 1}},
		{"the run is 20% slower, noisy", app, program{"solve": 8}, 0.2, anyShare, rare},
		{"waiting moves to another call", app, program{"MPI_Recv()": 0, "MPI_Waitall()": 2.2}, 0.03, rare, nearlyAll},
		{"waiting moves out of MPI", app, program{"MPI_Recv()": 0.5, "pthread_cond_wait": 2}, 0.03, rare, nearlyAll},
		{"faster ranks wait longer", app, program{"solve": 5.7, "MPI_Recv()": 2.3}, 0.03, rare, nearlyAll},
		{"work fills the waiting", app, program{"dot": 1.3, "MPI_Recv()": 1}, 0.03, rare, nearlyAll},
		{"a function is renamed", app, program{"solve": 0, "solve2": 6}, 0.03, rare, nearlyAll},
		{"a function is renamed, noisy", app, program{"solve": 0, "solve2": 6}, 0.1, rare, span{85, 100}},
		{"a function is inlined", app, program{"dot": 0, "io": 1}, 0.03, rare, nearlyAll},
		{"30 functions are inlined", app.with(helpers), inlined, 0.03, rare, nearlyAll},
		{"a function is outlined", app, program{"solve": 5.9, "kernel": 0.1}, 0.03, rare, nearlyAll},
		{"work moves to another function", app, program{"solve": 5.4, "dot": 0.9}, 0.03, rare, nearlyAll},
		{"a little work moves to another function", app, program{"solve": 5.8, "dot": 0.5}, 0.01, rare, nearlyAll},
		{"work moves, and the run gets faster, noisy", app, program{"solve": 5.2, "dot": 0.6}, 0.08, span{0, 15}, span{85, 100}},
	} {
		random, results := rand.New(rand.NewPCG(7, 7)), map[string]int{}
		for range comparisons {
			v := must(analysis.Check(c.before.runs(random, 10, c.noise), c.before.with(c.change).runs(random, 10, c.noise), analysis.CheckOptions{}))
			results[v.Result]++
		}
		t.Logf("%s: %v", c.name, results)
		for result, want := range map[string]span{"fail": c.fail, "pass": c.pass} {
			if got := results[result]; got < want[0] || got > want[1] {
				t.Errorf("%s: %d %s, want %v", c.name, got, result, want)
			}
		}
	}
}

func TestCheckAsksForEnoughRuns(t *testing.T) {
	random, before := rand.New(rand.NewPCG(2, 2)), program{"solve": 1}
	for _, after := range []program{before, {"solve": 1.3}, {"solve": 1.93}} {
		asked, settled := 0, 0
		for asked < 40 {
			if v := must(analysis.Check(before.runs(random, 6, 0.3), after.runs(random, 6, 0.3), analysis.CheckOptions{})); v.Result == "inconclusive" {
				says(t, v.Missing, fmt.Sprintf("Take about %d runs", v.RunsNeeded))
				asked++
				if must(analysis.Check(before.runs(random, v.RunsNeeded, 0.3), after.runs(random, v.RunsNeeded, 0.3), analysis.CheckOptions{})).Result != "inconclusive" {
					settled++
				}
			}
		}
		if t.Logf("%v: the runs that were asked for settle %d of %d", after, settled, asked); settled < asked*2/3 {
			t.Fail()
		}
	}
}

func TestCheckCountsWhatMPICallsAsWaiting(t *testing.T) {
	side := func(call string, wait float64) (runs []*trial.Trial) {
		for i := range 5 {
			runs = append(runs, ranks(2, func(r run, th *trial.Thread, _ float64) {
				r.spend(th, "solve", 5+float64(i)/100, 1)
				r.spend(th, "solve/"+call, 1, 1)
				r.spend(th, "solve/"+call+"/progress_"+call, wait, 0)
			}))
		}
		return runs
	}
	budgets := []analysis.Budget{{Event: analysis.Waiting, Limit: 3}}
	v := must(analysis.Check(side("MPI_Recv()", 3), side("MPI_Waitall()", 2), analysis.CheckOptions{Budgets: budgets}))
	if waiting := v.Tests[1]; v.Result != "pass" || len(v.Tests) != 3 || waiting.Event != analysis.Waiting || *waiting.Low != -0.25 || *waiting.High != -0.25 || v.Budgets[0].Spent != 3 {
		t.Errorf("got %+v", v)
	}
}

func TestCheckWithFewRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	check := func(runs int, slowdown float64, o analysis.CheckOptions) *analysis.Verdict {
		return must(analysis.Check(harmonic().runs(random, runs, 0.03), harmonic().with(program{"r1": slowdown}).runs(random, runs, 0.03), o))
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

func TestCheckOfARate(t *testing.T) {
	side := func(seconds float64) (runs []*trial.Trial) {
		for i := range 5 {
			one := ranks(1, func(r run, th *trial.Thread, _ float64) {
				r.spend(th, "solve", seconds+float64(i-2)/100, 1)
				r.count(th, "solve", "PAPI_FP_OPS", 600)
			})
			if _, err := cubepl.New(one, cubepl.Options{}).Builtin("flops"); err != nil {
				t.Fatal(err)
			}
			runs = append(runs, one)
		}
		return runs
	}
	flops := analysis.CheckOptions{Metric: "flops"}
	if v := must(analysis.Check(side(3), side(2), flops)); v.Result != "pass" || result(v, "solve") != "improved" || v.Tests[0].Baseline != 200 || v.Tests[0].Candidate != 300 {
		t.Errorf("a higher rate: %+v", v)
	}
	if v := must(analysis.Check(side(2), side(3), flops)); v.Result != "fail" || result(v, analysis.WholeRun) != "regressed" {
		t.Errorf("a lower rate: %+v", v)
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

func TestRunsCutShortSayNothingOfSpeed(t *testing.T) {
	for want, cut := range map[string]func(*trial.Trial){
		"did not finish":   func(run *trial.Trial) { run.Incomplete = true },
		"for a fixed time": recorded.Span{Length: 6, Until: 6}.Store,
	} {
		runs := harmonic().runs(rand.New(rand.NewPCG(1, 1)), 10, 0.01)
		cut(runs[9])
		if _, err := analysis.Check(runs[:5], runs[5:], analysis.CheckOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("a run that %s: got %v", want, err)
		}
	}
}

func TestDiffNotesAFixedTime(t *testing.T) {
	runs := harmonic().runs(rand.New(rand.NewPCG(1, 1)), 2, 0.01)
	recorded.Span{Length: 6, Until: 6}.Store(runs[1])
	d, err := analysis.Compare(runs[0], runs[1], analysis.CompareOptions{})
	if err != nil || !strings.Contains(strings.Join(d.Missing, " "), "for a fixed time") {
		t.Errorf("got %+v, %v", d, err)
	}
}
