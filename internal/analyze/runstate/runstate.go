// Package runstate says where the threads of a killed or hung job were stopped.
package runstate

import (
	"cmp"
	"slices"
	"strings"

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
	// Timers names the open timers, if Stack does not.
	Timers string

	others   int // how many threads it has, if they are the Others of its Threads
	inMPI    bool
	first    *trial.Halt // nil if they finished
	shown    *trial.Frame
	earliest *trial.Thread
}

// A Place is what the threads of a group have in common.
type Place struct {
	Halted bool
	Cause  trial.Cause
	Reason string
	Path   trial.ID // None if no timer was open
	Doing  trial.State

	frames  string
	isOther bool
}

// Groups puts the threads that failed first, and then the smallest group, since in a hang
// or a crash the odd one out is the likely cause. It returns nil if no thread halted.
func Groups(t *trial.Trial) []*Group {
	if !slices.ContainsFunc(t.Threads(), func(th *trial.Thread) bool { return th.Halt != nil }) {
		return nil
	}
	own, others := newGrouping(t), newGrouping(t)
	for _, th := range t.Threads() {
		if isIdle(t, th) {
			continue
		}
		if own.add(th, th.Halt); th.Halt != nil {
			for _, other := range th.Halt.Others {
				others.add(th, other)
			}
		}
	}
	// Threads that have done no work are neither the odd ones nor the norm.
	groups := own.sorted()
	return slices.Insert(groups, max(len(groups)-1, 1), others.sorted()...)
}

// GroupsOf groups some threads, which are in order.
func GroupsOf(t *trial.Trial, threads []*trial.Thread) []*Group {
	all := newGrouping(t)
	for _, th := range threads {
		all.add(th, th.Halt)
	}
	return all.sorted()
}

type grouping struct {
	t       *trial.Trial
	groups  []*Group
	byPlace map[Place]*Group
}

func newGrouping(t *trial.Trial) *grouping { return &grouping{t: t, byPlace: map[Place]*Group{}} }

// add takes the thread's own halt, or one of its Others.
func (all *grouping) add(th *trial.Thread, h *trial.Halt) {
	place := Place{Path: trial.None}
	if h == nil {
		h = &trial.Halt{}
	} else {
		place = Place{true, h.Cause, reasonOf(h), h.Path, h.State, stackKey(h), h != th.Halt}
	}
	g := all.byPlace[place]
	if g == nil {
		g = all.newGroup(place, h)
		all.byPlace[place], all.groups = g, append(all.groups, g)
	}
	if h.Stack != nil && g.shown.Line > 0 && h.Stack.Line != g.shown.Line {
		g.shown = &trial.Frame{Function: h.Stack.Function, Caller: h.Stack.Caller}
		g.Stack = stackText(g.shown)
	}
	if g.earliest == nil || place.Halted && h.Seen < g.earliest.Halt.Seen {
		g.earliest = th
	}
	if place.isOther {
		g.others++
	}
	if n := len(g.Threads); n == 0 || g.Threads[n-1] != th {
		g.Threads = append(g.Threads, th)
	}
	g.Shortest, g.Longest = min(g.Shortest, h.Seconds), max(g.Longest, h.Seconds)
}

func (all *grouping) newGroup(place Place, h *trial.Halt) *Group {
	g := &Group{Place: place, Shortest: h.Seconds, Longest: h.Seconds, Stack: stackText(h.Stack), shown: h.Stack}
	if place.Halted {
		g.first = h
	}
	if place.Path == trial.None {
		return g
	}
	region := all.t.Region(all.t.Path(place.Path).Region)
	if g.inMPI = classify.Region(region).IsMPI(); g.Stack == "" {
		g.Stack = pathText(all.t, place.Path)
	} else if !g.inMPI {
		g.Timers = pathText(all.t, place.Path)
	}
	return g
}

// sorted takes, of two groups of one size, the one that does not wait in MPI for the odder.
func (all *grouping) sorted() []*Group {
	later := func(is bool) int { return map[bool]int{true: 1}[is] }
	slices.SortStableFunc(all.groups, func(a, b *Group) int {
		return cmp.Or(later(a.Doing != trial.StateFailed)-later(b.Doing != trial.StateFailed), later(!isOwnFault(a.Cause))-later(!isOwnFault(b.Cause)),
			len(a.Threads)-len(b.Threads), later(a.inMPI)-later(b.inMPI))
	})
	return all.groups
}

// First returns the halt of the group's first thread, or nil if they finished.
func (g *Group) First() *trial.Halt { return g.first }

// Who names the threads.
func (g *Group) Who() string {
	if g.isOther {
		return humanize.Counted(g.others, "more thread") + " of " + humanize.ThreadList(g.Threads)
	}
	return humanize.ThreadList(g.Threads)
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
		threads += max(len(g.Threads), g.others)
	}
	return smaller[:limit-1], humanize.Grouped(threads) + " more in " + humanize.Counted(len(others), "other place"), largest
}

// Lines describes the first few groups and the largest.
func Lines(groups []*Group) (lines []string) {
	const maxGroups = 4
	line := func(g *Group) string { return strings.TrimSpace(g.Who() + ": " + g.State() + " " + g.Stack) }
	smaller, rest, largest := Cut(groups, maxGroups)
	for _, g := range smaller {
		lines = append(lines, line(g))
	}
	if rest != "" {
		lines = append(lines, rest)
	}
	return append(lines, line(largest))
}

// State says how the threads ended. Their Stack, if they have one, completes the sentence.
func (g *Group) State() string {
	switch {
	case !g.Halted:
		return "finished"
	case g.Stack == "":
		return g.Reason + ", with no timer open"
	case g.Activity() != "":
		return g.Reason + ", " + g.Activity()
	case g.Longest == 0:
		return g.Reason + ", in"
	}
	return g.Reason + ", after " + g.Duration() + " in"
}

// Activity says what the threads did, as in "computing in". It is empty if they were only in a call.
func (g *Group) Activity() string {
	timers, lasted := "", " for "+g.Duration()
	if g.Timers != "" { // the duration is then the innermost timer's
		timers, lasted = "after "+g.Duration()+" in "+g.Timers+", ", ""
	}
	switch g.Doing {
	case trial.StateComputing:
		return timers + "computing in"
	case trial.StatePolling:
		return "polling" + lasted + " in"
	case trial.StateBlocked, trial.StateAwaitingThread:
		return timers + "blocked" + lasted + " in"
	case trial.StateFailed:
		return timers + "in"
	case trial.StateUnknown:
		if g.frames != "" && !g.inMPI {
			return timers + "last sampled in"
		}
	case trial.StateInCall:
	}
	return ""
}

// Duration says how long the open calls had lasted, as one time or as a range.
func (g *Group) Duration() string {
	shortest, longest := humanize.Quantity(g.Shortest, trial.Seconds), humanize.Quantity(g.Longest, trial.Seconds)
	if shortest == longest {
		return longest
	}
	return shortest + " to " + longest
}
