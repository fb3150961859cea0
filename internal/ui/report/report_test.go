package report

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/filter"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

func TestGolden(t *testing.T) {
	for name, options := range map[string]Options{
		"flat":        {},
		"flat-80":     {Screen: terminal.Screen{Width: 80}},
		"flat-colour": {Screen: terminal.Screen{Width: 130, Color: true}, Top: 3},
		"each":        {Threads: aggregate.Each, Top: 1},
		"tree":        {View: Tree},
		"tree-filter": {View: Tree, Filter: filter.Filter{Name: "Allreduce"}, Threads: aggregate.Sum},
		"callers":     {View: Callers, Top: 3, Sort: ByInclusive, Filter: filter.Filter{Name: "solve|Allreduce"}},
		"phase":       {Phase: "solve"},
		"user":        {View: User, Sort: ByName},
		"peers":       {View: Peers},
		"peers-top":   {View: Peers, Top: 2},
	} {
		t.Run(name, func(t *testing.T) { checkGolden(t, render(t, halo().Trial, options)) })
	}
}

func TestBrief(t *testing.T) {
	r := halo()
	r.Incomplete = true
	r.rank(2).Halt = &trial.Halt{Reason: "killed by SIGTERM", Path: r.path("halo/solve"), Seconds: 0.002}
	var out strings.Builder
	if err := Brief(&out, r.Trial, "run1"); err != nil {
		t.Fatal(err)
	}
	checkGolden(t, out.String())

	r.rank(2).Halt.Reason, r.rank(2).Halt.Cause = "killed by SIGSEGV", trial.Cause{Kind: trial.Signaled, Code: 11}
	out.Reset()
	if err := Brief(&out, r.Trial, "run1"); err != nil || strings.Contains(out.String(), "Could save") {
		t.Errorf("after a crash: %v\n%s", err, out.String())
	}
}

// lanes has a main thread, and workers that each spend 2 ms, but the last 1 s.
func lanes(workers int) run {
	r := newRun()
	r.spend(r.rank(0), "server/accept", 3, 1)
	for n := 1; n <= workers; n++ {
		r.spend(r.AddThread(trial.ThreadID{Thread: n}), "server/handle", 0.002, 1)
	}
	r.spend(r.AddThread(trial.ThreadID{Thread: workers}), "server/handle", 0.998, 0)
	return r
}

func TestACrowdOfLanesIsSummed(t *testing.T) {
	checkLines(t, render(t, lanes(100_000).Trial, Options{}),
		"server: 100,001 threads, 3.00 s wall time",
		"TIME, sum over threads",
		"98.5% 201 s 0 1.00 s 0.0.100000 100,000 201 s 100,000 handle",
		"1.5% 3.00 s 0 3.00 s 0.0.0 1 3.00 s 1 accept")
}

func TestAMeanDividesByAllThreads(t *testing.T) {
	checkLines(t, render(t, lanes(3).Trial, Options{Threads: aggregate.Mean}),
		"74.9% 750 ms 0 3.00 s 0.0.0 1 750 ms 0.25 accept",
		"Means divide by all 4 threads, though some rows are on fewer.")
}

// recursion is 500 levels of descend, of 1 ms each and each with 2 ms of work.
func recursion() run {
	r := newRun()
	r.spend(r.rank(0), "app/output", 0.5, 1)
	for depth := 1; depth <= 500; depth++ {
		path := "app" + strings.Repeat("/descend", depth)
		r.spend(r.rank(0), path, 0.001, 1)
		r.spend(r.rank(0), path+"/work", 0.002, 1)
	}
	return r
}

func TestDeepRecursion(t *testing.T) {
	deep := recursion().Trial
	checkLines(t, render(t, deep, Options{View: Tree}),
		"75.0% 1.50 s 500 ms 500 ├ descend (recursive, up to 500 deep)",
		"50.0% 1.00 s 1.00 s 500 │ └ work",
		"25.0% 500 ms 500 ms 1 └ output")
	checkLines(t, render(t, deep, Options{View: Callers, Filter: filter.Filter{Name: "descend"}}),
		"25.0% 500 ms 1.50 s 500 descend",
		"<0.1% 1.00 ms 1.50 s 1 called by app",
		"25.0% 499 ms 1.50 s 499 called by descend")

	unfolded := render(t, deep, Options{View: Tree, Top: All})
	if rows := strings.Count(unfolded, " descend\n"); rows != 500 {
		t.Errorf("--all shows %d levels, want 500", rows)
	}
	for line := range strings.Lines(unfolded) {
		if width(line) > 100 {
			t.Fatalf("the indentation is not bounded: %s", line)
		}
	}
}

func TestMutualRecursionIsFolded(t *testing.T) {
	r := newRun()
	for depth := 1; depth <= 10; depth++ {
		path := "app" + strings.Repeat("/even/odd", depth)
		r.spend(r.rank(0), strings.TrimSuffix(path, "/odd"), 0.1, 1)
		r.spend(r.rank(0), path, 0.3, 1)
	}
	checkLines(t, render(t, r.Trial, Options{View: Tree}),
		"100.0% 4.00 s 1.00 s 10 └ even (recursive, up to 10 deep)",
		"75.0% 3.00 s 3.00 s 10 └ odd (recursive, up to 10 deep)")
}

func TestAWideTreeSaysWhatItLeavesOut(t *testing.T) {
	r := newRun()
	for n := range 10_000 {
		r.spend(r.rank(0), fmt.Sprintf("app/start/main/f%d", n), float64(n+1), 1)
	}
	checkLines(t, render(t, r.Trial, Options{View: Tree}), "Left out: 9,951 call paths (see --top N and --all).")
	// The lower half of 1, 2, ... 10,000 is a quarter of their sum.
	checkLines(t, render(t, r.Trial, Options{Top: 5000}), "Left out: 5,003 regions, 25.0% of the whole (see --top N and --all).")
}

func TestTwinsShowHowTheyDiffer(t *testing.T) {
	r := newRun()
	for _, line := range []string{"10", "20"} {
		id := r.AppendPath(r.path("app"), r.AddRegion("f"))
		r.SetPathAttributes(id, map[string]string{"file": "app.c", "line": line})
		r.Store(trial.Tree, trial.Exclusive, r.time).Add(r.rank(0), id, 1)
	}
	checkLines(t, render(t, r.Trial, Options{View: Tree}), "50.0% 1.00 s 1.00 s ├ f line=10", "50.0% 1.00 s 1.00 s └ f line=20")
}

func flatTrial(metric trial.Metric, kind trial.Kind, byRank ...map[string]float64) *trial.Trial {
	t := trial.New()
	column := t.Store(trial.Flat, kind, t.AddMetric(metric))
	for rank, values := range byRank {
		for name, value := range values {
			column.Add(t.AddThread(trial.ThreadID{Node: rank}), t.AddRegion(name), value)
		}
	}
	return t
}

func TestSharesLeaveOutRepeats(t *testing.T) {
	flat := flatTrial(trial.Metric{Name: "TIME", Unit: trial.Seconds}, trial.Exclusive, map[string]float64{"a": 3, "b": 1, "a [n=2]": 2})
	flat.Region(flat.AddRegion("a [n=2]")).Repeats = true
	checkLines(t, render(t, flat, Options{}), "75.0% 3.00 s a", "- 2.00 s a [n=2] (also counted in another row)")
}

func TestAProfileOfInclusiveValuesLeadsWithThem(t *testing.T) {
	flat := flatTrial(trial.Metric{Name: "wall", Unit: trial.Seconds}, trial.Inclusive, map[string]float64{"total": 8, "physics": 2})
	checkLines(t, render(t, flat, Options{View: Tree}),
		"This profile has no call paths, so its regions are listed.", "share inclusive region", "25.0% 2.00 s physics")
}

func TestAMaximumStaysAMaximum(t *testing.T) {
	flat := flatTrial(trial.Metric{Name: "peak", Unit: trial.Bytes, Rule: trial.Maximum}, trial.Exclusive,
		map[string]float64{"f": 1024}, map[string]float64{"f": 4096})
	checkLines(t, render(t, flat, Options{}), "peak, max over ranks", "4.00 KiB 1.00 KiB 4.00 KiB 1 f")
}

// ratio is a column's own aggregates, which no adding of its rows would give.
type ratio struct{ trial.Row }

func (r ratio) Total() trial.Row   { return r.Row }
func (r ratio) Mean(int) trial.Row { return r.Row }

func TestARatioIsNeverAdded(t *testing.T) {
	r := newRun()
	rate := r.AddMetric(trial.Metric{Name: "rate"})
	path := r.path("app/f")
	for view, id := range map[trial.View]trial.ID{trial.Tree: path, trial.Flat: r.AddRegion("f")} {
		column := r.Store(view, trial.Exclusive, rate)
		column.Add(r.rank(0), id, 2)
		column.Add(r.rank(1), id, 10)
		column.Aggregates = ratio{trial.Row{IDs: []trial.ID{id}, Values: []float64{3}}}
	}
	options := Options{Metrics: []*trial.Metric{rate}, Filter: filter.Filter{Name: "f"}}
	checkLines(t, render(t, r.Trial, options), "3 2 10 1 6 f")

	options.View = Callers
	if err := Write(io.Discard, r.Trial, options); err == nil || !strings.Contains(err.Error(), "cannot be added") {
		t.Errorf("callers of a ratio: got %v", err)
	}
}

func TestOnlyTheChosenMetricIsLoaded(t *testing.T) {
	r := halo()
	broken := errors.New("unreadable")
	other := r.AddMetric(trial.Metric{Name: "other", Load: func(trial.View, trial.Kind) (*trial.Column, error) { return nil, broken }})
	for _, view := range []View{Flat, Tree, Callers} {
		render(t, r.Trial, Options{View: view, Phase: "solve"})
	}
	if err := Write(io.Discard, r.Trial, Options{Metrics: []*trial.Metric{other}}); !errors.Is(err, broken) {
		t.Errorf("got %v, want the metric's error", err)
	}
}

func TestAPhaseHasItsOwnLength(t *testing.T) {
	for want, describe := range map[string]func(run){
		"4 ranks, 9.00 s wall time": func(r run) { r.Metadata[wellknown.WallTimeKey] = "10" },
		"4 ranks, 9.00 s recorded":  func(r run) { recorded.Span{Length: 10, From: 2}.Store(r.Trial) },
	} {
		r := halo()
		describe(r)
		checkLines(t, render(t, r.Trial, Options{Phase: "solve"}), "halo, under solve: "+want)
	}
}

func TestASampledPhaseKeepsItsOwnSamples(t *testing.T) {
	r := newRun()
	r.spend(r.rank(0), "app/solve", 3, 0)
	r.spend(r.rank(0), "app/solve/kernel", 1, 0)
	r.Region(r.AddRegion("solve")).Class.Sampled = true
	if got := render(t, r.Trial, Options{Phase: "solve"}); strings.Contains(got, "not sampled") || !strings.Contains(got, "~solve") {
		t.Errorf("the time in solve is that of its samples:\n%s", got)
	}
}

func TestMPIShareIsOfTheThreadsThatCallIt(t *testing.T) {
	r := newRun()
	r.spend(r.rank(0), "app", 6, 1)
	r.spend(r.rank(0), "app/MPI_File_write()", 1, 1)
	r.spend(r.rank(0), "app/MPI_File_write()/MPI_Barrier()", 0.5, 1)
	r.spend(r.rank(0), "app/MPI_File_write()/write", 0.5, 1)
	r.spend(r.AddThread(trial.ThreadID{Thread: 1}), "app", 8, 1)
	checkLines(t, render(t, r.Trial, Options{}), "TIME, sum over threads; 25.0% in MPI on those that call it")
}

func TestGetsFlowTowardTheRankThatMadeThem(t *testing.T) {
	r := newRun()
	r.send(r.rank(0), "1", 2, 100)
	r.AddSamples(r.rank(1), r.AddUserEvent("Message size fetched from node 0"), trial.Samples{Count: 3, Mean: 10})
	checkLines(t, render(t, r.Trial, Options{View: Peers}),
		"230 B moved in 5 point-to-point messages, between 1 pair of ranks",
		"Of that, 30 B was fetched by the receiver, with one-sided calls.",
		"0 - 230 B", "1 - -")
}

func TestManyPeersAreListedAsPairs(t *testing.T) {
	r := newRun()
	for rank := range 100 {
		r.send(r.rank(rank), fmt.Sprint((rank+1)%100), 10, float64(rank+1))
	}
	checkLines(t, render(t, r.Trial, Options{View: Peers}),
		"49.3 KiB sent in 1,000 point-to-point messages, between 100 pairs of ranks",
		"99 0 2.0% 1,000 B 10 100 B",
		"Left out: 70 pairs, 49.2% of the whole (see --top N and --all).")
}

func TestUnlikeThreadsAreSummed(t *testing.T) {
	r := newRun()
	for number, task := range []string{"read", "solve", "write"} {
		th := r.AddThread(trial.ThreadID{Thread: number})
		r.spend(th, "app", 0, 1)
		r.spend(th, "app/"+task, float64(1+number), 1)
	}
	checkLines(t, render(t, r.Trial, Options{}), "TIME, sum over threads", "50.0% 3.00 s 0 3.00 s 0.0.2 1 3.00 s 1 write")

	r = newRun()
	for number := range 3 {
		r.spend(r.AddThread(trial.ThreadID{Thread: number}), "app/solve", 1, 1)
	}
	checkLines(t, render(t, r.Trial, Options{}), "TIME, mean over threads")
}

func TestTiesGoByInclusiveValue(t *testing.T) {
	r := newRun()
	r.spend(r.rank(0), "app/small", 0, 1)
	r.spend(r.rank(0), "app/large", 0, 1)
	r.spend(r.rank(0), "app/small/work", 1, 1)
	r.spend(r.rank(0), "app/large/work", 2, 1)
	if got := render(t, r.Trial, Options{}); strings.Index(got, "large") > strings.Index(got, "small") {
		t.Errorf("the report is\n%s", got)
	}
}

func TestAMetricOfMPIAloneHasNoShareInMPI(t *testing.T) {
	r := newRun()
	r.spend(r.rank(0), "app/solve", 3, 1)
	r.spend(r.rank(0), "app/MPI_Barrier()", 1, 1)
	waiting := r.AddMetric(trial.Metric{Name: "mpi_sync_time", Unit: trial.Seconds})
	r.Store(trial.Tree, trial.Exclusive, waiting).Add(r.rank(0), r.path("app/MPI_Barrier()"), 0.5)
	checkLines(t, render(t, r.Trial, Options{Metrics: []*trial.Metric{r.time, waiting}}), "TIME; 25.0% in MPI", "mpi_sync_time")
}

func TestProcessesInTurnHaveNoWallTime(t *testing.T) {
	r := newRun()
	for context := range 2 {
		r.spend(r.AddThread(trial.ThreadID{Context: context}), "app", 1, 1)
	}
	checkLines(t, render(t, r.Trial, Options{}), "app: 2 threads, 1.00 s on the longest thread")
}
