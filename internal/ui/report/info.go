package report

import (
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/profile/filter"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// Info prints what a trial is and holds. It loads no values.
func Info(w io.Writer, t *trial.Trial, screen terminal.Screen) error {
	p := newPrinter(w, screen)
	p.incomplete(t, haltGroups)
	complete := "yes"
	if t.Incomplete {
		complete = "no"
	}
	p.facts("", [][2]string{
		{"name", t.Name},
		{"id", storedID(t)},
		{"format", t.Format},
		{"complete", complete},
		{"size", headline.Size(t)},
		{"holds", humanize.ThreadList(t.Threads())},
		{"regions", humanize.Grouped(t.Len(trial.Flat))},
		{"call paths", pathsText(t)},
		{"user events", humanize.Grouped(t.Len(trial.User))},
		{"groups", strings.Join(filter.Groups(t), ", ")},
		{"phases", strings.Join(filter.Phases(t), ", ")},
	})
	p.section("metrics", metricFacts(t, nil, ""))
	var metadata [][2]string
	for _, key := range slices.Sorted(maps.Keys(t.Metadata)) {
		metadata = append(metadata, [2]string{key, t.Metadata[key]})
	}
	p.section("metadata", metadata)
	return p.Flush()
}

func storedID(t *trial.Trial) string {
	if t.ID == 0 {
		return ""
	}
	return strconv.FormatInt(t.ID, 10)
}

func pathsText(t *trial.Trial) string {
	switch t.Shape {
	case trial.FullTree:
		return humanize.Grouped(t.Len(trial.Tree)) + ", a full tree"
	case trial.CutPaths:
		return humanize.Grouped(t.Len(trial.Tree)) + ", caller pairs or cut paths"
	}
	return "none"
}

// metricFacts lists the metrics that are parts of a parent, each followed by its own parts.
func metricFacts(t *trial.Trial, parent *trial.Metric, indent string) (facts [][2]string) {
	for _, m := range t.Metrics() {
		switch {
		case m.Parent != parent:
		case m.Hidden:
			facts = append(facts, metricFacts(t, m, indent)...)
		default:
			facts = append(facts, [2]string{indent + m.Name, metricText(t, m)})
			facts = append(facts, metricFacts(t, m, indent+"  ")...)
		}
	}
	return facts
}

func metricText(t *trial.Trial, m *trial.Metric) string {
	text := map[trial.Unit]string{trial.Seconds: "seconds", "": "no unit"}[m.Unit]
	if text == "" {
		text = string(m.Unit)
	}
	text += map[trial.Rule]string{trial.Minimum: ", a minimum", trial.Maximum: ", a maximum"}[m.Rule]
	if m == t.TimeMetric() {
		text += ", the main time"
	}
	if m.Description != "" {
		text += "; " + m.Description
	}
	return text
}

func (p *printer) section(title string, facts [][2]string) {
	if len(facts) > 0 {
		p.println("\n", p.paint(bold, title))
		p.facts("  ", facts)
	}
}

// facts prints names and values in two columns, leaving out empty values.
func (p *printer) facts(indent string, facts [][2]string) {
	const widestName = 36
	nameWidth := 0
	for _, fact := range facts {
		nameWidth = max(nameWidth, min(width(terminal.Line(fact[0])), widestName))
	}
	for _, fact := range facts {
		name, value := terminal.Line(fact[0]), terminal.Line(fact[1])
		name = indent + name + spaces(nameWidth-width(name)) + gap
		if p.screen.Width > 0 {
			value = humanize.Elide(value, p.screen.Width-width(name), All)
		}
		if value != "" {
			p.println(name, value)
		}
	}
}
