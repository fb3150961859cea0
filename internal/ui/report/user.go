package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

type userRow struct {
	name string
	trial.Samples
}

func (r *report) userHeading(s scope) string {
	if len(s.only) == 0 && s.mode == aggregate.Sum {
		return "User events of all " + r.names.Noun + "s together"
	}
	return "User events" + r.scopeText(s, trial.Sum)
}

// userEvents shows the values that the program reported, the most frequent first.
func (r *report) userEvents() body {
	wanted := r.Filter.Wanted(r.t, trial.User)
	return func(s scope) error {
		shown, rest := cut(r.rankedUserRows(s, wanted), cmp.Or(r.Top, flatRows))
		if len(shown) == 0 {
			r.nothing("user event")
			return nil
		}
		if r.Sort == ByName {
			slices.SortStableFunc(shown, func(a, b userRow) int { return strings.Compare(a.name, b.name) })
		}
		dropped := r.table(r.userTable(shown))
		r.notes(append(leftOutNote(len(rest), "user event", absent), narrowNote(dropped)...)...)
		return nil
	}
}

func (r *report) rankedUserRows(s scope, wanted []bool) []userRow {
	var rows []userRow
	for id, samples := range s.in(r.t).Samples(s.mode) {
		if (wanted == nil || wanted[id]) && !userevents.IsSizeClass(r.t, id) { // those have a view of their own
			rows = append(rows, userRow{r.t.RowName(trial.User, id), samples})
		}
	}
	slices.SortStableFunc(rows, func(a, b userRow) int {
		if r.Sort == ByMax {
			return cmp.Compare(b.Max, a.Max)
		}
		return cmp.Compare(b.Count, a.Count)
	})
	return rows
}

func (r *report) userTable(rows []userRow) *table {
	tb := &table{nameTitle: "user event"}
	counts := make([]cell, len(rows))
	for i, row := range rows {
		tb.labels, counts[i] = append(tb.labels, label{name: row.name}), quantity(row.Count, trial.Count)
	}
	tb.add("count", essential, counts)
	add := func(title string, spare int, value func(trial.Samples) float64) {
		cells := make([]cell, len(rows))
		for i, row := range rows {
			cells[i] = quantity(absent, "")
			if row.Count != 0 { // TAU fills an event without samples with zeros
				cells[i] = quantity(value(row.Samples), userevents.Unit(row.name))
			}
		}
		tb.add(title, spare, cells)
	}
	add("mean", essential, func(s trial.Samples) float64 { return s.Mean })
	add("min", spareCalls, func(s trial.Samples) float64 { return s.Min })
	add("max", r.spareUnless(ByMax, spareMax), func(s trial.Samples) float64 { return s.Max })
	add("std dev", spareOther, aggregate.SampleDeviation)
	add("total", spareMin, func(s trial.Samples) float64 { return s.Count * s.Mean })
	return tb
}
