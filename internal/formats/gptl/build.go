package gptl

import (
	"fmt"
	"maps"
	"math"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

type builder struct {
	t          *trial.Trial
	labelled   map[*formats.File]int // the ranks that a launcher gave
	owners     map[int]*formats.File // by rank
	summary    *report               // of no use unless no file has a thread's table
	summarized []*formats.File
}

func (b *builder) addReport(_ int, r *report) error {
	if len(r.tables) == 0 {
		b.summary, b.summarized = r, append(b.summarized, r.file)
		return nil
	}
	b.t.Shape = trial.FullTree
	b.warn(r)
	if err := b.claimRanks(r); err != nil {
		return err
	}
	// Timers only grow, so of several tables of one thread the last holds all.
	last := map[trial.ThreadID]*table{}
	for _, table := range r.tables {
		last[table.id] = table
	}
	if len(last) < len(r.tables) {
		b.t.Warn("%s: threads are printed several times; the last table of each is read", r.file.Path)
	}
	for _, table := range r.tables {
		if last[table.id] == table {
			th := b.t.AddThread(table.id)
			th.Metadata = maps.Clone(r.metadata)
			b.addTable(th, table)
		}
	}
	return nil
}

// claimRanks gives a rank to the tables that lack one, and sees that no other file has theirs.
func (b *builder) claimRanks(r *report) error {
	fileRank := unknownRank
	for _, table := range r.tables {
		if table.id.Node == unknownRank {
			if fileRank == unknownRank {
				fileRank = b.rankOf(r.file)
			}
			table.id.Node = fileRank
		}
		if owner := b.owners[table.id.Node]; owner != nil && owner != r.file {
			return fmt.Errorf("%s and %s both hold rank %d, so they are separate runs; open one of them", owner.Path, r.file.Path, table.id.Node)
		}
		b.owners[table.id.Node] = r.file
	}
	return nil
}

func (b *builder) warn(r *report) {
	formats.WarnDamage(b.t, r.damage)
	for _, warning := range r.warnings {
		b.t.Warn("%s", warning)
	}
}

// rankOf gives the rank of a file whose text does not say it.
func (b *builder) rankOf(file *formats.File) int {
	if rank, ok := b.labelled[file]; ok {
		return rank
	}
	if _, rank, ok := splitRank(file.Name()); ok {
		return rank
	}
	rank := len(b.owners)
	for b.owners[rank] != nil {
		rank++
	}
	if rank > 0 {
		b.t.Warn("the files' names do not end in their ranks, so ranks are numbered in the files' order")
	}
	return rank
}

// addTable stores both views, since only the flat one has a timer's totals as GPTL printed them.
func (b *builder) addTable(th *trial.Thread, table *table) {
	flat, tree := b.columns(trial.Flat, table.layout), b.columns(trial.Tree, table.layout)
	paths := make([]trial.ID, len(table.timers))
	for i, row := range table.timers {
		region, parent := b.t.AddRegion(row.name), trial.None
		if row.parent >= 0 {
			parent = paths[row.parent]
		}
		paths[i] = b.t.AddPath(parent, region)
		tree.add(th, paths[i], row, row.share)
		if !row.repeat {
			flat.add(th, region, row, 1)
		}
	}
}

// addSummary makes one thread of the sums over ranks.
func (b *builder) addSummary() {
	b.warn(b.summary)
	maps.Copy(b.t.Metadata, b.summary.metadata)
	th := b.t.AddThread(trial.ThreadID{})
	flat := b.columns(trial.Flat, b.summary.summary.layout)
	for _, row := range b.summary.summary.timers {
		flat.add(th, b.t.AddRegion(row.name), row, 1)
	}
}

// columns are where the rows of one layout go, in one view.
type columns struct {
	t                    *trial.Trial
	calls                *trial.Column
	inclusive, exclusive []*trial.Column
}

func (b *builder) columns(view trial.View, l *layout) columns {
	c := columns{t: b.t, calls: b.t.Store(view, trial.Calls, nil)}
	for _, description := range l.metrics {
		metric := b.t.AddMetric(description)
		c.inclusive = append(c.inclusive, b.t.Store(view, trial.Inclusive, metric))
		c.exclusive = append(c.exclusive, b.t.Store(view, trial.Exclusive, metric))
	}
	return c
}

func (c columns) add(th *trial.Thread, id trial.ID, row timer, share float64) {
	if row.withheld {
		c.t.Warn("GPTL printed no values for %q, which was still running", row.name)
		return
	}
	c.calls.Add(th, id, math.Round(share*row.calls))
	for i := range row.inclusive {
		part := share
		if c.inclusive[i].Rule != trial.Sum {
			part = 1
		}
		c.inclusive[i].Add(th, id, part*row.inclusive[i])
		c.exclusive[i].Add(th, id, part*row.exclusive[i])
	}
}
