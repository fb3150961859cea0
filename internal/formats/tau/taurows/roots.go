package taurows

import (
	"slices"

	"github.com/stint/stint/trial"
)

// roots works out the values of a whole tree's roots, for which TAU writes only
// a flat row: a root has what the paths that end in its region leave of that row.
type roots struct {
	trial     *trial.Trial
	paths     []trial.ID // by region: its root, or None
	outermost []bool
	left      []float64  // by path: scratch space for one row
	ids       []trial.ID // of the last row, shared when they come again
}

func addRoots(t *trial.Trial) {
	r := roots{trial: t, paths: rootPaths(t)}
	r.outermost, r.left = t.Outermost(), make([]float64, t.Len(trial.Tree))
	for _, th := range t.Threads() {
		r.fill(th, trial.Calls, nil)
		r.fill(th, trial.Subroutines, nil)
		for _, metric := range t.Metrics() {
			r.fill(th, trial.Exclusive, metric)
			r.fill(th, trial.Inclusive, metric)
		}
	}
}

// rootPaths also adds a root for each timer that no path names.
func rootPaths(t *trial.Trial) []trial.ID {
	paths := slices.Repeat([]trial.ID{trial.None}, t.Len(trial.Flat))
	named := make([]bool, len(paths))
	for id := range trial.ID(t.Len(trial.Tree)) {
		path := t.Path(id)
		named[path.Region] = true
		if path.Parent == trial.None {
			paths[path.Region] = id
		}
	}
	for region := range trial.ID(len(paths)) {
		if !named[region] && !t.Region(region).Repeats {
			paths[region] = t.AddPath(trial.None, region)
		}
	}
	return paths
}

func (r *roots) fill(th *trial.Thread, kind trial.Kind, metric *trial.Metric) {
	flat := r.trial.Store(trial.Flat, kind, metric).Row(th)
	column := r.trial.Store(trial.Tree, kind, metric)
	tree := column.Row(th)

	var found []trial.ID
	for i, region := range flat.IDs {
		if root := r.paths[region]; root != trial.None {
			found, r.left[root] = append(found, root), flat.Values[i]
		}
	}
	for i, id := range tree.IDs {
		root := r.paths[r.trial.Path(id).Region]
		if root != trial.None && (kind != trial.Inclusive || r.outermost[id]) {
			before := r.left[root]
			if r.left[root] -= tree.Values[i]; r.left[root] < rounding*before {
				r.left[root] = 0
			}
		}
	}
	slices.Sort(found)
	column.SetRow(th, r.merge(found, tree))
}

// merge returns a row with the roots put in their places.
func (r *roots) merge(found []trial.ID, tree trial.Row) trial.Row {
	n := len(found) + len(tree.IDs)
	row := trial.Row{IDs: make([]trial.ID, 0, n), Values: make([]float64, 0, n)}
	done := 0
	for _, root := range found {
		at, _ := slices.BinarySearch(tree.IDs, root)
		row.IDs = append(append(row.IDs, tree.IDs[done:at]...), root)
		row.Values = append(append(row.Values, tree.Values[done:at]...), r.left[root])
		done = at
	}
	row.IDs, row.Values = append(row.IDs, tree.IDs[done:]...), append(row.Values, tree.Values[done:]...)
	return share(row, &r.ids)
}
