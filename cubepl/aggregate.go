package cubepl

import (
	"math"
	"slices"
	"sync"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// aggregates combine the threads of a column that cannot be added up.
type aggregates struct {
	total func() trial.Row
	of    func(selection) trial.Row
}

// Total hands out a copy, as Column.Total does.
func (a aggregates) Total() trial.Row {
	row := a.total()
	return trial.Row{IDs: row.IDs, Values: slices.Clone(row.Values)}
}

func (a aggregates) Mean(threads int) trial.Row { return a.of(selection{mean: threads}) }

// Over implements [aggregate.Formula].
func (a aggregates) Over(set *aggregate.Set, mode aggregate.Mode) (trial.Row, bool) {
	return a.of(selectionOf(set, mode)), true
}

// newAggregates turns a fault into a warning and absent values, since Total and Mean cannot fail.
func (s *scope) newAggregates(t *target, of func(selection) trial.Row) aggregates {
	guarded := func(selected selection) trial.Row {
		var err error
		defer func() {
			if err != nil {
				s.report.trial.Warn("metric %s has no values for all threads together: %v", t.metric.Name, err)
			}
		}()
		defer catch(&err)
		return of(selected)
	}
	return aggregates{sync.OnceValue(func() trial.Row { return guarded(selection{}) }), guarded}
}

func (j *job) addAggregates(column *trial.Column) {
	plain := *column
	together := j.newAggregates(j.target, func(of selection) trial.Row {
		switch {
		case j.target.programs[aggregatePart] == nil:
			return j.newWorker().row(of)
		case of.mean > 0:
			return of.combine(j.view, &plain)
		}
		return j.foldThreads(&plain, of)
	})
	switch {
	case j.target.kind == Postderived:
		column.Aggregates = postderived{together, j.scope, j.target.metric.Name}
	case j.target.programs[aggregatePart] != nil:
		column.Aggregates = together
	}
}

// foldThreads applies the aggr expression. As in Cube, it starts from 0.
func (j *job) foldThreads(column *trial.Column, of selection) trial.Row {
	combine, ids, threads := j.combiner(j.target, aggregatePart), of.combine(j.view, column).IDs, j.report.trial.Threads()
	if of.some != nil {
		threads = of.some.Threads()
	}
	result := make([]float64, len(ids))
	var buffer []float64
	for _, th := range threads {
		for i, x := range gather(column.Row(th), ids, missingIn(column), &buffer) {
			result[i] = combinePresent(combine, result[i], x)
		}
	}
	return present(ids, result)
}

func (t *target) aggregatesItself() bool {
	return t.programs[aggregatePart] != nil || t.kind != Postderived && (t.programs[plusPart] != nil || t.programs[minusPart] != nil)
}

// combiner returns an aggregation expression, or what it replaces, for use by one goroutine.
func (s *scope) combiner(t *target, part string) func(a, b float64) float64 {
	p := t.programs[part]
	switch {
	case p == nil && part == minusPart:
		return subtract
	case p == nil:
		return trial.Sum.Combine
	}
	m := s.newJob(t, p, trial.Tree, trial.Inclusive).newMachine()
	return func(a, b float64) float64 {
		m.refill()
		m.arguments = [2]float64{a, b}
		return p.run(m).number
	}
}

// reshaped derives a column of a prederived metric from the one that its formula
// gives, where the trial's plain sums will not do: for the metric's own plus and
// minus, or for paths that repeat others. As in Cube, threads are combined first.
func (s *scope) reshaped(t *target, own trial.Kind, view trial.View, kind trial.Kind) *trial.Column {
	source, tr := s.column(t, trial.Tree, own), s.report.trial
	newReshaper := func() func(trial.Row) trial.Row {
		r := &reshaper{world: s.report.world, plus: s.combiner(t, plusPart), minus: s.combiner(t, minusPart)}
		return func(row trial.Row) trial.Row { return r.reshape(row, missingIn(source), own, view, kind) }
	}
	column, reshape := &trial.Column{}, newReshaper()
	for _, th := range tr.Threads() {
		column.SetRow(th, reshape(source.Row(th)))
	}
	if !t.aggregatesItself() {
		return column
	}
	column.Aggregates = s.newAggregates(t, func(of selection) trial.Row { return newReshaper()(of.combine(trial.Tree, source)) })
	return column
}

type reshaper struct {
	*world
	plus, minus func(a, b float64) float64
}

func (r *reshaper) reshape(row trial.Row, missing float64, own trial.Kind, view trial.View, kind trial.Kind) trial.Row {
	paths, children := r.rowsOf(trial.Tree), r.parts()
	values := slices.Clone(gather(row, paths, missing, new([]float64)))
	switch {
	case own == kind:
	case kind == trial.Inclusive:
		for _, id := range slices.Backward(paths) {
			values[id] = r.fold(values[id], values, children[id])
		}
	default:
		for _, id := range paths {
			if below := r.fold(absent, values, children[id]); !math.IsNaN(values[id]) && !math.IsNaN(below) {
				values[id] = r.minus(values[id], below)
			}
		}
	}
	if view == trial.Tree {
		return present(paths, values)
	}
	regions := r.rowsOf(trial.Flat)
	flat := make([]float64, len(regions))
	for i, region := range regions {
		callers := r.pathsOf()[region]
		if kind == trial.Inclusive {
			callers = slices.DeleteFunc(slices.Clone(callers), func(id trial.ID) bool { return !r.outermost()[id] })
		}
		flat[i] = r.fold(absent, values, callers)
	}
	return present(regions, flat)
}

func (r *reshaper) fold(start float64, values []float64, ids []trial.ID) float64 {
	for _, id := range ids {
		start = combinePresent(r.plus, start, values[id])
	}
	return start
}
