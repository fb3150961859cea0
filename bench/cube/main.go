// Cube times a report on one metric of a .cubex, at a usual size and at ten times
// that. The floor is cat of the file. If PYCUBEXR_PYTHON names a Python that can
// import pycubexr, a script that only sums the same metric is timed too.
package main

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

const rounds, paths, counters = 5, 2000, 6

//go:embed testdata/peer.py
var peerScript string

func main() {
	dir := measure.Must(os.MkdirTemp("", "stint-cube"))
	defer os.RemoveAll(dir)
	stint, file := measure.BuildStint(dir), filepath.Join(dir, "profile.cubex")
	for _, threads := range []int{400, 4000} {
		measure.Must(format.Write(workload(threads), "cube", file))
		what := fmt.Sprintf("report on a .cubex of %d MB", measure.Must(os.Stat(file)).Size()/1e6)
		report := measure.Command(stint, "report", file).Run
		subject, floor := measure.Pair(rounds, report, measure.Command("cat", file).Run)
		measure.Ratio(what+", over cat", subject, floor, 1)
		if python := os.Getenv("PYCUBEXR_PYTHON"); python != "" {
			subject, floor = measure.Pair(rounds, report, measure.Command(python, "-c", peerScript, file).Run)
			measure.Ratio(what+", over pycubexr", subject, floor, 1)
		}
	}
}

// command returns a function that times a command, and discards its output.
// workload is stored as Score-P would: time and counters inclusive, and visits exclusive.
func workload(threads int) *trial.Trial {
	t, random := trial.New(), rand.New(rand.NewPCG(1, 2))
	t.Shape = trial.FullTree
	var ids []trial.ID
	for path := range paths {
		ids = append(ids, t.AppendPath(trial.ID((path+3)/4-1), t.AddRegion(fmt.Sprint("function_", path%500))))
	}
	columns := []*trial.Column{}
	for i := range 1 + counters {
		m := trial.Metric{Name: fmt.Sprint("counter_", i), Attributes: map[string]string{"cube.type": "INCLUSIVE"}}
		if i == 0 {
			m.Name, m.Unit = "time", trial.Seconds
		}
		columns = append(columns, t.Store(trial.Tree, trial.Inclusive, t.AddMetric(m)))
	}
	for rank := range threads {
		inclusive, calls := make([]float64, paths), make([]float64, paths)
		for path := paths - 1; path >= 0; path-- {
			inclusive[path], calls[path] = inclusive[path]+random.Float64(), float64(1+random.IntN(1000))
			if parent := t.Path(trial.ID(path)).Parent; parent != trial.None {
				inclusive[parent] += inclusive[path]
			}
		}
		th := t.AddThread(trial.ThreadID{Node: rank})
		t.Store(trial.Tree, trial.Calls, nil).SetRow(th, trial.Row{IDs: ids, Values: calls})
		for _, column := range columns {
			column.SetRow(th, trial.Row{IDs: ids, Values: inclusive})
		}
	}
	return t
}
