package cubepl

import (
	"math"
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

// restored are the aggregates that a file holds for all threads, with the formula behind them.
type restored struct {
	trial.Aggregates
	formula func() aggregate.Formula // nil if it no longer gives the file's values
}

// restore lets a derived metric whose values were stored be evaluated for other sets of threads and paths.
func restore(m *trial.Metric, linked func() *scope) {
	stored := m.Load
	m.Load = func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		column, err := stored(view, kind)
		if err != nil || column == nil || column.Aggregates == nil {
			return column, err
		}
		if _, live := column.Aggregates.(aggregate.Formula); live {
			return column, nil
		}
		held := column.Aggregates
		column.Aggregates = restored{held, sync.OnceValue(func() aggregate.Formula {
			// The file may have been written without some metric that the formula reads.
			s := linked()
			anew, err := s.load(s.report.byMetric[m], view, kind)
			if err != nil || anew == nil || !agree(held.Total(), anew.Total()) {
				return nil
			}
			formula, _ := anew.Aggregates.(aggregate.Formula)
			return formula
		})}
		return column, nil
	}
}

func agree(stored, anew trial.Row) bool {
	for i, id := range stored.IDs {
		if value, _ := anew.At(id); math.Abs(value-stored.Values[i]) > 1e-9*math.Abs(value) {
			return false
		}
	}
	return len(stored.IDs) > 0
}

// Over implements [aggregate.Formula].
func (r restored) Over(set *aggregate.Set, mode aggregate.Mode) (trial.Row, bool) {
	if r.formula() == nil {
		return trial.Row{}, false
	}
	return r.formula().Over(set, mode)
}

// Rebind implements [remap.Formula].
func (r restored) Rebind(t *trial.Trial, merged func(*trial.Metric) remap.Loader) remap.Loader {
	if formula, ok := r.formula().(remap.Formula); ok {
		return formula.Rebind(t, merged)
	}
	return nil
}
