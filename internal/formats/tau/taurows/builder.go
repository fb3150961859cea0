// Package taurows turns TAU's rows into a trial. Its profile files, dumps,
// packed profiles and snapshots all hold one list of timers, whose names and
// groups say which are regions, which are call paths and which repeat others.
package taurows

import (
	"slices"

	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/trial"
)

// A Builder makes one trial.
type Builder struct {
	Trial *trial.Trial

	flat, tree layout
	laidOut    []Timer // the timers that flat and tree are for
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

// Event returns the user event with this name as TAU spells it.
func (b *Builder) Event(name string) trial.ID { return b.Trial.AddUserEvent(normalise(name)) }

// AddSamples merges samples into what a thread has for a user event. TAU also
// lists events that never fired, with meaningless extremes: those are left out.
func (b *Builder) AddSamples(th *trial.Thread, event trial.ID, samples trial.Samples) {
	if samples.Count > 0 {
		b.Trial.AddSamples(th, event, samples)
	}
}

// Metric returns the metric with this name, which also tells its unit.
func (b *Builder) Metric(name string) *trial.Metric {
	metric := trial.Metric{Name: normalise(name), Unit: trial.Count}
	if tauwrite.IsTime(name) {
		metric.Unit = trial.Seconds
	}
	return b.Trial.AddMetric(metric)
}

// SetCounts stores a thread's calls and subroutines, which run beside timers.
// Rows of the same timer are added.
func (b *Builder) SetCounts(th *trial.Thread, timers []Timer, calls, subroutines []float64) {
	b.layOut(timers)
	b.set(th, trial.Calls, nil, calls)
	b.set(th, trial.Subroutines, nil, subroutines)
}

// SetValues is SetCounts for a metric. Times are given in microseconds.
func (b *Builder) SetValues(th *trial.Thread, metric *trial.Metric, timers []Timer, exclusive, inclusive []float64) {
	b.layOut(timers)
	b.set(th, trial.Exclusive, metric, exclusive)
	b.set(th, trial.Inclusive, metric, inclusive)
}

func (b *Builder) set(th *trial.Thread, kind trial.Kind, metric *trial.Metric, values []float64) {
	divisor := 1.0
	if metric != nil && metric.Unit == trial.Seconds {
		divisor = 1e6
	}
	if metric != nil && slices.ContainsFunc(values, func(v float64) bool { return v < 0 }) {
		b.Trial.Warn("metric %s has negative values, which are kept as they are", metric.Name)
	}
	b.Trial.Store(trial.Flat, kind, metric).SetRow(th, b.flat.gather(values, divisor))
	if len(b.tree.ids) > 0 {
		b.Trial.Store(trial.Tree, kind, metric).SetRow(th, b.tree.gather(values, divisor))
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

// A layout says where a view's cells lie among a thread's rows. Threads that
// have the same rows share one, and with it their ids.
type layout struct {
	ids   []trial.ID
	cells []cell
}

type cell struct {
	id       trial.ID
	from, to int32 // indices in the thread's rows and in ids
}

func (b *Builder) layOut(timers []Timer) {
	if slices.Equal(timers, b.laidOut) {
		return
	}
	b.laidOut = append(b.laidOut[:0], timers...)
	b.flat.arrange(timers, false)
	b.tree.arrange(timers, true)
}

func (l *layout) arrange(timers []Timer, paths bool) {
	l.cells = l.cells[:0]
	for i, timer := range timers {
		if timer.isPath == paths {
			l.cells = append(l.cells, cell{id: timer.id, from: int32(i)})
		}
	}
	slices.SortFunc(l.cells, func(a, b cell) int { return int(a.id - b.id) })
	ids := make([]trial.ID, 0, len(l.cells))
	for i, c := range l.cells {
		if i == 0 || c.id != ids[len(ids)-1] {
			ids = append(ids, c.id)
		}
		l.cells[i].to = int32(len(ids) - 1)
	}
	if !slices.Equal(ids, l.ids) {
		l.ids = ids
	}
}

func (l *layout) gather(values []float64, divisor float64) trial.Row {
	row := trial.Row{IDs: l.ids, Values: make([]float64, len(l.ids))}
	for _, c := range l.cells {
		row.Values[c.to] += values[c.from] / divisor
	}
	return row
}
