package diagnosis

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// atomics looks for threads of one process that spend their time on atomic updates. A rank's slowest thread gains only its own part.
func (w waitTimes) atomics() error {
	metric := w.Trial.Metric(wellknown.AtomicMetric)
	if metric == nil {
		return nil
	}
	column, err := w.Trial.Values(trial.Tree, trial.Exclusive, metric)
	if err != nil {
		return err
	}
	byRank := make([]float64, len(w.Ranks))
	var updaters []*breakdown.Thread
	for rank := range w.Ranks {
		c, rest := w.crewOf(rank), 0.0
		spent, inProcess := make([]float64, len(c.threads)), map[int]int{}
		for i, a := range c.threads {
			if seconds := onCore(a, floats.Sum(column.Row(a.Thread).Values)); w.exceeds(seconds, minShare/2) && a.Thread.Kind != trial.MergedProcesses {
				spent[i] = seconds
				inProcess[a.Thread.ID.Context]++
			}
		}
		for i, a := range c.threads {
			if spent[i] > 0 && inProcess[a.Thread.ID.Context] > 1 {
				updaters, c.work[i] = append(updaters, a), c.work[i]-spent[i]
			}
			rest = max(rest, c.work[i])
		}
		byRank[rank] = c.busiest - rest
	}
	if !w.exceeds(w.wouldSave(byRank), acceptableLoss) {
		return nil
	}
	site := w.siteOf(column, updaters, func(trial.ID) bool { return true })
	if site.region == trial.None {
		return nil
	}
	var each float64
	for _, a := range updaters {
		row := column.Row(a.Thread)
		for i, id := range row.IDs {
			if slices.Contains(site.paths, id) {
				each += onCore(a, row.Values[i]) / float64(len(updaters))
			}
		}
	}
	saving := w.excuse(byRank)
	source, line := w.Trial.PathAttributes(site.call)[wellknown.AtomicAtKey], ""
	if source != "" {
		line = " at " + path.Base(source)
	}
	w.add(Finding{
		Kind: "synchronization", Saving: saving, Event: w.Trial.Region(site.region).Name, Source: cmp.Or(source, w.sourceOf(site.region, updaters...)),
		Title: fmt.Sprintf("Atomic updates take %s of the run, most of all in %s", w.share(saving), w.name(site.region)),
		Evidence: []string{sentence("%s each spend about %s on them in that function%s. Cores that update the same cache line must take turns.",
			w.asThreads(updaters), seconds(each), line)},
		Command: byMetric(wellknown.AtomicMetric),
		Advice:  "Try a reduction, or a private copy for each thread that is merged at the end. Keep the threads' copies 64 bytes apart.",
	})
	return nil
}

// onCore takes from some of a thread's computing its share of the wait for a core, which is another finding's.
func onCore(a *breakdown.Thread, seconds float64) float64 {
	if all := a.Spent[trial.Computing]; all > 0 {
		return seconds * max(1-a.CoreWait.Computing/all, 0)
	}
	return seconds
}
