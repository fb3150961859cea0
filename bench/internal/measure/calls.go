//go:build unix

package measure

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Calls builds a C program and runs it under stint. Each line that it prints becomes a
// row: a name, and the nanoseconds of a call through stint and past it, with tabs between.
func Calls(source string, flags ...string) {
	dir := Must(os.MkdirTemp("", "stint-calls"))
	defer os.RemoveAll(dir)
	program := filepath.Join(dir, "calls")
	Command(append([]string{"cc", "-O2", "-o", program, source}, flags...)...).Run()
	run := exec.Command(BuildStint(dir), "run", "-q", "-o", "out", "--", program)
	run.Dir, run.Stderr = dir, os.Stderr
	const calls = 1000 // a Duration has no fractions
	times := func(each string) time.Duration {
		return time.Duration(calls * Must(strconv.ParseFloat(each, 64)))
	}
	for line := range strings.Lines(string(Must(run.Output()))) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		Ratio(fields[0], times(fields[1]), times(fields[2]), calls)
	}
}
