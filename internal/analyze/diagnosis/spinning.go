package diagnosis

import (
	"fmt"
	"slices"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// spinning looks for working threads that keep their cores while they wait for each other.
func (w waitTimes) spinning() {
	if !slices.Contains(w.kinds, classify.Spinning) {
		return
	}
	byRank, alone := make([]float64, len(w.Ranks)), make([]float64, len(w.Ranks))
	var spinners, awaited []*breakdown.Thread
	for rank := range w.Ranks {
		c := w.crewOf(rank)
		var members []*breakdown.Thread
		var busiest *breakdown.Thread // unless it spins too
		var count, spun float64
		for i, a := range c.threads {
			if waited := w.waited(a, classify.Spinning); c.works(i) && w.matters(waited) {
				members, spun = append(members, a), spun+waited
			} else if c.work[i] == c.busiest {
				busiest = a
			}
		}
		if count = float64(len(members)); busiest != nil && count > 0 {
			awaited, count = append(awaited, busiest), count+1
		}
		if count > 1 {
			spinners, byRank[rank] = append(spinners, members...), spun/count
		} else {
			alone[rank] = spun // for another rank
		}
	}
	w.excuse(alone)
	saving := w.excuse(byRank)
	if !w.matters(saving) {
		return
	}
	site := w.siteOf(w.exclusive, spinners, w.is(classify.Spinning))
	if site.region == trial.None {
		return
	}
	source, line := w.lineOf(site, spinners)
	f := Finding{
		Kind: "synchronization", Saving: saving, Event: w.Trial.Region(site.region).Name, Source: source, Command: w.callers(site.region),
		Title:  fmt.Sprintf("Threads spin in %s, waiting for each other", w.name(site.region)),
		Advice: "Try giving them longer stretches of work that do not depend on each other.",
		Evidence: []string{sentence("%s %s for %s in %s%s.", w.asThreads(spinners), verb(len(spinners), "spins", "each spin"),
			seconds(site.seconds/float64(len(spinners))), w.name(site.region), line)},
	}
	if len(awaited) > 0 {
		w.blameBusiest(&f, spinners, awaited)
	}
	w.add(f)
	w.explainedWaits += saving
	w.explainedThreads += saving
}

// blameBusiest names what the threads that others wait for do beyond those.
func (w waitTimes) blameBusiest(f *Finding, spinners, awaited []*breakdown.Thread) {
	slow, rest := w.Spreads(awaited), w.Spreads(spinners)
	culprits := w.culprits(func(id trial.ID) float64 {
		return slow[id].Sum/float64(len(awaited)) - rest[id].Sum/float64(len(spinners))
	})
	if len(culprits) == 0 {
		return
	}
	top := culprits[0].region
	f.Kind, f.Event, f.Threads, f.Source = "imbalance", w.Trial.Region(top).Name, w.asThreads(awaited), w.sourceOf(top, awaited...)
	f.Title = fmt.Sprintf("Load imbalance between threads: the others spin while %s %s %s", f.Threads, verb(len(awaited), "runs", "run"), w.name(top))
	f.Evidence = append(f.Evidence, w.sharedBy(culprits)...)
	f.Command, f.Advice = sideBySide(awaited[0], spinners[0]), "Try moving work to the threads that spin, or giving more threads to the part that they wait for."
}
