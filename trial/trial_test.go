package trial_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/trial"
)

func checkNames(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s = %q, want %q", what, got, want)
	}
}

func TestThreadsAreSortedAndKeepTheirValues(t *testing.T) {
	tr := trial.New()
	for i, text := range []string{"10", "2.1.0", "2.0.5", "2"} {
		id, err := trial.ParseThreadID(text)
		if err != nil {
			t.Fatal(err)
		}
		tr.Store(trial.Flat, trial.Calls, nil).Add(tr.AddThread(id), tr.AddRegion("f"), float64(i))
	}
	var got []string
	for _, th := range tr.Threads() {
		calls, _ := tr.Calls(th.ID, "f")
		got = append(got, fmt.Sprint(th.ID, "=", calls))
	}
	checkNames(t, "the threads", got, "2.0.0=3", "2.0.5=2", "2.1.0=1", "10.0.0=0")
	for _, text := range []string{"", "1.2", "1.2.3.4", "a", "1..2"} {
		if id, err := trial.ParseThreadID(text); err == nil {
			t.Errorf("%q is read as %v", text, id)
		}
	}
}

func TestNamesThatHoldTheSeparator(t *testing.T) {
	tr := trial.New()
	tr.Shape = trial.FullTree
	th, path := tr.AddThread(trial.ThreadID{}), trial.None
	for i, name := range []string{"main", "x => y", "leaf"} {
		tr.AddPath(path, tr.AddRegion("x")) // a false trail
		path = tr.AddPath(path, tr.AddRegion(name))
		tr.Store(trial.Tree, trial.Calls, nil).Add(th, path, float64(i+1))
	}
	for event, want := range map[string]float64{"x => y": 2, "main => x => y": 2, "main => x => y => leaf": 3, "main => y": 0, " => ": 0} {
		if got, ok := tr.Calls(th.ID, event); got != want || ok != (want > 0) {
			t.Errorf("Calls(%q) = %v, %v, want %v", event, got, ok, want)
		}
	}
}

func TestRowsOfOneNameAreCombined(t *testing.T) {
	tr := trial.New()
	tr.Shape = trial.FullTree
	th, root := tr.AddThread(trial.ThreadID{}), tr.AddPath(trial.None, tr.AddRegion("main"))
	for _, region := range []trial.ID{tr.AddRegion("f"), tr.AddRegion("f"), tr.AppendRegion(trial.Region{Name: "f"})} {
		tr.Store(trial.Tree, trial.Calls, nil).Add(th, tr.AppendPath(root, region), 2)
	}
	checkNames(t, "Events", tr.Events(), "f", "main", "main => f")
	for _, event := range []string{"f", "main => f"} {
		if got, _ := tr.Calls(th.ID, event); got != 6 {
			t.Errorf("Calls(%q) = %v, want 6", event, got)
		}
	}
}

func TestTimeMetric(t *testing.T) {
	tr := trial.New()
	tr.AddMetric(trial.Metric{Name: "TIMES_CALLED", Unit: trial.Count})
	tr.AddMetric(trial.Metric{Name: "max_time", Unit: trial.Seconds, Rule: trial.Maximum})
	if m := tr.TimeMetric(); m != nil {
		t.Errorf("%s is taken for a time", m.Name)
	}
	for _, name := range []string{"CPU_TIME", "mpi", "P_WALL_CLOCK_TIME", "TIME", "named by the source"} {
		if better := tr.AddMetric(trial.Metric{Name: name, Unit: trial.Seconds, Main: len(name) > 17}); tr.TimeMetric() != better {
			t.Errorf("%s beats %s", tr.TimeMetric().Name, name)
		}
	}
}

func TestCounterMetric(t *testing.T) {
	tr := trial.New()
	for _, name := range []string{"(PAPI_FP_OPS/TIME)", "PAPI_FP_STAL", "PAPI_L1_DCM", "PAPI_L2_DCA", "papi_l2_tcm", "cycles:u", "PAPI_TLB_DM"} {
		tr.AddMetric(trial.Metric{Name: name})
	}
	for counter, want := range map[trial.Counter]string{
		trial.Cycles: "cycles:u", trial.Instructions: "", trial.FloatingPoint: "", trial.L1Accesses: "",
		trial.L1Misses: "PAPI_L1_DCM", trial.L2Accesses: "PAPI_L2_DCA", trial.L2Misses: "papi_l2_tcm",
		trial.L3Accesses: "papi_l2_tcm", trial.L3Misses: "", trial.TLBMisses: "PAPI_TLB_DM",
	} {
		if got := tr.CounterMetric(counter); got != tr.Metric(want) {
			t.Errorf("counter %d is %+v, want %q", counter, got, want)
		}
	}
}

func TestMainEventAndSorting(t *testing.T) {
	tr := trial.New()
	if _, ok := tr.MainEvent(); ok {
		t.Error("an empty trial has a main event")
	}
	tr.AddMetric(trial.Metric{Name: "PAPI_TOT_INS"})
	tr.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	for at, value := range map[address]float64{
		{event: "busy", metric: "PAPI_TOT_INS"}: 1e9,
		{event: "z", metric: "TIME"}:            5, {event: "y", metric: "TIME"}: 5, {event: "y => w", metric: "TIME"}: 1,
		{event: "a", metric: "TIME", thread: trial.ThreadID{Node: 1}}: 5,
	} {
		if err := tr.PutInclusive(at.thread, at.event, at.metric, value); err != nil {
			t.Fatal(err)
		}
	}
	if got, _ := tr.MainEvent(); got != (trial.EventValue{Event: "y", Value: 5}) {
		t.Errorf("the main event is %v", got)
	}
	for order, want := range map[trial.Order]string{trial.Ascending: "[{y => w 1} {y 5} {z 5}]", trial.Descending: "[{y 5} {z 5} {y => w 1}]"} {
		if got := fmt.Sprint(tr.SortedByValue(trial.Inclusive, trial.ThreadID{}, "TIME", order)); got != want {
			t.Errorf("order %d gives %s, want %s", order, got, want)
		}
	}
}

func TestSamples(t *testing.T) {
	tr := trial.New()
	th, idle, event := tr.AddThread(trial.ThreadID{}), tr.AddThread(trial.ThreadID{Node: 1}), tr.AddUserEvent("bytes")
	for _, value := range []float64{2, 4, 4, 4, 5, 5, 7, 9} {
		tr.AddSamples(th, event, trial.Samples{Count: 1, Min: value, Max: value, Mean: value, SumSqr: value * value})
	}
	if got, _ := tr.Samples(th, event); got != (trial.Samples{Count: 8, Min: 2, Max: 9, Mean: 5, SumSqr: 232}) || got.StdDev() != 2 {
		t.Errorf("the samples are %+v", got)
	}
	tr.AddSamples(th, event, trial.Samples{Count: 2, Min: 1, Max: 1, Mean: 1, SumSqr: math.NaN()})
	if value, ok := tr.UserEventSumSqr(th.ID, "bytes"); ok {
		t.Errorf("a sum of squares that lacks two samples is given as %v", value)
	}
	checkNames(t, "UserEventsOf", tr.UserEventsOf(th.ID), "bytes")
	checkNames(t, "UserEventsOf an idle thread", tr.UserEventsOf(idle.ID))
	checkNames(t, "UserEventsOf no thread", tr.UserEventsOf(trial.ThreadID{Node: 9}))
}

func TestFinishRefuses(t *testing.T) {
	for want, damage := range map[string]func(*trial.Trial, *trial.Thread){
		"a flat profile has call paths": func(tr *trial.Trial, _ *trial.Thread) { tr.Shape = trial.FlatList },
		"no such parent or region":      func(tr *trial.Trial, _ *trial.Thread) { tr.AppendPath(500, 0) },
		"form a circle":                 func(tr *trial.Trial, _ *trial.Thread) { tr.Metrics()[0].Parent = tr.Metrics()[0] },
		"halted in a call path":         func(_ *trial.Trial, th *trial.Thread) { th.Halt = &trial.Halt{Path: 500} },
		"rows that do not exist":        func(tr *trial.Trial, th *trial.Thread) { tr.Store(trial.Flat, trial.Calls, nil).Add(th, 500, 1) },
		"is not a number":               func(tr *trial.Trial, th *trial.Thread) { tr.Store(trial.Flat, trial.Calls, nil).Add(th, 0, math.NaN()) },
	} {
		tr, _ := randomTree(5, trial.Sum)
		damage(tr, tr.Threads()[0])
		if err := tr.Finish(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Finish = %v, want %q", err, want)
		}
	}
	if trial.New().Finish() == nil {
		t.Error("a trial without threads is accepted")
	}
}

func TestFinishHoistsSharedMetadataOnce(t *testing.T) {
	tr := trial.New()
	first := tr.AddThread(trial.ThreadID{})
	first.Metadata = map[string]string{"host": "a", "role": "root"}
	tr.AddThread(trial.ThreadID{Node: 1}).SetMetadata("host", "a")
	tr.AddThread(trial.ThreadID{Node: 1, Thread: 1})
	for range 2 {
		if err := tr.Finish(); err != nil {
			t.Fatal(err)
		}
		if !maps.Equal(tr.Metadata, map[string]string{"host": "a"}) || !maps.Equal(first.Metadata, map[string]string{"role": "root"}) {
			t.Errorf("the trial has %v and its first thread %v", tr.Metadata, first.Metadata)
		}
	}
}

func TestWarningsAreBounded(t *testing.T) {
	tr := trial.New()
	for i := range 1000 {
		tr.Warn("file %d", i/2)
	}
	if len(tr.Warnings) != 21 || tr.Warnings[1] != "file 1" || !strings.Contains(tr.Warnings[20], "left out") {
		t.Errorf("the warnings are %q", tr.Warnings)
	}
}
