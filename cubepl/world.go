package cubepl

import (
	"slices"
	"strconv"
	"sync"

	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

// A world is a trial as formulas see it. Each table is made when first needed.
//
// Where a trial's paths are cut, its flat rows cannot be added up from them. Each
// region is then also a call path of its own, numbered after the real ones, so
// that a mask over call paths covers both views.
type world struct {
	trial   *trial.Trial
	metrics []*target // by id, with nil for gaps
	listed  []*target
	arrays  map[string]*array // the predefined ones that programs use

	children   func() [][]trial.ID // by path
	parts      func() [][]trial.ID // by path, of a full tree
	pathsOf    func() [][]trial.ID // by region
	roots      func() []trial.ID
	outermost  func() []bool
	rows       [2]func() []trial.ID // by view
	classes    func() []cubemodel.Class
	plainNames func() map[string]string
	system     func() *cubemodel.System
	locationOf func() map[*trial.Thread]*cubemodel.Element
	below      func() [][]*trial.Thread // by system id
}

func newWorld(t *trial.Trial, metrics []*target) *world {
	w := &world{trial: t, listed: metrics, metrics: numberMetrics(metrics), arrays: map[string]*array{}}
	w.children = sync.OnceValue(func() [][]trial.ID {
		return w.groupPaths(w.pathCount(), func(p trial.Path) trial.ID { return p.Parent })
	})
	w.pathsOf = sync.OnceValue(func() [][]trial.ID {
		return w.groupPaths(t.Len(trial.Flat), func(p trial.Path) trial.ID { return p.Region })
	})
	w.roots = sync.OnceValue(func() []trial.ID {
		return idsWhere(w.pathCount(), func(id trial.ID) bool { return w.path(int(id)).Parent == trial.None })
	})
	w.parts = sync.OnceValue(w.findParts)
	w.outermost = sync.OnceValue(t.Outermost)
	w.rows[trial.Tree] = sync.OnceValue(func() []trial.ID { return idsWhere(t.Len(trial.Tree), func(trial.ID) bool { return true }) })
	w.rows[trial.Flat] = sync.OnceValue(func() []trial.ID { return idsWhere(t.Len(trial.Flat), w.isCalled) })
	w.classify()
	w.system = sync.OnceValue(func() *cubemodel.System { return cubemodel.NewSystem(t) })
	w.locationOf = sync.OnceValue(w.findLocations)
	w.below = sync.OnceValue(w.findThreads)
	return w
}

// numberMetrics keeps the ids of a file, and gives the other metrics the next ones.
func numberMetrics(metrics []*target) (byID []*target) {
	const highest = 1 << 16
	var unnumbered []*target
	for _, t := range metrics {
		id, err := strconv.Atoi(t.metric.Attributes[cubemodel.ID])
		if err != nil || id < 0 || id > highest || id < len(byID) && byID[id] != nil {
			unnumbered = append(unnumbered, t)
			continue
		}
		byID = extend(byID, max(len(byID), id+1))
		byID[id], t.id = t, id
	}
	for _, hidden := range []bool{false, true} {
		for _, t := range unnumbered {
			if t.metric.Hidden == hidden {
				t.id, byID = len(byID), append(byID, t)
			}
		}
	}
	return byID
}

func idsWhere(count int, wanted func(trial.ID) bool) []trial.ID {
	ids := make([]trial.ID, 0, count)
	for id := range trial.ID(count) {
		if wanted(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (w *world) groupPaths(groups int, groupOf func(trial.Path) trial.ID) [][]trial.ID {
	paths := make([][]trial.ID, groups)
	for id := range w.pathCount() {
		if group := groupOf(w.path(id)); group != trial.None {
			paths[group] = append(paths[group], trial.ID(id))
		}
	}
	return paths
}

// rowsOf returns the rows that can have values.
func (w *world) rowsOf(view trial.View) []trial.ID { return w.rows[view]() }

// isCalled is false for the many regions that a CUBE file only defines.
func (w *world) isCalled(region trial.ID) bool {
	return len(w.pathsOf()[region]) > 0 || w.trial.Metadata[cubemodel.Own+"version"] == ""
}

// repeats reports whether a path's values are also in another's, as TAU's samples are in their timer's.
func (w *world) repeats(path trial.ID) bool { return w.trial.Region(w.trial.Path(path).Region).Repeats }

func (w *world) hasRepeats() bool { return slices.ContainsFunc(w.rowsOf(trial.Tree), w.repeats) }

// findParts returns the children that each path's inclusive value holds.
func (w *world) findParts() [][]trial.ID {
	parts := slices.Clone(w.children())
	for id, children := range parts {
		if !w.repeats(trial.ID(id)) {
			parts[id] = slices.DeleteFunc(slices.Clone(children), w.repeats)
		}
	}
	return parts
}

func (w *world) pathCount() int {
	if w.trial.Shape == trial.CutPaths {
		return w.trial.Len(trial.Tree) + w.trial.Len(trial.Flat)
	}
	return w.trial.Len(trial.Tree)
}

func (w *world) path(id int) trial.Path {
	if beyond := id - w.trial.Len(trial.Tree); beyond >= 0 {
		return trial.Path{Parent: trial.None, Region: trial.ID(beyond)}
	}
	return w.trial.Path(trial.ID(id))
}

func (w *world) rowOfPath(id int) (view trial.View, row trial.ID, found bool) {
	if beyond := id - w.trial.Len(trial.Tree); beyond >= 0 {
		return trial.Flat, trial.ID(beyond), id < w.pathCount()
	}
	return trial.Tree, trial.ID(id), id >= 0
}

func (w *world) classify() {
	plain := map[string]string{}
	w.classes = sync.OnceValue(func() []cubemodel.Class {
		classes := make([]cubemodel.Class, w.trial.Len(trial.Flat))
		for id := range classes {
			region := w.trial.Region(trial.ID(id))
			class := cubemodel.ClassOf(region)
			if classes[id] = class; class.IsLibraryCall() && class.Function != region.Name {
				plain[region.Name] = class.Function
			}
		}
		return classes
	})
	w.plainNames = func() map[string]string {
		w.classes()
		return plain
	}
}

// sameName lets a library call equal its plain name, whatever the tool made of
// that, so that a formula written for "MPI_Barrier" finds TAU's "MPI_Barrier()".
func (w *world) sameName(equal func(a, b string) bool, a, b string) bool {
	if equal(a, b) {
		return true
	}
	plainA, isCallA := w.plainNames()[a]
	plainB, isCallB := w.plainNames()[b]
	return isCallA && !isCallB && equal(plainA, b) || isCallB && !isCallA && equal(a, plainB)
}

func (w *world) findLocations() map[*trial.Thread]*cubemodel.Element {
	locations := map[*trial.Thread]*cubemodel.Element{}
	for _, location := range w.system().Locations {
		locations[location.Thread] = location
	}
	return locations
}

func (w *world) findThreads() [][]*trial.Thread {
	below := make([][]*trial.Thread, len(w.system().All))
	for _, location := range w.system().Locations {
		for e := location; e != nil; e = e.Parent {
			below[e.SysID] = append(below[e.SysID], location.Thread)
		}
	}
	return below
}

// threadsOf returns the threads of an element of the system tree.
func (w *world) threadsOf(sysID int) (threads []*trial.Thread, isLocation bool) {
	if sysID < 0 || sysID >= len(w.below()) {
		return nil, false
	}
	return w.below()[sysID], w.system().All[sysID].Prefix == cubemodel.LocationPrefix
}
