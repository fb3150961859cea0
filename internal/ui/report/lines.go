package report

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// lines shows the time at each source line, as a table or in the text of the files.
func (r *report) lines() error {
	r.title("")
	switch {
	case r.t.HasLines():
	case sampled.CountsOf(r.t).Taken > 0:
		r.println("The sampled code has no line information. Compile it with -g, which does not slow it.")
		return nil
	default:
		r.println("This profile has no sampled time by source line.")
		return nil
	}
	lines, err := sampled.LinesOf(r.t)
	if err != nil {
		return err
	}
	show, heading := r.hotLines(lines), "Sampled time by source line"
	if counted := wellknown.CountedLines(r.t); counted != "" {
		heading = terminal.Line(counted) + " by source line"
	} else if lines.HasCallSites() {
		heading = "Time by source line"
	}
	if r.View == Source {
		if show, err = r.sourceText(lines); err != nil {
			return err
		}
	}
	return r.eachScope(aggregate.Sum, func(s scope) string { return heading + r.scopeText(s, trial.Sum) }, show)
}

func (r *report) hotLines(lines *sampled.Lines) body {
	return func(s scope) error {
		all, total, err := r.hottest(lines, s)
		if err != nil {
			return err
		}
		shown, rest := cut(r.passing(all), cmp.Or(r.Top, flatRows))
		if len(shown) == 0 {
			r.nothing("line")
			return nil
		}
		r.table(r.linesTable(shown, total))
		r.notes(leftOutNote(len(rest), "line", sumOf(rest)/total)...)
		return nil
	}
}

// hottest returns a scope's lines, and the time of which they are shares.
func (r *report) hottest(lines *sampled.Lines, s scope) (all []sampled.HotLine, total float64, err error) {
	if all, err = lines.Hottest(s.in(r.t), s.mode); err == nil {
		total, err = r.sampledTotal(s)
	}
	return all, total, err
}

// passing returns a copy of the lines whose file, function or call passes the filter.
func (r *report) passing(lines []sampled.HotLine) []sampled.HotLine {
	passes := r.Filter.Matcher()
	return slices.DeleteFunc(slices.Clone(lines), func(l sampled.HotLine) bool {
		return !passes(l.File) && !passes(l.Function) && (l.Call == "" || !passes(l.Call))
	})
}

func sumOf(lines []sampled.HotLine) (seconds float64) {
	for _, l := range lines {
		seconds += l.Seconds
	}
	return seconds
}

// linesMetric is the one of which the lines have the values.
func (r *report) linesMetric() *trial.Metric {
	if counted := wellknown.CountedLines(r.t); counted != "" && r.t.Metric(counted) != nil {
		return r.t.Metric(counted)
	}
	return r.t.TimeMetric()
}

// linesColumn returns the title and the unit of those values.
func (r *report) linesColumn() (string, trial.Unit) {
	if metric := r.linesMetric(); metric != nil && metric.Unit != trial.Seconds {
		return terminal.Line(metric.Name), metric.Unit
	}
	return "time", trial.Seconds
}

// sampledTotal is the time of which the lines are shares: that of the samples, if the threads have it apart.
func (r *report) sampledTotal(s scope) (total float64, err error) {
	if aside := r.t.Metric(sampled.AsideMetric); aside != nil {
		if total, _, err = whole(r.t, aside, s); err != nil || total > 0 {
			return total, err
		}
	}
	total, _, err = whole(r.t, r.linesMetric(), s)
	return total, err
}

func (r *report) linesTable(lines []sampled.HotLine, total float64) *table {
	files := shortestNames(lines)
	tb := &table{nameTitle: "function"}
	tb.add("share", essential, cellsOf(lines, func(l sampled.HotLine) cell { return percent(l.Seconds / total) }))
	title, unit := r.linesColumn()
	tb.add(title, essential, cellsOf(lines, func(l sampled.HotLine) cell { return quantity(l.Seconds, unit) }))
	tb.add("line", essential, cellsOf(lines, func(l sampled.HotLine) cell {
		return cell{text: terminal.Line(files[l.File]) + ":" + strconv.Itoa(l.Line)}
	}))
	tb.add("in call", essential, cellsOf(lines, func(l sampled.HotLine) cell { return cell{text: terminal.Line(l.Call), style: cyan} }))
	for _, l := range lines {
		tb.labels = append(tb.labels, label{name: l.Function})
	}
	return tb
}

// shortestNames drops each file's folders, but for those that tell it from another.
func shortestNames(lines []sampled.HotLine) map[string]string {
	names := map[string]string{}
	namesakes := map[string][]string{}
	for _, l := range lines {
		if base := path.Base(l.File); names[l.File] == "" {
			names[l.File], namesakes[base] = base, append(namesakes[base], l.File)
		}
	}
	for file, name := range names {
		shared := func(other string) bool { return other != file && strings.HasSuffix(other, "/"+name) }
		for name != file && slices.ContainsFunc(namesakes[path.Base(file)], shared) {
			folders := strings.TrimSuffix(file[:len(file)-len(name)], "/")
			name = file[strings.LastIndex(folders, "/")+1:]
		}
		names[file] = name
	}
	return names
}
