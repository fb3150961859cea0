package report

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// Trials prints a table for each application and experiment, in which the entries keep their order.
func Trials(w io.Writer, entries []catalog.Entry, screen terminal.Screen) error {
	p := newPrinter(w, screen)
	byGroup := func(a, b catalog.Entry) int {
		return cmp.Or(cmp.Compare(a.Application, b.Application), cmp.Compare(a.Experiment, b.Experiment))
	}
	for rest := slices.SortedStableFunc(slices.Values(entries), byGroup); len(rest) > 0; {
		count := 1
		for count < len(rest) && byGroup(rest[0], rest[count]) == 0 {
			count++
		}
		group := rest[:count]
		p.println(p.paint(bold, terminal.Line(group[0].Application+" / "+group[0].Experiment)), ": ", humanize.Counted(count, "trial"))
		tb := entryTable(group)
		tb.add("threads", spareOther, cellsOf(group, func(e catalog.Entry) cell { return cell{text: humanize.Grouped(int(e.Threads))} }))
		tb.add("time", essential, cellsOf(group, func(e catalog.Entry) cell { return quantity(orAbsent(e.Seconds), trial.Seconds) }))
		p.table(tb)
		if rest = rest[count:]; len(rest) > 0 {
			p.println()
		}
	}
	return p.Flush()
}

func entryTable(entries []catalog.Entry) *table {
	tb := &table{nameTitle: "name"}
	tb.add("id", essential, cellsOf(entries, func(e catalog.Entry) cell { return cell{text: strconv.FormatInt(e.ID, 10), style: bold} }))
	tb.add("started", essential, cellsOf(entries, func(e catalog.Entry) cell { return cell{text: startOf(e)} }))
	tb.add("ranks", spareThreads, cellsOf(entries, func(e catalog.Entry) cell { return cell{text: humanize.Grouped(int(e.Ranks))} }))
	for _, e := range entries {
		l := label{name: e.Name, remark: tagsText(e.Tags)}
		if !e.Complete {
			l.mark = "(incomplete) "
		}
		tb.labels = append(tb.labels, l)
	}
	return tb
}

func startOf(e catalog.Entry) string { return e.Started.Local().Format("2006-01-02 15:04") }

func tagsText(tags map[string]string) string {
	words := slices.Sorted(maps.Keys(tags))
	for i, key := range words {
		if tags[key] != "" {
			words[i] += "=" + tags[key]
		}
	}
	return strings.Join(words, " ")
}

// Stored prints how a trial is filed, and then its [Info].
func Stored(w io.Writer, t *trial.Trial, e catalog.Entry, screen terminal.Screen) error {
	p := newPrinter(w, screen)
	p.facts("", [][2]string{{"application", e.Application}, {"experiment", e.Experiment}, {"started", startOf(e)}, {"tags", tagsText(e.Tags)}})
	p.println()
	return cmp.Or(p.Flush(), Info(w, t, screen))
}
