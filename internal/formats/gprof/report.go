package gprof

import (
	"bytes"
	"errors"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

var (
	// Simulators count cycles, and move the word "time" out of both headers.
	flatHeader  = lazyregexp.New(`^\s*(?:time|%)\s+(\w+)\s+\w+\s+calls\s+\S+/call\s+\S+/call\s+name\s*$|^\s*%\s+(\w+)\s+\w+\s+calls\s+/call\s+/call\s+name\s*$`)
	graphHeader = lazyregexp.New(`^\s*index\s+%\s*(?:time\s+)?self\s+(?:children|descend[ae]nts)\s+called\S*\s+name\b`)
	period      = lazyregexp.New(`^Each sample counts as (.+)\.$`)
	multiplier  = lazyregexp.New(`^\(([KMG])\)\s`)
)

var multipliers = map[string]float64{"K": 1e3, "M": 1e6, "G": 1e9}

func isReport(head []byte) bool {
	for line := range bytes.Lines(head) {
		if bytes.Contains(line, []byte("name")) && (flatHeader.Match(line) || graphHeader.Match(line)) {
			return true
		}
	}
	return false
}

// errCut ends the reading at a line that the file ends in.
var errCut = errors.New("the report is cut short")

type reportParser struct {
	trial *trial.Trial
	lines *formats.Lines
	line  string // without the space around it

	graphs            []*graph
	hasFlat, hasGraph bool    // the last graph
	scale             float64 // of the table being read
}

// readReports returns one graph for each report in the file.
func readReports(t *trial.Trial, file *formats.File) ([]*graph, error) {
	p := &reportParser{trial: t}
	err := file.ReadReport(func(lines *formats.Lines) error {
		p.lines = lines
		err := p.readTables()
		if errors.Is(err, errCut) {
			t.Incomplete = true
			t.Warn("%v", lines.Errorf("%w; what comes before is kept", err))
			return nil
		}
		return err
	})
	if err == nil && len(p.graphs) == 0 {
		err = file.Errorf("there is neither a flat profile nor a call graph")
	}
	return p.graphs, err
}

func (p *reportParser) next() bool {
	ok := p.lines.Next()
	p.line = strings.TrimSpace(p.lines.Text())
	return ok
}

func (p *reportParser) readTables() (err error) {
	for err == nil && p.next() {
		if match := period.FindStringSubmatch(p.line); match != nil {
			p.trial.Metadata["Period"] = match[1]
		} else if match := flatHeader.FindStringSubmatch(p.line); match != nil {
			g := p.startTable(&p.hasFlat)
			if unit := match[1] + match[2]; unit != "seconds" {
				g.metric = trial.Metric{Name: unit, Unit: trial.Count}
			}
			err = p.readFlat(g)
		} else if graphHeader.MatchString(p.line) {
			untimed := !strings.Contains(p.line, "time")
			g := p.startTable(&p.hasGraph)
			if untimed && !p.hasFlat {
				g.metric = trial.Metric{Name: "cycles", Unit: trial.Count}
			}
			err = p.readGraph(g)
		} else if p.lines.Cut() && p.hasFlat && !p.hasGraph {
			err = errCut
		}
	}
	return err
}

// startTable returns the report that a table belongs to, and reads the rest of its header.
func (p *reportParser) startTable(has *bool) *graph {
	if len(p.graphs) == 0 || *has {
		p.graphs, p.hasFlat, p.hasGraph = append(p.graphs, &graph{metric: timeMetric}), false, false
	}
	*has, p.scale = true, 1
	for p.next() {
		if match := multiplier.FindStringSubmatch(p.line); match != nil {
			p.scale = multipliers[match[1]]
		} else if p.line != "" && !strings.HasPrefix(p.line, "called/total") {
			p.lines.Unread()
			break
		}
	}
	return p.graphs[len(p.graphs)-1]
}

func (p *reportParser) scaled(c cost) cost {
	c.self, c.children = c.self*p.scale, c.children*p.scale
	return c
}

func (p *reportParser) badLine(what string) error {
	if p.lines.Cut() {
		return errCut
	}
	return p.lines.Errorf("%.60q is not %s", p.line, what)
}

func startsWithNumber(line string) bool {
	first, _ := cutField(line)
	_, isNumber := parseNumber(first)
	return isNumber || line != "" && '0' <= line[0] && line[0] <= '9'
}

// readFlat reads up to the first line that does not start like a row.
func (p *reportParser) readFlat(g *graph) error {
	shares := 0.0
	for p.next() {
		if p.line == "" {
			continue
		}
		if !startsWithNumber(p.line) {
			p.lines.Unread()
			break
		}
		f, share, ok := parseFlatRow(p.line)
		if !ok {
			return p.badLine("a row of the flat profile")
		}
		f.cost = p.scaled(f.cost)
		g.flat, shares = append(g.flat, f), shares+share
	}
	const rounding = 0.05 // BSD prints one decimal
	if shares > 0 && shares < 99-rounding*float64(len(g.flat)) {
		p.trial.Incomplete = true
		p.trial.Warn("%v", p.lines.Errorf("the flat profile ends at %.1f%% of the time: rows are missing", shares))
	}
	return nil
}

// An entry is the lines between two rules of dashes.
type entry struct {
	callers, callees []graphLine
	primary          graphLine
	open             bool // it has a line
}

// readGraph reads entries up to the first line that can start none.
func (p *reportParser) readGraph(g *graph) error {
	seen := map[[2]int]bool{}
	var e entry
	for p.next() {
		switch {
		case p.line == "":
		case strings.Trim(p.line, "-") == "":
			g.addEntry(e, seen)
			e = entry{callers: e.callers[:0], callees: e.callees[:0]}
		case p.line == "<spontaneous>":
			e.open = true
		case p.line[0] == '[' || startsWithNumber(p.line) || e.open:
			if err := p.readGraphLine(&e); err != nil {
				return err
			}
		default:
			p.lines.Unread()
			return nil
		}
	}
	if e.open {
		g.addEntry(e, seen)
		return errCut
	}
	return nil
}

func (p *reportParser) readGraphLine(e *entry) error {
	parse := parseArc
	if p.line[0] == '[' && e.primary.index == 0 {
		parse = parsePrimary
	}
	l, ok := parse(p.line)
	l.cost, e.open = p.scaled(l.cost), true
	switch {
	case !ok:
		return p.badLine("a line of the call graph")
	case p.line[0] == '[':
		e.primary = l
	case e.primary.index == 0:
		e.callers = append(e.callers, l)
	default:
		e.callees = append(e.callees, l)
	}
	return nil
}

// addEntry takes each arc from whichever of its two entries comes first, since
// options can hide the other. A cycle's own entry only repeats its members.
func (g *graph) addEntry(e entry, seen map[[2]int]bool) {
	if e.primary.index == 0 || strings.HasPrefix(e.primary.name, "<cycle ") {
		return
	}
	g.entries = append(g.entries, e.primary.function)
	add := func(caller, callee graphLine, c cost) {
		if pair := [2]int{caller.index, callee.index}; !seen[pair] {
			seen[pair] = true
			g.arcs = append(g.arcs, arc{caller.name, callee.name, caller.index == callee.index, c})
		}
	}
	for _, l := range e.callers {
		add(l, e.primary, l.cost)
	}
	for _, l := range e.callees {
		add(e.primary, l, l.cost)
	}
}
