package cubepl

import (
	"math"
	"sync"

	"github.com/stint/stint/internal/base/memo"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

var absent = math.NaN()

// A scope gives out the values of a report's metrics.
type scope struct {
	report *report
	// standIns is set while an init program runs. The values that it sees of
	// derived metrics may yet change, so the trial must not keep them as theirs.
	standIns map[*target]*trial.Metric

	mu      sync.Mutex
	wholes  sync.Map // of wholeKey to float64
	rebound memo.Map[*trial.Trial, *scope]
}

// metric returns what the trial loads a target's columns by.
func (s *scope) metric(t *target) *trial.Metric {
	if !t.derived || t.listed && s.standIns == nil {
		return t.metric
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	m := t.metric
	if s.standIns != nil {
		if s.standIns[t] == nil {
			s.standIns[t] = &trial.Metric{Name: m.Name}
		}
		m = s.standIns[t]
	}
	if m.Load == nil {
		m.Load = func(view trial.View, kind trial.Kind) (*trial.Column, error) { return s.load(t, view, kind) }
	}
	return m
}

func (s *scope) column(t *target, view trial.View, kind trial.Kind) *trial.Column {
	if t.value == cubemodel.Void {
		return &trial.Column{Zeros: true}
	}
	column, err := s.report.trial.Values(view, kind, s.metric(t))
	check(err)
	return column
}

// load is the Load of a derived metric.
func (s *scope) load(t *target, view trial.View, kind trial.Kind) (column *trial.Column, err error) {
	defer catch(&err)
	check(t.err)
	t.warn(s.report.trial)
	own := map[Kind]trial.Kind{Postderived: kind, PrederivedExclusive: trial.Exclusive, PrederivedInclusive: trial.Inclusive}[t.kind]
	fullTree := s.report.trial.Shape == trial.FullTree
	switch {
	case view == trial.User:
	case t.value == cubemodel.Void:
		return &trial.Column{Zeros: true}, nil
	case t.kind == Postderived, kind == own && (view == trial.Tree || !fullTree):
		return s.newJob(t, t.programs[formulaPart], view, kind).column(), nil
	case fullTree && (t.aggregatesItself() || s.report.world.hasRepeats()):
		return s.reshaped(t, own, view, kind), nil
	}
	return nil, nil // the trial adds it up, if it can
}

type wholeKey struct {
	target *target
	kind   trial.Kind
}

// whole returns a metric's value for all root paths and all threads together.
func (s *scope) whole(t *target, kind trial.Kind) float64 {
	if known, ok := s.wholes.Load(wholeKey{t, kind}); ok {
		return known.(float64)
	}
	var result float64
	if t.derived {
		check(t.err)
	}
	switch {
	case t.value == cubemodel.Void:
	case t.derived && t.kind == Postderived && !t.aggregatesItself():
		result = s.newJob(t, t.programs[formulaPart], trial.Tree, kind).whole()
	default:
		result = s.sumOfRoots(t, kind)
	}
	s.wholes.Store(wholeKey{t, kind}, result)
	return result
}

// sumOfRoots takes every region for a root where there is no full tree.
func (s *scope) sumOfRoots(t *target, kind trial.Kind) float64 {
	tr, view := s.report.trial, trial.Tree
	counts := func(id trial.ID) bool { return tr.Path(id).Parent == trial.None && !s.report.world.repeats(id) }
	if tr.Shape != trial.FullTree {
		view, kind = trial.Flat, trial.Exclusive
		counts = func(id trial.ID) bool { return !tr.Region(id).Repeats }
	}
	column := s.column(t, view, kind)
	sum, total := newSum(column), column.Total()
	if t.programs[plusPart] != nil {
		sum.combine = s.combiner(t, plusPart)
	}
	for i, id := range total.IDs {
		if counts(id) {
			sum.add(total.Values[i])
		}
	}
	return sum.result()
}

// A sum combines the values that are present.
type sum struct {
	combine func(a, b float64) float64
	value   float64
	missing float64
}

func newSum(of *trial.Column) *sum { return &sum{of.Rule.Combine, absent, missingIn(of)} }

func (s *sum) add(x float64) { s.value = combinePresent(s.combine, s.value, x) }

func (s *sum) result() float64 {
	if math.IsNaN(s.value) {
		return s.missing
	}
	return s.value
}

func combinePresent(combine func(a, b float64) float64, a, b float64) float64 {
	switch {
	case math.IsNaN(a):
		return b
	case math.IsNaN(b):
		return a
	}
	return combine(a, b)
}

// missingIn returns what a cell that a column lacks counts as.
func missingIn(column *trial.Column) float64 {
	if column.Zeros {
		return 0
	}
	return absent
}
