// Package stacks presents any trial as weighted stacks, for the writers of
// formats that hold nothing else.
package stacks

import (
	"fmt"
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// Stacks are the rows of a view whose exclusive values add up to the whole: the
// call paths of a full tree, or else the regions, each a stack of one frame.
type Stacks struct {
	Weights []Weights // those of the metrics that stacks can hold
	Dropped []string

	trial *trial.Trial
	view  trial.View
}

// Weights are one metric's exclusive values.
type Weights struct {
	Metric *trial.Metric
	Column *trial.Column
}

// Of returns the stacks of a trial, with as many of the metrics as they can hold.
func Of(t *trial.Trial, metrics []*trial.Metric) (*Stacks, error) {
	s, err := Exclusive(t, metrics)
	if err != nil {
		return nil, err
	}
	if t.Shape == trial.CutPaths {
		s.Dropped = slices.Insert(s.Dropped, 0, "call paths are left out, since the source has only parts of them: each region is a stack of its own")
	}
	if s.view == trial.Flat && t.Stores(trial.Flat, trial.Inclusive, s.Weights[0].Metric) {
		s.Drop("inclusive values are left out, since the source has no whole stacks")
	}
	return s, nil
}

// Exclusive is [Of] for a format that has its own place for callers and inclusive values.
func Exclusive(t *trial.Trial, metrics []*trial.Metric) (*Stacks, error) {
	s := &Stacks{trial: t, view: trial.Flat}
	if t.Shape == trial.FullTree {
		s.view = trial.Tree
	}
	if t.Len(trial.User) > 0 {
		s.Drop("user events are left out")
	}
	for _, metric := range metrics {
		column, err := t.Values(s.view, trial.Exclusive, metric)
		switch {
		case err != nil:
			return nil, err
		case metric.Hidden && len(metrics) > 1:
		case metric.Rule != trial.Sum || column.Empty():
			s.Drop("the metric %s is left out, since it has no exclusive values that add up", metric.Name)
		default:
			s.Weights = append(s.Weights, Weights{metric, column})
		}
	}
	if len(s.Weights) == 0 {
		return nil, fmt.Errorf("none of the %d metrics has exclusive values that add up, which stacks need", len(metrics))
	}
	return s, nil
}

// PutMainFirst moves the trial's default metric to the front of the weights, if it is among them.
func (s *Stacks) PutMainFirst() {
	usual := s.trial.DefaultMetric()
	if i := slices.IndexFunc(s.Weights, func(w Weights) bool { return w.Metric == usual }); i > 0 {
		s.Weights = slices.Concat(s.Weights[i:i+1], s.Weights[:i], s.Weights[i+1:])
	}
}

// One picks the weights for a format that holds one metric and no calls, and notes what that leaves out.
func (s *Stacks) One() (Weights, error) {
	if s.PutMainFirst(); len(s.Weights) > 1 {
		s.Drop("every metric but %s is left out", s.Weights[0].Metric.Name)
	}
	calls, err := s.Calls()
	if err == nil && !calls.Empty() {
		s.Drop("call counts are left out")
	}
	return s.Weights[0], err
}

// Drop records one more thing that is not written.
func (s *Stacks) Drop(format string, args ...any) {
	s.Dropped = append(s.Dropped, fmt.Sprintf(format, args...))
}

// Calls returns the call counts of the stacks.
func (s *Stacks) Calls() (*trial.Column, error) { return s.trial.Values(s.view, trial.Calls, nil) }

// Frames appends the regions of a stack, leaf first. It appends none for a stack
// whose weight is already a part of another's.
func (s *Stacks) Frames(regions []trial.ID, stack trial.ID) []trial.ID {
	leaf := trial.Path{Parent: trial.None, Region: stack}
	if s.view == trial.Tree {
		leaf = s.trial.Path(stack)
	}
	if s.trial.Region(leaf.Region).Repeats {
		return regions
	}
	regions = append(regions, leaf.Region)
	for up := leaf.Parent; up != trial.None; up = s.trial.Path(up).Parent {
		regions = append(regions, s.trial.Path(up).Region)
	}
	return regions
}

// Weight converts a value to what is written: times become whole nanoseconds.
func (w Weights) Weight(value float64) float64 {
	if w.Metric.Unit == trial.Seconds {
		return math.Round(value * 1e9)
	}
	return value
}
