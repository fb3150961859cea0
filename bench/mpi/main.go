//go:build unix

// Mpi measures an 8-byte ping-pong and a poll under `stint run`, through MPI_ over PMPI_.
// Its two ranks spin, so it needs two idle cores. Run it from the top of the checkout.
package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

// Many short rounds, so that the median is one that nothing interrupted.
const rounds, trips = 501, 500

func main() {
	dir := measure.Must(os.MkdirTemp("", "stint-bench-"))
	defer os.RemoveAll(dir)
	stint, program := measure.BuildStint(dir), filepath.Join(dir, "pingpong")
	for _, mpi := range mpitest.All {
		measure.Command(mpi.Tool("mpicc"), "-O2", "-o", program, measure.InCheckout("bench", "mpi", "testdata", "pingpong.c")).Run()
		profile := filepath.Join(dir, mpi.Name)
		job := exec.Command(stint, append([]string{"run", "-q", "-o", profile, "--"}, mpi.Launch(2, program, strconv.Itoa(rounds), strconv.Itoa(trips))...)...)
		job.Dir, job.Stderr = dir, os.Stderr
		times := bytes.NewReader(measure.Must(job.Output()))
		// Without the wrappers, the ratio would be a fine 1.
		if sends, _ := measure.Must(format.Open(profile)).Calls(trial.ThreadID{}, "MPI_Send()"); sends != 2*rounds*trips {
			measure.Check(fmt.Errorf("%s: the profile has %v of %d sends", mpi.Name, sends, 2*rounds*trips))
		}
		next := func() (took time.Duration) {
			measure.Must(fmt.Fscan(times, &took))
			return took
		}
		for _, what := range []string{
			"8-byte ping-pong at depth 20 through MPI_, over PMPI_, " + mpi.Name, "the same with MPI_Irecv and MPI_Wait",
			"an unsuccessful MPI_Testany at depth 5", "the same at depth 20",
		} {
			subjectTime, floorTime := measure.Pair(rounds, next, next)
			measure.Ratio(what, subjectTime, floorTime, 2*trips)
		}
		checkEstimate(mpi, stint, dir)
	}
}

// checkEstimate holds the overhead that a run states against what it was.
func checkEstimate(mpi mpitest.MPI, stint, dir string) {
	program, profile := filepath.Join(dir, "alone"), filepath.Join(dir, "estimate-"+mpi.Name)
	measure.Command(mpi.Tool("mpicc"), "-O2", "-o", program, measure.InCheckout("bench", "mpi", "testdata", "alone.c")).Run()
	output := measure.Must(exec.Command(stint, append([]string{"run", "-q", "-o", profile, "--"}, mpi.Launch(1, program)...)...).Output())
	longer := measure.Must(strconv.ParseFloat(string(bytes.TrimSpace(output)), 64))
	stated := measure.Must(analysis.Summarize(measure.Must(format.Open(profile)))).Overhead
	measure.Ratio("the overhead that 6 million MPI calls state, over the true one, "+mpi.Name, time.Duration(stated*1e9), time.Duration(longer*1e9), 1)
}
