package taupprof

import (
	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/trial"
)

// This file holds what differs for a formula, whose values must not be added as pprof adds all others.

// mergeNamesakes makes one row of the call paths that TAU would give one name, such as
// two call sites, so that the formula is evaluated for them together.
func mergeNamesakes(t *trial.Trial) *trial.Trial {
	if t.Shape != trial.FullTree {
		return t
	}
	merged, changed := remap.New(t, trial.FullTree), false
	for id := range trial.ID(t.Len(trial.Tree)) {
		path, parent := t.Path(id), trial.None
		if path.Parent != trial.None {
			parent = merged.To[path.Parent]
		}
		region, _ := t.FindRegion(t.Region(path.Region).Name)
		merged.To[id] = merged.AddPath(parent, region)
		changed = changed || merged.To[id] != id || region != path.Region
	}
	if !changed {
		return t
	}
	return merged.Finish(merged.To)
}

// evaluate returns the table of a formula for some threads together. Timers has the
// report's number for each of the source's timers, or -1.
func evaluate(source *tauwrite.Table, timers []int, threads *aggregate.Set, mode aggregate.Mode) *table {
	var result table
	combine := func(view trial.View, column *trial.Column) trial.Row { return threads.Combine(view, column, mode).Row }
	for _, values := range source.RowsOf(combine) {
		if timers[values.Timer] >= 0 {
			result.rows = append(result.rows, rowOf(timers[values.Timer], values))
			result.whole = max(result.whole, values.Inclusive[0])
		}
	}
	return &result
}
