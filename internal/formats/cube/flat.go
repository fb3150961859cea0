package cube

import (
	"maps"
	"slices"

	"github.com/stint/stint/trial"
)

// A term is one call path's share of its region: a stored row, if it has one, less some others.
type term struct {
	row  int // -1 for none
	less []int
}

// byRegion returns a matrix that adds up a metric's rows by region while they
// are read. The trial could derive the same, but would first have to hold the
// whole tree's values, which a flat report never shows.
func (r *report) byRegion(m *metric, stored *matrix, kind trial.Kind) *matrix {
	terms := r.termsByRegion(stored.paths, m.inclusive(), kind)
	regions := slices.Sorted(maps.Keys(terms))
	return &matrix{regions, func() func(int, []float64) error {
		read, share, buffer := stored.open(), make([]float64, len(r.locations)), make([]float64, len(r.locations))
		addRow := func(to []float64, sign float64, row int) error {
			err := read(row, buffer)
			if !addFinite(to, buffer, sign) {
				r.warnNotFinite(m)
			}
			return err
		}
		return func(row int, sums []float64) (err error) {
			clear(sums)
			for _, t := range terms[regions[row]] {
				if len(t.less) == 0 {
					err = addRow(sums, 1, t.row)
				} else if err = t.evaluate(share, addRow); err == nil {
					addShare(sums, share, m.part.unsigned)
				}
				if err != nil {
					break
				}
			}
			return err
		}
	}}
}

func (t term) evaluate(share []float64, addRow func(to []float64, sign float64, row int) error) (err error) {
	if clear(share); t.row >= 0 {
		err = addRow(share, 1, t.row)
	}
	for i := 0; err == nil && i < len(t.less); i++ {
		err = addRow(share, -1, t.less[i])
	}
	return err
}

// addFinite reports whether it could add all the values.
func addFinite(to, values []float64, sign float64) (all bool) {
	to, all = to[:len(values)], true
	for i, value := range values {
		if notFinite(value) {
			all = false
			continue
		}
		to[i] += sign * value
	}
	return all
}

func addShare(sums, share []float64, unsigned bool) {
	for i, value := range share {
		if value > 0 || !unsigned {
			sums[i] += value
		}
	}
}

func (r *report) termsByRegion(paths []trial.ID, inclusive bool, kind trial.Kind) map[trial.ID][]term {
	byPath := slices.Repeat([]term{{row: -1}}, r.trial.Len(trial.Tree))
	outermost := r.trial.Outermost()
	ids, rows := sortRows(paths)
	for i, id := range ids {
		if kind == trial.Exclusive || outermost[id] {
			byPath[id].row = rows[i]
		}
		if parent := r.trial.Path(id).Parent; inclusive && kind == trial.Exclusive && parent != trial.None {
			byPath[parent].less = append(byPath[parent].less, rows[i])
		}
	}
	terms := map[trial.ID][]term{}
	for id, t := range byPath {
		if region := r.trial.Path(trial.ID(id)).Region; t.row >= 0 || len(t.less) > 0 {
			terms[region] = append(terms[region], t)
		}
	}
	return terms
}
