package otf2

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"sync"

	"github.com/stint/stint/internal/formats"
)

// Every file but the anchor is a row of chunks of one size, the last of which is cut
// after its records. A record is a kind, a length and fields, and never spans chunks.
const (
	endOfChunk  = 0
	endOfFile   = 2
	chunkHeader = 3 // then the byte order, and the numbers of the first and last event

	littleEndian    = 0x42
	bigEndian       = 0x23
	chunkHeaderSize = 18
)

// undefined is a number or reference that has no value, of whatever width.
const undefined = math.MaxUint64

var (
	errCut    = errors.New("the file is cut short")
	errRecord = errors.New("the record is damaged")
)

// fields are bytes that remain to be read. Reading past them gives zeros, and sets broken.
type fields struct {
	data      []byte
	bigEndian bool
	broken    bool
}

func (f *fields) take(n uint64) []byte {
	if n > uint64(len(f.data)) {
		f.data, f.broken = nil, true
		return nil
	}
	taken := f.data[:n]
	f.data = f.data[n:]
	return taken
}

func (f *fields) byte() byte {
	if len(f.data) == 0 {
		f.broken = true
		return 0
	}
	b := f.data[0]
	f.data = f.data[1:]
	return b
}

// full reads a number that has all of its 8 bytes.
func (f *fields) full() uint64 {
	switch b := f.take(8); {
	case len(b) < 8:
		return 0
	case f.bigEndian:
		return binary.BigEndian.Uint64(b)
	default:
		return binary.LittleEndian.Uint64(b)
	}
}

// number reads a count of bytes, and then that many.
func (f *fields) number() (value uint64) {
	if data := f.data; len(data) > 8 && data[0] <= 8 && !f.bigEndian { // one load does for the usual case
		f.data = data[1+data[0]:]
		return binary.LittleEndian.Uint64(data[1:]) & (1<<(8*data[0]) - 1)
	}
	size := f.byte()
	if size > 8 {
		f.broken = f.broken || size != 0xff
		return undefined
	}
	for i, b := range f.take(uint64(size)) {
		if f.bigEndian {
			value = value<<8 | uint64(b)
		} else {
			value |= uint64(b) << (8 * i)
		}
	}
	return value
}

// numbers reads a list, whose length the file has stated.
func (f *fields) numbers(count uint64) []uint64 {
	if count > uint64(len(f.data)) {
		f.broken = true
		return nil
	}
	list := make([]uint64, count)
	for i := range list {
		list[i] = f.number()
	}
	return list
}

func (f *fields) text() string {
	text, rest, ended := bytes.Cut(f.data, []byte{0})
	f.data, f.broken = rest, f.broken || !ended
	return string(text)
}

// record reads a length, and returns the fields that it covers. Later versions add
// fields at the end, so those that are not read are skipped.
func (f *fields) record() fields {
	length := uint64(f.byte())
	if length == 0xff {
		length = f.full()
	}
	data := f.take(length)
	return fields{data: data, bigEndian: f.bigEndian, broken: f.broken}
}

var chunkBuffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// eachRecord streams a file. It calls read with each record's kind, and read takes the rest of the record from chunk.
func eachRecord(file *formats.File, chunkSize uint64, read func(kind byte, chunk *fields) error) error {
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	buffer := chunkBuffers.Get().(*bytes.Buffer)
	defer chunkBuffers.Put(buffer)
	for start := uint64(0); ; start += chunkSize {
		buffer.Reset()
		_, failure := buffer.ReadFrom(io.LimitReader(r, int64(chunkSize)))
		offset, ended, err := readChunk(buffer.Bytes(), uint64(buffer.Len()) < chunkSize, read)
		if errors.Is(err, errCut) && failure != nil {
			err = failure
		}
		if err != nil {
			return file.Errorf("offset %d: %w", start+uint64(offset), err)
		}
		if ended {
			return nil
		}
	}
}

// readChunk returns where it stopped, and whether that was at the end of the file. Only the last chunk may be short.
func readChunk(data []byte, short bool, read func(kind byte, chunk *fields) error) (offset int, ended bool, err error) {
	if len(data) < chunkHeaderSize {
		return len(data), false, errCut
	}
	if data[0] != chunkHeader || data[1] != littleEndian && data[1] != bigEndian {
		return 0, false, errors.New("no chunk starts here")
	}
	chunk := fields{data: data[chunkHeaderSize:], bigEndian: data[1] == bigEndian}
	for {
		offset = len(data) - len(chunk.data)
		switch kind := chunk.byte(); {
		case kind == endOfFile:
			return offset, true, nil
		case kind == endOfChunk && short:
			return offset, false, errCut
		case kind == endOfChunk && len(bytes.TrimLeft(chunk.data, "\x00")) > 0:
			return offset, false, errRecord
		case kind == endOfChunk:
			return offset, false, nil
		default:
			if err = read(kind, &chunk); chunk.broken && short && len(chunk.data) == 0 {
				err = errCut
			}
			if err != nil {
				return offset, false, err
			}
		}
	}
}

// check returns the error for fields that could not be read.
func (f *fields) check() error {
	if f.broken {
		return errRecord
	}
	return nil
}
