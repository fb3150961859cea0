package query

import (
	"slices"

	"github.com/stint/stint/internal/db/tables"
)

// A cache keeps the rows of a small table for recent trials, with an index for each
// column that is asked for. A join asks once for every row of the other side.
type cache struct {
	blocks map[int64]*block
	size   int
}

const maxCachedRows = 200_000

type block struct {
	rows    []tables.Row
	indexes map[int]map[any][]tables.Row
}

func (c *cache) rows(trial int64, all tables.Rows, match tables.Match) tables.Rows {
	return func(yield func(tables.Row, error) bool) {
		b, err := c.block(trial, all)
		if err != nil {
			yield(nil, err)
			return
		}
		for _, row := range b.candidates(match) {
			if !yield(row, nil) {
				return
			}
		}
	}
}

func (c *cache) block(trial int64, all tables.Rows) (*block, error) {
	if b := c.blocks[trial]; b != nil {
		return b, nil
	}
	b := &block{indexes: map[int]map[any][]tables.Row{}}
	for row, err := range all {
		if err != nil {
			return nil, err
		}
		b.rows = append(b.rows, slices.Clone(row))
	}
	if c.blocks == nil || c.size > maxCachedRows && len(c.blocks) > 2 {
		c.blocks, c.size = map[int64]*block{}, 0
	}
	c.blocks[trial], c.size = b, c.size+len(b.rows)
	return b, nil
}

// candidates are the rows that meet the rarest part of a match.
func (b *block) candidates(match tables.Match) []tables.Row {
	fewest := b.rows
	for column, value := range match {
		if b.indexes[column] == nil {
			index := map[any][]tables.Row{}
			for _, row := range b.rows {
				index[row[column]] = append(index[row[column]], row)
			}
			b.indexes[column] = index
		}
		if rows := b.indexes[column][value]; len(rows) < len(fewest) {
			fewest = rows
		}
	}
	return fewest
}
