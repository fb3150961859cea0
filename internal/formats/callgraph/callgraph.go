// Package callgraph lays out the profiles that know each function's callers, but no whole call paths.
package callgraph

import "github.com/stint/stint/trial"

// Pair returns the path from a caller to a callee.
func Pair(t *trial.Trial, caller, callee trial.ID) trial.ID {
	t.Shape = trial.CutPaths
	return t.AddPath(t.AddPath(trial.None, caller), callee)
}

// TotalCallers gives the first half of each pair its function's totals, so that
// the tree view reads like gprof's call graph.
func TotalCallers(t *trial.Trial) {
	if t.Shape != trial.CutPaths {
		return
	}
	_, roots := t.Children()
	callers := make(map[trial.ID]trial.ID, len(roots))
	for _, path := range roots {
		callers[t.Path(path).Region] = path
	}
	total := func(kind trial.Kind, metric *trial.Metric) {
		if !t.Stores(trial.Flat, kind, metric) {
			return
		}
		flat, tree := t.Store(trial.Flat, kind, metric), t.Store(trial.Tree, kind, metric)
		for _, th := range t.Threads() {
			row := flat.Row(th)
			for i, region := range row.IDs {
				if path, calls := callers[region]; calls {
					tree.Add(th, path, row.Values[i])
				}
			}
		}
	}
	for _, metric := range t.Metrics() {
		total(trial.Exclusive, metric)
		total(trial.Inclusive, metric)
	}
	total(trial.Calls, nil)
	total(trial.Subroutines, nil)
}
