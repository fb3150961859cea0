package cube

import (
	"cmp"
	"math"
	"runtime"
	"slices"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/trial"
)

// A matrix is a metric's values as Cube stores them: a row for each of some call
// paths, of a value for each location. A trial wants a row for each location.
type matrix struct {
	paths []trial.ID // of each row
	// open returns a function that reads a row, for use by one goroutine.
	open func() func(row int, values []float64) error
}

// tileRows is how many rows are turned at once: enough to write whole cache lines.
const tileRows = 32

// fill makes a column of the matrix, on all cores.
func (r *report) fill(column *trial.Column, m *metric, values *matrix) error {
	ids, rows := sortRows(values.paths)
	cells := make([]float64, len(ids)*len(r.locations))
	workers := min(runtime.GOMAXPROCS(0), len(cells)>>16+1)
	failures := make([]error, workers)
	parallel.Do(workers, func(w int) {
		from, to := len(rows)*w/workers, len(rows)*(w+1)/workers
		failures[w] = r.transpose(cells[from:], len(ids), rows[from:to], values.open(), m.scale)
	})
	for i, th := range r.locations {
		row := trial.Row{IDs: ids, Values: cells[i*len(ids):][:len(ids)]}
		if column.Rule == trial.Minimum || !m.part.integer && slices.ContainsFunc(row.Values, notFinite) {
			row = r.measured(row, column.Rule, m)
		}
		column.SetRow(th, row)
	}
	return cmp.Or(failures...)
}

func notFinite(value float64) bool { return value*0 != 0 }

func (r *report) warnNotFinite(m *metric) {
	m.warned.Do(func() { r.trial.Warn("metric %s has values that are not numbers; they count as 0", m.get("uniq_name")) })
}

// sortRows returns the paths in ascending order, and beside each its row.
func sortRows(paths []trial.ID) (ids []trial.ID, rows []int) {
	rows = make([]int, len(paths))
	for row := range rows {
		rows[row] = row
	}
	slices.SortFunc(rows, func(a, b int) int { return cmp.Compare(paths[a], paths[b]) })
	if ids = slices.Sorted(slices.Values(paths)); len(ids) > 0 && ids[0] == trial.None { // the root that the writer added
		return ids[1:], rows[1:]
	}
	return ids, rows
}

// transpose writes the value of rows[i] for location l to cells[l*stride+i].
func (r *report) transpose(cells []float64, stride int, rows []int, read func(int, []float64) error, scale float64) error {
	width := len(r.locations)
	tile := make([]float64, min(tileRows, len(rows))*width)
	for first := 0; first < len(rows); first += tileRows {
		batch := rows[first:min(first+tileRows, len(rows))]
		for i, row := range batch {
			if err := read(row, tile[i*width:][:width]); err != nil {
				return err
			}
		}
		for l := range width {
			gather(cells[l*stride+first:][:len(batch)], tile[l:], width, scale)
		}
	}
	return nil
}

//go:noinline
func gather(to, from []float64, step int, scale float64) { // inlined, its loop runs out of registers
	for i := range to {
		to[i] = from[i*step] * scale
	}
}

// measured leaves out cells that are no numbers, and the zeros of unvisited
// cells, which would win every minimum.
func (r *report) measured(row trial.Row, rule trial.Rule, m *metric) trial.Row {
	kept := trial.Row{Values: row.Values[:0]}
	for i, value := range row.Values {
		switch {
		case rule == trial.Minimum && (value == 0 || value == math.MaxFloat64):
		case notFinite(value):
			r.warnNotFinite(m)
		default:
			kept.IDs, kept.Values = append(kept.IDs, row.IDs[i]), append(kept.Values, value)
		}
	}
	return kept
}

// unsignedExclusive is the trial's own subtraction of children, stopped at 0.
// It relies on every thread having the same ids.
func (r *report) unsignedExclusive(metric *trial.Metric) (*trial.Column, error) {
	inclusive, err := r.trial.Values(trial.Tree, trial.Inclusive, metric)
	if err != nil {
		return nil, err
	}
	exclusive := &trial.Column{Zeros: true}
	children := make([]float64, r.trial.Len(trial.Tree))
	for _, th := range r.locations {
		row := inclusive.Row(th)
		values := make([]float64, len(row.IDs))
		for i, id := range slices.Backward(row.IDs) {
			values[i], children[id] = max(row.Values[i]-children[id], 0), 0
			if parent := r.trial.Path(id).Parent; parent != trial.None {
				children[parent] += row.Values[i]
			}
		}
		exclusive.SetRow(th, trial.Row{IDs: row.IDs, Values: values})
	}
	return exclusive, nil
}
