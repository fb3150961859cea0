// Package sampled is how a trial holds what sampling found: which of its
// regions are sampled frames, how many samples there were, and the hot lines.
package sampled

import (
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// AsideMetric holds the samples of a program whose open timers could not be seen.
const AsideMetric = "sampled CPU time"

// ServerKey is the metadata that marks a server's run, whose idle time is left out.
const ServerKey = "Server"

// Hide takes the sampled frames' values out of a trial, and gives their time back
// to the timers under which they hang.
func Hide(t *trial.Trial) error {
	owners := make([]trial.ID, t.Len(trial.Tree)) // a path itself, or the timer above it
	found := false
	for id := range trial.ID(len(owners)) {
		owners[id] = id
		if path := t.Path(id); path.Parent != trial.None && classify.IsSampled(t.Region(path.Region)) {
			owners[id], found = owners[path.Parent], true
		}
	}
	if !found || t.Shape != trial.FullTree {
		return nil
	}
	for _, metric := range t.Metrics() {
		for _, kind := range []trial.Kind{trial.Exclusive, trial.Inclusive} {
			if !t.Stores(trial.Tree, kind, metric) {
				continue
			}
			if _, err := t.Values(trial.Tree, kind, metric); err != nil {
				return err
			}
			column := t.Store(trial.Tree, kind, metric)
			for _, th := range t.Threads() {
				column.SetRow(th, giveBack(column.Row(th), owners, kind))
			}
		}
	}
	return giveBackLines(t, owners)
}

// giveBack repeats ids, which the column then combines.
func giveBack(row trial.Row, owners []trial.ID, kind trial.Kind) (kept trial.Row) {
	for i, id := range row.IDs {
		if owners[id] == id || kind == trial.Exclusive {
			kept.IDs, kept.Values = append(kept.IDs, owners[id]), append(kept.Values, row.Values[i])
		}
	}
	return kept
}
