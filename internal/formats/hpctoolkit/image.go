package hpctoolkit

import (
	"bytes"
	"encoding/binary"
	"iter"

	"github.com/stint/stint/internal/formats"
)

// An image is a file of format 4, whose little-endian records point at one
// another by position. After the first fault it reads as zeros and has no
// arrays, so that its users check for an error once.
type image struct {
	file    *formats.File
	content []byte
	err     error
	texts   map[uint64]string
	// budget is how many bytes of records are left to visit. A damaged pointer can
	// lead in a circle, or to the same records again and again.
	budget uint64
}

func openImage(file *formats.File, footer string) (*image, error) {
	content, err := file.Bytes()
	switch {
	case err != nil:
		return nil, err
	case len(content) <= magicSize || !bytes.HasSuffix(content, []byte(footer)):
		return nil, file.Errorf("offset %d: the file is cut short", len(content))
	case content[magicSize] != 4:
		return nil, file.Errorf("offset %d: the format is version %d, and stint reads version 4", magicSize, content[magicSize])
	}
	return &image{file: file, content: content, texts: map[uint64]string{}, budget: 4 * uint64(len(content))}, nil
}

func (m *image) fail(at uint64, cause string) {
	if m.err == nil {
		m.err = m.file.Errorf("offset %d: %s", at, cause)
	}
}

func (m *image) holds(at, size uint64) bool {
	if end := uint64(len(m.content)); at > end || size > end-at {
		m.fail(at, "a record lies beyond the end of the file")
	}
	return m.err == nil
}

// visit charges for a record or an array, and reports whether it can be read.
func (m *image) visit(at, size uint64) bool {
	if m.holds(at, size) && size > m.budget {
		m.fail(at, "the records overlap or point in a circle")
	}
	m.budget -= min(size, m.budget)
	return m.err == nil
}

var zeros [8]byte

func (m *image) field(at, size uint64) []byte {
	if !m.holds(at, size) {
		return zeros[:]
	}
	return m.content[at:]
}

func (m *image) u8(at uint64) uint64  { return uint64(m.field(at, 1)[0]) }
func (m *image) u16(at uint64) uint64 { return uint64(binary.LittleEndian.Uint16(m.field(at, 2))) }
func (m *image) u32(at uint64) uint64 { return uint64(binary.LittleEndian.Uint32(m.field(at, 4))) }
func (m *image) u64(at uint64) uint64 { return binary.LittleEndian.Uint64(m.field(at, 8)) }

// section returns the position of a section, by its place in the file's header.
func (m *image) section(index uint64) uint64 { return m.u64(0x18 + 0x10*index) }

// text returns the string that the pointer at a position leads to.
func (m *image) text(at uint64) string {
	start := m.u64(at)
	text, known := m.texts[start]
	if known || start == 0 || !m.holds(start, 1) {
		return text
	}
	size := bytes.IndexByte(m.content[start:], 0)
	if size < 0 || !m.visit(start, uint64(size)) {
		m.fail(start, "a string has no end")
		return ""
	}
	m.texts[start] = string(m.content[start:][:size])
	return m.texts[start]
}

// array yields the positions of records. The file gives the stride, since minor versions may grow them.
func (m *image) array(start, count, stride uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if count > 0 && (stride == 0 || count > uint64(len(m.content))) {
			m.fail(start, "an array has an impossible size")
		}
		if !m.visit(start, count*stride) {
			return
		}
		for i := uint64(0); i < count && m.err == nil && yield(start+i*stride); {
			i++
		}
	}
}
