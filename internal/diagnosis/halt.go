package diagnosis

import (
	"slices"

	"github.com/stint/stint/internal/halt"
	"github.com/stint/stint/internal/prose"
	"github.com/stint/stint/trial"
)

// halted says where an unfinished job stood, and whether it had long stood still.
func (e *examination) halted() (findings []Finding, hung bool) {
	const mostGroups = 4
	groups := halt.Groups(e.Trial)
	if groups == nil {
		return nil, false
	}
	// Of two groups of one size, the one that does not wait in MPI is the odder.
	slices.SortStableFunc(groups, func(a, b *halt.Group) int {
		if len(a.Threads) != len(b.Threads) || e.inMPI(a) == e.inMPI(b) {
			return len(a.Threads) - len(b.Threads)
		}
		return map[bool]int{true: 1, false: -1}[e.inMPI(a)]
	})
	f := Finding{Kind: "halt", Threads: prose.ThreadList(groups[0].Threads), Command: []string{"report", "--view", "tree"}}
	describe := func(g *halt.Group) {
		text := prose.ThreadList(g.Threads) + ": " + g.State()
		if g.Path != trial.None {
			text += " " + halt.OpenPath(e.Trial, g.Path)
		}
		f.Evidence = append(f.Evidence, text)
	}
	odd, rest, norm := halt.Cut(groups, mostGroups)
	for _, g := range odd {
		describe(g)
	}
	if rest != "" {
		f.Evidence = append(f.Evidence, rest)
	}
	describe(norm)

	stuck, free := e.standstill(groups)
	hung = e.matters(stuck)
	if g := halt.Culprit(groups); g != nil {
		return []Finding{e.failure(f, g)}, hung
	}
	switch {
	case hung && free == 0:
		f.Title, f.Saving = "The job hangs, as in a deadlock", stuck
	case hung:
		f.Title, f.Saving = "The job is held up", stuck
	default:
		f.Title = "The run did not finish"
		if norm.Reason == "still running" {
			f.Title = "The run is still going"
		}
	}
	f.Title += ": " + f.Threads + e.whereabouts(groups[0])
	if len(odd) > 0 {
		f.Title += ", and " + prose.ThreadList(norm.Threads) + e.whereabouts(norm)
		f.Command = append(f.Command, onlyFirstOf(groups[0])...)
	}
	f.Event = e.openRegion(groups[0])
	return []Finding{f}, hung
}

// failure names those who ended the job. That the others then waited is no hang.
func (e *examination) failure(f Finding, culprit *halt.Group) Finding {
	f.Threads = prose.ThreadList(culprit.Threads)
	f.Title = "The run failed on " + f.Threads + e.whereabouts(culprit) + ": " + culprit.Reason
	if len(e.Trial.Threads()) > 1 {
		f.Command = append(f.Command, onlyFirstOf(culprit)...)
	}
	f.Event = e.openRegion(culprit)
	return f
}

// onlyFirstOf returns the flag that chooses a group's first thread.
func onlyFirstOf(g *halt.Group) []string {
	return []string{"--thread", prose.NamingFor(g.Threads[:1]).ID(g.Threads[0])}
}

// openRegion is empty if no timer was open.
func (e *examination) openRegion(g *halt.Group) string {
	if g.Path == trial.None {
		return ""
	}
	return e.Trial.Region(e.Trial.Path(g.Path).Region).Name
}

// standstill returns how long the quickest of the threads in MPI has been in its
// call, and how many ranks could still release them.
func (e *examination) standstill(groups []*halt.Group) (stuck float64, free int) {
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

func (e *examination) inMPI(g *halt.Group) bool {
	return g.Path != trial.None && e.Classes[e.Trial.Path(g.Path).Region].MPI
}

func (e *examination) whereabouts(g *halt.Group) string {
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
