package native

import (
	"bytes"
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// A compressor finds neither of the two things that make a profile's values smaller
// as text than as floats: many repeat another column's, as a leaf's exclusive time
// repeats its inclusive, and most are whole numbers of a clock's ticks. So each cell
// has a form, which says how its word gives its value.
const (
	formFloat    = iota // the word is the float's bits
	formRepeated        // there is no word, and the value is the base column's
	formWhole           // this and each later form is a whole number, over one of the divisors
)

var divisors = [...]float64{1, 1e6, 1e9}

// A base is the column whose values another may repeat. No chain of them is a circle.
type base int

const (
	noBase        base = iota
	inclusiveBase      // of an exclusive column
	flatBase           // of a tree's column, at each path's region
)

func (b base) of(k key) (other key, possible bool) {
	if b == flatBase {
		return key{trial.Flat, k.kind, k.metric}, k.view == trial.Tree
	}
	return key{k.view, trial.Inclusive, k.metric}, b == inclusiveBase && k.kind == trial.Exclusive
}

// An original has a base's rows, beside those of the column that repeats it.
type original struct {
	rows    []trial.Row
	regions []trial.ID // by path, for a flatBase
}

func newOriginal(b base, rows []trial.Row, regions []trial.ID) original {
	if b != flatBase {
		regions = nil
	}
	return original{rows, regions}
}

func regionsOfPaths(t *trial.Trial) (regions []trial.ID) {
	if t.Shape != trial.FlatList {
		for id := range trial.ID(t.Len(trial.Tree)) {
			regions = append(regions, t.Path(id).Region)
		}
	}
	return regions
}

func (o original) from(row int) original {
	return original{o.rows[min(row, len(o.rows)):], o.regions}
}

// at looks first at the same position in the row, where the id mostly is.
func (o original) at(row, position int, id trial.ID) (float64, bool) {
	if o.rows == nil {
		return 0, false
	}
	if o.regions != nil {
		id = o.regions[id]
	}
	r := o.rows[row]
	if position < len(r.IDs) && r.IDs[position] == id {
		return r.Values[position], true
	}
	return r.At(id)
}

func (o original) has(row, position int, id trial.ID, value float64) bool {
	own, present := o.at(row, position, id)
	return present && math.Float64bits(own) == math.Float64bits(value)
}

// share estimates how much of some rows repeats the original. Zeros cost little either way.
func (o original) share(rows []trial.Row) float64 {
	const samples = 16
	repeated, cells := 0, 1
	for i := 0; i < len(rows); i += 1 + len(rows)/samples {
		for j, value := range rows[i].Values {
			if cells++; value != 0 && o.has(i, j, rows[i].IDs[j], value) {
				repeated++
			}
		}
	}
	return float64(repeated) / float64(cells)
}

// wordOf returns the first form that gives back every bit of a value.
func wordOf(value float64) (form byte, word uint64) {
	for i, divisor := range divisors {
		if scaled := value * divisor; scaled >= 0 && scaled < 1<<48 {
			if whole := int64(scaled + 0.5); math.Float64bits(float64(whole)/divisor) == math.Float64bits(value) {
				return formWhole + byte(i), uint64(whole)
			}
		}
	}
	return formFloat, math.Float64bits(value)
}

// cells puts the words' bytes in eight planes: like bytes then lie together, which compresses far better.
func (e *encoder) cells(rows []trial.Row, o original) {
	words := e.words[:0]
	for i, row := range rows {
		for j, value := range row.Values {
			if o.has(i, j, row.IDs[j], value) {
				e.bytes = append(e.bytes, formRepeated)
				continue
			}
			form, word := wordOf(value)
			e.bytes, words = append(e.bytes, form), append(words, word)
		}
	}
	e.bytes, e.words = slices.Grow(e.bytes, 8*len(words)), words
	for plane := range 8 {
		for _, word := range words {
			e.bytes = append(e.bytes, byte(word>>(8*plane)))
		}
	}
}

// cells gives values to rows that have so many ids in all.
func (d *decoder) cells(rows []trial.Row, count int64, o original) {
	forms := d.take(count)
	words := count - int64(bytes.Count(forms, []byte{formRepeated}))
	planes := d.take(8 * words)
	if d.err != nil {
		return
	}
	plane := func(i int64) []byte { return planes[i*words:][:words] }
	p0, p1, p2, p3, p4, p5, p6, p7 := plane(0), plane(1), plane(2), plane(3), plane(4), plane(5), plane(6), plane(7)
	values, cell, w := make([]float64, count), 0, 0
	for i, row := range rows {
		rows[i].Values = values[cell : cell+len(row.IDs)]
		for j, id := range row.IDs {
			form, valid := forms[cell], false
			if form == formRepeated {
				values[cell], valid = o.at(i, j, id)
			} else {
				values[cell], valid = valueOf(form, uint64(p0[w])|uint64(p1[w])<<8|uint64(p2[w])<<16|uint64(p3[w])<<24|
					uint64(p4[w])<<32|uint64(p5[w])<<40|uint64(p6[w])<<48|uint64(p7[w])<<56)
				w++
			}
			if cell++; !valid {
				d.fail("a cell of the form %d has no value", form)
				return
			}
		}
	}
}

func valueOf(form byte, word uint64) (value float64, valid bool) {
	if whole := form - formWhole; int(whole) < len(divisors) {
		return float64(int64(word)) / divisors[whole], true
	}
	return math.Float64frombits(word), form == formFloat
}
