// Cubepl times derived metrics on 10 million cells, beside plain Go loops that
// work out the same values. Both get one core.
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/trial"
)

const rounds, paths = 7, 10_000

var synchronizing = []string{
	"MPI_Barrier", "MPI_Win_post", "MPI_Win_wait", "MPI_Win_start", "MPI_Win_complete", "MPI_Win_fence", "MPI_Win_lock", "MPI_Win_unlock",
}

// A workload holds each metric's exclusive values, by thread and path.
type workload struct {
	names              []string // of each path's region
	time, visits, idle [][]float64
}

func main() {
	threads := flag.Int("threads", 1000, fmt.Sprint("threads, of ", paths, " call paths each"))
	flag.Parse()
	runtime.GOMAXPROCS(1)
	w := newWorkload(*threads)
	w.compare("time / visits", cubepl.Definition{Formula: "metric::time()/metric::visits()"}, w.timePerVisit)
	w.compare("MPI synchronisation", synchronization(), w.synchronizationTime)
}

func newWorkload(threads int) *workload {
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(value func() float64) (rows [][]float64) {
		for range threads {
			row := make([]float64, paths)
			for i := range row {
				row[i] = value()
			}
			rows = append(rows, row)
		}
		return rows
	}
	w := &workload{
		time:   fill(func() float64 { return 1 + random.Float64() }),
		visits: fill(func() float64 { return float64(1 + random.IntN(100)) }),
		idle:   fill(func() float64 { return random.Float64() / 2 }),
	}
	for path := range paths {
		w.names = append(w.names, fmt.Sprint("function_", path%2000))
		if path%20 == 19 {
			w.names[path] = synchronizing[random.IntN(len(synchronizing))]
		}
	}
	return w
}

// trial shares the workload's memory.
func (w *workload) trial() *trial.Trial {
	t := trial.New()
	t.Shape = trial.FullTree
	var ids []trial.ID
	for path, name := range w.names {
		ids = append(ids, t.AppendPath(trial.ID((path+7)/8-1), t.AddRegion(name)))
	}
	for name, rows := range map[string][][]float64{"time": w.time, "visits": w.visits, "omp_idle_threads": w.idle} {
		column := t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{Name: name}))
		column.Zeros = true
		for rank, row := range rows {
			column.SetRow(t.AddThread(trial.ThreadID{Node: rank}), trial.Row{IDs: ids, Values: row})
		}
	}
	return t
}

// compare times all four passes, and the init program.
func (w *workload) compare(what string, definition cubepl.Definition, plain func() [][]float64) {
	definition.Name = "derived"
	var want [][]float64
	floor := func() time.Duration {
		want = nil
		runtime.GC()
		return measure.Timed(func() { want = plain() })()
	}
	subject := func() time.Duration {
		t := w.trial()
		runtime.GC()
		start := time.Now()
		measure.Check(cubepl.New(t, cubepl.Options{}).Define(definition))
		column := measure.Must(t.Values(trial.Tree, trial.Exclusive, t.Metric(definition.Name)))
		elapsed := time.Since(start)
		for rank, th := range t.Threads() {
			for path, value := range want[rank] {
				if got, _ := column.At(th, trial.ID(path)); got != value {
					log.Fatalf("%s: path %d of thread %s is %v, not %v", what, path, th.ID, got, value)
				}
			}
		}
		return elapsed
	}
	subjectTime, floorTime := measure.Pair(rounds, subject, floor)
	measure.Ratio("CubePL, "+what+", over a plain loop", subjectTime, floorTime, paths*len(w.time))
}

func (w *workload) timePerVisit() (rows [][]float64) {
	for thread, times := range w.time {
		row, visits := make([]float64, paths), w.visits[thread]
		for path, seconds := range times {
			row[path] = seconds / visits[path]
		}
		rows = append(rows, row)
	}
	return rows
}

func (w *workload) synchronizationTime() (rows [][]float64) {
	mask := make([]bool, paths)
	for path, name := range w.names {
		mask[path] = slices.ContainsFunc(synchronizing, func(call string) bool { return strings.EqualFold(name, call) })
	}
	for thread, times := range w.time {
		row, idle := make([]float64, paths), w.idle[thread]
		for path, counts := range mask {
			if counts {
				row[path] = times[path] - idle[path]
			}
		}
		rows = append(rows, row)
	}
	return rows
}

// synchronization has the form of the example in Cube's manual.
func synchronization() cubepl.Definition {
	var tests []string
	for _, call := range synchronizing {
		tests = append(tests, fmt.Sprintf("(${cube::region::name}[${region}] seq %q)", strings.ToLower(call)))
	}
	return cubepl.Definition{
		Kind: cubepl.PrederivedExclusive,
		Init: `{
			global(mask);
			${path} = 0;
			while (${path} < ${cube::#callpaths}) {
				${mask}[${path}] = 0;
				${region} = ${cube::callpath::calleeid}[${path}];
				if ((${cube::region::paradigm}[${region}] seq "mpi") and (` + strings.Join(tests, " or ") + `)) { ${mask}[${path}] = 1; };
				${path} = ${path} + 1;
			};
			return 0;
		}`,
		Formula: `{
			${t} = 0;
			if (${mask}[${calculation::callpath::id}] == 1) { ${t} = metric::time(*,*) - metric::omp_idle_threads(*,*); };
			return ${t};
		}`,
	}
}
