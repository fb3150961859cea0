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

	for _, w := range []workload{{ranks: *ranks}, {ranks: max(1, *ranks/10)}, {ranks: *ranks, tree: true}} {
		folder := filepath.Join(dir, fmt.Sprintf("run-%d-%t", w.ranks, w.tree))
		files, size := w.write(folder)
		what := fmt.Sprintf("%d files, %d MB", w.ranks, size/1e6)
		if w.tree {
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
