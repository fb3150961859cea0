package runstate

import (
	"slices"

	"github.com/stint/stint/trial"
)

// Signals, by Linux's numbers.
const sigILL, sigTRAP, sigABRT, sigBUS, sigFPE, sigKILL, sigSEGV, sigSYS = 4, 5, 6, 7, 8, 9, 11, 31

// Culprit returns the group that ended first by its own act or fault, and so
// brought down the rest. It returns nil for a job that was ended from outside, or goes on.
func Culprit(groups []*Group) (culprit *Group) {
	if len(groups) == 0 {
		return nil
	}
	// All threads of a process share its cause, but only one has failed.
	failed := map[trial.ThreadID]bool{}
	for _, g := range groups {
		for _, th := range g.Threads {
			if g.Doing == trial.StateFailed {
				failed[processOf(th)] = true
			}
		}
	}
	for _, g := range groups {
		if g.isOther || g.Doing != trial.StateFailed && (!isOwnFault(g.Cause) || failed[processOf(g.Earliest())]) {
			continue
		}
		if culprit == nil || g.Earliest().Halt.Seen < culprit.Earliest().Halt.Seen {
			culprit = g
		}
	}
	// A launcher that finds a rank gone, as to the OOM killer, ends the others in another way.
	killed := trial.Cause{Kind: trial.Signaled, Code: sigKILL}
	if culprit == nil && groups[0].Cause == killed && slices.ContainsFunc(groups, func(g *Group) bool { return g.Halted && g.Cause != killed }) {
		return groups[0]
	}
	return culprit
}

func processOf(th *trial.Thread) trial.ThreadID {
	return trial.ThreadID{Node: th.ID.Node, Context: th.ID.Context}
}

// Earliest returns the thread of the group that was the first to stop.
func (g *Group) Earliest() *trial.Thread { return g.earliest }

func isOwnFault(cause trial.Cause) bool {
	switch cause.Kind {
	case trial.Exited, trial.Aborted, trial.GlobalExit, trial.OutOfMemory:
		return true
	case trial.Signaled:
		return slices.Contains([]int{sigILL, sigTRAP, sigABRT, sigBUS, sigFPE, sigSEGV, sigSYS}, cause.Code)
	}
	return false
}
