package report

import (
	"cmp"
	"math"

	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/trial"
)

func (r *report) filesHeading(s scope) string { return "Time by file" + r.scopeText(s, trial.Sum) }

func (r *report) files() body {
	wanted := r.Filter.Wanted(r.t, trial.User)
	return func(s scope) error {
		all := userevents.Files(userevents.Sizes(r.t, s.in(r.t), s.mode, wanted))
		if !userevents.HasFiles(r.t) {
			r.println("This profile has no times by file. `stint run` records them.")
			return nil
		} else if len(all) == 0 {
			r.nothing("file")
			return nil
		}
		shown, rest := cut(all, cmp.Or(r.Top, flatRows))
		whole := secondsIn(all)
		dropped := r.table(filesTable(shown, whole))
		r.notes(append(leftOutNote(len(rest), "file", secondsIn(rest)/whole), narrowNote(dropped)...)...)
		return nil
	}
}

func secondsIn(files []userevents.File) (sum float64) {
	for _, f := range files {
		sum += f.Seconds
	}
	return sum
}

func filesTable(files []userevents.File, whole float64) *table {
	tb := &table{nameTitle: "file"}
	for _, f := range files {
		tb.labels = append(tb.labels, label{name: f.Name})
	}
	add := func(title string, spare int, show func(userevents.File) cell) {
		tb.add(title, spare, cellsOf(files, show))
	}
	add("share", spareOther, func(f userevents.File) cell { return percent(f.Seconds / whole) })
	add("time", essential, func(f userevents.File) cell { return quantity(f.Seconds, trial.Seconds) })
	add("written", essential, func(f userevents.File) cell { return longSize(math.Round(f.Written)) })
	add("writes", spareCalls, func(f userevents.File) cell { return quantity(f.Writes, trial.Count) })
	add("read", essential, func(f userevents.File) cell { return longSize(math.Round(f.Read)) })
	add("reads", spareCalls, func(f userevents.File) cell { return quantity(f.Reads, trial.Count) })
	add("opens", spareCalls, func(f userevents.File) cell { return quantity(f.Opens, trial.Count) })
	add("rate", spareMin, func(f userevents.File) cell { return rateCell(f.Read+f.Written, f.Seconds) })
	return tb
}
