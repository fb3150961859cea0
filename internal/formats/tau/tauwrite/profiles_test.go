package tauwrite_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/trial"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// small has one thread, on which the program calls solve.
func small(t *testing.T) *trial.Trial {
	tr := trial.New()
	tr.Shape, tr.Metadata["Command"] = trial.FullTree, "app <in"
	th, time := tr.AddThread(trial.ThreadID{Node: 2}), tr.AddMetric(trial.Metric{Name: "wall", Unit: trial.Seconds})
	root := tr.AddPath(trial.None, tr.AppendRegion(trial.Region{Name: "app", Program: true}))
	solve := tr.AddPath(root, tr.AppendRegion(trial.Region{Name: "solve", Groups: []string{"numerics"}}))
	ids := []trial.ID{root, solve}
	tr.Store(trial.Tree, trial.Exclusive, time).SetRow(th, trial.Row{IDs: ids, Values: []float64{0.00004, 0.001}})
	tr.Store(trial.Tree, trial.Calls, nil).SetRow(th, trial.Row{IDs: ids, Values: []float64{1, 2}})
	tr.AddSamples(th, tr.AddUserEvent("size"), trial.Samples{Count: 2, Min: 8, Max: 16, Mean: 12, SumSqr: 320})
	must(t, tr.Finish())
	return tr
}

func written(t *testing.T, tr *trial.Trial, keep func(*trial.Region) bool) string {
	dir := t.TempDir()
	_, err := tauwrite.Profiles(dir, "dump", tr, tr.Metrics(), keep)
	must(t, err)
	text, err := os.ReadFile(filepath.Join(dir, "dump.2.0.0"))
	must(t, err)
	return string(text)
}

func TestLayout(t *testing.T) {
	const want = `3 templated_functions_MULTI_TIME
# Name Calls Subrs Excl Incl ProfileCalls # <metadata><attribute><name>Command</name><value>app &lt;in</value></attribute><attribute><name>Metric Name</name><value>TIME</value></attribute></metadata>
".TAU application" 1 2 40 1040 0 GROUP="TAU_DEFAULT" 
"solve" 2 0 1000 1000 0 GROUP="numerics" 
".TAU application => solve" 2 0 1000 1000 0 GROUP="TAU_CALLPATH|numerics" 
0 aggregates
1 userevents
# eventname numevents max min mean sumsqr
"size" 2 16 8 12 320
`
	if got := written(t, small(t), nil); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestKeepChoosesFlatRows(t *testing.T) {
	got := written(t, small(t), func(r *trial.Region) bool { return r.Name == "solve" })
	if !strings.HasPrefix(got, "1 templated") || !strings.Contains(got, `"solve" 2 0 1000`) {
		t.Errorf("got\n%s", got)
	}
}

func TestLossesAreTold(t *testing.T) {
	thread := trial.ThreadID{Node: 2}
	for want, change := range map[string]func(*trial.Trial){
		`"wall" as "TIME"`:       func(*trial.Trial) {},
		`"timeouts" as "tmouts"`: func(tr *trial.Trial) { tr.AddMetric(trial.Metric{Name: "timeouts", Unit: trial.Count}) },
		"minima and maxima: top": func(tr *trial.Trial) { tr.AddMetric(trial.Metric{Name: "top", Rule: trial.Maximum}) },
		"bytes become plain":     func(tr *trial.Trial) { tr.AddMetric(trial.Metric{Name: "sent", Unit: trial.Bytes}) },
		"incomplete":             func(tr *trial.Trial) { tr.Incomplete = true },
		"source locations":       func(tr *trial.Trial) { tr.Region(1).File = "grid.c" },
		`written as "= >"`:       func(tr *trial.Trial) { tr.AddRegion("x => x + 1") },
		"line breaks":            func(tr *trial.Trial) { tr.AddUserEvent("two\nlines") },
		"is given 1":             func(tr *trial.Trial) { must(t, tr.PutExclusive(thread, "new", "wall", 1)) },
		"negative values":        func(tr *trial.Trial) { must(t, tr.PutExclusive(thread, "solve", "wall", -1)) },
		"lacks are written as":   func(tr *trial.Trial) { must(t, tr.PutUserEventMax(thread, "peak", 1)) },
		"names pass 60000 bytes": func(tr *trial.Trial) {
			for path := range trial.ID(10_000) {
				tr.AddPath(path+1, 1)
			}
		},
	} {
		tr := small(t)
		change(tr)
		dropped, err := tauwrite.Profiles(t.TempDir(), "profile", tr, tr.Metrics(), nil)
		if err != nil || !strings.Contains(strings.Join(dropped, "\n"), want) {
			t.Errorf("got %q, %v; want a sentence with %q", dropped, err, want)
		}
	}
}

// randomTree has recursion, gaps in its ranks, and paths that only some ranks reach.
func randomTree(t *testing.T, random *rand.Rand) *trial.Trial {
	tr := trial.New()
	tr.Shape = trial.FullTree
	tr.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	tr.AddMetric(trial.Metric{Name: "bytes/call", Unit: trial.Count})
	tr.AddPath(trial.None, tr.AddRegion("main"))
	names := []string{"main", "solve", `say "hi"`, "größe 𝛑", "a<b>&c"}
	for range 1 + random.IntN(20) {
		tr.AddPath(trial.ID(random.IntN(tr.Len(trial.Tree))), tr.AddRegion(names[random.IntN(len(names))]))
	}
	for rank := range 3 {
		th := tr.AddThread(trial.ThreadID{Node: 5 * rank, Thread: rank})
		th.SetMetadata("host", fmt.Sprint("<node> ", rank))
		for id := range trial.ID(max(1, tr.Len(trial.Tree)-rank)) {
			tr.Store(trial.Tree, trial.Calls, nil).Add(th, id, float64(1+random.IntN(9)))
			for _, metric := range tr.Metrics() {
				tr.Store(trial.Tree, trial.Exclusive, metric).Add(th, id, 1+100*random.Float64())
			}
		}
		tr.AddSamples(th, tr.AddUserEvent(names[rank+1]), trial.Samples{Count: 2, Min: 1, Max: 3, Mean: 2, SumSqr: 10})
	}
	must(t, tr.Finish())
	return tr
}

// Both of TAU's formats are written from one Table.
func TestRandomTreesComeBack(t *testing.T) {
	for seed := range uint64(40) {
		original := randomTree(t, rand.New(rand.NewPCG(seed, 0)))
		name := []string{"tau", "ppk"}[seed%2]
		path := filepath.Join(t.TempDir(), "copy")
		dropped, err := format.Write(original, name, path)
		must(t, err)
		copied, err := format.Open(path)
		must(t, err)
		if len(dropped)+len(copied.Warnings) > 0 || copied.Shape != trial.FullTree || !slices.Equal(copied.Events(), original.Events()) {
			t.Fatalf("seed %d: dropped %q, warnings %q, shape %d, events %q", seed, dropped, copied.Warnings, copied.Shape, copied.Events())
		}
		for _, th := range original.Threads() {
			if got := copied.Thread(th.ID).Metadata["host"]; got != th.Metadata["host"] {
				t.Errorf("seed %d: the host of %s is %q", seed, th.ID, got)
			}
			checkValues(t, copied, original, th.ID)
		}
	}
}

func checkValues(t *testing.T, copied, original *trial.Trial, thread trial.ThreadID) {
	t.Helper()
	for _, metric := range original.Metrics() {
		for kind := range trial.SumSqr + 1 {
			for _, want := range original.SortedByValue(kind, thread, metric.Name, trial.Ascending) {
				if got, ok := copied.Value(kind, thread, want.Event, metric.Name); !ok || math.Abs(got-want.Value) > 1e-12*want.Value {
					t.Fatalf("%s: %s %s of %q on %s is %v, want %v", copied.Format, metric.Name, kind, want.Event, thread, got, want.Value)
				}
			}
		}
	}
}
