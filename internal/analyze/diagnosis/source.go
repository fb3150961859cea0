package diagnosis

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// sourceOf returns as FILE:LINE the line that best shows a region's time on some threads, or on all if none is given.
// That is its hottest line, else the hottest of what it calls, else the first line of the region or of its nearest caller.
// A line of the user's own goes before one of the system's headers.
func (e *examiner) sourceOf(region trial.ID, threads ...*breakdown.Thread) string {
	if region == trial.None {
		return ""
	}
	t := e.Trial
	within := make([]bool, t.Len(trial.Tree))
	for id := range trial.ID(len(within)) {
		p := t.Path(id)
		within[id] = p.Region == region || p.Parent != trial.None && within[p.Parent]
	}
	places := e.hottest(threads, func(id trial.ID) bool { return t.Path(id).Region == region })
	if !t.Region(region).Program {
		places = append(places, slices.DeleteFunc(e.hottest(threads, func(id trial.ID) bool { return within[id] }), func(l sampled.HotLine) bool { return l.Call != "" })...)
	}
	for _, id := range append([]trial.ID{region}, e.mainCallers(region, threads)...) {
		if r := t.Region(id); r.File != "" && r.Line > 0 && !e.Classes[id].IsMPI() {
			places = append(places, sampled.HotLine{Source: sampled.Source{File: r.File, Line: r.Line}})
		}
	}
	if len(places) == 0 {
		return ""
	}
	best := places[max(slices.IndexFunc(places, func(l sampled.HotLine) bool { return !sampled.IsSystemFile(l.File) }), 0)]
	return fmt.Sprintf("%s:%d", best.File, best.Line)
}

// calledBy words where most of an MPI call's time is, as in "solve at jacobi.c:40". It is empty where that is not known.
func (e *examiner) calledBy(call trial.ID, threads ...*breakdown.Thread) string {
	const room = 44
	if call == trial.None || !e.Classes[call].IsMPI() {
		return ""
	}
	if sites := e.hottest(threads, func(id trial.ID) bool { return e.Trial.Path(id).Region == call }); len(sites) > 0 {
		return fmt.Sprintf("%s at %s:%d", humanize.Shorten(sites[0].Function, room), path.Base(sites[0].File), sites[0].Line)
	}
	if callers := e.mainCallers(call, threads); len(callers) > 0 && e.Classes[callers[0]].Sampled {
		return e.name(callers[0])
	}
	return ""
}

// withCaller names an MPI call, and where it mostly comes from.
func (e *examiner) withCaller(call trial.ID, threads ...*breakdown.Thread) string {
	if caller := e.calledBy(call, threads...); caller != "" {
		return e.name(call) + ", mostly called from " + caller
	}
	return e.name(call)
}

// callerEvidence is calledBy as a sentence, or as none.
func (e *examiner) callerEvidence(call trial.ID) []string {
	if caller := e.calledBy(call); caller != "" {
		return []string{fmt.Sprintf("%s takes longest where it is called from %s.", e.name(call), caller)}
	}
	return nil
}

// hottest returns the lines on some call paths. A finding stands without them, so lines that cannot be had are none.
func (e *examiner) hottest(threads []*breakdown.Thread, counts func(path trial.ID) bool) []sampled.HotLine {
	lines, err := sampled.LinesOf(e.Trial)
	if err != nil {
		return nil
	}
	hot, _ := lines.HottestOn(e.setOf(threads), aggregate.Sum, counts)
	return hot
}

// mainCallers returns the regions above a region on the call path where it takes longest, the nearest first.
func (e *examiner) mainCallers(region trial.ID, threads []*breakdown.Thread) (callers []trial.ID) {
	t := e.Trial
	if t.Shape != trial.FullTree {
		return nil
	}
	column, err := t.Values(trial.Tree, trial.Inclusive, e.Metric)
	if err != nil {
		return nil
	}
	times, best := e.setOf(threads).Combine(trial.Tree, column, aggregate.Sum), trial.None
	for _, id := range times.IDs {
		if t.Path(id).Region == region && (best == trial.None || cmp.Less(times.Value(best), times.Value(id))) {
			best = id
		}
	}
	for best != trial.None && t.Path(best).Parent != trial.None {
		best = t.Path(best).Parent
		callers = append(callers, t.Path(best).Region)
	}
	return callers
}

func (e *examiner) setOf(threads []*breakdown.Thread) *aggregate.Set {
	if len(threads) == 0 {
		return aggregate.All(e.Trial)
	}
	list := make([]*trial.Thread, len(threads))
	for i, a := range threads {
		list[i] = a.Thread
	}
	return aggregate.Of(e.Trial, list...)
}
