package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/terminal"
	"github.com/stint/stint/trial"
)

// A haltGroup is the threads that stopped in one place for one reason, or those that finished.
type haltGroup struct {
	haltKey
	threads           []*trial.Thread
	shortest, longest float64
}

type haltKey struct {
	halted bool
	reason string
	path   trial.ID
}

// incomplete says that a run is incomplete, if so, and where each thread was.
func (p *printer) incomplete(t *trial.Trial, mostGroups int) {
	if !t.Incomplete {
		return
	}
	groups := groupHalts(t)
	if !slices.ContainsFunc(groups, func(g *haltGroup) bool { return g.halted }) {
		p.println(p.paint(alarm, "This run is incomplete."), " The values cover only a part of it.\n")
		return
	}
	p.println(p.paint(alarm, "This run is incomplete."), " Where each ", namingFor(t.Threads()).noun, " was last seen:")
	// The largest group is the norm that makes the others odd, so it always shows.
	norm := groups[len(groups)-1]
	shown, rest := cut(groups[:len(groups)-1], mostGroups-1)
	for _, g := range shown {
		p.haltGroup(t, g)
	}
	if len(rest) > 0 {
		threads := 0
		for _, g := range rest {
			threads += len(g.threads)
		}
		p.println("  ", grouped(threads), " more in ", counted(len(rest), "other place"), "; stint report --all lists them")
	}
	p.haltGroup(t, norm)
	p.println()
}

// groupHalts puts the smallest group first, since in a hang or a crash the odd
// one out is the likely cause.
func groupHalts(t *trial.Trial) []*haltGroup {
	var groups []*haltGroup
	byKey := map[haltKey]*haltGroup{}
	for _, th := range t.Threads() {
		key, seconds := haltKey{}, 0.0
		if th.Halt != nil {
			key, seconds = haltKey{true, th.Halt.Reason, th.Halt.Path}, th.Halt.Seconds
		}
		g := byKey[key]
		if g == nil {
			g = &haltGroup{haltKey: key, shortest: seconds, longest: seconds}
			byKey[key], groups = g, append(groups, g)
		}
		g.threads, g.shortest, g.longest = append(g.threads, th), min(g.shortest, seconds), max(g.longest, seconds)
	}
	slices.SortStableFunc(groups, func(a, b *haltGroup) int { return cmp.Compare(len(a.threads), len(b.threads)) })
	return groups
}

func (p *printer) haltGroup(t *trial.Trial, g *haltGroup) {
	who, reason := "  "+p.paint(bold, ThreadList(g.threads))+": ", terminal.Line(cmp.Or(g.reason, "stopped"))
	switch {
	case !g.halted:
		p.println(who, "finished")
	case g.path == trial.None:
		p.println(who, reason, ", with no timer open")
	default:
		const indent = "      "
		p.println(who, reason, ", ", g.duration(), "in")
		path := terminal.Line(openPath(t, g.path))
		if p.screen.Width > 0 {
			path = shorten(path, p.screen.Width-len(indent))
		}
		p.println(indent, path)
	}
}

func (g *haltGroup) duration() string {
	shortest, longest := quantity(g.shortest, trial.Seconds), quantity(g.longest, trial.Seconds)
	switch {
	case g.longest == 0:
		return ""
	case shortest == longest:
		return fmt.Sprintf("after %v ", longest)
	}
	return fmt.Sprintf("after %v to %v ", shortest, longest)
}

// openPath names a call path, counting a recursion and skipping the middle of a deep one.
func openPath(t *trial.Trial, id trial.ID) string {
	const outer, inner = 3, 8
	var frames []string
	for id != trial.None {
		region, repeats := t.Path(id).Region, 0
		for ; id != trial.None && t.Path(id).Region == region; id = t.Path(id).Parent {
			repeats++
		}
		frame := t.Region(region).Name
		if repeats > 1 {
			frame += " ×" + grouped(repeats)
		}
		frames = append(frames, frame)
	}
	slices.Reverse(frames)
	if skipped := len(frames) - outer - inner; skipped > 1 {
		frames = slices.Replace(frames, outer, outer+skipped, "("+grouped(skipped)+" more)")
	}
	return strings.Join(frames, trial.Separator)
}
