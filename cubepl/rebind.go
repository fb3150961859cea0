package cubepl

import (
	"math"
	"slices"
	"sync"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/trial"
)

// This file evaluates formulas in trials that were made from the one that defined them.

// postderived are the aggregates of a formula that also has values for merged call paths.
type postderived struct {
	aggregates
	scope *scope
	name  string
}

// Rebind implements [remap.Formula].
func (p postderived) Rebind(t *trial.Trial, merged func(*trial.Metric) remap.Loader) remap.Loader {
	there, _ := p.scope.rebound.Get(t, func() (*scope, error) { return p.scope.rebind(t, merged), nil })
	return func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		return there.load(there.report.find(p.name), view, kind)
	}
}

// rebind links the formulas anew, so that their init programs see t's call paths.
func (s *scope) rebind(t *trial.Trial, merged func(*trial.Metric) remap.Loader) *scope {
	e := &Evaluator{trial: t, origins: map[*trial.Metric]origin{}}
	for _, m := range t.Metrics() {
		if original := s.report.find(m.Name); original != nil {
			e.origins[m] = original.origin
		}
	}
	there := e.link(t.Metrics())
	for _, target := range there.report.targets { // t has only the listed metrics
		original := s.report.find(target.metric.Name)
		if !target.listed && original != nil && (!target.derived || target.kind != Postderived) {
			target.metric.Load = merged(s.metric(original))
		}
	}
	return there
}

// restored are the aggregates of values that were worked out elsewhere, in a file or in
// the trials that this one was cut or merged from, with the formula behind them.
type restored struct {
	held    trial.Aggregates
	formula func() aggregate.Formula // nil if it no longer gives those values
}

// restore lets a derived metric that came with values be evaluated for other sets of threads and paths.
func restore(m *trial.Metric, linked func() *scope) {
	stored := m.Load
	m.Load = func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		column, err := stored(view, kind)
		if err != nil || column == nil {
			return column, err
		}
		switch column.Aggregates.(type) {
		case nil, aggregates, postderived, restored:
			return column, nil
		}
		held := *column
		column.Aggregates = restored{held.Aggregates, sync.OnceValue(func() aggregate.Formula {
			// The trial may lack some metric or thread that the formula reads.
			s := linked()
			anew, err := s.load(s.report.byMetric[m], view, kind)
			if err != nil || anew == nil || !agree(&held, anew, s.report.trial.Threads()) {
				return nil
			}
			formula, _ := anew.Aggregates.(aggregate.Formula)
			return formula
		})}
		return column, nil
	}
}

// agree compares the threads' values, and the totals if there are any: merged trials have none.
func agree(held, anew *trial.Column, threads []*trial.Thread) bool {
	differs := func(th *trial.Thread) bool {
		return !within(held.Row(th), anew.Row(th)) || !within(anew.Row(th), held.Row(th))
	}
	return !slices.ContainsFunc(threads, differs) && within(held.Total(), anew.Total())
}

// within reports whether b has all of a's values that are not 0.
func within(a, b trial.Row) bool {
	for i, id := range a.IDs {
		if value, _ := b.At(id); math.Abs(value-a.Values[i]) > 1e-9*math.Abs(value) {
			return false
		}
	}
	return true
}

// known evaluates the formula only where no value is held.
func (r restored) known(of func(trial.Aggregates) trial.Row) trial.Row {
	if row := of(r.held); len(row.IDs) > 0 || r.formula() == nil {
		return row
	}
	return of(r.formula())
}

func (r restored) Total() trial.Row { return r.known(trial.Aggregates.Total) }

func (r restored) Mean(threads int) trial.Row {
	return r.known(func(a trial.Aggregates) trial.Row { return a.Mean(threads) })
}

// Over implements [aggregate.Formula].
func (r restored) Over(set *aggregate.Set, mode aggregate.Mode) (trial.Row, bool) {
	formula, live := r.held.(aggregate.Formula)
	if !live {
		formula = r.formula()
	}
	if formula == nil {
		return trial.Row{}, false
	}
	return formula.Over(set, mode)
}

// Rebind implements [remap.Formula].
func (r restored) Rebind(t *trial.Trial, merged func(*trial.Metric) remap.Loader) remap.Loader {
	if formula, ok := r.formula().(remap.Formula); ok {
		return formula.Rebind(t, merged)
	}
	return nil
}
