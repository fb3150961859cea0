package format_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

// ring is a run of two ranks, in TAU's format.
const ring = "../examples/profiles/ring"

func openRing() *trial.Trial {
	t, err := format.Open(ring)
	if err != nil {
		log.Fatal(err)
	}
	return t
}

func ExampleOpen() {
	t, err := format.Open(ring)
	if err != nil {
		log.Fatal(err)
	}
	for _, th := range t.Threads() {
		if seconds, ok := t.Exclusive(th.ID, "solve", t.TimeMetric().Name); ok {
			fmt.Println(th.ID, seconds)
		}
	}
	// Output:
	// 0.0.0 6
	// 1.0.0 8
}

func ExampleOptions_Open() {
	options := format.Options{From: "TAUPROFILE", FixNames: true}
	t, err := options.Open(ring+"/profile.0.0.0", ring+"/profile.1.0.0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Name, t.Format, t.OriginalThreads(), t.UserEventsOf(trial.ThreadID{Node: 1}))
	// Output: ring tau 2 [Message size sent to node 0 residual]
}

func Example_get() {
	t, rank0 := openRing(), trial.ThreadID{}
	fmt.Println(t.Inclusive(rank0, "solve", "TIME"))
	fmt.Println(t.Calls(rank0, ".TAU application => solve => MPI_Sendrecv()"))
	fmt.Println(t.Value(trial.Mean, rank0, "residual", ""))
	fmt.Println(t.Calls(rank0, "checkpoint"))
	// Output:
	// 9 true
	// 20 true
	// 2 true
	// 0 false
}

func Example_put() {
	t := openRing()
	t.AddMetric(trial.Metric{Name: "TIME_PER_CALL", Unit: trial.Seconds})
	for _, th := range t.Threads() {
		seconds, _ := t.Exclusive(th.ID, "solve", "TIME")
		calls, _ := t.Calls(th.ID, "solve")
		if err := t.PutExclusive(th.ID, "solve", "TIME_PER_CALL", seconds/calls); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(t.Exclusive(trial.ThreadID{Node: 1}, "solve", "TIME_PER_CALL"))
	// Output: 0.8 true
}

func Example_sort() {
	t := openRing()
	fmt.Println(t.MainEvent())
	fmt.Println(t.SortedByValue(trial.Inclusive, trial.ThreadID{}, "TIME", trial.Descending)[:3])
	// Output:
	// {.TAU application 10} true
	// [{.TAU application 10} {.TAU application => solve 9} {solve 9}]
}

func Example_counters() {
	t := openRing()
	if err := t.PutExclusive(trial.ThreadID{}, "solve", "PAPI_L2_DCA", 4e6); err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.TimeMetric().Name, t.CounterMetric(trial.L1Misses).Name, t.CounterMetric(trial.TLBMisses) == nil)
	// Output: TIME PAPI_L2_DCA true
}

func Example_columns() {
	t := openRing()
	column, err := t.Values(trial.Tree, trial.Inclusive, t.TimeMetric())
	if err != nil {
		log.Fatal(err)
	}
	mean := column.Mean(len(t.Threads()))
	for i, id := range mean.IDs {
		fmt.Printf("%.3f %s\n", mean.Values[i], t.RowName(trial.Tree, id))
	}
	// Output:
	// 10.000 .TAU application
	// 8.875 .TAU application => solve
	// 1.875 .TAU application => solve => MPI_Sendrecv()
	// 0.125 .TAU application => =flush(a, b)
}

func ExampleEncode() {
	t := trial.New()
	t.Shape = trial.FullTree
	th, bytes := t.AddThread(trial.ThreadID{}), t.AddMetric(trial.Metric{Name: "allocated", Unit: trial.Bytes})
	root := t.AddPath(trial.None, t.AddRegion("main"))
	load := t.AddPath(root, t.AddRegion("load"))
	column := t.Store(trial.Tree, trial.Exclusive, bytes)
	column.Add(th, root, 512)
	column.Add(th, load, 4096)
	if err := t.Finish(); err != nil {
		log.Fatal(err)
	}
	if _, err := format.Encode(os.Stdout, t, "folded"); err != nil {
		log.Fatal(err)
	}
	// Output:
	// main 512
	// main;load 4096
}

func ExampleWrite() {
	dir, _ := os.MkdirTemp("", "stint")
	defer os.RemoveAll(dir)
	dropped, err := format.Write(openRing(), "pprof", filepath.Join(dir, "ring.pb.gz"))
	fmt.Printf("%q %v\n", dropped, err)
	// Output: ["user events are left out" "metadata is left out"] <nil>
}
