// Package tabular writes a trial as rows, in CSV or JSON. Both stream: memory
// follows the number of names, not the number of rows.
package tabular

import (
	"iter"
	"math"
	"strconv"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// A Selection chooses the rows to write.
type Selection struct {
	View    trial.View
	Metrics []*trial.Metric // ignored by the user view
	Threads aggregate.Mode
}

// kinds returns the values of a row, in the order of the columns.
func (s Selection) kinds() []trial.Kind {
	if s.View == trial.User {
		return []trial.Kind{trial.NumEvents, trial.Min, trial.Max, trial.Mean, trial.SumSqr}
	}
	return []trial.Kind{trial.Exclusive, trial.Inclusive, trial.Calls, trial.Subroutines}
}

// A cell is a value that may be absent.
type cell struct {
	value   float64
	present bool
}

// A record is one row of output. It is reused for the next.
type record struct {
	thread string
	set    *aggregate.Set // the threads that it stands for
	id     trial.ID
	metric *trial.Metric // nil in the user view, and in a trial without metrics
	cells  []cell
}

// walk visits the selected rows, by metric, then thread, then id. A row in
// which the source stores no value is left out.
func (s Selection) walk(t *trial.Trial, visit func(*record) error) error {
	metrics := s.Metrics
	if s.View == trial.User || len(metrics) == 0 {
		metrics = []*trial.Metric{nil}
	}
	for _, metric := range metrics {
		var columns []*trial.Column
		for _, kind := range s.kinds() {
			column, err := t.Values(s.View, kind, metric)
			if err != nil {
				return err
			}
			columns = append(columns, column)
		}
		if err := s.walkThreads(t, columns, &record{metric: metric, cells: make([]cell, len(columns))}, visit); err != nil {
			return err
		}
	}
	return nil
}

// threadSets yields the threads of each group of rows, after their name.
func threadSets(t *trial.Trial, mode aggregate.Mode) iter.Seq2[string, *aggregate.Set] {
	return func(yield func(string, *aggregate.Set) bool) {
		if mode != aggregate.Each {
			yield(map[aggregate.Mode]string{aggregate.Sum: "*", aggregate.Mean: "mean"}[mode], aggregate.All(t))
			return
		}
		for _, th := range t.Threads() {
			if !yield(th.ID.String(), aggregate.Of(t, th)) {
				return
			}
		}
	}
}

func (s Selection) walkThreads(t *trial.Trial, columns []*trial.Column, rec *record, visit func(*record) error) error {
	rows := make([]trial.Row, len(columns))
	for rec.thread, rec.set = range threadSets(t, s.Threads) {
		if s.Threads != aggregate.Each {
			return join(columns, s.combine(t, columns), rec, visit)
		}
		for i, column := range columns {
			rows[i] = column.Row(rec.set.Threads()[0])
		}
		if err := join(columns, rows, rec, visit); err != nil {
			return err
		}
	}
	return nil
}

// combine returns each column's sum or mean over threads.
func (s Selection) combine(t *trial.Trial, columns []*trial.Column) []trial.Row {
	rows, all := make([]trial.Row, len(columns)), aggregate.All(t)
	if s.View == trial.User {
		for id, samples := range all.Samples(s.Threads) {
			for i, value := range []float64{samples.Count, samples.Min, samples.Max, samples.Mean, samples.SumSqr} {
				if !math.IsNaN(value) {
					rows[i].IDs, rows[i].Values = append(rows[i].IDs, id), append(rows[i].Values, value)
				}
			}
		}
		return rows
	}
	for i, column := range columns {
		rows[i] = all.Combine(s.View, column, s.Threads).Row
	}
	return rows
}

// join visits each id that any of the rows has. It consumes the rows.
func join(columns []*trial.Column, rows []trial.Row, rec *record, visit func(*record) error) error {
	for {
		rec.id = trial.None
		for _, row := range rows {
			if len(row.IDs) > 0 && (rec.id == trial.None || row.IDs[0] < rec.id) {
				rec.id = row.IDs[0]
			}
		}
		if rec.id == trial.None {
			return nil
		}
		for i, row := range rows {
			rec.cells[i] = cell{present: columns[i].Zeros}
			if len(row.IDs) > 0 && row.IDs[0] == rec.id {
				rec.cells[i], rows[i] = cell{row.Values[0], true}, trial.Row{IDs: row.IDs[1:], Values: row.Values[1:]}
			}
		}
		if err := visit(rec); err != nil {
			return err
		}
	}
}

// encodedNames returns a function that encodes a row's name, once however many
// threads have the row.
func encodedNames(t *trial.Trial, view trial.View, encode func(string) string) func(trial.ID) string {
	// The names of a deep recursion grow as the square of its depth.
	const longestKept = 4096
	kept := make([]string, t.Len(view))
	return func(id trial.ID) string {
		name := kept[id]
		if name == "" {
			if name = encode(t.RowName(view, id)); len(name) <= longestKept {
				kept[id] = name
			}
		}
		return name
	}
}

// appendNumber writes the fewest digits that read back as the same value, and
// keeps counts free of exponents.
func appendNumber(line []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case size < 1<<53 && value == math.Trunc(value):
		return strconv.AppendInt(line, int64(value), 10)
	case size < 1e-6 || size >= 1e21:
		return strconv.AppendFloat(line, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(line, value, 'f', -1, 64)
}
