package trialtest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/trial"
)

// Seconds gives a thread's exclusive time by call path, as in "solve/MPI_Send".
// The paths hang under the program "app", which is "".
type Seconds map[string]float64

// Tree returns a run of threads named as in "3" or "3.0.1". Each path is called once.
// The run is as a user builds it: neither finished nor classified.
func Tree(t testing.TB, threads map[string]Seconds) *trial.Trial {
	t.Helper()
	run := trial.New()
	run.Name, run.Shape = "app", trial.FullTree
	run.AppendRegion(trial.Region{Name: "app", Program: true})
	time := run.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	for _, name := range slices.Sorted(maps.Keys(threads)) {
		th := Thread(t, run, name)
		for _, path := range slices.Sorted(maps.Keys(threads[name])) {
			run.Store(trial.Tree, trial.Exclusive, time).Set(th, Path(run, path), threads[name][path])
			run.Store(trial.Tree, trial.Calls, nil).Set(th, Path(run, path), 1)
		}
	}
	return run
}

// Thread returns a thread by its name, adding it if it is new.
func Thread(t testing.TB, run *trial.Trial, name string) *trial.Thread {
	t.Helper()
	id, err := trial.ParseThreadID(name)
	if err != nil {
		t.Fatal(err)
	}
	return run.AddThread(id)
}

// Path returns a call path of a [Tree], adding it if it is new.
func Path(run *trial.Trial, path string) trial.ID {
	id := run.AddPath(trial.None, run.AddRegion("app"))
	for name := range strings.SplitSeq(path, "/") {
		if name != "" {
			id = run.AddPath(id, run.AddRegion(name))
		}
	}
	return id
}

// Stop halts a thread of a [Tree] in a call path, or outside all timers if that is "".
func Stop(t testing.TB, run *trial.Trial, thread string, cause trial.Cause, path string, seconds float64) {
	t.Helper()
	halt := &trial.Halt{Cause: cause, Reason: cause.String(), Path: trial.None, Seconds: seconds}
	if path != "" {
		halt.Path = Path(run, path)
	}
	run.Incomplete, Thread(t, run, thread).Halt = true, halt
}

// Signal returns the cause of a halt by a signal, which has Linux's number.
func Signal(number int) trial.Cause { return trial.Cause{Kind: trial.Signaled, Code: number} }
