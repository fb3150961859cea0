//go:build unix

// Timeline measures what `stint run --trace` adds to an event, in time and on disk, and how long the
// page's server takes for a zoom. An event is the start or the end of a call, or a message.
package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/testenv/mpitest"
)

func main() {
	dir := measure.Must(os.MkdirTemp("", "stint-bench-"))
	defer os.RemoveAll(dir)
	stint, program, mpi := measure.BuildStint(dir), filepath.Join(dir, "events"), mpitest.OpenMPI
	measure.Command("sh", "-c", `"$0" -O2 -o "$1" "$2" $("$3" config --cflags --libs)`, mpi.Tool("mpicc"), program, measure.InCheckout("bench", "timeline", "testdata", "events.c"), stint).Run()
	for _, kind := range []struct {
		name, what string
		events     int
	}{{"timer", "a C timer", 2}, {"mpi", "MPI_Irecv, MPI_Send and MPI_Wait", 9}} {
		const rounds = 1_000_000
		folder := filepath.Join(dir, "run")
		run := func(flags ...string) func() time.Duration {
			return func() time.Duration {
				measure.Check(os.RemoveAll(folder))
				job := exec.Command(stint, slices.Concat([]string{"run", "-q", "-o", folder}, flags, []string{"--"}, mpi.Launch(1, program, kind.name, strconv.Itoa(rounds)))...)
				return time.Duration(measure.Must(strconv.Atoi(string(bytes.TrimSpace(measure.Must(job.Output()))))))
			}
		}
		traced, plain := measure.Pair(5, run("--trace"), run())
		measure.Ratio(kind.what+" with --trace, over without", traced, plain, 1000)
		run("--trace")()
		size := measure.Must(os.Stat(measure.Must(filepath.Glob(filepath.Join(folder, "trace", "*")))[0])).Size()
		measure.Row("what that adds to an event", fmt.Sprintf("%.0f ns", float64(traced-plain)/1000/float64(kind.events)), fmt.Sprintf("and %.1f bytes", float64(size)/rounds/float64(kind.events)))
	}
	zoom("100,000 ranks of 128 bins", binned(100_000))
	zoom("100 million events on 256 ranks", traced(256, 100_000_000))
}
