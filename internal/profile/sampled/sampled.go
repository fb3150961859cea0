// Package sampled is how a trial holds what sampling found: which of its
// regions are sampled frames, how many samples there were, and the hot lines.
package sampled

import (
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/trial"
)

// AsideMetric holds the samples of a program whose open timers could not be seen.
const AsideMetric = "sampled CPU time"

// ServerKey is the metadata that marks a server's run, whose idle time is left out.
const ServerKey = "Server"

// Hide takes the sampled frames' values out of a trial, and gives their time back
// to the timers under which they hang. A call below such frames moves up to that timer.
func Hide(t *trial.Trial) error {
	if t.Shape != trial.FullTree {
		return nil
	}
	owners := make([]trial.ID, t.Len(trial.Tree)) // the path that each becomes, or the timer above it
	hidden := make([]bool, len(owners))
	for id := range trial.ID(len(owners)) {
		path := t.Path(id)
		hidden[id] = path.Parent != trial.None && classify.IsSampled(t.Region(path.Region))
	}
	if !slices.Contains(hidden, true) {
		return nil
	}
	// All is loaded before any path is added, since a loader knows only the paths of its file.
	columns, err := storedColumns(t)
	if err != nil {
		return err
	}
	for id := range trial.ID(len(owners)) {
		switch path := t.Path(id); {
		case hidden[id]:
			owners[id] = owners[path.Parent]
		case path.Parent == trial.None || owners[path.Parent] == path.Parent:
			owners[id] = id
		default:
			owners[id] = t.AddPath(owners[path.Parent], path.Region)
		}
	}
	for column, kind := range columns {
		for _, th := range t.Threads() {
			var moved trial.Row // it repeats ids, which the column then combines
			row := column.Row(th)
			for i, id := range row.IDs {
				if !hidden[id] || kind == trial.Exclusive {
					moved.IDs, moved.Values = append(moved.IDs, owners[id]), append(moved.Values, row.Values[i])
				}
			}
			column.SetRow(th, moved)
		}
	}
	for _, th := range t.Threads() {
		if th.Halt != nil && th.Halt.Path != trial.None {
			th.Halt.Path = owners[th.Halt.Path]
		}
	}
	remap.MoveEvents(t, owners)
	return giveBackLines(t, owners)
}

// storedColumns returns the tree's columns, to be changed, with the kind of each.
func storedColumns(t *trial.Trial) (map[*trial.Column]trial.Kind, error) {
	columns := map[*trial.Column]trial.Kind{}
	for _, metric := range append([]*trial.Metric{nil}, t.Metrics()...) {
		kinds := []trial.Kind{trial.Exclusive, trial.Inclusive}
		if metric == nil {
			kinds = []trial.Kind{trial.Calls, trial.Subroutines}
		}
		for _, kind := range kinds {
			if !t.Stores(trial.Tree, kind, metric) {
				continue
			}
			if _, err := t.Values(trial.Tree, kind, metric); err != nil {
				return nil, err
			}
			columns[t.Store(trial.Tree, kind, metric)] = kind
		}
	}
	return columns, nil
}
