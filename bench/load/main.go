//go:build unix

// Load times the stint binary on a large run of TAU profile files, beside cat of
// the same files. If TAU_PPROF names TAU's own pprof, that is timed too.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"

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
	stint := measure.Must(filepath.Abs(filepath.Join(dir, "stint")))
	run(".", "go", "build", "-o", stint, "github.com/stint/stint/cmd/stint")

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
	var peak int64
	subject := measure.Timed(func() { peak = max(peak, run(dir, command...)) })
	floor := measure.Timed(func() { run(dir, cat...) })
	subjectTime, floorTime := measure.Pair(rounds, subject, floor)
	measure.Ratio(what+", over cat", subjectTime, floorTime, 1)
	measure.Memory(what+", peak memory", peak)
}

// run discards a command's output, and returns its peak resident size.
func run(dir string, command ...string) (bytes int64) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	cmd.Env = append(cmd.Environ(), "PROFILEDIR=.")
	measure.Check(cmd.Run())
	peak := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // 32 bits on some systems
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
