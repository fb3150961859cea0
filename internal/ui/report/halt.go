package report

import (
	"github.com/stint/stint/internal/analyze/runstate"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// incomplete says that a run is incomplete, if so, and where each thread was.
func (p *printer) incomplete(t *trial.Trial, maxGroups int) {
	if !t.Incomplete {
		return
	}
	groups := runstate.Groups(t)
	if groups == nil {
		p.println(p.paint(alarm, "This run is incomplete."), " The values cover only a part of it.\n")
		return
	}
	p.println(p.paint(alarm, "This run is incomplete."), " Where each ", humanize.NamingFor(t.Threads()).Noun, " was last seen:")
	smaller, rest, largest := runstate.Cut(groups, maxGroups)
	for _, g := range smaller {
		p.haltGroup(g)
	}
	if rest != "" {
		p.println("  ", rest, "; stint report --all lists them")
	}
	p.haltGroup(largest)
	p.println()
}

func (p *printer) haltGroup(g *runstate.Group) {
	const indent = "      "
	p.println("  ", p.paint(bold, g.Who()), ": ", terminal.Line(g.State()))
	if g.Stack == "" {
		return
	}
	if g.First().Stack != nil { // shortening it would take its lines for parameters
		p.wrap(indent, len(indent), plain, g.Stack)
		return
	}
	path := terminal.Line(g.Stack)
	if p.screen.Width > 0 {
		path = humanize.Shorten(path, p.screen.Width-len(indent))
	}
	p.println(indent, path)
}
