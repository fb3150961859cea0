package paraver

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// finish closes what is still open at the end time, and moves the cells into the trial.
func (r *reducer) finish() {
	t := r.trial
	t.Metadata["Date"] = r.header.date
	time := t.AddMetric(timeMetric)
	counters := make([]*trial.Metric, len(r.counters))
	for i, kind := range r.counters {
		name, description := r.names.counter(kind)
		counters[i] = t.AddMetric(trial.Metric{Name: name, Unit: trial.Count, Description: description})
	}
	statesAreRegions := len(r.regions) == 0
	for _, th := range slices.DeleteFunc(r.threads, func(th *thread) bool { return th == nil }) {
		th.charge(max(th.now, r.header.end))
		r.visits.endFrom(th, 0)
		r.visits.flush()
		r.storeSamples(th)
		if statesAreRegions {
			r.addStateCells(th)
		}
		r.storeCells(th, time, counters)
	}
}

// storeCells sorts the cells once, for all columns.
func (r *reducer) storeCells(th *thread, time *trial.Metric, counters []*trial.Metric) {
	slices.SortFunc(th.cells, func(a, b *cell) int { return cmp.Compare(a.path, b.path) })
	paths, subroutines := make([]trial.ID, len(th.cells)), make([]float64, len(th.cells))
	for i, c := range th.cells {
		paths[i] = c.path
		if parent, found := slices.BinarySearch(paths[:i], r.trial.Path(c.path).Parent); found {
			subroutines[parent] += float64(c.calls)
		}
	}
	store := func(kind trial.Kind, metric *trial.Metric, valueOf func(*cell) float64) {
		row := trial.Row{IDs: paths, Values: make([]float64, 0, len(paths))}
		for _, c := range th.cells {
			if value := valueOf(c); !math.Signbit(value) {
				row.Values = append(row.Values, value)
			}
		}
		if len(row.Values) < len(paths) {
			row.IDs, row.Values = make([]trial.ID, 0, len(row.Values)), slices.Clone(row.Values)
			for _, c := range th.cells {
				if !math.Signbit(valueOf(c)) {
					row.IDs = append(row.IDs, c.path)
				}
			}
		}
		r.trial.Store(trial.Tree, kind, metric).SetRow(th.Thread, row)
	}
	r.trial.Store(trial.Tree, trial.Subroutines, nil).SetRow(th.Thread, trial.Row{IDs: paths, Values: subroutines})
	store(trial.Exclusive, time, func(c *cell) float64 { return r.seconds(c.ticks) })
	store(trial.Calls, nil, func(c *cell) float64 { return float64(c.calls) })
	used := slices.MaxFunc(th.cells, func(a, b *cell) int { return cmp.Compare(len(a.counters), len(b.counters)) })
	for i := range used.counters {
		store(trial.Exclusive, counters[i], func(c *cell) float64 { return c.reading(i) })
	}
	th.cellTable = cellTable{}
}

// storeSamples makes user events of the states, since they overlap the regions.
func (r *reducer) storeSamples(th *thread) {
	store := func(name string, t eventStats, divisor float64) {
		r.trial.AddSamples(th.Thread, r.trial.AddUserEvent(name), trial.Samples{
			Count: t.count, Min: t.low / divisor, Max: t.high / divisor, Mean: t.sum / t.count / divisor, SumSqr: t.sumSqr / (divisor * divisor),
		})
	}
	for _, state := range slices.Sorted(maps.Keys(th.states)) {
		store("State : "+r.names.state(state), *th.states[state], r.header.perSecond)
	}
	if th.messages.count > 0 {
		store("Message size sent", th.messages, 1)
	}
}

// addStateCells divides the root's time among the states, for a trace that has no regions.
func (r *reducer) addStateCells(th *thread) {
	root := th.at(r.root, 0)
	for _, state := range slices.Sorted(maps.Keys(th.states)) {
		lengths := th.states[state]
		c := th.at(r.statePath(state), 0)
		c.ticks, c.calls = c.ticks+uint64(lengths.sum), c.calls+uint64(lengths.count)
		root.ticks -= min(root.ticks, uint64(lengths.sum))
	}
}

func (r *reducer) statePath(state uint64) trial.ID {
	return r.trial.AddPath(r.root, r.trial.AddRegion(r.names.state(state)))
}
