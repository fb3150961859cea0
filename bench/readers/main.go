//go:build unix

// Readers times the stint binary on text, XML and binary profiles, at a usual
// size and at ten times that. Growth is linear if no ratio is much over 10.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/stint/stint/bench/internal/measure"
)

const rounds = 3

// A workload writes a profile of n ranks, functions or stacks.
type workload struct {
	name   string
	usual  int
	write  func(w io.Writer, n int)
	export string // the format that stint converts it to first, if any
}

var workloads = []workload{
	{"text: mpiP", 512, writeMpiP, ""},
	{"text: GPTL", 128, writeGPTL, ""},
	{"text: gprof", 5000, writeGprof, ""},
	{"text: folded", 20_000, writeFolded, ""},
	{"XML: IPM", 512, writeIPM, ""},
	{"XML: HPCToolkit", 20_000, writeExperiment, ""},
	{"binary: gperftools", 20_000, writeCPUProfile, ""},
	{"binary: pprof", 20_000, writeFolded, "pprof"},
	{"binary: PPK", 512, writeMpiP, "ppk"},
}

func main() {
	only := flag.String("only", "", "measure the workloads whose names contain this")
	flag.Parse()
	dir := measure.Must(os.MkdirTemp("", "stint-readers"))
	defer os.RemoveAll(dir)
	stint := measure.BuildStint(dir)
	for _, w := range workloads {
		if !strings.Contains(w.name, *only) {
			continue
		}
		usual, size := w.prepare(stint, filepath.Join(dir, "usual"), w.usual)
		large, _ := w.prepare(stint, filepath.Join(dir, "large"), 10*w.usual)
		largeTime, usualTime := measure.Pair(rounds, large.Run, usual.Run)
		what := fmt.Sprintf("%s, ten times %.1f MB over once", w.name, float64(size)/1e6)
		measure.Ratio(what+", time", largeTime, usualTime, 1)
		measure.Row(what+", memory", fmt.Sprintf("%.2f", float64(large.Peak)/float64(usual.Peak)), fmt.Sprintf("%d MiB / %d MiB", large.Peak>>20, usual.Peak>>20))
	}
}

func (w workload) prepare(stint, path string, n int) (report *measure.Process, size int64) {
	measure.WriteFile(path, func(out io.Writer) { w.write(out, n) })
	if w.export != "" {
		source := path
		path += "." + w.export
		measure.Command(stint, "export", "--to", w.export, "-o", path, source).Run()
	}
	return measure.Command(stint, "report", path), measure.Must(os.Stat(path)).Size()
}
