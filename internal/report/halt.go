package report

import (
	"github.com/stint/stint/internal/halt"
	"github.com/stint/stint/internal/prose"
	"github.com/stint/stint/internal/terminal"
	"github.com/stint/stint/trial"
)

// incomplete says that a run is incomplete, if so, and where each thread was.
func (p *printer) incomplete(t *trial.Trial, mostGroups int) {
	if !t.Incomplete {
		return
	}
	groups := halt.Groups(t)
	if groups == nil {
		p.println(p.paint(alarm, "This run is incomplete."), " The values cover only a part of it.\n")
		return
	}
	p.println(p.paint(alarm, "This run is incomplete."), " Where each ", prose.NamingFor(t.Threads()).Noun, " was last seen:")
	odd, rest, norm := halt.Cut(groups, mostGroups)
	for _, g := range odd {
		p.haltGroup(t, g)
	}
	if rest != "" {
		p.println("  ", rest, "; stint report --all lists them")
	}
	p.haltGroup(t, norm)
	p.println()
}

func (p *printer) haltGroup(t *trial.Trial, g *halt.Group) {
	const indent = "      "
	p.println("  ", p.paint(bold, prose.ThreadList(g.Threads)), ": ", terminal.Line(g.State()))
	if g.Path == trial.None {
		return
	}
	path := terminal.Line(halt.OpenPath(t, g.Path))
	if p.screen.Width > 0 {
		path = prose.Shorten(path, p.screen.Width-len(indent))
	}
	p.println(indent, path)
}
