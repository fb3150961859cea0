package trial

import (
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stint/stint/internal/base/parallel"
)

// A flattening stands for the rows of a flat column until one of them is asked for. They take nearly
// as much memory as the tree's, and a report only passes over them, for which they need not be kept.
type flattening struct {
	tree *Column
	step step

	rows  func() []growingRow
	kept  atomic.Bool
	sum   Row // over threads
	added sync.Once
}

func (t *Trial) flatten(tree *Column, kind Kind) *Column {
	var outermost []bool
	if kind == Inclusive {
		outermost = t.Outermost()
	}
	tree.settle()
	paths := t.paths
	f := &flattening{tree: tree, step: func(c *Column, row Row, into *accumulator) {
		for i, id := range row.IDs {
			if outermost == nil || outermost[id] {
				into.add(paths[id].Region, row.Values[i], c.Rule)
			}
		}
	}}
	f.rows = sync.OnceValue(func() []growingRow {
		defer f.kept.Store(true)
		flat := tree.transform(f.step, t.lastFlat.Load())
		t.lastFlat.Store(flat)
		return flat.rows
	})
	return &Column{Rule: tree.Rule, Zeros: tree.Zeros, flat: f}
}

// A batch has the flat rows of a few threads, one after another.
type batch struct {
	scratch accumulator
	cells   Row
	ends    []int
}

var spareBatches = sync.Pool{New: func() any { return new(batch) }}

// stream works out the rows of some threads, a little ahead on other cores. A sum has no need of their ids in order.
func (f *flattening) stream(threads []*Thread, sorted bool) iter.Seq2[int, Row] {
	fill := func(threads []*Thread) *batch {
		b := spareBatches.Get().(*batch)
		b.cells, b.ends = Row{b.cells.IDs[:0], b.cells.Values[:0]}, b.ends[:0]
		for _, th := range threads {
			if f.step(f.tree, f.tree.Row(th), &b.scratch); sorted {
				b.scratch.sort()
			}
			b.cells = b.scratch.appendTo(b.cells)
			b.ends = append(b.ends, len(b.cells.IDs))
		}
		return b
	}
	return func(yield func(int, Row) bool) {
		place := 0
		for b := range parallel.Ahead(slices.Collect(slices.Chunk(threads, minBatch)), parallel.Many, fill) {
			start := 0
			for _, end := range b.ends {
				if !yield(place, Row{b.cells.IDs[start:end:end], b.cells.Values[start:end:end]}) {
					return
				}
				place, start = place+1, end
			}
			spareBatches.Put(b)
		}
	}
}

// total keeps the sum, as each would cost another flattening.
func (f *flattening) total() Row {
	f.added.Do(func() {
		var total accumulator
		for _, row := range f.stream(f.tree.inThreadOrder(), false) {
			total.addRow(row, Sum)
		}
		f.sum = total.take(nil)
	})
	return Row{slices.Clone(f.sum.IDs), slices.Clone(f.sum.Values)}
}
