package tauwrite

import (
	"cmp"
	"errors"
	"iter"
	"math"
	"slices"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// A Table is a trial as all of TAU's formats hold it: one list of timers, in
// which a call path is a timer with "=>" in its name, and times in microseconds.
type Table struct {
	Metrics []string
	Timers  []Timer
	Events  []string // by user event id
	Dropped []string // a sentence for each thing that TAU cannot hold
	// Uncounted says that Rows has given a call to a row whose calls the source
	// lacks, since TAU's tools hide a row with none.
	Uncounted bool

	trial   *trial.Trial
	metrics []*trial.Metric
	byName  map[string]int
	views   []view
}

// A Timer is a region or a call path.
type Timer struct {
	Name   string
	Groups []string
}

// A Row is what one thread has for one timer.
type Row struct {
	Timer                int
	Calls, Subroutines   float64
	Exclusive, Inclusive []float64 // by metric
}

// A view holds the columns of the flat or the tree view.
type view struct {
	which   trial.View
	timers  []int           // by row id; -1 for a row that is not written
	columns []*trial.Column // calls, subroutines, then each metric's exclusive and inclusive
}

// NewTable lists the given metrics of a trial. If keep is not nil, only the
// flat rows of the regions that it accepts are listed.
func NewTable(t *trial.Trial, metrics []*trial.Metric, keep func(*trial.Region) bool) (*Table, error) {
	if len(metrics) == 0 {
		return nil, errors.New("TAU's formats need at least one metric")
	}
	table := &Table{trial: t, metrics: metrics, byName: map[string]int{}}
	table.nameMetrics()
	regions := table.nameRegions(keep)
	if err := table.addView(trial.Flat, regions); err != nil {
		return nil, err
	}
	if keep == nil && t.Shape != trial.FlatList {
		if err := table.addView(trial.Tree, table.namePaths(regions)); err != nil {
			return nil, err
		}
	}
	for id := range trial.ID(t.Len(trial.User)) {
		table.Events = append(table.Events, table.oneLine(t.RowName(trial.User, id)))
	}
	if t.Incomplete {
		table.Drop("TAU cannot say that the run is incomplete, or where its threads stopped")
	}
	return table, nil
}

// Drop notes, once, something that the output does not hold.
func (table *Table) Drop(sentence string) {
	if !slices.Contains(table.Dropped, sentence) {
		table.Dropped = append(table.Dropped, sentence)
	}
}

func (table *Table) addView(which trial.View, timers []int) error {
	v := view{which: which, timers: timers}
	var failure error
	values := func(which trial.View, kind trial.Kind, metric *trial.Metric) *trial.Column {
		column, err := table.trial.Values(which, kind, metric)
		failure = cmp.Or(failure, err)
		return cmp.Or(column, &trial.Column{})
	}
	subroutines := values(which, trial.Subroutines, nil)
	if subroutines.Empty() && table.trial.Shape == trial.FullTree {
		subroutines = countSubroutines(table.trial, which, values(trial.Tree, trial.Calls, nil))
	}
	v.columns = append(v.columns, values(which, trial.Calls, nil), subroutines)
	for _, metric := range table.metrics {
		exclusive, inclusive := values(which, trial.Exclusive, metric), values(which, trial.Inclusive, metric)
		if exclusive.Empty() != inclusive.Empty() {
			table.Drop("where a metric has only exclusive or only inclusive values, they are written as both")
			if exclusive.Empty() {
				exclusive = inclusive
			}
			inclusive = exclusive
		}
		v.columns = append(v.columns, exclusive, inclusive)
	}
	table.views = append(table.views, v)
	return failure
}

// countSubroutines adds up the calls of each row's children, since TAU has no way
// to leave the column empty.
func countSubroutines(t *trial.Trial, which trial.View, calls *trial.Column) *trial.Column {
	var column trial.Column
	for _, th := range t.Threads() {
		row := calls.Row(th)
		for i, id := range row.IDs {
			path := t.Path(id)
			switch {
			case path.Parent == trial.None, t.Region(path.Region).Repeats:
			case which == trial.Flat:
				column.Add(th, t.Path(path.Parent).Region, row.Values[i])
			default:
				column.Add(th, path.Parent, row.Values[i])
			}
		}
	}
	return &column
}

// Rows returns a thread's rows in order of timer. An absent value becomes 0.
func (table *Table) Rows(th *trial.Thread) []Row {
	return table.RowsOf(func(_ trial.View, column *trial.Column) trial.Row { return column.Row(th) })
}

// RowsOf is Rows for any choice of each column's values, such as their mean over threads.
func (table *Table) RowsOf(choose func(trial.View, *trial.Column) trial.Row) []Row {
	var rows []Row
	places := map[int]int{}
	for _, v := range table.views {
		for c, column := range v.columns {
			cells := choose(v.which, column)
			for i, id := range cells.IDs {
				timer := v.timers[id]
				if timer < 0 {
					continue
				}
				place, ok := places[timer]
				if !ok {
					place, places[timer] = len(rows), len(rows)
					rows = append(rows, table.newRow(timer, c > 0 && !v.columns[0].Zeros))
				}
				table.add(&rows[place], c, cells.Values[i])
			}
		}
	}
	for _, row := range rows {
		row.dropRounding()
		if min(slices.Min(row.Exclusive), slices.Min(row.Inclusive)) < 0 {
			table.Drop("negative values are written, but ParaProf may read them as 0")
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return a.Timer - b.Timer })
	return rows
}

// dropRounding clears what is left below 0 of an exclusive value that was found
// by subtraction: ParaProf calls a file with a negative value corrupt.
func (row Row) dropRounding() {
	for m, value := range row.Exclusive {
		if value < 0 && -value < 1e-9*row.Inclusive[m] {
			row.Exclusive[m] = 0
		}
	}
}

func (table *Table) newRow(timer int, uncounted bool) Row {
	n := len(table.metrics)
	values := make([]float64, 2*n)
	row := Row{Timer: timer, Exclusive: values[:n], Inclusive: values[n:]}
	if uncounted {
		row.Calls, table.Uncounted = 1, true
		table.Drop("a row whose calls were not counted is given 1, since TAU hides rows with none")
	}
	return row
}

func (table *Table) add(row *Row, column int, value float64) {
	metric := column/2 - 1
	if metric >= 0 && table.metrics[metric].Unit == trial.Seconds {
		value = microseconds(value)
	}
	switch {
	case column == 0:
		row.Calls += value
	case column == 1:
		row.Subroutines += value
	case column%2 == 0:
		row.Exclusive[metric] += value
	default:
		row.Inclusive[metric] += value
	}
}

// microseconds gives back exactly the whole number that a time was read as.
func microseconds(seconds float64) float64 {
	if whole := math.Round(seconds * 1e6); whole/1e6 == seconds {
		return whole
	}
	return seconds * 1e6
}

// Samples yields a thread's user events. A statistic that the source lacks becomes 0.
func (table *Table) Samples(th *trial.Thread) iter.Seq2[int, trial.Samples] {
	return func(yield func(int, trial.Samples) bool) {
		for id, s := range aggregate.ThreadSamples(table.trial, th) {
			for _, field := range []*float64{&s.Count, &s.Min, &s.Max, &s.Mean, &s.SumSqr} {
				if math.IsNaN(*field) {
					*field = 0
					table.Drop("statistics that a user event lacks are written as 0")
				}
			}
			if !yield(int(id), s) {
				return
			}
		}
	}
}
