//go:build linux

// Overhead measures what `stint run` costs real applications, beside `perf record -g` and, if MPIP_LIBRARY names it, mpiP.
//
// A shared machine's speed wanders by a tenth within seconds, which hides 1% from any number of whole runs. So a bare copy of the
// job and one under each tool are started together, and take turns of a few milliseconds through SIGSTOP and SIGCONT. The result is
// the ratio of the time that each needed for its main loop. A second bare copy shows what the method can resolve.
//
// A tool's own processes go on meanwhile and slow all copies alike, so their CPU time is taken from the first minute of a run alone. It is
// added in full, as if each moment of it held up all ranks. That is the worst case, in which no core is spare.
package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/stint/stint/bench/internal/apps"
	"github.com/stint/stint/bench/internal/measure"
)

var (
	rounds = flag.Int("rounds", 14, "how often to run each application")
	turn   = flag.Duration("turn", 10*time.Millisecond, "how long a copy runs at a time")
	alone  = flag.Duration("alone", time.Minute, "how long to watch a tool's own processes")
	only   = flag.String("only", "", "run only the applications whose name has this")
	peers  = flag.Bool("peers", true, "measure perf and mpiP too")
)

type application struct {
	apps.App
	program      string
	begins, ends string // what it prints around its main loop
	long         string // an option that makes it run for minutes
}

var applications = []application{
	{apps.Lammps, "lmp", "Step ", "Loop time of", "steps=1000000"},
	{apps.Gromacs, "gmx_mpi", "starting mdrun", "Core t (s)", "steps=100000"},
	{apps.Espresso, "pw.x", "Self-consistent Calculation", "End of self-consistent", "k-points=10 10 10 0 0 0"},
}

type tool struct {
	name       string
	prefix     []string
	hasProcess bool
}

func main() {
	flag.Parse()
	dir := measure.Must(os.MkdirTemp("", "stint-overhead"))
	defer os.RemoveAll(dir)
	tools := []tool{{}, {name: "nothing"}, {"stint run", []string{measure.BuildStint(dir), "run", "-q", "--"}, true}}
	if *peers {
		tools = append(tools, tool{"perf record -g", strings.Fields("perf record -g -q --"), true})
		if library := os.Getenv("MPIP_LIBRARY"); library != "" {
			tools = append(tools, tool{"mpiP", []string{"env", "LD_PRELOAD=" + library}, false})
		}
	}
	for _, a := range applications {
		if strings.Contains(a.Name, *only) {
			compare(a, tools, filepath.Join(dir, a.program))
		}
	}
}

// compare takes the first tool for the floor.
func compare(a application, tools []tool, dir string) {
	command := func(app apps.App, i int) *exec.Cmd {
		own := filepath.Join(dir, fmt.Sprint(i))
		measure.Check(os.RemoveAll(own))
		words := slices.Concat(tools[i].prefix, app.Prepare(own))
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = own
		return cmd
	}
	outside, logs := make([]float64, len(tools)), make([][]float64, len(tools))
	for i, t := range tools {
		if t.hasProcess {
			outside[i] = toolsShare(a, command(a.With(a.long), i))
		}
	}
	for range *rounds {
		var commands []*exec.Cmd
		for i := range tools {
			commands = append(commands, command(a.App, i))
		}
		times := inTurns(a, commands)
		for i := range tools {
			logs[i] = append(logs[i], math.Log(times[i].Seconds()/times[0].Seconds()))
		}
	}
	for i := 1; i < len(tools); i++ {
		mean, deviation := stat.MeanStdDev(logs[i], nil)
		inside, margin := math.Expm1(mean), 2*stat.StdErr(deviation, float64(*rounds))
		measure.Row(a.Name+" under "+tools[i].name, fmt.Sprintf("%+.1f%%", 100*(inside+outside[i])),
			fmt.Sprintf("± %.1f%%; %.2f%% of it is in the tool's own processes", 100*margin, 100*outside[i]))
	}
}
