package waitfor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/runstate"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// A step is one rank's wait for another.
type step struct {
	edge
	from, next *rank
}

// deadlock looks for the most telling cause among ranks that cannot go on.
func (e explainer) deadlock(stuck []*rank) *Hang {
	for _, r := range stuck {
		for _, each := range r.edges {
			if calls := conflictOf(each.op); calls != nil {
				return e.mismatch(r, each.op, calls)
			}
		}
	}
	steps := follow(stuck)
	if steps == nil {
		hang := e.blaming(stuck, "The job hangs, as in a deadlock: "+e.places(stuck, ", and "))
		hang.Advice = "Check that each of these calls has its counterpart on the other ranks, in the same order."
		return hang
	}
	last := steps[len(steps)-1]
	var involved []*rank
	for _, s := range steps {
		involved = append(involved, s.from)
	}
	slices.SortFunc(involved, func(a, b *rank) int { return a.number - b.number })
	hang := &Hang{Threads: threadsOf(involved), First: steps[0].thread, Advice: cycleAdvice(steps)}

	var cause string
	switch {
	case last.next.status != waiting:
		cause = fmt.Sprintf("%s waits %s for %s, which %s", name(last.from), e.place(last.thread), name(last.next), whyGone(last.next))
	case len(steps) == 1:
		cause = fmt.Sprintf("%s waits for itself %s", name(last.from), e.place(last.thread))
	case len(steps) == 2:
		cause = e.places(involved, " and ") + " wait for each other"
	default:
		cause = list(involved) + " wait for each other in a cycle"
	}
	const maxSteps = 4
	for _, s := range steps[:min(len(steps), maxSteps)] {
		hang.Evidence = append(hang.Evidence, e.describe(s))
	}
	if len(steps) > maxSteps {
		hang.Evidence = append(hang.Evidence, fmt.Sprintf("The cycle closes after %s.", humanize.Counted(len(steps)-maxSteps, "more rank")))
	}
	if i := slices.IndexFunc(steps, func(s step) bool { return s.op.Stray != nil }); i >= 0 {
		s := steps[i]
		fault, evidence := describeStray(s)
		cause, hang.First, hang.Evidence = cause+", probably through a wrong "+fault, s.thread, append(hang.Evidence, evidence)
		hang.Advice = "Give the send and the receive the same " + fault + "."
	}
	if behind := len(stuck) - len(steps); behind > 0 {
		hang.Evidence = append(hang.Evidence, humanize.Counted(behind, "more rank")+" cannot go on either.")
	}
	hang.Title = "Deadlock: " + cause
	if slices.ContainsFunc(stuck, func(r *rank) bool { return r.thread.Halt.State == trial.StatePolling }) {
		hang.Title = "Probably a deadlock: " + cause // a loop that polls may also give up
	}
	return hang
}

// follow goes from wait to wait. It returns a cycle, or the one step to a rank that has left MPI,
// or nil if every way ends at a call whose partners are not known.
func follow(stuck []*rank) []step {
	visited := map[*rank]bool{}
	for _, r := range stuck {
		var steps []step
		for !visited[r] {
			visited[r] = true
			s, found := firstStep(r)
			if !found {
				break
			}
			if s.next.status != waiting {
				return []step{s}
			}
			steps, r = append(steps, s), s.next
		}
		if start := slices.IndexFunc(steps, func(s step) bool { return s.from == r }); start >= 0 {
			return steps[start:]
		}
	}
	return nil
}

// firstStep prefers a receive with a stray message, and then any receive: a send in an MPI_Waitall may have completed unseen.
func firstStep(r *rank) (best step, found bool) {
	merit := func(op *trial.Operation) int {
		switch {
		case op.Stray != nil:
			return 2
		case op.Kind != trial.SendOperation:
			return 1
		}
		return 0
	}
	for _, e := range r.edges {
		if e.op.Kind == trial.OtherOperation || found && merit(e.op) <= merit(best.op) {
			continue
		}
		if next := someRankOf(e.to, r); next != nil {
			best, found = step{e, r, next}, true
		}
	}
	return best, found
}

// someRankOf chooses from a set another rank than the waiter, and if it can, one that waits too.
func someRankOf(n *node, waiter *rank) (choice *rank) {
	if n.rank != nil {
		return n.rank
	}
	for _, e := range n.edges {
		switch r := e.to.rank; {
		case r == nil, r == waiter:
		case r.status == waiting:
			return r
		case choice == nil:
			choice = r
		}
	}
	return choice
}

func whyGone(r *rank) string {
	if r.status == finalizing {
		return "has called MPI_Finalize"
	}
	return "has finished"
}

func (e explainer) describe(s step) string {
	var what string
	switch op := s.op; {
	case op.Kind == trial.CollectiveOperation:
		what = fmt.Sprintf("for %s to enter collective no. %s", name(s.next), humanize.Grouped(op.Number))
	case op.Kind == trial.SendOperation:
		what = fmt.Sprintf("for %s to receive its message%s", name(s.next), withTag(op.Tag))
	case op.Peer == trial.Any:
		what = "for a message from any rank" + withTag(op.Tag)
	default:
		what = "for a message from " + name(s.next) + withTag(op.Tag)
	}
	return fmt.Sprintf("%s waits %s %s on %s.", humanize.Capital(name(s.from)), e.place(s.thread), what, s.op.Communicator.Name)
}

func withTag(tag int) string {
	if tag == trial.Any {
		return ""
	}
	return fmt.Sprint(" with tag ", tag)
}

func describeStray(s step) (fault, evidence string) {
	stray := s.op.Stray
	fault, how := "tag", withTag(stray.Tag)
	if stray.Communicator != nil && stray.Communicator != s.op.Communicator {
		fault, how = "communicator", how+" on "+stray.Communicator.Name
	} else if how == "" {
		how = " with another tag"
	}
	return fault, fmt.Sprintf("Rank %d has sent %s a message%s, which nothing has received.", stray.Peer, name(s.from), how)
}

// mismatch blames the smallest of the groups that disagree.
func (e explainer) mismatch(waiter *rank, op *trial.Operation, calls []trial.Collective) *Hang {
	const maxCalls = 3
	slices.SortStableFunc(calls, func(a, b trial.Collective) int { return size(a.Ranks) - size(b.Ranks) })
	sameCall := !slices.ContainsFunc(calls, func(c trial.Collective) bool { return c.Call != calls[0].Call })
	if len(calls) > maxCalls {
		calls = append(calls[:maxCalls-1], calls[len(calls)-1])
	}
	var parts []string
	for _, c := range calls {
		var ranks humanize.Ranks
		for _, span := range c.Ranks {
			ranks.Add(span.First, span.Last-span.First+1)
		}
		part := ranks.String() + " called " + c.Call
		if sameCall {
			part += fmt.Sprint(" with root ", c.Root)
		}
		if caller := runstate.OwnFrame(c.Stack); caller != nil {
			part += " from " + runstate.FrameText(caller)
		}
		parts = append(parts, part)
	}
	hang := &Hang{
		Title:   "Deadlock through mismatched collectives: " + strings.Join(parts, ", but "),
		Threads: threadsOf(slices.Collect(e.known(calls[0].Ranks))),
		Evidence: []string{fmt.Sprintf("Each of these is its rank's collective no. %s on %s.",
			humanize.Grouped(op.Number), op.Communicator.Name)},
		Advice: "Have all ranks make the same collective calls in the same order. Look for a branch or a loop count that depends on the rank.",
	}
	if sameCall {
		hang.Advice = "Have all ranks name the same root."
	}
	if len(hang.Threads) == 0 {
		hang.Threads = []*trial.Thread{waiter.thread}
	}
	hang.First = hang.Threads[0]
	return hang
}
