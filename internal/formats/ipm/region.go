package ipm

import (
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

const (
	outsideName = "ipm_noregion" // the time outside all other regions
	wallTime    = "wtime"
)

var regionTimes = []string{wallTime, "utime", "stime", "mtime"}

// A region is a stretch between two calls of MPI_Pcontrol. Its values and its
// functions include those of its children.
type region struct {
	label     string
	exits     optional
	values    map[string]float64 // regionTimes and counters
	counters  []string           // in the file's order
	functions []function         // a name may recur
	children  []*region
}

type function struct {
	name           string
	count, seconds float64
	bytes          optional
}

type optional struct {
	value   float64
	present bool
}

func newRegion(label string) *region { return &region{label: label, values: map[string]float64{}} }

func (r *region) setCounter(name string, value float64) {
	if _, known := r.values[name]; !known {
		r.counters = append(r.counters, name)
	}
	r.values[name] = value
}

// ownFunctions sums the functions by name, less what the children repeat.
func (r *region) ownFunctions() []function {
	var own []function
	index := map[string]int{}
	add := func(f function, sign float64) {
		if i, ok := index[f.name]; ok {
			own[i].count += sign * f.count
			own[i].seconds = max(0, own[i].seconds+sign*f.seconds)
			own[i].bytes.value = max(0, own[i].bytes.value+sign*f.bytes.value)
		} else if sign > 0 {
			index[f.name], own = len(own), append(own, f)
		}
	}
	for _, f := range r.functions {
		add(f, +1)
	}
	for _, child := range r.children {
		for _, f := range child.functions {
			add(f, -1)
		}
	}
	return slices.DeleteFunc(own, func(f function) bool { return f.count <= 0 })
}

// roots returns the outermost regions, with two faults of IPM 2 undone in the one
// outside them all. Version 2.0.0 takes the others' times from 0 rather than from
// the whole's, and no version takes off their counts.
func roots(whole *region, regions []*region, version string) []*region {
	if len(regions) == 0 {
		return []*region{whole}
	}
	i := slices.IndexFunc(regions, func(r *region) bool { return r.label == outsideName })
	if i < 0 || version < "2" {
		return regions
	}
	outside := regions[i]
	if wall := outside.values[wallTime]; wall < 0 || wall == 0 && outside.exits == (optional{0, true}) {
		for name, total := range whole.values {
			outside.values[name] = max(0, outside.values[name]+total)
		}
	}
	for _, other := range regions {
		for _, name := range other.counters {
			if total, ok := outside.values[name]; ok && other != outside {
				outside.values[name] = max(0, total-other.values[name])
			}
		}
	}
	return regions
}

type builder struct {
	t    *trial.Trial
	wall *trial.Metric
}

func newBuilder() *builder {
	t := trial.New()
	t.Shape = trial.FullTree
	return &builder{t, t.AddMetric(trial.Metric{Name: wallTime, Unit: trial.Seconds, Main: true})}
}

func (b *builder) store(th *trial.Thread, path trial.ID, metric *trial.Metric, inclusive, exclusive float64) {
	b.t.Store(trial.Tree, trial.Inclusive, metric).Add(th, path, inclusive)
	b.t.Store(trial.Tree, trial.Exclusive, metric).Add(th, path, max(0, exclusive))
}

func (b *builder) addRegion(th *trial.Thread, parent trial.ID, r *region) {
	path := b.t.AddPath(parent, b.t.AddRegion(r.label))
	if r.exits.present {
		b.t.Store(trial.Tree, trial.Calls, nil).Add(th, path, r.exits.value)
	}
	inFunctions := 0.0
	for _, f := range r.ownFunctions() {
		b.addFunction(th, path, f)
		inFunctions += f.seconds
	}
	for _, name := range regionTimes {
		b.addValue(th, path, r, trial.Metric{Name: name, Unit: trial.Seconds}, inFunctions)
	}
	for _, name := range r.counters {
		b.addValue(th, path, r, trial.Metric{Name: name, Unit: trial.Count}, 0)
	}
	for _, child := range r.children {
		b.addRegion(th, path, child)
	}
}

func (b *builder) addValue(th *trial.Thread, path trial.ID, r *region, metric trial.Metric, inFunctions float64) {
	inclusive, ok := r.values[metric.Name]
	if !ok {
		return
	}
	exclusive := inclusive
	if metric.Name == wallTime { // functions have no other time
		exclusive -= inFunctions
	}
	for _, child := range r.children {
		exclusive -= child.values[metric.Name]
	}
	b.store(th, path, b.t.AddMetric(metric), inclusive, exclusive)
}

func (b *builder) addFunction(th *trial.Thread, parent trial.ID, f function) {
	id := b.t.AddRegion(f.name)
	if region := b.t.Region(id); region.Groups == nil && strings.HasPrefix(f.name, "MPI_") {
		region.Groups = []string{"MPI"}
	}
	path := b.t.AddPath(parent, id)
	b.t.Store(trial.Tree, trial.Calls, nil).Add(th, path, f.count)
	b.store(th, path, b.wall, f.seconds, f.seconds)
	if f.bytes.present {
		bytes := b.t.AddMetric(trial.Metric{Name: "bytes", Unit: trial.Bytes})
		b.t.Store(trial.Tree, trial.Exclusive, bytes).Add(th, path, f.bytes.value)
	}
}
