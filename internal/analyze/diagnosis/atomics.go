package diagnosis

import (
	"cmp"
	"fmt"
	"path"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// atomics looks for threads of one rank that spend their time on atomic updates. A rank's slowest thread gains only its own part.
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
		var members []*breakdown.Thread
		for i, a := range c.threads {
			var spent float64
			for _, value := range column.Row(a.Thread).Values {
				spent += value
			}
			if a.Spent[trial.Computing] > 0 { // a wait for a core is another finding's
				spent *= max(1-a.CoreWait.Computing/a.Spent[trial.Computing], 0)
			}
			if rest = max(rest, c.work[i]-spent); w.exceeds(spent, minShare/2) {
				members = append(members, a)
			}
		}
		if len(members) > 1 {
			updaters, byRank[rank] = append(updaters, members...), c.busiest-rest
		}
	}
	saving := w.wouldSave(byRank)
	if !w.exceeds(saving, acceptableLoss) {
		return nil
	}
	site := w.siteOf(column, updaters, func(trial.ID) bool { return true })
	if site.region == trial.None {
		return nil
	}
	source, line := w.Trial.PathAttributes(site.call)[wellknown.AtomicAtKey], ""
	if source != "" {
		line = " at " + path.Base(source)
	}
	w.add(Finding{
		Kind: "synchronization", Saving: saving, Event: w.Trial.Region(site.region).Name, Source: cmp.Or(source, w.sourceOf(site.region, updaters...)),
		Title: fmt.Sprintf("Atomic updates take %s of the run, most of all in %s", w.share(saving), w.name(site.region)),
		Evidence: []string{sentence("%s each spend about %s on them in that function%s. Cores that update the same cache line must take turns.",
			w.asThreads(updaters), seconds(site.seconds/float64(len(updaters))), line)},
		Command: byMetric(wellknown.AtomicMetric),
		Advice:  "Try a reduction, or a private copy for each thread that is merged at the end. Keep the threads' copies 64 bytes apart.",
	})
	return nil
}
