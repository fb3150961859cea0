// Package remap makes trials from the rows of others.
package remap

import (
	"errors"
	"maps"
	"slices"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A Map is a trial made by merging the call paths of another: those under a
// phase, those between two regions, or those of a recursion. It has the same
// threads, regions and metrics, so that every view works on it unchanged.
type Map struct {
	*trial.Trial
	source *trial.Trial
	from   trial.View // of the source: its paths, unless regions are merged
	To     []trial.ID // for each of the source's rows, the row that it counts toward, or None
}

// EmptyLike returns a trial with another's description and regions, but without threads, paths or metrics.
func EmptyLike(source *trial.Trial, shape trial.Shape) *trial.Trial {
	t := trial.New()
	t.Name, t.Format, t.Origin, t.Shape = source.Name, source.Format, source.Origin, shape
	t.Metadata, t.Incomplete, t.Absences = source.Metadata, source.Incomplete, source.Absences
	for id := range trial.ID(source.Len(trial.Flat)) {
		t.AppendRegion(*source.Region(id))
	}
	return t
}

// WithoutTotals drops what is true only of the whole run.
func WithoutTotals(metadata map[string]string) map[string]string {
	kept := maps.Clone(metadata)
	for _, key := range []string{
		wellknown.MPIBeganKey, wellknown.MPIEndedKey, wellknown.OverheadKey, wellknown.CPUTimeKey, wellknown.TotalCPUTimeKey,
		wellknown.ReplayedKey, wellknown.TransferEfficiencyKey, wellknown.ClockErrorKey,
		wellknown.CoreWaitTimeKey, wellknown.CoreWaitInMPIKey, wellknown.ComputingTimeKey,
	} {
		delete(kept, key)
	}
	return kept
}

// New returns a Map in which no path counts yet.
func New(source *trial.Trial, shape trial.Shape) *Map {
	t := EmptyLike(source, shape)
	for _, th := range source.Threads() {
		own := t.AddThread(th.ID)
		own.Metadata, own.Host, own.Kind, own.Parent = th.Metadata, th.Host, th.Kind, th.Parent
	}
	return &Map{t, source, trial.Tree, slices.Repeat([]trial.ID{trial.None}, source.Len(trial.Tree))}
}

// A Loader is a metric's Load.
type Loader = func(trial.View, trial.Kind) (*trial.Column, error)

// A Formula is the Aggregates of a column whose values for merged paths follow from other metrics'.
type Formula interface {
	// Rebind returns the metric's Loader in t, or nil if it cannot be evaluated there. Merged
	// gives the Loader of an input that is not among the source's metrics, such as the calls.
	Rebind(t *trial.Trial, merged func(*trial.Metric) Loader) Loader
}

// Finish returns the trial, whose metrics are merged when first needed. Inclusive
// values go where inclusiveTo says; if that is nil, the trial derives them.
func (m *Map) Finish(inclusiveTo []trial.ID) *trial.Trial {
	var loader func(*trial.Metric) Loader
	loader = func(original *trial.Metric) Loader {
		return func(view trial.View, kind trial.Kind) (*trial.Column, error) {
			if view == trial.User {
				return nil, nil
			}
			to, sourceKind := m.To, kind
			if kind == trial.Inclusive {
				if to = inclusiveTo; to == nil {
					sourceKind = trial.Exclusive // which the trial will ask for
				}
			}
			from, err := m.source.Values(m.from, sourceKind, original)
			if err != nil {
				return nil, err
			}
			if formula, ok := from.Aggregates.(Formula); ok {
				if load := formula.Rebind(m.Trial, loader); load != nil {
					return load(view, kind)
				}
			}
			switch {
			case from.Aggregates != nil:
				return nil, errors.New("its values cannot be added over call paths, as a phase or a list of callers needs; see --view tree")
			case to == nil, view == trial.Flat && m.Shape != trial.FlatList:
				return nil, nil
			}
			return m.merge(from, to), nil
		}
	}
	m.Load = loader(nil)
	if m.source.HasLines() && m.from == trial.Tree {
		m.SetLines(m.lines)
	}
	if m.source.HasTimeSeries() { // it is of whole processes, and knows no call paths
		m.SetTimeSeries(m.source.TimeSeries)
	}
	if m.Shape == trial.FullTree {
		source := &origin{m.source, m.To}
		carryEvents(m.Trial, []*origin{source}, func(trial.ThreadID) *origin { return source })
	}
	for _, original := range m.source.Metrics() {
		metric := *original
		metric.Load = loader(original)
		m.AddMetric(metric)
	}
	for _, metric := range m.Metrics() {
		if metric.Parent != nil {
			metric.Parent = m.Metric(metric.Parent.Name)
		}
	}
	return m.Trial
}

func (m *Map) merge(from *trial.Column, to []trial.ID) *trial.Column {
	into := &trial.Column{Rule: from.Rule, Zeros: from.Zeros}
	var sourceIDs, ids []trial.ID // threads with the same paths share their ids, and their moves
	var moves []move
	for _, th := range m.source.Threads() {
		row := from.Row(th)
		if !slices.Equal(row.IDs, sourceIDs) {
			sourceIDs, ids = row.IDs, targets(row.IDs, to)
			moves = movesOf(row.IDs, to, ids)
		}
		merged := trial.Row{IDs: ids, Values: make([]float64, len(ids))}
		for _, each := range moves {
			if each.isFirst {
				merged.Values[each.to] = row.Values[each.from]
			} else {
				merged.Values[each.to] = from.Rule.Combine(merged.Values[each.to], row.Values[each.from])
			}
		}
		into.SetRow(m.Thread(th.ID), merged)
	}
	return into
}

// A move takes a value from its place in a source's row to its place in the merged one.
type move struct {
	from, to int
	isFirst  bool // to arrive there
}

func movesOf(sourceIDs, to, ids []trial.ID) []move {
	moves, filled := make([]move, 0, len(ids)), make([]bool, len(ids))
	for i, id := range sourceIDs {
		if at, found := slices.BinarySearch(ids, to[id]); found {
			moves, filled[at] = append(moves, move{i, at, !filled[at]}), true
		}
	}
	return moves
}

func targets(ids, to []trial.ID) []trial.ID {
	var targets []trial.ID
	for _, id := range ids {
		if to[id] != trial.None {
			targets = append(targets, to[id])
		}
	}
	slices.Sort(targets)
	return slices.Clone(slices.Compact(targets))
}
