package hpctoolkit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"iter"

	"github.com/stint/stint/internal/formats"
)

// A source is a file of format 4, whose little-endian records point at one
// another by position. After the first fault it reads as zeros and has no
// arrays, so that its users check for an error once.
type source struct {
	file   *formats.File
	reader *io.SectionReader
	err    error
	texts  map[uint64]string
	// budget is how many bytes of records are left to visit. A damaged pointer can
	// lead in a circle, or to the same records again and again.
	budget uint64
}

// An image is the part of a source that is in memory. Positions are the file's.
type image struct {
	*source
	start   uint64
	content []byte
}

// openImage returns an image of the file's header.
func openImage(file *formats.File, footer string) (*image, error) {
	const headerSize = 0x30 // up to the second section
	reader, err := file.OpenAt()
	if err != nil {
		return nil, err
	}
	s := &source{file: file, reader: reader, texts: map[uint64]string{}, budget: 4 * uint64(reader.Size())}
	if string(s.load(s.size()-uint64(len(footer)), uint64(len(footer))).content) != footer {
		return nil, file.Errorf("offset %d: the file is cut short", s.size())
	}
	header := s.load(0, headerSize)
	if major := header.u8(magicSize); major != 4 {
		s.fail(magicSize, fmt.Sprintf("the format is version %d, and stint reads version 4", major))
	}
	return header, s.err
}

func (s *source) size() uint64 { return uint64(s.reader.Size()) }

func (s *source) fail(at uint64, cause string) {
	if s.err == nil {
		s.err = s.file.Errorf("offset %d: %s", at, cause)
	}
}

func (s *source) load(start, size uint64) *image {
	m := &image{source: s, start: start}
	switch {
	case size == 0:
	case start > s.size() || size > s.size()-start:
		s.fail(start, "a block of records lies beyond the end of the file")
	case size > formats.MaxInMemory:
		s.fail(start, fmt.Sprintf("a block of records is over the limit of %d MiB", formats.MaxInMemory>>20))
	case s.charge(start, size):
		m.content = make([]byte, size)
		if _, err := s.reader.ReadAt(m.content, int64(start)); err != nil {
			s.fail(start, err.Error())
		}
	}
	return m
}

func (s *source) charge(at, size uint64) bool {
	if size > s.budget {
		s.fail(at, "the records overlap or point in a circle")
	}
	s.budget -= min(size, s.budget)
	return s.err == nil
}

func (m *image) holds(at, size uint64) bool {
	if end := uint64(len(m.content)); at-m.start > end || size > end-(at-m.start) {
		m.fail(at, "a record lies beyond the end of its section")
	}
	return m.err == nil
}

// visit charges for a record or an array, and reports whether it can be read.
func (m *image) visit(at, size uint64) bool { return m.holds(at, size) && m.charge(at, size) }

var zeros [8]byte

func (m *image) field(at, size uint64) []byte {
	if !m.holds(at, size) {
		return zeros[:]
	}
	return m.content[at-m.start:]
}

func (m *image) u8(at uint64) uint64  { return uint64(m.field(at, 1)[0]) }
func (m *image) u16(at uint64) uint64 { return uint64(binary.LittleEndian.Uint16(m.field(at, 2))) }
func (m *image) u32(at uint64) uint64 { return uint64(binary.LittleEndian.Uint32(m.field(at, 4))) }
func (m *image) u64(at uint64) uint64 { return binary.LittleEndian.Uint64(m.field(at, 8)) }

// section returns the position of a section, by its place in the file's header.
func (m *image) section(index uint64) uint64 { return m.u64(0x18 + 0x10*index) }

func (m *image) loadSection(index uint64) *image {
	return m.load(m.section(index), m.u64(0x10+0x10*index))
}

// text returns the string that the pointer at a position leads to.
func (m *image) text(at uint64) string {
	start := m.u64(at)
	text, known := m.texts[start]
	if known || start == 0 || !m.holds(start, 1) {
		return text
	}
	content, _, ended := bytes.Cut(m.content[start-m.start:], []byte{0})
	if !ended || !m.charge(start, uint64(len(content))) {
		m.fail(start, "a string has no end")
		return ""
	}
	m.texts[start] = string(content)
	return m.texts[start]
}

// array yields the positions of records. The file gives the stride, since minor versions may grow them.
func (m *image) array(start, count, stride uint64) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if count == 0 {
			return
		}
		if stride == 0 || count > uint64(len(m.content)) {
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
