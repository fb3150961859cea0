package taupprof

import (
	"cmp"
	"math"
	"slices"
)

// A Key is what rows are sorted by.
type Key uint8

// The keys.
const (
	Inclusive Key = iota
	Exclusive
	Calls
	Subroutines
	ExclusivePerCall
	InclusivePerCall
	Deviation
)

func (k Key) of(r *row) float64 {
	switch k {
	case Inclusive:
		return r.inclusive
	case Exclusive:
		return r.exclusive
	case Calls:
		return r.calls
	case Subroutines:
		return r.subroutines
	case Deviation:
		return r.deviation
	}
	if r.calls == 0 {
		return math.Inf(-1)
	}
	if k == ExclusivePerCall {
		return r.exclusive / r.calls
	}
	return r.inclusive / r.calls
}

// byName returns a copy of a table in the order that breaks ties. Under a limit
// it also has the timers that the table lacks, since they count toward it.
func (r *Report) byName(t table) table {
	rows := slices.Clone(t.rows)
	if r.options.Limit < len(r.timers.list) {
		rows = make([]row, len(r.timers.list))
		for timer := range rows {
			rows[timer].timer = timer
		}
		for _, present := range t.rows {
			rows[present.timer] = present
		}
	}
	slices.SortFunc(rows, func(a, b row) int { return r.timers.list[a.timer].rank - r.timers.list[b.timer].rank })
	return table{rows, t.whole}
}

// choose sorts a table in place, and returns the rows to print and the sum of
// those beyond the limit.
func (r *Report) choose(t table, key Key) (shown []row, others row) {
	slices.SortStableFunc(t.rows, func(a, b row) int {
		if r.options.Ascending {
			return cmp.Compare(key.of(&a), key.of(&b))
		}
		return cmp.Compare(key.of(&b), key.of(&a))
	})
	for i := range t.rows {
		if i >= r.options.Limit {
			others.add(&t.rows[i])
		} else if t.rows[i].calls > 0 {
			shown = append(shown, t.rows[i])
		}
	}
	if r.formulaMean != nil {
		return shown, row{}
	}
	return shown, others
}
