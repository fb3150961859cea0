package caliper

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/internal/formats/symtab"
	"github.com/stint/stint/trial"
)

const (
	maxDepth   = 10_000 // of a chain of nodes
	maxMetrics = 4096

	noRank = -1
)

// A frame is a call path that a file defines, which joins the trial when a record uses it.
type frame struct {
	parent *frame
	name   string
	key    *attribute // nil in a table
	path   trial.ID
}

func newFrame(parent *frame, name string, key *attribute) *frame {
	return &frame{parent, name, key, trial.None}
}

// A place is where a record's values go.
type place struct {
	rank int
	path trial.ID
}

// A series gathers one attribute's values. Its metric is made last, when the order and the ranks are known.
type series struct {
	*attribute
	rule   trial.Rule
	adds   bool
	values map[place]float64 // NaN where values met that cannot be combined
}

func (s *series) add(at place, value float64) {
	if before, met := s.values[at]; met && s.adds {
		value = s.rule.Combine(before, value)
	} else if met {
		value = math.NaN()
	}
	s.values[at] = value
}

// A builder makes a trial of the records of either kind of file.
type builder struct {
	trial  *trial.Trial
	series []*series
	calls  map[place]float64
	ranks  map[int]bool
}

func newBuilder() *builder {
	t := trial.New()
	t.Shape = trial.FullTree
	return &builder{trial: t, calls: map[place]float64{}, ranks: map[int]bool{}}
}

func (b *builder) declare(a *attribute) error {
	if !a.isMetric() {
		return nil
	}
	if len(b.series) == maxMetrics {
		return fmt.Errorf("the metrics are over the limit of %d", maxMetrics)
	}
	a.series = &series{a, rules[a.operation()], a.combines(), map[place]float64{}}
	b.series = append(b.series, a.series)
	return nil
}

// A site is where a record was taken. Its path is None outside every region.
type site struct {
	place
	leaf leaf
}

// site prefers a sampled stack to the regions. Such a stack already ends in the sampled function.
func (b *builder) site(rank int, region, call *frame, l leaf) site {
	if call != nil && l.group == "" {
		l = leaf{}
	}
	s := site{place{rank, b.path(cmp.Or(call, region))}, l}
	if s.path != trial.None || l.name != "" || rank != noRank {
		b.ranks[rank] = true
	}
	return s
}

// add leaves out the time outside every region, which belongs to none. An inclusive value
// stays with its path, since Caliper repeats a leaf's under each region above it.
func (b *builder) add(s *series, at site, value float64) {
	if at.leaf.name != "" && s.kind() == trial.Exclusive {
		id := b.trial.AddRegion(symtab.Demangle(at.leaf.name))
		if region := b.trial.Region(id); region.Groups == nil && at.leaf.group != "" {
			region.Groups = []string{at.leaf.group}
		}
		at.path = b.trial.AddPath(at.path, id)
	}
	if at.path != trial.None {
		s.add(at.place, value)
	}
}

func (b *builder) path(f *frame) trial.ID {
	if f == nil {
		return trial.None
	}
	if f.path == trial.None {
		f.path = b.trial.AddPath(b.path(f.parent), b.region(f))
	}
	return f.path
}

func (b *builder) region(f *frame) trial.ID {
	id := b.trial.AddRegion(cmp.Or(f.name, "<no name>"))
	if region := b.trial.Region(id); f.key != nil && region.Groups == nil {
		region.Groups = []string{f.key.name}
		if f.key.name == "mpi.function" {
			region.Groups[0] = "MPI"
		}
	}
	return id
}

func (b *builder) finish() (parts.Part, error) {
	part := parts.Part{Trial: b.trial, Ranked: len(b.ranks) > 1 || !b.ranks[noRank]}
	own, err := strconv.Atoi(b.trial.Metadata[rankName])
	if err == nil && own >= 0 {
		part.Ranked = true
	}
	threads := map[int]*trial.Thread{}
	for rank := range b.ranks {
		id := trial.ThreadID{Node: rank}
		if rank == noRank {
			id.Node = max(own, 0)
		}
		threads[rank] = b.trial.AddThread(id)
	}
	b.series = slices.DeleteFunc(b.series, func(s *series) bool { return len(s.values) == 0 })
	slices.SortStableFunc(b.series, func(x, y *series) int { return y.timeRank() - x.timeRank() })
	for i, s := range b.series {
		b.store(s, i == 0, threads)
	}
	for at, calls := range b.calls {
		b.trial.Store(trial.Tree, trial.Calls, nil).Add(threads[at.rank], at.path, calls)
	}
	if len(b.series) == 0 {
		return part, errors.New("no record has both a region and a measured value")
	}
	return part, nil
}

func (b *builder) store(s *series, first bool, threads map[int]*trial.Thread) {
	description, divisor := s.metric()
	description.Main = first && s.timeRank() > 0 && description.Unit == trial.Seconds
	if b.trial.Metric(description.Name) != nil { // two attributes have one alias
		description.Name, description.Attributes = s.name, nil
	}
	metric := b.trial.AddMetric(description)
	put := func(view trial.View, values map[place]float64) {
		column := b.trial.Store(view, s.kind(), metric)
		for at, value := range values {
			if !math.IsNaN(value) {
				column.Add(threads[at.rank], at.path, value/divisor)
			}
		}
	}
	put(trial.Tree, s.values)
	if !s.adds || s.rule != trial.Sum { // an empty column keeps the other kind from being derived
		b.trial.Store(trial.Tree, trial.Inclusive+trial.Exclusive-s.kind(), metric)
	}
	if !s.adds {
		byRegion := series{values: map[place]float64{}}
		for at, value := range s.values {
			byRegion.add(place{at.rank, b.trial.Path(at.path).Region}, value)
		}
		put(trial.Flat, byRegion.values)
	}
}
