package diagnosis

import (
	"fmt"
	"path"
	"slices"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// This file has what the findings about waiting outside MPI share.

// waitTimes tells on which call paths threads wait, and for what.
type waitTimes struct {
	*examiner
	exclusive *trial.Column
	kinds     []classify.Wait   // by path
	isUsers   map[trial.ID]bool // by region, once it has been asked for
}

// waitsOutsideMPI comes before the findings about ranks, which then leave out what it has explained.
func (e *examiner) waitsOutsideMPI() error {
	t := e.Trial
	if t.Shape != trial.FullTree {
		return nil
	}
	exclusive, err := t.Values(trial.Tree, trial.Exclusive, e.Metric)
	if err != nil {
		return err
	}
	w := waitTimes{e, exclusive, make([]classify.Wait, t.Len(trial.Tree)), map[trial.ID]bool{}}
	for id := range trial.ID(len(w.kinds)) {
		w.kinds[id] = w.kindOf(id)
	}
	sharesCores := w.crowded()
	blocked := make([]float64, len(w.Ranks))
	w.blocked(classify.ForTime, blocked)
	w.blocked(classify.ForOutside, blocked)
	if !sharesCores { // threads spin for as long as the one that they wait for has no core
		w.spinning()
	}
	if err := w.atomics(); err != nil {
		return err
	}
	w.output()
	if err := w.devices(); err != nil {
		return err
	}
	return w.locks()
}

// kindOf knows a lock that is built from a futex or a loop by the name of its function.
func (w waitTimes) kindOf(id trial.ID) classify.Wait {
	region := w.Trial.Path(id).Region
	kind := classify.WaitIn(w.Trial.Region(region))
	if classify.AwaitsTurn(w.Classes[region]) {
		return classify.ForLock
	}
	if caller := w.Trial.Path(id).Parent; kind == classify.ForThread && caller != trial.None && classify.IsPythonLock(w.regionAt(caller), w.regionAt(id).Name) {
		return classify.ForLock
	}
	if caller := w.Trial.Path(id).Parent; caller != trial.None && classify.PythonAwaitsChild(w.regionAt(caller), w.regionAt(id).Name) && !w.showsChildren() {
		return classify.ForOutside
	}
	if kind == classify.ForThread || kind == classify.Spinning {
		for at, user := id, w.userOf(id); at != user && !classify.IsSemaphore(w.regionAt(at).Name); at = w.Trial.Path(at).Parent {
			if classify.TakesLock(w.regionAt(at).Name) {
				return classify.ForLock
			}
		}
	}
	return kind
}

// showsChildren reports whether some rank has several processes with rows of their own, which then tell why one waits for another.
func (w waitTimes) showsChildren() bool {
	processes := 0
	for _, a := range w.Threads {
		if a.Thread.ID.Thread == 0 && !w.Merged(a) {
			processes++
		}
	}
	return processes > len(w.Ranks)
}

func (w waitTimes) regionAt(id trial.ID) *trial.Region {
	return w.Trial.Region(w.Trial.Path(id).Region)
}

// userOf returns the nearest path at or above one that is the program's own code, or None.
func (w waitTimes) userOf(id trial.ID) trial.ID {
	for id != trial.None && (w.DeviceCallAt(id) != classify.NoDeviceCall || !w.isUsersCode(w.Trial.Path(id).Region)) {
		id = w.Trial.Path(id).Parent
	}
	return id
}

// isUsersCode keeps its answers, since it matches patterns and is asked again for each rank's rows.
func (w waitTimes) isUsersCode(region trial.ID) bool {
	is, known := w.isUsers[region]
	if !known {
		r, class := w.Trial.Region(region), w.Classes[region]
		isRuntime := class.Sampled && (classify.IsInstalled(r) || sampled.IsSystemFile(r.File) || classify.OnlyWaits(r.Name, r.Module))
		is = class.Activity == trial.Computing && !classify.OnDevice(r) && !isRuntime
		w.isUsers[region] = is
	}
	return is
}

// waited returns a thread's time in one kind of wait, but for the one that it was stopped in, which has a finding of its own.
func (w waitTimes) waited(a *breakdown.Thread, kind classify.Wait) (seconds float64) {
	row := w.exclusive.Row(a.Thread)
	for i, id := range row.IDs {
		if w.kinds[id] == kind && row.Values[i] > 0 {
			seconds += row.Values[i]
		}
	}
	if h := a.Thread.Halt; h != nil && (h.State == trial.StateBlocked || h.State == trial.StateAwaitingThread) {
		seconds = max(seconds-h.Seconds, 0)
	}
	return min(seconds, a.Whole)
}

// A crew is the threads of one rank, with the time that each works.
type crew struct {
	threads        []*breakdown.Thread
	work           []float64
	length         float64 // the rank's time outside MPI
	busiest, total float64 // the work of one thread, and of all but those that OpenMP leads
}

// crewOf leaves out of the work what samples leave to the program's own row, which is some wait that has no name.
func (w waitTimes) crewOf(rank int) crew {
	c := crew{threads: slices.DeleteFunc(slices.Clone(w.ByRank[rank]), breakdown.OnGPU), length: w.lengthOf(rank)}
	for _, a := range c.threads {
		work, row := a.Useful(), w.exclusive.Row(a.Thread)
		for i, id := range row.IDs {
			if !a.Worker && w.Trial.Path(id).Parent == trial.None && w.regionAt(id).Program {
				work = max(work-max(row.Values[i]-a.CoreWait.Computing, 0), 0)
			}
		}
		if c.work, c.busiest = append(c.work, work), max(c.busiest, work); !a.Worker {
			c.total += work
		}
	}
	return c
}

// works is false of a thread that only watches, or waits to be given something.
func (c crew) works(i int) bool { return c.work[i] > 0 && c.work[i] >= c.busiest/10 }

func (e *examiner) lengthOf(rank int) (length float64) {
	switch {
	case e.UsesMPI():
		return e.Ranks[rank].Outside()
	case len(e.Ranks) == 1:
		return e.times.Runtime
	}
	for _, a := range e.ByRank[rank] {
		length = max(length, a.Whole)
	}
	return length
}

// excuse takes some seconds off each rank, and returns how much sooner the longest would then end.
func (e *examiner) excuse(byRank []float64) float64 {
	saving, mean := e.wouldSave(byRank), 0.0
	for rank, seconds := range byRank {
		seconds = max(min(seconds, e.lengthOf(rank)-e.excused[rank]), 0)
		e.excused[rank], mean = e.excused[rank]+seconds, mean+seconds/float64(len(byRank))
	}
	// Beyond the mean, it is what the other ranks waited in MPI. Below it, ranks waited for each other outside MPI.
	e.explainedMPI, e.excusedWait = e.explainedMPI+max(saving-mean, 0), e.excusedWait+saving-mean
	return saving
}

// wouldSave is what excuse would return.
func (e *examiner) wouldSave(byRank []float64) float64 {
	var before, after float64
	for rank, seconds := range byRank {
		length := e.lengthOf(rank) - e.excused[rank]
		before, after = max(before, length), max(after, length-max(seconds, 0))
	}
	return before - after
}

// A waitSite is the program's function under which some threads have most of a column.
type waitSite struct {
	region, call trial.ID // the call is the path that has most of it
	paths        []trial.ID
	seconds      float64
}

// siteOf returns a region of None if there is nothing on the paths that count.
func (w waitTimes) siteOf(column *trial.Column, threads []*breakdown.Thread, counts func(trial.ID) bool) waitSite {
	return w.siteBy(w.userOf, column, threads, counts)
}

// siteBy is siteOf with another rule for whose code a path is.
func (w waitTimes) siteBy(owner func(trial.ID) trial.ID, column *trial.Column, threads []*breakdown.Thread, counts func(trial.ID) bool) waitSite {
	sums, sites := w.setOf(threads).Combine(trial.Tree, column, aggregate.Sum), map[trial.ID]waitSite{}
	best := waitSite{region: trial.None, call: trial.None}
	for i, id := range sums.IDs {
		if !(sums.Values[i] > 0) || !counts(id) || owner(id) == trial.None {
			continue
		}
		region := w.Trial.Path(owner(id)).Region
		site, known := sites[region]
		if !known || sums.Values[i] > sums.Value(site.call) {
			site.region, site.call = region, id
		}
		site.paths = append(site.paths, id)
		if site.seconds += sums.Values[i]; site.seconds > best.seconds {
			best = site
		}
		sites[region] = site
	}
	return best
}

func (w waitTimes) is(kind classify.Wait) func(trial.ID) bool {
	return func(id trial.ID) bool { return w.kinds[id] == kind }
}

// lineOf returns the line of a site as FILE:LINE, and as words that can follow its function's name.
func (w waitTimes) lineOf(site waitSite, threads []*breakdown.Thread) (source, words string) {
	lines := w.hottest(threads, func(id trial.ID) bool { return id == site.call })
	if len(lines) == 0 || sampled.IsSystemFile(lines[0].File) {
		return w.sourceOf(site.region, threads...), ""
	}
	return fmt.Sprintf("%s:%d", lines[0].File, lines[0].Line), fmt.Sprintf(" at %s:%d", path.Base(lines[0].File), lines[0].Line)
}

func (w waitTimes) callOf(site waitSite) string { return w.name(w.Trial.Path(site.call).Region) }

func (e *examiner) share(seconds float64) string {
	return humanize.Percent(min(seconds/e.times.Runtime, 1))
}

// toBlame names threads only where there are others.
func (e *examiner) toBlame(threads []*breakdown.Thread) string {
	if len(e.Threads) == 1 {
		return ""
	}
	return threadList(threads...)
}

// asThreads does not call a first thread by its rank, since it is set against the rank's other threads.
func (e *examiner) asThreads(threads []*breakdown.Thread) string {
	return humanize.NamingFor(e.Trial.Threads()).List(e.setOf(threads).Threads())
}
