// Package trialtest makes trials with known values, for tests.
package trialtest

import (
	"fmt"
	"testing"

	"github.com/stint/stint/trial"
)

// Hostile is a name that must stay text.
const Hostile = `</script><img src=x onerror="window.hacked=1">`

// Ring returns a run in which every rank spends 8 s in solve and 1 s in Hostile, and sends to
// the next. Rank 2 takes 4 s longer, for which the others wait. Times are multiplied by scale.
func Ring(t testing.TB, ranks int, scale float64) *trial.Trial {
	run := trial.New()
	run.Name, run.Shape = fmt.Sprint("ring-", ranks), trial.FullTree
	run.Metadata[Hostile] = Hostile
	exclusive := run.Store(trial.Tree, trial.Exclusive, run.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds}))
	root := run.AddPath(trial.None, run.AddRegion("main"))
	run.Region(0).Program = true
	solve := run.AddPath(root, run.AddRegion("solve"))
	paths := []trial.ID{root, solve, run.AddPath(solve, run.AddRegion(Hostile)), run.AddPath(root, run.AddRegion("MPI_Barrier()"))}
	for rank := range ranks {
		th, times := run.AddThread(trial.ThreadID{Node: rank}), []float64{0.5, 8, 1, 4.5}
		if rank == 2 {
			times[1], times[3] = 12, 0.5
		}
		for i, path := range paths {
			exclusive.Set(th, path, times[i]*scale)
			run.Store(trial.Tree, trial.Calls, nil).Set(th, path, float64(1+i))
		}
		th.SetMetadata("Hostname", fmt.Sprint("node", rank/2))
		run.AddSamples(th, run.AddUserEvent(fmt.Sprint("Message size sent to node ", (rank+1)%ranks)), trial.Samples{Count: 10, Min: 1024, Max: 1024, Mean: 1024, SumSqr: 10 << 20})
		run.AddSamples(th, run.AddUserEvent(Hostile), trial.Samples{Count: 1, Min: 7, Max: 7, Mean: 7, SumSqr: 49})
	}
	if err := run.Finish(); err != nil {
		t.Fatal(err)
	}
	return run
}
