// Files measures what the sources files and heap add to a call of the C library, with everything on.
// One program makes each call through stint and past it, in turns, in the folder for temporary files.
package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/bench/internal/measure"
)

func main() {
	dir := measure.Must(os.MkdirTemp("", "stint-files"))
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "calls")
	measure.Command("cc", "-O2", "-fno-builtin", "-o", program, measure.InCheckout("bench", "files", "testdata", "calls.c")).Run()
	run := exec.Command(measure.BuildStint(dir), "run", "-q", "-o", "out", "--", program)
	run.Dir, run.Stderr = dir, os.Stderr
	const calls = 1000 // a Duration has no fractions
	times := func(each string) time.Duration {
		return time.Duration(calls * measure.Must(strconv.ParseFloat(each, 64)))
	}
	for line := range strings.Lines(string(measure.Must(run.Output()))) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		measure.Ratio(fields[0], times(fields[1]), times(fields[2]), calls)
	}
}
