package cubepl_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func checkError(tb testing.TB, err error, want string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		tb.Errorf("got the error %v, want one with %q", err, want)
	}
}

// A cell is the exclusive time and the calls of a path on a rank.
type cell struct {
	path        string
	rank        int
	time, calls float64
}

// build makes a full tree, named as TAU names things.
func build(tb testing.TB, cells ...cell) *trial.Trial {
	t := trial.New()
	t.Shape = trial.FullTree
	time := t.AddMetric(trial.Metric{Name: "WALL CLOCK", Unit: trial.Seconds})
	for _, c := range cells {
		path, th := trial.None, t.AddThread(trial.ThreadID{Node: c.rank})
		for name := range strings.SplitSeq(c.path, trial.Separator) {
			path = t.AddPath(path, t.AddRegion(name))
		}
		t.Store(trial.Tree, trial.Exclusive, time).Add(th, path, c.time)
		t.Store(trial.Tree, trial.Calls, nil).Add(th, path, c.calls)
	}
	must(tb, t.Finish())
	return t
}

// twoRanks lasts 20 s on each rank.
func twoRanks(tb testing.TB) *trial.Trial {
	return build(tb,
		cell{"main", 0, 1, 1}, cell{"main", 1, 1, 1},
		cell{"main => solve", 0, 12, 4}, cell{"main => solve", 1, 6, 1},
		cell{"main => solve => MPI_Barrier()", 0, 1, 2}, cell{"main => solve => MPI_Barrier()", 1, 7, 2},
		cell{"main => MPI_Barrier()", 0, 2, 1}, cell{"main => MPI_Barrier()", 1, 6, 1},
		cell{"main => output", 0, 4, 1},
	)
}

func define(tb testing.TB, t *trial.Trial, text string) {
	tb.Helper()
	definitions, err := cubepl.ParseDefinitions("test.cubepl", text)
	must(tb, err)
	must(tb, cubepl.New(t, cubepl.Options{}).Define(definitions...))
}

func openCase(tb testing.TB, name string) *trial.Trial {
	tb.Helper()
	t, err := format.Open(formattest.Corpus(tb, name, "data"))
	must(tb, err)
	return t
}
