package caliper

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
)

// A table is a json-split file. Its rows come before the columns that explain
// them, so they are held as text, and decoded one at a time.
type table struct {
	rows    json.RawMessage
	names   []string
	columns []struct {
		IsValue bool   `json:"is_value"`
		Alias   string `json:"attribute.alias"`
		Unit    string `json:"attribute.unit"`
	}
	nodes []struct {
		Label  any
		Parent *int
	}

	frames           []*frame // beside nodes
	keys             []*attribute
	path, call, rank int   // columns, or -1
	leaves           []int // columns
}

func readTable(b *builder, file *formats.File) error {
	t, err := decodeTable(file, b.trial.Metadata)
	if err == nil {
		err = t.prepare(b)
	}
	if err == nil {
		err = t.readRows(b)
	}
	if err != nil && commaInRow.Match(file.Head()) {
		return file.Errorf("%w; its numbers seem to have %w", err, formats.ErrComma)
	} else if err != nil {
		return file.Errorf("%w", err)
	}
	return nil
}

// commaInRow relies on the space that Caliper puts after each comma between cells.
var commaInRow = lazyregexp.New(`[\[,] \d+,\d+(, | \])`)

func decodeTable(file *formats.File, metadata map[string]string) (*table, error) {
	r, err := file.OpenText()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if _, err := io.CopyN(io.Discard, r, int64(max(0, tableStart(file.Head())))); err != nil {
		return nil, err
	}
	var members map[string]json.RawMessage
	var syntax *json.SyntaxError
	switch err := json.NewDecoder(file.Held(r)).Decode(&members); {
	case errors.As(err, &syntax):
		return nil, fmt.Errorf("offset %d: %w", syntax.Offset, err)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("the file is cut short: its JSON object has no end")
	case err != nil:
		return nil, err
	}
	t := &table{}
	known := map[string]any{"data": &t.rows, "columns": &t.names, "column_metadata": &t.columns, "nodes": &t.nodes}
	for key, member := range members {
		if into := known[key]; into == nil {
			text := string(member)
			_ = json.Unmarshal(member, &text) // anything but a string stays as it is written
			metadata[key] = text
		} else if err := json.Unmarshal(member, into); err != nil {
			return nil, fmt.Errorf("%q: %w", key, err)
		}
	}
	return t, nil
}

func (t *table) prepare(b *builder) error {
	if len(t.names) != len(t.columns) {
		return fmt.Errorf("there are %d columns, but metadata for %d", len(t.names), len(t.columns))
	}
	t.path, t.call, t.rank = slices.Index(t.names, "path"), slices.Index(t.names, callPathName), slices.Index(t.names, rankName)
	for i, column := range t.columns {
		key := &attribute{name: t.names[i], alias: column.Alias, unit: column.Unit, numeric: column.IsValue, properties: aggregatable}
		if err := b.declare(key); err != nil {
			return err
		}
		if t.keys = append(t.keys, key); leaves[key.name].precedence > 0 {
			t.leaves = append(t.leaves, i)
		}
	}
	if max(t.path, t.call) < 0 && t.leaves == nil {
		return errors.New(`no column holds call paths; have the query group by "path"`)
	}
	return t.linkNodes()
}

func (t *table) linkNodes() error {
	depths := make([]int, len(t.nodes))
	for i, n := range t.nodes {
		f := newFrame(nil, "", nil)
		if n.Label != nil {
			f.name = fmt.Sprint(n.Label)
		}
		if n.Parent != nil {
			if *n.Parent < 0 || *n.Parent >= i {
				return fmt.Errorf("node %d has the parent %d, which does not come before it", i, *n.Parent)
			}
			if f.parent, depths[i] = t.frames[*n.Parent], depths[*n.Parent]+1; depths[i] > maxDepth {
				return fmt.Errorf("node %d is nested over the limit of %d deep", i, maxDepth)
			}
		}
		t.frames = append(t.frames, f)
	}
	return nil
}

func (t *table) readRows(b *builder) error {
	decoder := json.NewDecoder(bytes.NewReader(t.rows))
	if start, _ := decoder.Token(); start != json.Delim('[') { // the text is known to be valid, or missing
		return errors.New(`"data" is not a list of rows`)
	}
	var cells []any
	for row := 1; decoder.More(); row++ {
		clear(cells)
		err := decoder.Decode(&cells)
		if err == nil {
			err = t.readRow(b, cells)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", row, err)
		}
	}
	return nil
}

func (t *table) readRow(b *builder, cells []any) error {
	if len(cells) != len(t.keys) {
		return fmt.Errorf("it has %d cells for %d columns", len(cells), len(t.keys))
	}
	region, regionErr := t.frame(cells, t.path)
	call, callErr := t.frame(cells, t.call)
	l, leafErr := t.leaf(cells)
	rank, rankErr := t.rankOf(cells)
	if err := cmp.Or(regionErr, callErr, leafErr, rankErr); err != nil {
		return err
	}
	at := b.site(rank, region, call, l)
	for i, key := range t.keys {
		if value, isNumber := cells[i].(float64); isNumber && key.series != nil {
			b.add(key.series, at, value)
		}
	}
	return nil
}

// frame returns nil if the cell is empty, or there is no such column.
func (t *table) frame(cells []any, column int) (*frame, error) {
	if column < 0 || cells[column] == nil {
		return nil, nil
	}
	if t.columns[column].IsValue {
		return newFrame(nil, fmt.Sprint(cells[column]), nil), nil
	}
	index, isNumber := cells[column].(float64)
	if !isNumber || index < 0 || index >= float64(len(t.frames)) {
		return nil, fmt.Errorf("there is no node %.20s", fmt.Sprint(cells[column]))
	}
	return t.frames[int(index)], nil
}

func (t *table) leaf(cells []any) (l leaf, err error) {
	for _, column := range t.leaves {
		f, err := t.frame(cells, column)
		if err != nil {
			return l, err
		}
		if f != nil {
			l = l.or(leafOf(t.keys[column], f.name))
		}
	}
	return l, nil
}

func (t *table) rankOf(cells []any) (int, error) {
	if t.rank < 0 || cells[t.rank] == nil {
		return noRank, nil
	}
	if !t.columns[t.rank].IsValue {
		f, err := t.frame(cells, t.rank)
		if err != nil {
			return 0, err
		}
		return parseRank(f.name)
	}
	if rank, isNumber := cells[t.rank].(float64); isNumber && rank == float64(int32(rank)) {
		return max(int(rank), noRank), nil
	}
	return parseRank(fmt.Sprint(cells[t.rank]))
}
