//go:build unix

// Load times the stint binary on a large run of TAU profile files, beside cat of
// the same files. If TAU_PPROF names TAU's own pprof, that is timed too.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/bench/internal/workload"
)

const rounds = 7

func main() {
	ranks := flag.Int("ranks", 4096, "files in the large run; a tenth of it is measured too")
	keep := flag.String("keep", "", "leave the runs in this folder")
	flag.Parse()
	dir := *keep
	if dir == "" {
		dir = measure.Must(os.MkdirTemp("", "stint-load"))
		defer os.RemoveAll(dir)
	}
	stint := measure.BuildStint(dir)
	measure.Check(os.Setenv("PROFILEDIR", "."))

	for _, w := range []workload.Run{{Ranks: *ranks}, {Ranks: max(1, *ranks/10)}, {Ranks: *ranks, Tree: true}} {
		folder := filepath.Join(dir, fmt.Sprintf("run-%d-%t", w.Ranks, w.Tree))
		files, size := w.Write(folder)
		what := fmt.Sprintf("%d files, %d MB", w.Ranks, size/1e6)
		if w.Tree {
			what += ", paths"
		}
		cat := append([]string{"cat"}, files...)
		compare("stint pprof -s, "+what, folder, cat, stint, "pprof", "-s")
		compare("stint report, "+what, folder, cat, stint, "report", ".")
		if pprof := os.Getenv("TAU_PPROF"); pprof != "" {
			compare("TAU's pprof -s, "+what, folder, cat, pprof, "-s")
		}
		if *keep == "" {
			measure.Check(os.RemoveAll(folder))
		}
	}
}

func compare(what, dir string, cat []string, command ...string) {
	subject, floor := measure.Command(command...), measure.Command(cat...)
	subject.Dir, floor.Dir = dir, dir
	subjectTime, floorTime := measure.Pair(rounds, subject.Run, floor.Run)
	measure.Ratio(what+", over cat", subjectTime, floorTime, 1)
	measure.Memory(what+", peak memory", subject.Peak)
}
