package ompp

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

const barrierName = "OMP Barrier" // as in TAU

type builder struct {
	t      *trial.Trial
	time   *trial.Metric
	owners map[int]*formats.File // by rank

	// Of the report that is being added.
	rank    int
	root    trial.ID
	covered map[*trial.Thread]float64 // seconds in any region
}

func (b *builder) addReport(_ int, r *report) error {
	b.rank, _ = strconv.Atoi(r.header[rankKey])
	if owner := b.owners[b.rank]; owner != nil {
		return fmt.Errorf("%s and %s are separate runs; open one of them", owner.Path, r.file.Path)
	}
	b.owners[b.rank], b.root, b.covered = r.file, trial.None, map[*trial.Thread]float64{}
	formats.WarnDamage(b.t, r.damage)
	if r.header["Type of Report"] == "incremental" {
		b.t.Incomplete = true
		b.t.Warn("the report was written while the program ran")
	}
	for _, block := range r.blocks {
		if block.path[0].kind != lock {
			b.addBlock(block)
		}
	}
	for _, block := range r.blocks {
		if block.path[0].kind == lock {
			b.addLock(block)
		}
	}
	b.addRoots(r.header)
	return nil
}

func (b *builder) thread(number int) *trial.Thread {
	return b.t.AddThread(trial.ThreadID{Node: b.rank, Thread: number})
}

func (b *builder) region(c construct) trial.ID {
	if id, known := b.t.FindRegion(c.name()); known {
		return id
	}
	region := trial.Region{Name: c.name(), Groups: []string{c.kind}, Repeats: c.kind == lock}
	region.File, region.Line, region.EndLine = c.source()
	return b.t.AppendRegion(region)
}

func (b *builder) store(kind trial.Kind, metric *trial.Metric) *trial.Column {
	return b.t.Store(trial.Tree, kind, metric)
}

func (b *builder) addTime(th *trial.Thread, path trial.ID, calls, inclusive, exclusive float64) {
	b.store(trial.Calls, nil).Add(th, path, calls)
	b.store(trial.Inclusive, b.time).Add(th, path, inclusive)
	b.store(trial.Exclusive, b.time).Add(th, path, max(0, exclusive))
}

func (b *builder) addBlock(block *block) {
	program := b.t.AddRegion(block.root)
	b.t.Region(program).Program = true
	b.root = b.t.AddPath(trial.None, program)
	path := b.root
	for _, c := range block.path {
		path = b.t.AddPath(path, b.region(c))
	}
	for _, row := range block.rows {
		th := b.thread(row.thread)
		b.covered[th] += 0 // an idle thread has a root too
		calls := block.value(row, "execC")
		if calls == 0 {
			continue
		}
		inclusive, inChildren, inBarrier := block.times(row)
		if b.outermost(th, path) {
			b.covered[th] += inclusive
		}
		b.addTime(th, path, calls, inclusive, inclusive-inChildren-inBarrier)
		if slices.Contains(block.columns, "exitBarT") {
			b.addTime(th, b.t.AddPath(path, b.t.AddRegion(barrierName)), calls, inBarrier, inBarrier)
		}
		b.addCounters(th, path, block.columns, row)
	}
}

// outermost reports whether a thread entered nothing above a path. Thread 0 alone
// enters a user's region around a parallel one.
func (b *builder) outermost(th *trial.Thread, path trial.ID) bool {
	for up := b.t.Path(path).Parent; up != b.root; up = b.t.Path(up).Parent {
		if _, entered := b.store(trial.Calls, nil).At(th, up); entered {
			return false
		}
	}
	return true
}

func (b *builder) addCounters(th *trial.Thread, path trial.ID, columns []string, r row) {
	for i, column := range columns {
		name, suffix, _ := strings.Cut(column, "/")
		kind, unit := trial.Inclusive, mpiColumns[column]
		if isCounter(column) {
			unit = trial.Count
		}
		if suffix == "E" {
			kind = trial.Exclusive
		}
		if unit != "" {
			b.store(kind, b.t.AddMetric(trial.Metric{Name: name, Unit: unit})).Add(th, path, r.values[i])
		}
	}
}

// addLock adds a root without exclusive time: a lock is on no call path, and its
// time is a part of the regions that took it.
func (b *builder) addLock(block *block) {
	path := b.t.AddPath(trial.None, b.region(block.path[0]))
	for _, row := range block.rows {
		if calls := block.value(row, "execC"); calls > 0 {
			b.store(trial.Calls, nil).Add(b.thread(row.thread), path, calls)
			b.store(trial.Inclusive, b.time).Add(b.thread(row.thread), path, block.value(row, "execT"))
		}
	}
}

func (b *builder) addRoots(header map[string]string) {
	duration, err := formats.ParseFloat(header["Duration"])
	for th, covered := range b.covered {
		th.Metadata = maps.Clone(header)
		if err == nil {
			b.addTime(th, b.root, 1, duration, duration-covered)
		}
	}
}
