package report

import (
	"cmp"
	"math"

	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/trial"
)

var absent = math.NaN()

// A scope is the threads that one table covers: a single one, or all together.
type scope struct {
	thread  *trial.Thread   // nil for all
	combine tabular.Threads // Sum or Mean, for all
	count   int             // of all
}

func (r *report) scopes(usual tabular.Threads) []scope {
	threads := r.Only
	if all := r.t.Threads(); len(threads) == 0 {
		if r.Threads != tabular.Each && len(all) > 1 {
			return []scope{{combine: cmp.Or(r.Threads, usual), count: len(all)}}
		}
		threads = all
	}
	scopes := make([]scope, len(threads))
	for i, th := range threads {
		scopes[i].thread = th
	}
	return scopes
}

// A series is one value for each row of a table.
type series struct {
	trial.Row
	zeros bool
}

// series leaves all combining of threads to the column, since a derived metric
// is not the sum of its threads' values.
func (s scope) series(t *trial.Trial, column *trial.Column) series {
	switch {
	case s.thread != nil: // which may be that of a trial from which t was made
		return series{column.Row(t.Thread(s.thread.ID)), column.Zeros}
	case s.combine == tabular.Sum:
		return series{column.Total(), column.Zeros}
	}
	return series{column.Mean(s.count), column.Zeros}
}

func (s series) at(id trial.ID) float64 {
	if value, ok := s.At(id); ok || s.zeros {
		return value
	}
	return absent
}

// A spread is how one row's value differs between threads.
type spread struct {
	min, max float64
	largest  *trial.Thread // the first that has the max
	threads  int           // those that have a value of their own
}

func spreads(t *trial.Trial, view trial.View, column *trial.Column) []spread {
	all := make([]spread, t.Len(view))
	for _, th := range t.Threads() {
		row := column.Row(th)
		for i, id := range row.IDs {
			s, value := &all[id], row.Values[i]
			if s.threads == 0 || value > s.max {
				s.max, s.largest = value, th
			}
			if s.threads == 0 || value < s.min {
				s.min = value
			}
			s.threads++
		}
	}
	for id, count := 0, len(t.Threads()); id < len(all); id++ {
		switch s := &all[id]; {
		case column.Zeros && s.threads < count:
			s.min, s.max = min(s.min, 0), max(s.max, 0)
		case s.threads == 0:
			s.min, s.max = absent, absent
		}
	}
	return all
}
