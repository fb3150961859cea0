package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// sampledMark stands before the name of a sampled frame.
const sampledMark = "~"

func markOf(region *trial.Region) string {
	if classify.IsSampled(region) {
		return sampledMark
	}
	return ""
}

// samplesNote explains the mark, and says how far the samples can be trusted.
func (r *report) samplesNote() string {
	counts := sampled.CountsOf(r.source)
	note := sampledMark + " Estimated from " + humanize.Counted(counts.Taken, "sample")
	if counts.Cut+counts.Lost > 0 {
		note += fmt.Sprintf(" (%s cut short, %s more lost)", humanize.Grouped(counts.Cut), humanize.Grouped(counts.Lost))
	}
	if r.source.Metadata[sampled.ServerKey] != "" {
		note += ", without the server's idle time"
	}
	return note + "; see --hide-sampled."
}

func isSampledRow(sh *sheet, id trial.ID) bool { return classify.IsSampled(sh.region(id)) }

// onlyCalls is true of a sampled function in which no sample fell.
func (sh *sheet) onlyCalls(id trial.ID) bool {
	return isSampledRow(sh, id) && sh.values[trial.Exclusive].Value(id) == 0
}

// samplesAside points to the samples that the main time metric lacks.
func (r *report) samplesAside() {
	if len(r.Metrics) == 0 && r.t.Metric(sampled.AsideMetric) != nil {
		r.notes("For the hot functions: --metric " + shell.Quote(sampled.AsideMetric) + ".")
	}
}

// lines shows the source lines at which samples fell, for all threads together.
func (r *report) lines() error {
	lines, err := sampled.Lines(r.t)
	if err != nil {
		return err
	}
	r.title("")
	switch {
	case len(lines) > 0:
	case sampled.CountsOf(r.t).Taken > 0:
		r.println("The sampled code has no line information. Compile it with -g, which does not slow it.")
		return nil
	default:
		r.println("This profile has no samples, and so no lines.")
		return nil
	}
	total, _, err := whole(r.t, cmp.Or(r.t.Metric(sampled.AsideMetric), r.t.TimeMetric()), scope{mode: aggregate.Sum})
	if err != nil {
		return err
	}
	r.println("Sampled time by source line", r.scopeText(scope{mode: aggregate.Sum}, trial.Sum), "\n")
	passes := r.Filter.Matcher()
	lines = slices.DeleteFunc(lines, func(l sampled.Line) bool { return !passes(l.File) && !passes(l.Function) })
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

func linesTable(lines []sampled.Line, total float64) *table {
	files := shortestNames(lines)
	tb := &table{nameTitle: "function"}
	tb.add("share", essential, cellsOf(lines, func(l sampled.Line) cell { return percent(l.Seconds / total) }))
	tb.add("time", essential, cellsOf(lines, func(l sampled.Line) cell { return quantity(l.Seconds, trial.Seconds) }))
	tb.add("line", essential, cellsOf(lines, func(l sampled.Line) cell {
		return cell{text: terminal.Line(files[l.File]) + ":" + strconv.Itoa(l.Line)}
	}))
	for _, l := range lines {
		tb.labels = append(tb.labels, label{name: l.Function})
	}
	return tb
}

// shortestNames drops each file's folders, but for those that tell it from another.
func shortestNames(lines []sampled.Line) map[string]string {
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
