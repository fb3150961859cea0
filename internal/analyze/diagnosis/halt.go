package diagnosis

import (
	"slices"

	"github.com/stint/stint/internal/analyze/runstate"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// halted says where an unfinished job was stopped, and whether it had long been stuck.
func (e *examiner) halted() (findings []Finding, hung bool) {
	const maxGroups = 4
	groups := runstate.Groups(e.Trial)
	if groups == nil {
		return nil, false
	}
	// Of two groups of one size, the one that does not wait in MPI is the odder.
	slices.SortStableFunc(groups, func(a, b *runstate.Group) int {
		if len(a.Threads) != len(b.Threads) || e.inMPI(a) == e.inMPI(b) {
			return len(a.Threads) - len(b.Threads)
		}
		return map[bool]int{true: 1, false: -1}[e.inMPI(a)]
	})
	f := Finding{Kind: "halt", Threads: humanize.ThreadList(groups[0].Threads), Command: []string{"report", "--view", "tree"}}
	describe := func(g *runstate.Group) {
		text := humanize.ThreadList(g.Threads) + ": " + g.State()
		if g.Stack != "" {
			text += " " + g.Stack
		}
		f.Evidence = append(f.Evidence, text)
	}
	smaller, rest, largest := runstate.Cut(groups, maxGroups)
	for _, g := range smaller {
		describe(g)
	}
	if rest != "" {
		f.Evidence = append(f.Evidence, rest)
	}
	describe(largest)

	stuck, free := e.blockedInMPI(groups)
	hung = e.matters(stuck)
	if g := runstate.Culprit(groups); g != nil {
		return []Finding{e.failure(f, g)}, hung
	}
	switch {
	case hung && free == 0:
		f.Title, f.Saving = "The job hangs, as in a deadlock", stuck
	case hung:
		f.Title, f.Saving = "The job is held up", stuck
	default:
		f.Title = "The run did not finish"
		if largest.Cause.Kind == trial.Running {
			f.Title = "The run is still going"
		}
	}
	f.Title += ": " + f.Threads + e.location(groups[0])
	if len(smaller) > 0 {
		f.Title += ", and " + humanize.ThreadList(largest.Threads) + e.location(largest)
		f.Command = append(f.Command, onlyFirstOf(groups[0])...)
	}
	f.Event = e.openRegion(groups[0])
	return []Finding{f}, hung
}

// failure names those who ended the job. That the others then waited is no hang.
func (e *examiner) failure(f Finding, culprit *runstate.Group) Finding {
	f.Threads = humanize.ThreadList(culprit.Threads)
	f.Title = "The run failed on " + f.Threads + e.location(culprit) + ": " + culprit.Reason
	if len(e.Trial.Threads()) > 1 {
		f.Command = append(f.Command, onlyFirstOf(culprit)...)
	}
	f.Event = e.openRegion(culprit)
	return f
}

// onlyFirstOf returns the flag that chooses a group's first thread.
func onlyFirstOf(g *runstate.Group) []string {
	return []string{"--thread", humanize.NamingFor(g.Threads[:1]).ID(g.Threads[0])}
}

// openRegion is empty if no timer was open.
func (e *examiner) openRegion(g *runstate.Group) string {
	if g.Path == trial.None {
		return ""
	}
	return e.Trial.Region(e.Trial.Path(g.Path).Region).Name
}

// blockedInMPI returns how long the quickest of the threads in MPI has been in its
// call, and how many ranks could still release them.
func (e *examiner) blockedInMPI(groups []*runstate.Group) (stuck float64, free int) {
	blocked := map[int]bool{}
	for _, g := range groups {
		if !e.inMPI(g) {
			continue
		}
		if len(blocked) == 0 || g.Shortest < stuck {
			stuck = g.Shortest
		}
		for _, th := range g.Threads {
			blocked[th.ID.Node] = true
		}
	}
	for _, a := range e.Ranks {
		if a.Thread.Halt != nil && !blocked[a.Thread.ID.Node] {
			free++
		}
	}
	return stuck, free
}

func (e *examiner) inMPI(g *runstate.Group) bool {
	return g.Path != trial.None && e.Classes[e.Trial.Path(g.Path).Region].IsMPI()
}

func (e *examiner) location(g *runstate.Group) string {
	switch {
	case !g.Halted:
		return " finished"
	case g.Path == trial.None && e.UsesMPI():
		return " outside MPI"
	case g.Path == trial.None:
		return " outside any timer"
	}
	return " in " + e.name(e.Trial.Path(g.Path).Region)
}
