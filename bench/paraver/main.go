//go:build unix

// Paraver times the stint binary on a large trace, beside wc -l of the same file,
// and fails if reducing it takes more memory than is promised.
package main

import (
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/stint/stint/bench/internal/measure"
)

const (
	rounds       = 3
	memoryBudget = 256 << 20

	ranks, functions, calls, counters = 512, 40, 12, 4

	stepTicks = 1_000_000
	stepBytes = 540 * ranks // roughly
)

func main() {
	megabytes := flag.Int("mb", 1000, "size of the trace; a tenth of it is measured too")
	flag.Parse()
	measure.Check(run(*megabytes))
}

func run(megabytes int) error {
	dir := measure.Must(os.MkdirTemp("", "stint-paraver"))
	defer os.RemoveAll(dir)
	stint, trace := measure.BuildStint(dir), filepath.Join(dir, "run.prv")
	measure.WriteFile(filepath.Join(dir, "run.pcf"), writeNames)
	for _, bytes := range []int{megabytes * 1e5, megabytes * 1e6} {
		size := measure.WriteFile(trace, func(w io.Writer) { writeTrace(w, 1+bytes/stepBytes) })
		what := fmt.Sprintf("stint report, Paraver trace of %d MB", size/1e6)
		report := measure.Command(stint, "report", trace)
		reportTime, floorTime := measure.Pair(rounds, report.Run, measure.Command("wc", "-l", trace).Run)
		measure.Ratio(what+", over wc -l", reportTime, floorTime, 1)
		measure.Memory(what+", peak memory", report.Peak)
		if report.Peak > memoryBudget {
			return fmt.Errorf("the peak is over %d MiB", memoryBudget>>20)
		}
	}
	return nil
}

const mpiType, functionType, firstCounter = 50000001, 60000019, 42000050

func writeNames(w io.Writer) {
	fmt.Fprint(w, "STATES\n1 Running\n3 Waiting a message\n")
	for _, block := range []struct{ kind, values int }{{mpiType, calls}, {functionType, functions}} {
		fmt.Fprintf(w, "\nEVENT_TYPE\n0 %d Regions\nVALUES\n", block.kind)
		for value := range block.values {
			fmt.Fprintf(w, "%d region_%d_%d\n", value+1, block.kind, value)
		}
	}
}

// writeTrace has every rank, in each step, enter a function and send from within it.
// As with Extrae, every event carries the counters.
func writeTrace(w io.Writer, steps int) {
	fmt.Fprintf(w, "#Paraver (01/01/2026 at 12:00):%d_ns:1(%d):1:%[2]d(%s1:1)\n", steps*stepTicks, ranks, strings.Repeat("1:1,", ranks-1))
	random := rand.New(rand.NewPCG(1, 2))
	for step := range steps {
		for phase, kind := range []int{functionType, mpiType, mpiType, functionType} {
			now, next := (4*step+phase)*stepTicks/4, (4*step+phase+1)*stepTicks/4
			for rank := 1; rank <= ranks; rank++ {
				value := [4]int{1 + random.IntN(functions), 1 + random.IntN(calls)}[phase]
				if phase < 2 || step == steps-1 {
					fmt.Fprintf(w, "1:%d:1:%[1]d:1:%d:%d:%d\n", rank, now, next, 1+2*(phase%2))
				}
				fmt.Fprintf(w, "2:%d:1:%[1]d:1:%d:%d:%d", rank, now, kind, value)
				for counter := range counters {
					fmt.Fprintf(w, ":%d:%d", firstCounter+counter, random.IntN(1e6))
				}
				fmt.Fprintln(w)
				if phase == 1 {
					fmt.Fprintf(w, "3:%d:1:%[1]d:1:%d:%[2]d:%d:1:%[3]d:1:%d:%[4]d:4096:1\n", rank, now, 1+rank%ranks, next)
				}
			}
		}
	}
}
