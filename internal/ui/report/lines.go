package report

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// lines shows the source lines at which samples fell.
func (r *report) lines() error {
	r.title("")
	switch {
	case r.t.HasLines():
		return r.eachScope(aggregate.Sum, func(s scope) string { return "Sampled time by source line" + r.scopeText(s, trial.Sum) }, r.hotLines)
	case sampled.CountsOf(r.t).Taken > 0:
		r.println("The sampled code has no line information. Compile it with -g, which does not slow it.")
	default:
		r.println("This profile has no sampled time by source line.")
	}
	return nil
}

func (r *report) hotLines(s scope) error {
	threads := s.in(r.t).Threads()
	lines, err := sampled.HotLines(r.t, threads)
	if err != nil {
		return err
	}
	for i := 0; s.mode == aggregate.Mean && i < len(lines); i++ {
		lines[i].Seconds /= float64(len(threads))
	}
	total, err := r.sampledTotal(s)
	if err != nil {
		return err
	}
	passes := r.Filter.Matcher()
	lines = slices.DeleteFunc(lines, func(l sampled.HotLine) bool { return !passes(l.File) && !passes(l.Function) })
	shown, rest := cut(lines, cmp.Or(r.Top, flatRows))
	if len(shown) == 0 {
		r.nothing("line")
		return nil
	}
	r.table(linesTable(shown, total))
	restTime := 0.0
	for _, l := range rest {
		restTime += l.Seconds
	}
	r.notes(leftOutNote(len(rest), "line", restTime/total)...)
	return nil
}

// sampledTotal is the time of which the lines are shares: that of the samples, if the threads have it apart.
func (r *report) sampledTotal(s scope) (total float64, err error) {
	if aside := r.t.Metric(sampled.AsideMetric); aside != nil {
		if total, _, err = whole(r.t, aside, s); err != nil || total > 0 {
			return total, err
		}
	}
	total, _, err = whole(r.t, r.t.TimeMetric(), s)
	return total, err
}

func linesTable(lines []sampled.HotLine, total float64) *table {
	files := shortestNames(lines)
	tb := &table{nameTitle: "function"}
	tb.add("share", essential, cellsOf(lines, func(l sampled.HotLine) cell { return percent(l.Seconds / total) }))
	tb.add("time", essential, cellsOf(lines, func(l sampled.HotLine) cell { return quantity(l.Seconds, trial.Seconds) }))
	tb.add("line", essential, cellsOf(lines, func(l sampled.HotLine) cell {
		return cell{text: terminal.Line(files[l.File]) + ":" + strconv.Itoa(l.Line)}
	}))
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
