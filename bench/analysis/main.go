// Analysis times stint summary, diff and cluster on a large run, beside stint info,
// which only loads it. It then times the analyses alone on ten times the threads.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/bench/internal/workload"
	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

const rounds, growth = 5, 10

func main() {
	ranks := flag.Int("ranks", 4096, "threads of the run, each with 500 rows")
	flag.Parse()
	dir := measure.Must(os.MkdirTemp("", "stint-analysis"))
	defer os.RemoveAll(dir)
	stint := measure.BuildStint(dir)

	for _, w := range []workload.Run{{Ranks: *ranks}, {Ranks: *ranks, Tree: true}} {
		folder, what := filepath.Join(dir, "flat"), fmt.Sprintf("%d threads", w.Ranks)
		if w.Tree {
			folder, what = filepath.Join(dir, "tree"), what+", paths"
		}
		w.Write(folder)
		load := measure.Command(stint, "info", folder).Run
		compare("stint summary, "+what+", over loading", measure.Command(stint, "summary", folder).Run, load)
		compare("stint cluster, "+what+", over loading", measure.Command(stint, "cluster", folder).Run, load)
		compare("stint diff, "+what+", over loading both", measure.Command(stint, "diff", folder, folder).Run, func() time.Duration { return load() + load() })
	}

	small := measure.Must(format.Open(filepath.Join(dir, "flat")))
	large := repeat(small, growth)
	for _, a := range []struct {
		name string
		run  func(*trial.Trial)
	}{
		{"Summarize", func(t *trial.Trial) { measure.Must(analysis.Summarize(t)) }},
		{"Cluster", func(t *trial.Trial) { measure.Must(analysis.Cluster(t, analysis.ClusterOptions{})) }},
		{"Compare", func(t *trial.Trial) { measure.Must(analysis.Compare(t, t, analysis.CompareOptions{})) }},
	} {
		what := fmt.Sprintf("analysis.%s, %d threads over %d", a.name, growth**ranks, *ranks)
		compare(what, measure.Timed(func() { a.run(large) }), measure.Timed(func() { a.run(small) }))
	}
}

func compare(what string, subject, floor func() time.Duration) {
	subjectTime, floorTime := measure.Pair(rounds, subject, floor)
	measure.Ratio(what, subjectTime, floorTime, 1)
}

// repeat returns a trial that has each of t's ranks several times.
func repeat(t *trial.Trial, times int) *trial.Trial {
	copies := make([]*trial.Trial, times)
	for i := range copies {
		c := trial.New()
		metric := c.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
		for id := range trial.ID(t.Len(trial.Flat)) {
			c.AppendRegion(*t.Region(id))
		}
		for _, kind := range []trial.Kind{trial.Inclusive, trial.Exclusive, trial.Calls} {
			from, into := measure.Must(t.Values(trial.Flat, kind, t.TimeMetric())), c.Store(trial.Flat, kind, metric)
			for _, th := range t.Threads() {
				into.SetRow(c.AddThread(trial.ThreadID{Node: i*len(t.Threads()) + th.ID.Node}), from.Row(th))
			}
		}
		copies[i] = c
	}
	return measure.Must(analysis.Merge(copies...)) // which copies the values, so that no two threads share memory
}
