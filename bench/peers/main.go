//go:build linux

// Peers times `stint report` against the report of the tool that wrote a profile. The profiles
// are real: perf samples the C++ compiler, and Callgrind counts Python as it imports modules.
// It compares CPU time, since the other tools use one core and stint may use more.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/stint/stint/bench/internal/measure"
)

const rounds = 5

const (
	source  = "#include <regex>\nint main() { return std::regex_match(\"a\", std::regex(\"a+\")); }\n"
	compile = " g++ -O2 -c work.cc"
	python  = ` "$(python3 -c 'import sys; print(sys.executable)')" -c 'import argparse, asyncio, decimal, json, unittest'`

	perfRecord, perfReport = "perf record -q -e cpu-clock -o profile ", "perf report --stdio -i profile"
	callgrind, annotate    = "valgrind -q --tool=callgrind --callgrind-out-file=profile ", "callgrind_annotate --auto=no profile"
)

var cases = []struct{ name, record, peer, report string }{
	{"perf.data, no chains", perfRecord + "-F 20000" + compile, "perf report", perfReport},
	{"perf.data, -g", perfRecord + "-F 20000 -g" + compile, "perf report", perfReport},
	{"perf.data, --call-graph dwarf", perfRecord + "-F 1000 --call-graph dwarf" + compile, "perf report", perfReport + " --no-inline"},
	{"callgrind", callgrind + python, "callgrind_annotate", annotate},
	{"callgrind, by instruction", callgrind + "--dump-instr=yes --cache-sim=yes" + python, "callgrind_annotate", annotate},
}

func main() {
	dir := measure.Must(os.MkdirTemp("", "stint-peers"))
	defer os.RemoveAll(dir)
	stint := measure.BuildStint(dir)
	measure.Check(os.WriteFile(filepath.Join(dir, "work.cc"), []byte(source), 0o666))
	measure.Check(os.Setenv("HOME", dir)) // for perf's copies of the programs
	shell := func(script string) func() time.Duration {
		return func() time.Duration {
			cmd := exec.Command("sh", "-c", script, stint)
			cmd.Dir, cmd.Stderr = dir, os.Stderr
			measure.Check(cmd.Run())
			return measure.UsageOf(cmd.ProcessState).CPU
		}
	}
	for _, c := range cases {
		shell(c.record)()
		size := measure.Must(os.Stat(filepath.Join(dir, "profile"))).Size()
		ours, theirs := measure.Pair(rounds, shell(`"$0" report profile 2>warnings`), shell(c.report+" 2>warnings"))
		measure.Ratio(fmt.Sprintf("stint report, %s, %.1f MB: CPU time, over %s", c.name, float64(size)/1e6, c.peer), ours, theirs, 1)
	}
}
