// Package taurows turns TAU's rows into a trial. Its profile files, dumps,
// packed profiles and snapshots all hold one list of timers, whose names and
// groups say which are regions, which are call paths and which repeat others.
package taurows

import (
	"math"
	"slices"

	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/trial"
)

// A Builder makes one trial.
type Builder struct {
	Trial *trial.Trial

	flat, tree layout
	laidOut    []Timer    // the timers that flat and tree are for
	eventIDs   []trial.ID // of the last thread, shared when they come again
	metadata   metadata
}

// A Timer is the place in the trial of one of TAU's rows.
type Timer struct {
	id     trial.ID
	isPath bool
}

// New returns a builder with an empty trial.
func New() *Builder { return &Builder{Trial: trial.New()} }

// Timer returns the place of a row, given its name and its groups as TAU spells them.
func (b *Builder) Timer(name, groups string) Timer {
	names := frames(name)
	if len(names) == 1 {
		id := b.region(names[0])
		addGroups(b.Trial.Region(id), groups)
		return Timer{id: id}
	}
	b.Trial.Shape = trial.CutPaths // until Finish has seen all the rows
	path := trial.None
	for _, name := range names {
		path = b.Trial.AddPath(path, b.region(name))
	}
	return Timer{path, true}
}

func (b *Builder) region(name string) trial.ID {
	if id, ok := b.Trial.FindRegion(name); ok {
		return id
	}
	return b.Trial.AppendRegion(newRegion(name))
}

// A Definition is a timer that a file declares ahead of its rows. It joins the
// trial with its first row, since some have none.
type Definition struct {
	Name, Groups string

	timer  Timer
	placed bool
}

// Place is Timer for a definition.
func (b *Builder) Place(d *Definition) Timer {
	if !d.placed {
		d.timer, d.placed = b.Timer(d.Name, d.Groups), true
	}
	return d.timer
}

// MaxMetrics bounds those that a file may declare. TAU measures at most 25 at once.
const MaxMetrics = 1024

// Metric returns the metric with this name, which also tells its unit.
func (b *Builder) Metric(name string) *trial.Metric {
	metric := trial.Metric{Name: normalise(name), Unit: trial.Count}
	if tauwrite.IsTime(name) {
		metric.Unit = trial.Seconds
	}
	return b.Trial.AddMetric(metric)
}

// Set stores a thread's values of one kind, which run beside timers. Times are
// given in microseconds, rows of the same timer are added, and NaN is absent.
func (b *Builder) Set(th *trial.Thread, kind trial.Kind, metric *trial.Metric, timers []Timer, values []float64) {
	if len(timers) == 0 {
		return
	}
	if slices.ContainsFunc(values, isOdd) {
		timers, values = b.screen(metric, timers, values)
	}
	divisor := 1.0
	if metric != nil && metric.Unit == trial.Seconds {
		divisor = 1e6
	}
	b.layOut(timers)
	b.Trial.Store(trial.Flat, kind, metric).SetRow(th, b.flat.gather(values, divisor))
	if len(b.tree.ids) > 0 {
		b.Trial.Store(trial.Tree, kind, metric).SetRow(th, b.tree.gather(values, divisor))
	}
}

func isOdd(value float64) bool { return !(value >= 0 && value <= math.MaxFloat64) }

// screen leaves out what is no finite number, as ParaProf's quotients may be.
func (b *Builder) screen(metric *trial.Metric, timers []Timer, values []float64) (keptTimers []Timer, kept []float64) {
	for i, value := range values {
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			keptTimers, kept = append(keptTimers, timers[i]), append(kept, value)
		}
	}
	if metric != nil && slices.ContainsFunc(kept, isOdd) {
		b.Trial.Warn("metric %s has negative values, which are kept as they are", metric.Name)
	}
	return keptTimers, kept
}

// Columns are a thread's rows with all their metrics.
type Columns struct {
	timers []Timer
	values [][]float64
}

// Add appends a row: calls, subroutines, then each metric's exclusive and inclusive value.
func (c *Columns) Add(timer Timer, values []float64) {
	c.timers = append(c.timers, timer)
	for i, value := range values {
		if i == len(c.values) {
			c.values = append(c.values, nil)
		}
		c.values[i] = append(c.values[i], value)
	}
}

// SetAll stores the columns, and empties them for the next thread.
func (b *Builder) SetAll(th *trial.Thread, metrics []*trial.Metric, c *Columns) {
	if len(c.timers) == 0 {
		return
	}
	b.Set(th, trial.Calls, nil, c.timers, c.values[0])
	b.Set(th, trial.Subroutines, nil, c.timers, c.values[1])
	for i, metric := range metrics {
		b.Set(th, trial.Exclusive, metric, c.timers, c.values[2+2*i])
		b.Set(th, trial.Inclusive, metric, c.timers, c.values[3+2*i])
	}
	c.timers = c.timers[:0]
	for i := range c.values {
		c.values[i] = c.values[i][:0]
	}
}

// Finish returns the trial, once all rows are stored.
func (b *Builder) Finish() *trial.Trial {
	b.metadata.finish(b.Trial)
	if b.Trial.Shape == trial.CutPaths && isFullTree(b.Trial) {
		b.Trial.Shape = trial.FullTree
		addRoots(b.Trial)
	}
	return b.Trial
}
