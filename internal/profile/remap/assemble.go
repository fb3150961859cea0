package remap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// A Part is what one trial gives to an assembled one.
type Part struct {
	*trial.Trial
	Only    []*trial.Thread
	Metrics []*trial.Metric
	Keep    func(name string) bool // regions and user events; nil keeps all

	to [trial.User + 1][]trial.ID // by view: the new id of each row, or None
}

// Assemble makes one trial of some parts. Threads are matched by id and all else by
// name. Where two parts have a value, the later one's holds. Values are copied when
// first needed.
func Assemble(parts ...*Part) (*trial.Trial, error) {
	first := parts[0]
	t := trial.New()
	t.Name, t.Format, t.Origin, t.Shape = first.Name, first.Format, first.Origin, first.Shape
	for _, p := range parts {
		switch {
		case p.Shape != first.Shape:
			t.Shape = trial.FlatList
			t.Warn("the profiles record call paths in different ways, so only their regions are merged")
		case p.Keep != nil && t.Shape == trial.FullTree:
			t.Shape = trial.CutPaths // with gaps in it, nothing can be derived from a tree
		}
	}
	for _, p := range parts {
		p.addRows(t, p == first)
		p.addThreads(t)
		if err := p.addMetrics(t, parts); err != nil {
			return nil, err
		}
		maps.Copy(t.Metadata, p.Metadata)
		t.Incomplete = t.Incomplete || p.Incomplete
		for _, warning := range p.Warnings {
			t.Warn("%s", warning)
		}
		t.Absences = append(t.Absences, p.Absences...)
	}
	if len(parts) > 1 {
		keepOwnMetadata(t, parts)
	}
	t.Load = loader(t, parts, "")
	if giving := those(parts, (*Part).givesLines); len(giving) > 0 {
		t.SetLines(func() (*trial.Lines, error) { return assembleLines(t, giving) })
	}
	if giving := those(parts, (*Part).HasTimeSeries); len(giving) > 0 {
		t.SetTimeSeries(func() (*trial.TimeSeries, error) { return assembleTimeSeries(giving) })
	}
	assembleEvents(t, parts)
	return t, t.Finish()
}

func those(parts []*Part, wanted func(*Part) bool) []*Part {
	return slices.DeleteFunc(slices.Clone(parts), func(p *Part) bool { return !wanted(p) })
}

func (p *Part) hasAllThreads() bool { return len(p.Only) == len(p.Threads()) }

func (p *Part) keeps(name string) bool { return p.Keep == nil || p.Keep(name) }

// addRows leaves the first part's namesakes apart, such as two call sites of one function.
func (p *Part) addRows(t *trial.Trial, first bool) {
	for view := range p.to {
		p.to[view] = slices.Repeat([]trial.ID{trial.None}, p.Len(trial.View(view)))
	}
	kept := make([]bool, p.Len(trial.Flat))
	for id := range kept {
		kept[id] = p.keeps(p.Region(trial.ID(id)).Name)
	}
	// The callers of a kept region give its paths their names, and have no values.
	named, leads := slices.Clone(kept), make([]bool, p.Len(trial.Tree))
	for id := trial.ID(len(leads)) - 1; id >= 0 && t.Shape != trial.FlatList; id-- {
		if path := p.Path(id); leads[id] || kept[path.Region] {
			leads[id], named[path.Region] = true, true
			if path.Parent != trial.None {
				leads[path.Parent] = true
			}
		}
	}
	regions, paths := make([]trial.ID, len(kept)), make([]trial.ID, len(leads))
	for id := range trial.ID(len(kept)) {
		known, found := t.FindRegion(p.Region(id).Name)
		if regions[id] = known; named[id] && (first || !found) {
			regions[id] = t.AppendRegion(*p.Region(id))
		}
		if kept[id] {
			p.to[trial.Flat][id] = regions[id]
		}
	}
	for id := range trial.ID(len(leads)) {
		if !leads[id] {
			continue
		}
		path, parent, add := p.Path(id), trial.None, t.AddPath
		if path.Parent != trial.None {
			parent = paths[path.Parent]
		}
		if first {
			add = t.AppendPath
		}
		if paths[id] = add(parent, regions[path.Region]); kept[path.Region] {
			p.to[trial.Tree][id] = paths[id]
		}
		if attributes := p.PathAttributes(id); attributes != nil {
			t.SetPathAttributes(paths[id], attributes)
		}
	}
	for id := range trial.ID(p.Len(trial.User)) {
		if name := p.RowName(trial.User, id); p.keeps(name) {
			p.to[trial.User][id] = t.AddUserEvent(name)
		}
	}
}

func (p *Part) addThreads(t *trial.Trial) {
	for _, source := range p.Only {
		th := t.AddThread(source.ID)
		// These are worked out here, since the thread or the metadata that tells them may be left behind.
		th.Host, th.Kind, th.Parent = cmp.Or(classify.Host(p.Trial, source), th.Host), classify.ThreadKind(p.Trial, source), classify.Parent(source)
		for key, value := range source.Metadata {
			th.SetMetadata(key, value)
		}
		if source.Halt == nil {
			continue
		}
		halt := *source.Halt
		switch {
		case halt.Path == trial.None:
		case t.Shape == trial.FlatList:
			halt.Path = p.to[trial.Flat][p.Path(halt.Path).Region]
		default:
			halt.Path = p.to[trial.Tree][halt.Path]
		}
		th.Halt = &halt
	}
}

// keepOwnMetadata gives a value on which the parts disagree, such as the host, to their threads.
func keepOwnMetadata(t *trial.Trial, parts []*Part) {
	disputed := map[string]bool{}
	for _, p := range parts {
		for key, value := range p.Metadata {
			disputed[key] = disputed[key] || value != t.Metadata[key]
		}
	}
	maps.DeleteFunc(t.Metadata, func(key, _ string) bool { return disputed[key] })
	for _, p := range parts {
		for key, value := range p.Metadata {
			for i := 0; disputed[key] && i < len(p.Only); i++ {
				t.Thread(p.Only[i].ID).SetMetadata(key, cmp.Or(p.Only[i].Metadata[key], value))
			}
		}
	}
}

func (p *Part) addMetrics(t *trial.Trial, parts []*Part) error {
	for _, source := range p.Metrics {
		metric := *source
		metric.Parent, metric.Load = nil, loader(t, parts, source.Name)
		if known := t.AddMetric(metric); known.Unit != source.Unit || known.Rule != source.Rule {
			return fmt.Errorf("the metric %s of %s measures something else than an earlier one of that name", source.Name, p.Name)
		}
	}
	for _, source := range p.Metrics {
		if source.Parent != nil {
			t.Metric(source.Name).Parent = t.Metric(source.Parent.Name)
		}
	}
	return nil
}

func loader(t *trial.Trial, parts []*Part, metric string) func(trial.View, trial.Kind) (*trial.Column, error) {
	return func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		sources := those(parts, func(p *Part) bool { return metric == "" || slices.Contains(p.Metrics, p.Metric(metric)) })
		if !slices.ContainsFunc(sources, func(p *Part) bool { return p.Shape != t.Shape || p.Stores(view, kind, p.Metric(metric)) }) {
			return nil, nil // for t to derive, as the parts do
		}
		var columns []*trial.Column
		into := &trial.Column{Zeros: true}
		for _, p := range sources {
			from, err := p.Values(view, kind, p.Metric(metric))
			if err != nil {
				return nil, err
			}
			switch into.Rule = from.Rule; {
			case from.Aggregates == nil:
			case len(sources) == 1:
				into.Aggregates = partAggregates{p, view, from}
			default:
				into.Aggregates = noAggregates{}
			}
			into.Zeros = into.Zeros && from.Zeros && p.Keep == nil && len(p.Only) == len(t.Threads())
			columns = append(columns, from)
		}
		for i, p := range sources {
			p.copy(t, view, columns[i], into)
		}
		return into, nil
	}
}

func (p *Part) copy(t *trial.Trial, view trial.View, from, into *trial.Column) {
	var previous []trial.ID // threads with the same rows share their ids
	for _, source := range p.Only {
		th := t.Thread(source.ID)
		overlaps := len(into.Row(th).IDs) > 0
		// A zero that is written out would become the minimum over threads.
		row := translate(from.Row(source), p.to[view], from.Zeros && (overlaps || !into.Zeros && from.Rule != trial.Minimum))
		if slices.Equal(row.IDs, previous) {
			row.IDs = previous
		}
		if previous = row.IDs; !overlaps {
			into.SetRow(th, row)
			continue
		}
		later := trial.Column{Rule: into.Rule}
		later.SetRow(th, row) // which sorts it, and combines namesakes
		row = later.Row(th)
		for i, id := range row.IDs {
			into.Set(th, id, row.Values[i])
		}
	}
}

// translate renumbers a row, and writes out the zeros that its source leaves out if asked to.
func translate(row trial.Row, to []trial.ID, withZeros bool) (translated trial.Row) {
	add := func(id trial.ID, value float64) {
		if to[id] != trial.None {
			translated.IDs, translated.Values = append(translated.IDs, to[id]), append(translated.Values, value)
		}
	}
	if withZeros {
		for id := range trial.ID(len(to)) {
			value, _ := row.At(id)
			add(id, value)
		}
		return translated
	}
	for i, id := range row.IDs {
		add(id, row.Values[i])
	}
	return translated
}

// inOrder sorts a row, and adds up the values of an id that repeats.
func inOrder(row trial.Row) trial.Row {
	var sorted trial.Column
	var scratch trial.Thread
	sorted.SetRow(&scratch, row)
	return sorted.Row(&scratch)
}
