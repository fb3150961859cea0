package native

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// An encoder appends the layout's plain types.
type encoder struct {
	bytes   []byte
	words   []uint64 // kept for its room
	tooLong bool     // a list is over the reader's limit
}

func (e *encoder) number(n int64) { e.bytes = binary.AppendVarint(e.bytes, n) }

func (e *encoder) count(n int) {
	e.tooLong = e.tooLong || n > maxList
	e.number(int64(n))
}

func (e *encoder) flag(set bool) {
	if set {
		e.number(1)
	} else {
		e.number(0)
	}
}

func (e *encoder) float(value float64) {
	e.bytes = binary.LittleEndian.AppendUint64(e.bytes, math.Float64bits(value))
}

func (e *encoder) text(text string) {
	e.number(int64(len(text)))
	e.bytes = append(e.bytes, text...)
}

func (e *encoder) texts(texts []string) {
	e.count(len(texts))
	for _, text := range texts {
		e.text(text)
	}
}

// pairs are sorted, so that one trial always gives the same bytes.
func (e *encoder) pairs(pairs map[string]string) {
	e.count(len(pairs))
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		e.text(key)
		e.text(pairs[key])
	}
}

// rows puts all ids before all values.
func (e *encoder) rows(rows []trial.Row, o original) {
	for i, row := range rows {
		repeated := i > 0 && slices.Equal(row.IDs, rows[i-1].IDs)
		if e.flag(repeated); repeated {
			continue
		}
		e.count(len(row.IDs))
		previous := trial.None
		for _, id := range row.IDs {
			e.number(int64(id - previous))
			previous = id
		}
	}
	e.cells(rows, o)
}

// A decoder takes the plain types off the front of its bytes. After the first
// fault it gives zeros, so that callers check err once.
type decoder struct {
	bytes    []byte
	err      error
	version2 bool
	offset   int64 // of the next block that an index names
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.bytes, d.err = nil, fmt.Errorf(format, args...)
	}
}

// end returns the first fault, counting bytes that are left over as one.
func (d *decoder) end() error {
	if len(d.bytes) > 0 {
		d.fail("%d bytes are left over", len(d.bytes))
	}
	return d.err
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(d.bytes)
	if size <= 0 {
		d.fail("a number is missing")
		return 0
	}
	d.bytes = d.bytes[size:]
	return n
}

// below returns a number from 0 to limit-1.
func (d *decoder) below(limit int) int {
	n := d.number()
	if n < 0 || n >= int64(limit) {
		d.fail("the number %d is out of range", n)
		return 0
	}
	return int(n)
}

// count returns the length of a list, each of whose entries takes at least a byte.
func (d *decoder) count() int {
	n := d.below(len(d.bytes))
	if n > maxList {
		d.fail("a list is over the limit of %d entries", maxList)
		return 0
	}
	return n
}

// each calls entry for every entry of a list, until there is a fault.
func (d *decoder) each(entry func()) {
	for n := d.count(); n > 0 && d.err == nil; n-- {
		entry()
	}
}

func (d *decoder) flag() bool { return d.below(2) == 1 }

func (d *decoder) take(n int64) []byte {
	if n < 0 || n > int64(len(d.bytes)) {
		d.fail("%d bytes are wanted where %d are left", n, len(d.bytes))
		return nil
	}
	taken := d.bytes[:n]
	d.bytes = d.bytes[n:]
	return taken
}

func (d *decoder) float() float64 {
	if taken := d.take(8); taken != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(taken))
	}
	return 0
}

func (d *decoder) text() string { return string(d.take(d.number())) }

func (d *decoder) texts() (texts []string) {
	d.each(func() { texts = append(texts, d.text()) })
	return texts
}

func (d *decoder) pairs() map[string]string {
	var pairs map[string]string
	d.each(func() {
		if pairs == nil {
			pairs = map[string]string{}
		}
		key := d.text()
		pairs[key] = d.text()
	})
	return pairs
}

// rows returns n rows whose ids are below limit.
func (d *decoder) rows(n, limit int, o original) []trial.Row {
	rows := make([]trial.Row, n)
	var ids []trial.ID
	var cells int64
	for i := range rows {
		if !d.flag() {
			ids = d.ids(limit)
		}
		rows[i].IDs = ids
		cells += int64(len(ids))
	}
	if d.cells(rows, cells, o); d.err != nil {
		return nil
	}
	return rows
}

func (d *decoder) ids(limit int) []trial.ID {
	ids := make([]trial.ID, d.count())
	id := -1
	for i := range ids {
		gap := d.below(limit - id)
		if gap == 0 {
			d.fail("a row's ids do not ascend")
			return nil
		}
		id += gap
		ids[i] = trial.ID(id)
	}
	return ids
}
