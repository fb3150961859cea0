package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// blocked looks for sleeps, or for waits on pipes and sockets, during which no other thread of the rank works.
// It adds what it finds to each rank's explained time, since one thread may wait on a pipe because another sleeps.
func (w waitTimes) blocked(kind classify.Wait, explained []float64) {
	if !slices.Contains(w.kinds, kind) {
		return
	}
	byRank, longest := make([]float64, len(w.Ranks)), make([]*breakdown.Thread, len(w.Ranks))
	for rank := range w.Ranks {
		byRank[rank], longest[rank] = w.blockedTime(w.crewOf(rank), kind, explained[rank])
		explained[rank] += max(byRank[rank], 0)
		byRank[rank] -= w.unawaited(rank) // a host may sleep between looks at its device
	}
	saving := w.excuse(byRank)
	if !w.matters(saving) {
		return
	}
	var threads []*breakdown.Thread
	for rank, seconds := range byRank {
		if seconds >= saving/2 {
			threads = append(threads, longest[rank])
		}
	}
	site := w.siteOf(w.exclusive, threads, w.is(kind))
	if site.region == trial.None {
		return
	}
	source, line := w.lineOf(site, threads)
	who, count := "the program", 1
	if len(threads) < len(w.Ranks) {
		who, count = threadList(threads...), len(threads)
	}
	where := " in " + w.name(site.region)
	if w.Trial.Region(site.region).Program {
		where = ""
	}
	f := Finding{
		Kind: "blocked", Saving: saving, Event: w.Trial.Region(site.region).Name, Threads: w.toBlame(threads), Source: source,
		Title:   sentence("%s %s blocked%s for %s of the run", who, verb(count, "is", "are"), where, w.share(saving)),
		Command: w.callers(w.Trial.Path(site.call).Region),
		Evidence: []string{fmt.Sprintf("%s spends %s in %s%s%s.",
			verb(len(threads), "It", "Each rank"), seconds(site.seconds/float64(len(threads))), w.callOf(site), line, w.eachCall(site, threads))},
	}
	if kind == classify.ForTime {
		f.Title = sentence("%s %s%s for %s of the run", who, verb(count, "sleeps", "sleep"), where, w.share(saving))
		f.Advice = "Try a shorter sleep, or waking on the event itself, as with a condition variable or poll."
	}
	if w.inEventLoop(site.call) { // the line that started the loop is not the one that awaits
		f.Event, f.Source = w.Trial.Region(w.Trial.Path(site.call).Region).Name, ""
		f.Title = sentence("the event loop has no coroutine to run for %s of the run", w.share(saving))
		f.Evidence = []string{fmt.Sprintf("It spends %s in %s%s, while every task awaits a timer, a socket or a pipe.",
			seconds(site.seconds/float64(len(threads))), w.callOf(site), w.eachCall(site, threads))}
		f.Advice = "Look for long calls of asyncio.sleep, and for awaits that follow each other and could run at once with asyncio.gather."
	}
	w.add(f)
}

// inEventLoop reports whether a call is the wait of asyncio's loop itself, and not one that a task makes.
func (w waitTimes) inEventLoop(call trial.ID) bool {
	for id, user := call, w.userOf(call); id != user; id = w.Trial.Path(id).Parent {
		if name := w.regionAt(id).Name; strings.HasPrefix(name, "asyncio.") {
			return strings.HasSuffix(name, "._run_once")
		}
	}
	return false
}

// blockedTime returns the least time for which a whole rank was held up, and the thread that shows it best. A profile does
// not say when threads waited, so it is the time that all their work cannot fill, or that every working thread sleeps.
func (w waitTimes) blockedTime(c crew, kind classify.Wait, explained float64) (seconds float64, longest *breakdown.Thread) {
	var most, mostWorking float64
	var working *breakdown.Thread
	least, idle := math.Inf(1), c.length-c.total-explained
	outside := map[int]float64{} // by process, the longest that a working thread waits on pipes and sockets
	for i, a := range c.threads {
		if process := a.Thread.ID.Context; kind == classify.ForTime && c.works(i) {
			outside[process] = max(outside[process], w.waited(a, classify.ForOutside))
		}
	}
	for i, a := range c.threads {
		waited := w.waited(a, kind)
		if !c.works(i) { // a watchdog is not what its own process waits for
			waited = min(waited, idle-outside[a.Thread.ID.Context])
		}
		if waited > most {
			most, longest = waited, a
		}
		if c.works(i) && !a.Worker {
			if least = min(least, waited); waited > mostWorking {
				mostWorking, working = waited, a
			}
		}
	}
	if seconds = min(most, idle); kind == classify.ForTime && working != nil {
		seconds = max(seconds, min(least, c.length-c.busiest))
	}
	if mostWorking < seconds/2 { // or else a watchdog would take the blame
		working = nil
	}
	return seconds, cmp.Or(working, longest)
}

// eachCall words the number and length of a site's calls.
func (w waitTimes) eachCall(site waitSite, threads []*breakdown.Thread) string {
	column, err := w.Trial.Values(trial.Tree, trial.Calls, nil)
	if err != nil {
		return ""
	}
	var calls float64
	counts := w.setOf(threads).Combine(trial.Tree, column, aggregate.Sum)
	for _, id := range site.paths {
		if w.Trial.Path(id).Region == w.Trial.Path(site.call).Region { // the sentence names only that call
			calls += counts.Value(id)
		}
	}
	if !(calls > float64(len(threads))) {
		return ""
	}
	return fmt.Sprintf(", in %s calls of %s", humanize.Quantity(math.Round(calls/float64(len(threads))), trial.Count), seconds(site.seconds/calls))
}
