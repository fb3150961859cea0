package paraver

import (
	"maps"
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
	r.addSilentThreads()
	for _, th := range slices.DeleteFunc(r.threads, func(th *thread) bool { return th == nil }) {
		th.charge(max(th.now, r.header.end))
		r.storeSamples(th)
		if statesAreRegions {
			r.addStateCells(th)
		}
		r.storeCells(th, time, counters)
	}
}

func (r *reducer) storeCells(th *thread, time *trial.Metric, counters []*trial.Metric) {
	add := func(kind trial.Kind, metric *trial.Metric, path trial.ID, value float64) {
		r.trial.Store(trial.Tree, kind, metric).Add(th.Thread, path, value)
	}
	for _, c := range th.cells {
		add(trial.Exclusive, time, c.path, r.seconds(c.ticks))
		add(trial.Calls, nil, c.path, float64(c.calls))
		add(trial.Subroutines, nil, c.path, 0)
		if parent := r.trial.Path(c.path).Parent; parent != trial.None {
			add(trial.Subroutines, nil, parent, float64(c.calls))
		}
		for i, reading := range c.counters {
			if reading.taken {
				add(trial.Exclusive, counters[i], c.path, reading.sum)
			}
		}
	}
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
	root := th.cells[0]
	for _, state := range slices.Sorted(maps.Keys(th.states)) {
		lengths := th.states[state]
		c := &cell{path: r.trial.AddPath(r.root, r.trial.AddRegion(r.names.state(state))), ticks: uint64(lengths.sum), calls: uint64(lengths.count)}
		root.ticks -= min(root.ticks, c.ticks)
		th.cells = append(th.cells, c)
	}
}
