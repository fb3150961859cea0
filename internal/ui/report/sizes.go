package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/trial"
)

func (r *report) sizesHeading(s scope) string {
	if userevents.HasFiles(r.t) {
		return "Time by size, and by communicator or file" + r.scopeText(s, trial.Sum)
	}
	return "Time by size of message and by communicator" + r.scopeText(s, trial.Sum)
}

// sizes keeps each call's classes together and in rising order, so that latency can be seen to give way to bandwidth.
func (r *report) sizes() body {
	wanted := r.Filter.Wanted(r.t, trial.User)
	return func(s scope) error {
		all := userevents.Sizes(r.t, s.in(r.t), s.mode, wanted)
		if !userevents.HasSizes(r.t) {
			r.println("This profile has no times by size of message. `stint run` records them for MPI and OpenSHMEM.")
			return nil
		} else if len(all) == 0 {
			r.nothing("call")
			return nil
		}
		whole, ofCall, leftOut := 0.0, map[string]float64{}, 0.0
		for _, row := range all {
			whole, ofCall[row.Call] = whole+row.Seconds, ofCall[row.Call]+row.Seconds
		}
		shown, rest := cut(all, cmp.Or(r.Top, flatRows))
		for _, row := range rest {
			leftOut += row.Seconds
		}
		slices.SortFunc(shown, func(a, b userevents.Traffic) int {
			return cmp.Or(cmp.Compare(ofCall[b.Call], ofCall[a.Call]), cmp.Compare(a.Call, b.Call), cmp.Compare(a.Where(), b.Where()), cmp.Compare(a.Most, b.Most))
		})
		dropped := r.table(sizesTable(shown, whole))
		r.notes(append(leftOutNote(len(rest), "row", leftOut/whole), narrowNote(dropped)...)...)
		return nil
	}
}

func sizesTable(rows []userevents.Traffic, whole float64) *table {
	tb := &table{nameTitle: "call"}
	for _, row := range rows {
		tb.labels = append(tb.labels, label{name: strings.TrimSuffix(row.Call+" "+row.Where(), " ")})
	}
	add := func(title string, spare int, show func(userevents.Traffic) cell) {
		tb.add(title, spare, cellsOf(rows, show))
	}
	add("share", spareOther, func(row userevents.Traffic) cell { return percent(row.Seconds / whole) })
	add("time", essential, func(row userevents.Traffic) cell { return quantity(row.Seconds, trial.Seconds) })
	add("calls", spareCalls, func(row userevents.Traffic) cell { return quantity(row.Calls, trial.Count) })
	add("a call", essential, func(row userevents.Traffic) cell { return quantity(row.Seconds/row.Calls, trial.Seconds) })
	add("rate", spareMin, func(row userevents.Traffic) cell { return rateCell(row.Bytes, row.Seconds) })
	add("size up to", essential, func(row userevents.Traffic) cell { return quantity(float64(row.Most), trial.Bytes) })
	return tb
}

func rateCell(bytes, seconds float64) cell {
	if bytes == 0 || seconds == 0 {
		return quantity(absent, "")
	}
	rate := quantity(math.Round(bytes/seconds), trial.Bytes)
	rate.unit += "/s"
	return rate
}
