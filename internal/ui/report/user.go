package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/internal/record/costs"
	"github.com/stint/stint/trial"
)

type userRow struct {
	name string
	trial.Samples
}

func (r *report) userHeading(s scope) string {
	if s.thread == nil && s.combine == tabular.Sum {
		return "User events of all " + r.names.Noun + "s together"
	}
	return "User events" + r.scopeText(s, trial.Sum)
}

// userEvents shows the values that the program reported, the most frequent first.
func (r *report) userEvents() body {
	wanted := r.Filter.wanted(r.t, trial.User)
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
	add := func(id trial.ID, samples trial.Samples) {
		if wanted == nil || wanted[id] {
			rows = append(rows, userRow{r.t.RowName(trial.User, id), samples})
		}
	}
	if s.thread != nil {
		for id, samples := range tabular.ThreadSamples(r.t, s.thread) {
			add(id, samples)
		}
	} else {
		for id, samples := range tabular.CombineSamples(r.t, s.combine) {
			add(trial.ID(id), samples)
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
				cells[i] = quantity(value(row.Samples), row.unit())
			}
		}
		tb.add(title, spare, cells)
	}
	add("mean", essential, func(s trial.Samples) float64 { return s.Mean })
	add("min", spareCalls, func(s trial.Samples) float64 { return s.Min })
	add("max", r.spareUnless(ByMax, spareMax), func(s trial.Samples) float64 { return s.Max })
	add("std dev", spareOther, deviation)
	add("total", spareMin, func(s trial.Samples) float64 { return s.Count * s.Mean })
	return tb
}

// unit knows only MPI's and MasterMind's events, since a user event has no unit of its own.
func (row userRow) unit() trial.Unit {
	if strings.HasPrefix(row.name, "Message size") {
		return trial.Bytes
	}
	if _, _, _, isCost := costs.ParseEventName(row.name); isCost {
		return trial.Seconds
	}
	return ""
}

// deviation hides the rounding error that a sum of squares leaves where all samples are equal.
func deviation(s trial.Samples) float64 {
	if s.Min == s.Max && !math.IsNaN(s.SumSqr) {
		return 0
	}
	return s.StdDev()
}
