// Package waitfor says why an MPI job hangs. It builds the graph of who waits for whom from the
// ranks' pending operations, as MUST does, and releases every rank that can still go on. Any that
// are left are deadlocked. If none is, the waits end at the ranks that hold up the job.
package waitfor

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/analyze/runstate"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A Hang is why a job makes no progress.
type Hang struct {
	Title    string
	Evidence []string
	Advice   string
	// Threads are those to look at, and First is the one to begin with.
	Threads []*trial.Thread
	First   *trial.Thread
	Seconds float64 // how long the last to get stuck has waited
}

// A wait is long from a tenth of the run on, within these bounds. No message is under way for so long unnoticed.
const minSeconds, maxSeconds = 1.0, 30.0

// Explain returns nil unless the job hangs. After a crash, that the others wait is no hang.
func Explain(t *trial.Trial) *Hang {
	if !t.Incomplete {
		return nil
	}
	long := min(max(runTime(t)/10, minSeconds), maxSeconds)
	g := newGraph(ranksOf(t, long))
	waiters := g.having(func(r *rank) bool { return r.status == waiting || r.status == finalizing })
	if len(waiters) == 0 || runstate.Culprit(runstate.Groups(t)) != nil {
		return nil
	}
	g.release()
	e := explainer{g, t}
	var hang *Hang
	if stuck := g.having(func(r *rank) bool { return r.status == waiting && !r.released }); len(stuck) > 0 {
		hang, waiters = e.deadlock(stuck), stuck
	} else {
		hang = e.holdUp(waiters)
	}
	if hang != nil {
		hang.Seconds = math.Inf(1)
		for _, r := range waiters {
			hang.Seconds = min(hang.Seconds, r.thread.Halt.Seconds)
		}
	}
	return hang
}

// runTime goes by the halted ranks if it can, since the command may have gone on long after them.
func runTime(t *trial.Trial) (seconds float64) {
	for _, th := range t.Threads() {
		if th.Halt == nil || th.Halt.Seen == 0 {
			continue
		}
		if started, err := strconv.ParseFloat(wellknown.ProcessMetadata(t, th, wellknown.StartedKey), 64); err == nil {
			seconds = max(seconds, th.Halt.Seen-started/1e6)
		}
	}
	return cmp.Or(seconds, breakdown.WallTime(t, t.TimeMetric()))
}

func (g *graph) having(holds func(*rank) bool) []*rank {
	return slices.DeleteFunc(slices.Clone(g.ranks), func(r *rank) bool { return !holds(r) })
}

// An explainer puts the graph into words.
type explainer struct {
	*graph
	t *trial.Trial
}

// holdUp names the ranks at which the waits end.
func (e explainer) holdUp(waiters []*rank) *Hang {
	var from []*node
	for _, r := range waiters {
		from = append(from, &r.node)
	}
	awaited := map[*rank]bool{}
	e.walkIf(func(n *node) bool {
		if n.rank != nil && n.rank.status <= moving {
			awaited[n.rank] = true
		}
		return n.rank == nil || n.rank.status == waiting || n.rank.status == finalizing
	}, from...)
	causes := e.having(func(r *rank) bool { return awaited[r] && r.status == working })
	inMPI := e.having(func(r *rank) bool { return r.status == moving })
	if len(causes) == 0 {
		causes = e.having(func(r *rank) bool { return awaited[r] })
	}
	// A few idle ranks among many that communicate are an imbalance.
	if len(causes) == 0 || len(inMPI) > 0 && 2*len(waiters) <= len(e.ranks) {
		return nil
	}
	hang := e.blaming(causes, "The job is held up: "+e.places(causes, ", ")+", and "+e.places(waiters, ", "))
	why := "can still go on"
	if causes[0].status == working {
		why = verb(causes, "is", "are") + " not waiting for any rank"
	}
	hang.Advice = holdUpAdvice(hang.First.Halt)
	hang.Evidence = []string{humanize.Capital(list(waiters)) + verb(waiters, " waits", " wait") + " for " + list(causes) + ", which " + why + "."}
	return hang
}

// blaming points at the oddest of some ranks.
func (e explainer) blaming(ranks []*rank, title string) *Hang {
	odd := runstate.GroupsOf(e.t, threadsOf(ranks))[0].Threads
	return &Hang{Title: title, Threads: odd, First: odd[0]}
}
