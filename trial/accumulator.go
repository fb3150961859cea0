package trial

import (
	"math/bits"
	"slices"
)

// An accumulator gathers one row in a dense scratch space that it can reuse.
type accumulator struct {
	values  []float64
	present []uint64 // a bit for each value
	ids     []ID
	last    []ID // the ids of the row before, shared when they come again
}

func (a *accumulator) has(id ID) bool {
	return int(id/64) < len(a.present) && a.present[id>>6]&(1<<(id&63)) != 0
}

// add reports whether the id is new to this row.
func (a *accumulator) add(id ID, value float64, rule Rule) bool {
	if a.has(id) {
		a.values[id] = rule.Combine(a.values[id], value)
		return false
	}
	if missing := int(id/64) + 1 - len(a.present); missing > 0 {
		a.values = append(a.values, make([]float64, 64*missing)...)
		a.present = append(a.present, make([]uint64, missing)...)
	}
	a.present[id>>6] |= 1 << (id & 63)
	a.values[id], a.ids = value, append(a.ids, id)
	return true
}

func (a *accumulator) addRow(row Row, rule Rule) {
	for i, id := range row.IDs {
		if rule == Sum && a.has(id) { // the usual case, without a call
			a.values[id] += row.Values[i]
		} else {
			a.add(id, row.Values[i], rule)
		}
	}
}

// sort reads the ids off the bits, unless the row is so sparse that comparing is quicker.
func (a *accumulator) sort() {
	if len(a.present) > 16*len(a.ids) {
		slices.Sort(a.ids)
		return
	}
	a.ids = a.ids[:0]
	for i, word := range a.present {
		for ; word != 0; word &= word - 1 {
			a.ids = append(a.ids, ID(64*i+bits.TrailingZeros64(word)))
		}
	}
}

// take returns the row and starts an empty one. It shares the given ids if they are the same.
func (a *accumulator) take(like []ID) Row {
	switch a.sort(); {
	case slices.Equal(a.ids, a.last):
	case slices.Equal(a.ids, like):
		a.last = slices.Clip(like)
	default:
		a.last = slices.Clip(slices.Clone(a.ids))
	}
	return Row{a.last, a.drain(make([]float64, 0, len(a.ids)))}
}

// appendTo is take for a row that goes behind others, and does not sort it.
func (a *accumulator) appendTo(cells Row) Row {
	cells.IDs = append(cells.IDs, a.ids...)
	cells.Values = a.drain(cells.Values)
	return cells
}

func (a *accumulator) drain(values []float64) []float64 {
	for _, id := range a.ids {
		values, a.present[id>>6] = append(values, a.values[id]), 0
	}
	a.ids = a.ids[:0]
	return values
}
