package remap

import (
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// noAggregates stands where the threads' values cannot be added, and come from several trials.
type noAggregates struct{}

func (noAggregates) Total() trial.Row   { return trial.Row{} }
func (noAggregates) Mean(int) trial.Row { return trial.Row{} }

// partAggregates has a formula evaluated in the trial that it came from, for the threads that were taken.
type partAggregates struct {
	part *Part
	view trial.View
	from *trial.Column
}

func (a partAggregates) Total() trial.Row {
	row, _ := a.over(a.part.Only, aggregate.Sum)
	return row
}

func (a partAggregates) Mean(threads int) trial.Row {
	if a.part.hasAllThreads() {
		return a.renumber(a.from.Mean(threads))
	}
	row, _ := a.over(a.part.Only, aggregate.Mean)
	return row
}

// Over implements [aggregate.Formula].
func (a partAggregates) Over(s *aggregate.Set, mode aggregate.Mode) (trial.Row, bool) {
	return a.over(s.Threads(), mode)
}

func (a partAggregates) over(threads []*trial.Thread, mode aggregate.Mode) (trial.Row, bool) {
	row, ok := aggregate.Of(a.part.Trial, threads...).TryCombine(a.view, a.from, mode)
	return a.renumber(row), ok
}

func (a partAggregates) renumber(row trial.Row) trial.Row {
	return inOrder(translate(row, a.part.to[a.view], false))
}
