package cubepl

import (
	"slices"
	"strconv"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// A value is a number or a text. NaN stands for a value that the trial lacks.
type value struct {
	number float64
	text   string
	isText bool
}

// unset is what a variable holds before it is set: 0, or "".
var unset = value{isText: true}

func number(x float64) value { return value{number: x} }

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// holds is false for 0 and for an absent value.
func holds(x float64) bool { return x < 0 || x > 0 }

// literal returns a text that is 0 as a number, as all are until a variable holds them.
func literal(text string) value { return value{text: text, isText: true} }

var leadingNumber = lazyregexp.New(`^\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)`)

// stored returns a value as a variable holds it, where a text is also the number that it starts with.
func stored(v value) value {
	if v.text != "" && v.text[0] <= '9' {
		if match := leadingNumber.FindStringSubmatch(v.text[:min(len(v.text), 64)]); match != nil {
			v.number, _ = strconv.ParseFloat(match[1], 64)
		}
	}
	return v
}

func (v value) String() string {
	if v.isText {
		return v.text
	}
	return strconv.FormatFloat(v.number, 'g', 14, 64)
}

// An array is what a variable holds. Most hold only numbers, and pay for no more.
type array struct {
	numbers []float64
	texts   []value // as far as the last cell that was given a text
	isSet   []bool
}

func arrayOf(length int, at func(i int) value) *array {
	a := &array{}
	for i := range length {
		a.set(i, stored(at(i)))
	}
	return a
}

// index truncates, and returns -1 for a number that is no index.
func index(x float64) int {
	if x > -1 && x < maxCells {
		return int(x)
	}
	return -1
}

func (a *array) at(i int) value {
	switch {
	case i < 0 || i >= len(a.numbers) || !a.isSet[i]:
		return unset
	case i < len(a.texts) && a.texts[i].isText:
		return a.texts[i]
	}
	return number(a.numbers[i])
}

func (a *array) set(i int, v value) {
	if i >= len(a.numbers) {
		a.numbers, a.isSet = extend(a.numbers, i+1), extend(a.isSet, i+1)
	}
	a.numbers[i], a.isSet[i] = v.number, true
	if v.isText && i >= len(a.texts) {
		a.texts = extend(a.texts, i+1)
	}
	if i < len(a.texts) {
		a.texts[i] = v
	}
}

// weight is the array's size, in cells that hold a number.
func (a *array) weight() int { return len(a.numbers) + textWeight*len(a.texts) }

const textWeight = 4

func extend[T any](s []T, length int) []T { return append(s, make([]T, length-len(s))...) }

func (a *array) reset() { a.numbers, a.texts, a.isSet = a.numbers[:0], a.texts[:0], a.isSet[:0] }

func (a *array) clone() *array {
	return &array{slices.Clone(a.numbers), slices.Clone(a.texts), slices.Clone(a.isSet)}
}
