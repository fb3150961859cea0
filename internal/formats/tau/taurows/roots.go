package taurows

import (
	"runtime"
	"slices"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/trial"
)

// roots works out the values of a whole tree's roots, for which TAU writes only
// a flat row: a root has what the paths that end in its region leave of that row.
type roots struct {
	paths     []trial.ID // by region: its root, or None
	takesFrom []trial.ID // by path: the root of its region, or None
	outermost []bool
}

// A rootFiller works on some of the threads.
type rootFiller struct {
	*roots
	left        []float64 // by path: scratch space for one row
	found, next []trial.ID
	ids         []trial.ID // of the last row, shared when they come again
}

type columnPair struct {
	kind       trial.Kind
	flat, tree *trial.Column
}

func addRoots(t *trial.Trial) {
	r := roots{paths: rootPaths(t), outermost: t.Outermost()}
	for id := range trial.ID(t.Len(trial.Tree)) {
		r.takesFrom = append(r.takesFrom, r.paths[t.Path(id).Region])
	}
	pair := func(kind trial.Kind, metric *trial.Metric) columnPair {
		return columnPair{kind, t.Store(trial.Flat, kind, metric), t.Store(trial.Tree, kind, metric)}
	}
	pairs := []columnPair{pair(trial.Calls, nil), pair(trial.Subroutines, nil)}
	for _, metric := range t.Metrics() {
		pairs = append(pairs, pair(trial.Exclusive, metric), pair(trial.Inclusive, metric))
	}
	// The threads go in rounds, so that few have both their old rows and their new.
	const round = 1024
	fillers, rows := make([]rootFiller, min(runtime.GOMAXPROCS(0), len(t.Threads())/64+1)), make([]trial.Row, min(round, len(t.Threads()))*len(pairs))
	for i := range fillers {
		fillers[i] = rootFiller{roots: &r, left: make([]float64, t.Len(trial.Tree))}
	}
	for threads := range slices.Chunk(t.Threads(), round) {
		parallel.Do(len(fillers), func(f int) {
			for i := f * len(threads) / len(fillers); i < (f+1)*len(threads)/len(fillers); i++ {
				for p, pair := range pairs {
					rows[i*len(pairs)+p] = fillers[f].fill(pair.kind, pair.flat.Row(threads[i]), pair.tree.Row(threads[i]))
				}
			}
		})
		for i, th := range threads {
			for p, pair := range pairs {
				pair.tree.SetRow(th, rows[i*len(pairs)+p])
			}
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

// fill returns a thread's row of the tree with its roots.
func (r *rootFiller) fill(kind trial.Kind, flat, tree trial.Row) trial.Row {
	r.found = r.found[:0]
	for i, region := range flat.IDs {
		if root := r.paths[region]; root != trial.None {
			r.found, r.left[root] = append(r.found, root), flat.Values[i]
		}
	}
	for i, id := range tree.IDs {
		if root := r.takesFrom[id]; root != trial.None && (kind != trial.Inclusive || r.outermost[id]) {
			before := r.left[root]
			if r.left[root] -= tree.Values[i]; r.left[root] < rounding*before {
				r.left[root] = 0
			}
		}
	}
	slices.Sort(r.found)
	return r.merge(tree)
}

// merge returns a row with the roots that were found put in their places.
func (r *rootFiller) merge(tree trial.Row) trial.Row {
	ids, values, done := r.next[:0], make([]float64, 0, len(r.found)+len(tree.IDs)), 0
	for _, root := range r.found {
		at, _ := slices.BinarySearch(tree.IDs, root)
		ids = append(append(ids, tree.IDs[done:at]...), root)
		values = append(append(values, tree.Values[done:at]...), r.left[root])
		done = at
	}
	ids = append(ids, tree.IDs[done:]...)
	if r.next = ids; !slices.Equal(r.next, r.ids) {
		r.ids = slices.Clone(r.next)
	}
	return trial.Row{IDs: r.ids, Values: append(values, tree.Values[done:]...)}
}
