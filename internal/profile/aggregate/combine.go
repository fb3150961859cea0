package aggregate

import (
	"math"

	"github.com/stint/stint/trial"
)

// Values has one value for each row that some thread has. It may alias the trial.
type Values struct {
	trial.Row
	Zeros bool // the other rows are 0, and not absent
}

// Value returns a row's value, or NaN if it is absent.
func (v Values) Value(id trial.ID) float64 {
	if value, ok := v.At(id); ok || v.Zeros {
		return value
	}
	return math.NaN()
}

// A Formula is the Aggregates of a column that can be worked out for any set of threads.
type Formula interface {
	trial.Aggregates
	// Over returns false if what the formula refers to is no longer there.
	Over(s *Set, mode Mode) (trial.Row, bool)
}

// Combine returns the sum or the mean of a column over the set. A formula whose inputs
// the trial no longer has gives values only for one thread and for all.
func (s *Set) Combine(view trial.View, column *trial.Column, mode Mode) Values {
	row, ok := s.TryCombine(view, column, mode)
	return Values{row, ok && column.Zeros}
}

// TryCombine is Combine for those who must tell a formula that cannot be worked out from one without values.
func (s *Set) TryCombine(view trial.View, column *trial.Column, mode Mode) (trial.Row, bool) {
	formula, isFormula := column.Aggregates.(Formula)
	switch {
	case len(s.threads) == 1:
		return column.Row(s.threads[0]), true
	case column.Aggregates == nil && (s.index != nil || !s.isAll() || s.accumulated[column] != nil):
		return s.add(view, column, mode), true
	case s.isAll() && mode == Sum:
		return column.Total(), true
	case s.isAll():
		return column.Mean(len(s.threads)), true
	case isFormula:
		return formula.Over(s, mode)
	}
	return trial.Row{}, false
}

func (s *Set) add(view trial.View, column *trial.Column, mode Mode) (row trial.Row) {
	for id, stats := range s.accumulate(view, column) {
		if stats.Present == 0 {
			continue
		}
		value := stats.Sum / float64(len(s.threads))
		if mode == Sum {
			value = [...]float64{trial.Sum: stats.Sum, trial.Minimum: stats.Min, trial.Maximum: stats.Max}[column.Rule]
		}
		row.IDs, row.Values = append(row.IDs, trial.ID(id)), append(row.Values, value)
	}
	return row
}
