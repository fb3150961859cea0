package ppk

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"unicode/utf16"
	"unicode/utf8"
)

// A decoder reads what Java's DataOutputStream writes. After its first error it
// returns zeros.
type decoder struct {
	r      *bufio.Reader
	offset int64
	err    error
}

// maxString is the most bytes that a string's length can announce.
const maxString = math.MaxUint16

func newDecoder(r io.Reader) *decoder { return &decoder{r: bufio.NewReaderSize(r, maxString)} }

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("offset %d of the unpacked data: %w", d.offset, fmt.Errorf(format, args...))
	}
}

func (d *decoder) check(err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		d.fail("the file is cut short: %w", io.ErrUnexpectedEOF)
	} else if err != nil {
		d.fail("%w", err)
	}
}

// bytes returns the next n bytes, which the next call overwrites.
func (d *decoder) bytes(n int) []byte {
	data, err := d.r.Peek(n)
	if d.check(err); d.err != nil {
		return make([]byte, n)
	}
	d.skip(n)
	return data
}

func (d *decoder) skip(n int) {
	skipped, err := d.r.Discard(n)
	d.offset += int64(skipped)
	d.check(err)
}

func (d *decoder) int() int { return int(int32(binary.BigEndian.Uint32(d.bytes(4)))) }

func (d *decoder) float() float64 { return math.Float64frombits(binary.BigEndian.Uint64(d.bytes(8))) }

func (d *decoder) count(what string) int {
	n := d.int()
	if n < 0 {
		d.fail("the number of %s is %d", what, n)
	}
	return max(n, 0)
}

// each reads a count, and calls item that often unless the data fails first.
func (d *decoder) each(what string, item func()) {
	for n := d.count(what); n > 0 && d.err == nil; n-- {
		item()
	}
}

// pick reads an index into a list.
func pick[T any](d *decoder, what string, list []T) (item T) {
	i := d.int()
	if i < 0 || i >= len(list) {
		d.fail("there is no %s %d among the %d listed", what, i, len(list))
		return item
	}
	return list[i]
}

// string reads modified UTF-8, which encodes UTF-16's units one by one.
func (d *decoder) string() string {
	data := d.bytes(int(binary.BigEndian.Uint16(d.bytes(2))))
	if utf8.Valid(data) {
		return string(data)
	}
	var units []uint16
	for len(data) > 0 {
		unit, size := uint16(data[0]), 1
		switch {
		case unit>>5 == 0b110 && len(data) >= 2:
			unit, size = unit&0x1f<<6|uint16(data[1]&0x3f), 2
		case unit>>4 == 0b1110 && len(data) >= 3:
			unit, size = unit<<12|uint16(data[1]&0x3f)<<6|uint16(data[2]&0x3f), 3
		case unit >= utf8.RuneSelf:
			unit = utf8.RuneError
		}
		units, data = append(units, unit), data[size:]
	}
	return string(utf16.Decode(units))
}

// An encoder is the decoder's inverse.
type encoder struct {
	data []byte
	cut  bool // a string was too long
}

func (e *encoder) int(values ...int) {
	for _, value := range values {
		e.data = binary.BigEndian.AppendUint32(e.data, uint32(value))
	}
}

func (e *encoder) float(values ...float64) {
	for _, value := range values {
		e.data = binary.BigEndian.AppendUint64(e.data, math.Float64bits(value))
	}
}

func (e *encoder) string(text string) {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if len(data) > maxString-3 {
			e.cut = true
			break
		}
		switch {
		case unit > 0 && unit < 0x80:
			data = append(data, byte(unit))
		case unit < 0x800:
			data = append(data, 0xc0|byte(unit>>6), 0x80|byte(unit&0x3f))
		default:
			data = append(data, 0xe0|byte(unit>>12), 0x80|byte(unit>>6&0x3f), 0x80|byte(unit&0x3f))
		}
	}
	e.data = append(binary.BigEndian.AppendUint16(e.data, uint16(len(data))), data...)
}

func (e *encoder) strings(list []string) {
	e.int(len(list))
	for _, text := range list {
		e.string(text)
	}
}
