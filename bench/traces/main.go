//go:build unix

// Traces times what needs the order of a trace's events: finding who waited for whom, and exporting. The trace is an
// OTF2 archive of a simulated job that exchanges halos, broadcasts and reduces. Its events are counted by otf2-print.
// The floor is `stint report`, which reads the same archive and only adds it up.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"time"

	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/testenv/waitstest"
)

const rounds = 3

func main() {
	if len(os.Args) == 4 { // in a process of its own, since a child's peak memory starts at its parent's
		job := waitstest.Mixed(measure.Must(strconv.Atoi(os.Args[2])), measure.Must(strconv.Atoi(os.Args[3])))
		measure.Must(format.Write(job.Trial, "otf2", os.Args[1]))
		return
	}
	dir := measure.Must(os.MkdirTemp("", "stint-traces"))
	defer os.RemoveAll(dir)
	stint, archive, out := measure.BuildStint(dir), filepath.Join(dir, "archive"), filepath.Join(dir, "out")
	report := measure.Command(stint, "report", archive)
	for _, job := range []struct{ ranks, steps int }{{64, 8000}, {1024, 1000}} {
		events := simulate(archive, job.ranks, job.steps)
		summary := measure.Command(stint, "summary", archive)
		took, floor := measure.Pair(rounds, summary.Run, report.Run)
		what := fmt.Sprintf("summary of a trace, %.0f million events on %d ranks", events/1e6, job.ranks)
		measure.Ratio(what+", over report", took, floor, 1)
		measure.Row("the same, million events a second", fmt.Sprintf("%.1f", events/took.Seconds()/1e6), "")
		measure.Memory("the same, peak memory", summary.Peak)
	}
	events := simulate(archive, 64, 2000)
	for _, to := range []string{"otf2", "trial", "chrome", "parquet"} {
		export := measure.Command(stint, "export", "--to", to, "-o", out, archive)
		took, floor := measure.Pair(rounds, func() time.Duration {
			measure.Check(os.RemoveAll(out))
			return export.Run()
		}, report.Run)
		measure.Ratio(fmt.Sprintf("export --to %s, %.1f million events, over report", to, events/1e6), took, floor, 1)
		measure.Memory("the same, peak memory", export.Peak)
	}
}

// simulate returns how many events the archive has.
func simulate(archive string, ranks, steps int) (events float64) {
	measure.Check(os.RemoveAll(archive))
	measure.Command(os.Args[0], archive, fmt.Sprint(ranks), fmt.Sprint(steps)).Run()
	definitions := measure.Must(exec.Command("otf2-print", "-G", filepath.Join(archive, "traces.otf2")).Output())
	for _, match := range regexp.MustCompile(`# Events: (\d+)`).FindAllSubmatch(definitions, -1) {
		events += measure.Must(strconv.ParseFloat(string(match[1]), 64))
	}
	return events
}
