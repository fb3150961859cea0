package waitfor

import (
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A status says what a rank can still do for the others.
type status uint8

const (
	working    status = iota // outside MPI
	moving                   // in MPI, but not stuck there as far as we know
	waiting                  // long in one call, or polling
	finalizing               // long in MPI_Finalize
	finished
)

type rank struct {
	node
	number  int
	status  status
	thread  *trial.Thread   // the one that speaks for it
	waiting []*trial.Thread // those that have long been in MPI
}

// ranksOf takes a call for long if it has lasted so many seconds.
func ranksOf(t *trial.Trial, long float64) (ranks []*rank) {
	classes := classify.Regions(t)
	for threads := t.Threads(); len(threads) > 0; {
		first, n := threads[0].ID, 1
		for n < len(threads) && threads[n].ID.Node == first.Node {
			n++
		}
		own := slices.DeleteFunc(slices.Clone(threads[:n]), func(th *trial.Thread) bool { return th.ID.Context != first.Context })
		ranks, threads = append(ranks, newRank(t, classes, own, long)), threads[n:]
	}
	discountStale(ranks)
	return ranks
}

func newRank(t *trial.Trial, classes []trial.Class, threads []*trial.Thread, long float64) *rank {
	r := &rank{number: threads[0].ID.Node, thread: threads[0]}
	if r.thread.Halt == nil {
		r.status = finished
		return r
	}
	var active *trial.Thread // outside MPI, and may yet call it
	for _, th := range threads {
		h := th.Halt
		if h == nil {
			continue
		}
		var class trial.Class
		if h.Path != trial.None {
			class = classes[t.Path(h.Path).Region]
		}
		switch {
		case !class.IsMPI():
			if active == nil && (isActive(h) || slices.ContainsFunc(h.Others, isActive)) {
				active = th
			}
		case h.Seconds < long, class.Activity == trial.InputOutput && len(h.Pending) == 0:
			r.status, r.thread, r.waiting = moving, th, nil
			return r
		default:
			r.waiting = append(r.waiting, th)
			r.released = r.released || classify.Initializes(class) // a large job is slow to start
		}
	}
	if active == nil && slices.ContainsFunc(r.thread.Halt.Others, isActive) {
		active = r.thread
	}
	switch {
	case len(r.waiting) == 0 && active != nil:
		r.thread = active
	case len(r.waiting) == 0:
	case active != nil && wellknown.ProcessMetadata(t, r.thread, wellknown.ThreadLevelKey) == "multiple":
		r.status, r.thread, r.waiting = moving, active, nil
	case slices.ContainsFunc(r.waiting[0].Halt.Pending, func(op trial.Operation) bool { return op.Kind == trial.FinalizeOperation }):
		r.status, r.thread = finalizing, r.waiting[0]
	default:
		r.status, r.thread = waiting, r.waiting[0]
	}
	return r
}

func isActive(h *trial.Halt) bool {
	return h.State == trial.StateComputing || h.State == trial.StateBlocked
}

// discountStale sets aside the ranks that were not seen to wait at the same time as the rest.
// The nodes of a live job write their checkpoints at different times, and waits that merely follow each other would look like a cycle.
func discountStale(ranks []*rank) {
	latestStart := 0.0
	for _, r := range ranks {
		for _, th := range r.waiting {
			latestStart = max(latestStart, th.Halt.Seen-th.Halt.Seconds)
		}
	}
	for _, r := range ranks {
		if h := r.thread.Halt; len(r.waiting) > 0 && h.Seen != 0 && h.Seen < latestStart+minSeconds/2 {
			r.status, r.waiting = moving, nil
		}
	}
}
