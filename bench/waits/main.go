// Waits measures the replay of a simulated job that exchanges halos and reduces, on one node and on many.
package main

import (
	"fmt"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/internal/testenv/waitstest"
)

func main() {
	for _, job := range []struct{ ranks, steps, ranksANode int }{{64, 1600, 64}, {10_000, 320, 64}} {
		j := waitstest.New(job.ranks)
		for step := range job.steps {
			j.Halo(func(rank int) { j.Work(rank, "solve", time.Duration(1000+(rank*step)%300)*time.Microsecond) })
			j.Allreduce()
		}
		j.Finalize()
		j.Thin(40*time.Millisecond, 48)
		operations := 0
		for rank, log := range j.Logs {
			log.Clock, operations = rank/job.ranksANode, operations+len(log.Operations)
		}
		began := time.Now()
		measure.Check(waits.Store(j.Trial, j.Logs))
		took := time.Since(began)
		measure.Row(fmt.Sprintf("replay of %d ranks, million operations a second", job.ranks), fmt.Sprintf("%.1f", float64(operations)/took.Seconds()/1e6),
			fmt.Sprintf("%d operations in %.2f s", operations, took.Seconds()))
	}
}
