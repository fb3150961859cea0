package trial

import (
	"slices"

	"github.com/stint/stint/internal/base/parallel"
)

// derive works out a column that the source does not store, where a full tree allows it.
func (t *Trial) derive(key columnKey) (*Column, error) {
	switch {
	case t.Shape != FullTree || key.view == User:
	case key.view == Flat:
		tree, err := t.Values(Tree, key.kind, key.metric)
		if err != nil {
			return nil, err
		}
		return t.flatten(tree, key.kind), nil
	case key.kind == Inclusive:
		return t.deriveFrom(key, Exclusive, t.addDescendants)
	case key.kind == Exclusive:
		return t.deriveFrom(key, Inclusive, t.subtractChildren)
	}
	return key.newColumn(), nil
}

func (t *Trial) deriveFrom(key columnKey, kind Kind, step step) (*Column, error) {
	source := t.cached(t.stored, columnKey{Tree, kind, key.metric}, t.load)
	if source.column == nil {
		return key.newColumn(), source.err
	}
	return source.column.transform(step, nil), nil
}

// A step gathers what one row of a column comes to in another.
type step func(*Column, Row, *accumulator)

// minBatch is the number of threads that is worth a core of its own.
const minBatch = 64

// transform makes a column of what step gathers from each row, on all cores. Where a row
// has the ids of its fellow in like, it shares them.
func (c *Column) transform(step step, like *Column) *Column {
	rows := c.all()
	result := &Column{Rule: c.Rule, Zeros: c.Zeros, rows: make([]growingRow, len(rows))}
	size := max(minBatch, len(rows)/parallel.Many+1)
	parallel.Do((len(rows)+size-1)/size, func(piece int) {
		var scratch accumulator
		for i := piece * size; i < min((piece+1)*size, len(rows)); i++ {
			step(c, rows[i].settle(c.Rule), &scratch)
			var fellow []ID
			if like != nil && i < len(like.rows) {
				fellow = like.rows[i].IDs
			}
			row := scratch.take(fellow)
			result.rows[i] = growingRow{row, len(row.IDs), rows[i].thread}
		}
	})
	return result
}

func (t *Trial) addDescendants(c *Column, row Row, into *accumulator) {
	rule := c.Rule
	into.addRow(row, rule)
	// Ancestors without a value of their own join with the first descendant's,
	// or with 0 in a sum, so that each path can then be folded into its parent once.
	for i, id := range row.IDs {
		neutral := row.Values[i]
		if rule == Sum {
			neutral = 0
		}
		for up := t.paths[id].Parent; up != None && into.add(up, neutral, rule); {
			up = t.paths[up].Parent
		}
	}
	into.sort()
	for _, id := range slices.Backward(into.ids) {
		if parent := t.paths[id].Parent; parent != None {
			into.add(parent, into.values[id], rule)
		}
	}
}

func (t *Trial) subtractChildren(c *Column, row Row, into *accumulator) {
	for i, id := range row.IDs {
		into.add(id, row.Values[i], c.Rule)
		if parent := t.paths[id].Parent; c.Rule == Sum && parent != None && (c.Zeros || into.has(parent)) {
			into.add(parent, -row.Values[i], Sum)
		}
	}
}
