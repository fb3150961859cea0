package diagnosis

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// takesTurns reports whether a finding about a lock covers a construct. A lock that is not fair lets
// one thread finish first, so the barrier after it is a part of the same fault.
func (x *teamExaminer) takesTurns(c *construct) bool {
	inside, waited := make([]bool, len(x.time)), 0.0
	for id := range trial.ID(len(inside)) {
		p := x.Trial.Path(id)
		inside[id] = p.Region == c.region || p.Parent != trial.None && inside[p.Parent]
		if inside[id] && (classify.AwaitsTurn(x.Classes[p.Region]) || classify.WaitIn(x.Trial.Region(p.Region)) == classify.ForLock) {
			waited += x.time[id]
		}
	}
	return waited > c.stalled/3 && slices.ContainsFunc(x.findings, func(f Finding) bool { return f.Kind == "lock" })
}

// isFine is true where barriers come so often that waking the threads, and not their work, makes them wait.
func (c *construct) isFine() bool { return c.length < 50e-6*c.barriers }

// barriers reports uneven work. It counts only the waits during which another thread computed: those for MPI, a file or a sleep have their own findings.
func (x *teamExaminer) barriers(constructs []*construct) {
	var all, small, overhead float64
	var smaller []*construct
	for _, c := range constructs {
		all += c.stalled
	}
	_, blamed := x.work(x.stallBlame, trial.None)
	blamed = min(blamed, all-x.unevenCores())
	constructs = slices.DeleteFunc(constructs, x.takesTurns)
	for _, c := range constructs {
		overhead += c.runtime
		switch saving := c.stalled * blamed / all; {
		case c.isFine():
			overhead += c.stalled
		case x.matters(saving):
			x.add(x.uneven(c, saving))
		case saving > 0:
			small, smaller = small+saving, append(smaller, c)
		}
	}
	if len(smaller) > 1 && x.exceeds(small, acceptableLoss) { // a little at every barrier is what a noisy machine causes
		f := x.uneven(smaller[0], small)
		f.Evidence = append(f.Evidence, fmt.Sprintf("The barriers of %s add to that, above all those of %s.", humanize.Counted(len(smaller)-1, "other function"), x.name(smaller[1].region)))
		x.add(f)
	}
	if x.exceeds(overhead, acceptableLoss) {
		x.tooFine(constructs, overhead)
	}
}

func (x *teamExaminer) uneven(c *construct, saving float64) Finding {
	blame, total := x.work(x.stallBlame, c.region)
	if total < c.stalled/4 { // the barrier is in a function of its own
		blame, _ = x.work(x.stallBlame, trial.None)
	}
	culprits := x.culpritsOf(blame)
	id, slow := culprits[0].region, x.slowThread()
	_, at := x.waitsAt(c, classify.AwaitsTeam)
	f := Finding{
		Kind: "imbalance", Saving: saving, Event: x.Trial.Region(id).Name, Source: x.sourceOf(id, x.threads...), Command: byMetric(wellknown.BarrierBlameMetric),
		Title: "Load imbalance between threads in " + x.name(c.region),
		Evidence: slices.Concat([]string{fmt.Sprintf("A thread waits %s there for the others%s. The late ones are then mostly in %s.", seconds(c.stalled), at, x.name(id))},
			x.sharedBy(culprits)),
		Advice: "Try schedule(dynamic) or smaller pieces of work, and nowait where the next step needs no barrier.",
	}
	if slow != nil {
		f.Threads, f.Evidence = threadList(slow), append(f.Evidence, fmt.Sprintf("Thread %s is usually the last.", slow.Thread.ID))
	}
	const nearlyAlways = 0.95
	time, _ := x.work(x.time, trial.None)
	own := x.culpritsOf(time)
	if at := slices.IndexFunc(own, func(o culprit) bool { return o.region == id }); at >= 0 && culprits[0].share > 0.5 && culprits[0].seconds >= nearlyAlways*(x.size-1)*own[at].seconds {
		f.Kind, f.Title = "serial", fmt.Sprintf("A serial part within a parallel region: one thread alone runs %s", x.name(id))
		f.Advice = "Try sharing that work, or letting the other threads go on meanwhile with nowait or with tasks."
	}
	return f
}

// slowThread returns the one thread that the others mostly wait for, or nil.
func (x *teamExaminer) slowThread() (slow *breakdown.Thread) {
	column, err := x.column(wellknown.BarrierBlameMetric)
	if err != nil || column == nil {
		return nil
	}
	var total, most float64
	for _, a := range x.threads {
		own := 0.0
		for _, value := range column.Row(a.Thread).Values {
			own += value
		}
		if total += own; own > most {
			slow, most = a, own
		}
	}
	if most < 0.8*total {
		return nil
	}
	return slow
}

func (x *teamExaminer) tooFine(constructs []*construct, saving float64) {
	cost := func(c *construct) float64 {
		if c.isFine() {
			return c.runtime + c.stalled
		}
		return c.runtime
	}
	top := slices.MaxFunc(constructs, func(a, b *construct) int { return cmp.Compare(cost(a), cost(b)) })
	source, at := x.waitsAt(top, classify.WaitsInOpenMP)
	f := Finding{
		Kind: "synchronization", Saving: saving, Event: x.Trial.Region(top.region).Name, Source: cmp.Or(source, x.sourceOf(top.region)), Command: x.callers(top.region),
		Title:    fmt.Sprintf("The work in %s is too fine, and OpenMP itself takes %s of the run", x.name(top.region), x.share(saving)),
		Evidence: []string{fmt.Sprintf("A thread spends %s there in OpenMP's runtime%s.", seconds(cost(top)), at)},
		Advice:   "Try larger chunks in a dynamic schedule, and fewer and larger tasks.",
	}
	if top.isFine() {
		f.Evidence = append(f.Evidence, fmt.Sprintf("It waits for the others %s times, once in every %s.",
			humanize.Quantity(math.Round(top.barriers), trial.Count), seconds(top.length/top.barriers)))
		f.Advice = "Try making an outer loop parallel instead, or larger tasks. An if clause keeps small cases serial."
	}
	x.add(f)
}
