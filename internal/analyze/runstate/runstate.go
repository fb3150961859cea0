// Package runstate says where the threads of a killed or hung job were stopped.
package runstate

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// A Group is the threads that stopped in one place for one reason, or those that finished.
type Group struct {
	Place
	Threads           []*trial.Thread
	Shortest, Longest float64 // how long their open calls had lasted
	// Stack names their stack or their open timers. It is empty if neither is known.
	Stack string
}

// A Place is what the threads of a group have in common.
type Place struct {
	Halted bool
	Cause  trial.Cause
	Reason string
	Path   trial.ID // None if no timer was open

	frames string
}

// Groups puts the smallest group first, since in a hang or a crash the odd one
// out is the likely cause. It returns nil if no thread halted.
func Groups(t *trial.Trial) []*Group {
	if !slices.ContainsFunc(t.Threads(), func(th *trial.Thread) bool { return th.Halt != nil }) {
		return nil
	}
	var groups []*Group
	byPlace := map[Place]*Group{}
	for _, th := range t.Threads() {
		if isIdle(t, th) {
			continue
		}
		place, seconds := Place{Path: trial.None}, 0.0
		if h := th.Halt; h != nil {
			place, seconds = Place{true, h.Cause, reasonOf(h), h.Path, stackText(h.Stack)}, h.Seconds
		}
		g := byPlace[place]
		if g == nil {
			g = &Group{Place: place, Shortest: seconds, Longest: seconds, Stack: place.frames}
			if g.Stack == "" {
				g.Stack = pathText(t, place.Path)
			}
			byPlace[place], groups = g, append(groups, g)
		}
		g.Threads, g.Shortest, g.Longest = append(g.Threads, th), min(g.Shortest, seconds), max(g.Longest, seconds)
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return cmp.Compare(len(a.Threads), len(b.Threads)) })
	return groups
}

// isIdle is true of a thread that was in no call when its parent was stopped. It has not finished either.
func isIdle(t *trial.Trial, th *trial.Thread) bool {
	id := classify.Parent(th)
	return th.Halt == nil && id != nil && t.Thread(*id) != nil && t.Thread(*id).Halt != nil
}

func reasonOf(h *trial.Halt) string {
	if h.Reason != "" {
		return h.Reason
	}
	return cmp.Or(h.Cause.String(), "stopped")
}

// Cut keeps at most limit groups, and describes the rest. The largest always
// stays, since the others are only odd beside it.
func Cut(groups []*Group, limit int) (smaller []*Group, rest string, largest *Group) {
	smaller, largest = groups[:len(groups)-1], groups[len(groups)-1]
	if len(groups) <= limit {
		return smaller, "", largest
	}
	threads, others := 0, smaller[limit-1:]
	for _, g := range others {
		threads += len(g.Threads)
	}
	return smaller[:limit-1], humanize.Grouped(threads) + " more in " + humanize.Counted(len(others), "other place"), largest
}

// Signals, by Linux's numbers.
const sigILL, sigTRAP, sigABRT, sigBUS, sigFPE, sigKILL, sigSEGV, sigSYS = 4, 5, 6, 7, 8, 9, 11, 31

// Culprit returns the first group that ended by its own act or fault, and so
// brought down the rest. It returns nil for a job that was ended from outside, or goes on.
func Culprit(groups []*Group) *Group {
	if i := slices.IndexFunc(groups, func(g *Group) bool { return isOwnFault(g.Cause) }); i >= 0 {
		return groups[i]
	}
	// A launcher that finds a rank gone, as to the OOM killer, ends the others in another way.
	killed := trial.Cause{Kind: trial.Signaled, Code: sigKILL}
	if groups[0].Cause == killed && slices.ContainsFunc(groups, func(g *Group) bool { return g.Halted && g.Cause != killed }) {
		return groups[0]
	}
	return nil
}

func isOwnFault(cause trial.Cause) bool {
	switch cause.Kind {
	case trial.Exited, trial.Aborted, trial.GlobalExit:
		return true
	case trial.Signaled:
		return slices.Contains([]int{sigILL, sigTRAP, sigABRT, sigBUS, sigFPE, sigSEGV, sigSYS}, cause.Code)
	}
	return false
}

// State says how the threads ended. Their Stack, if they have one, completes the sentence.
func (g *Group) State() string {
	switch {
	case !g.Halted:
		return "finished"
	case g.Stack == "":
		return g.Reason + ", with no timer open"
	case g.Longest == 0:
		return g.Reason + ", in"
	}
	return g.Reason + ", after " + g.Duration() + " in"
}

// Duration says how long the open calls had lasted, as one time or as a range.
func (g *Group) Duration() string {
	shortest, longest := humanize.Quantity(g.Shortest, trial.Seconds), humanize.Quantity(g.Longest, trial.Seconds)
	if shortest == longest {
		return longest
	}
	return shortest + " to " + longest
}
