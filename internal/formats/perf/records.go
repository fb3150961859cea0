package perf

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/stint/stint/internal/formats"
)

// The kernel's records, and from 64 on, perf's own.
const (
	recordMmap, recordLost, recordComm, recordFork, recordSample = 1, 2, 3, 7, 9
	recordMmap2, recordLostSamples, recordKernelSymbol           = 10, 13, 17

	recordAttr, recordTracingData, recordBuildID, recordAuxTrace = 64, 66, 67, 71
	recordEventUpdate, recordFeature                             = 78, 80
	recordCompressed, recordCompressed2                          = 81, 83

	recordHeaderSize = 8
)

// The low bits of a record's misc say where the processor was.
const modeMask, modeKernel, modeUser = 7, 1, 2

// A record's body is valid until the next is read.
type record struct {
	kind uint32
	misc uint16
	body []byte
}

type recordReader struct {
	r      *bufio.Reader
	offset int64 // of the record that was read last
	size   int64 // its own, with what trails it
}

func newRecordReader(r io.Reader, offset int64) *recordReader {
	return &recordReader{r: bufio.NewReaderSize(r, 256<<10), offset: offset}
}

// next returns io.EOF only between two records.
func (rr *recordReader) next() (record, error) {
	for rr.size > 0 {
		n, err := rr.r.Discard(int(min(rr.size, 1<<30)))
		if rr.offset, rr.size = rr.offset+int64(n), rr.size-int64(n); err != nil {
			return record{}, cutIfEnded(err)
		}
	}
	header, err := rr.r.Peek(recordHeaderSize)
	if len(header) == 0 {
		return record{}, err
	} else if err != nil {
		return record{}, cutIfEnded(err)
	}
	size := int(binary.LittleEndian.Uint16(header[6:]))
	if size < recordHeaderSize {
		return record{}, fmt.Errorf("no record has %d bytes", size)
	}
	whole, err := rr.r.Peek(size)
	if err != nil {
		return record{}, cutIfEnded(err)
	}
	r := record{binary.LittleEndian.Uint32(whole), binary.LittleEndian.Uint16(whole[4:]), whole[recordHeaderSize:]}
	switch c := (cursor{rest: r.body}); r.kind { // these two are followed by more than their size counts
	case recordTracingData:
		rr.size = int64(c.u32())
	case recordAuxTrace:
		rr.size = int64(min(c.u64(), 1<<62))
	}
	rr.size += int64(size)
	return r, nil
}

func cutIfEnded(err error) error {
	if errors.Is(err, io.EOF) {
		return errCut
	}
	return err
}

// eachRecord visits all records, those within compressed ones too. It keeps the order only within each of these two kinds.
func eachRecord(r io.Reader, offset int64, visit func(record) error) error {
	outer := &compressedStream{records: newRecordReader(r, offset), visit: visit}
	if outer.advance(); outer.err == nil {
		if err := outer.inflate(); err != nil && (outer.err == nil || errors.Is(outer.err, io.EOF)) {
			outer.err = err
		}
	}
	if errors.Is(outer.err, io.EOF) {
		return nil
	}
	return fmt.Errorf("offset %d: %w", outer.records.offset, outer.err)
}

// A compressedStream is the bodies of the compressed records, which together are one
// stream of zstd. Reading it visits the plain records that lie between them.
type compressedStream struct {
	records *recordReader
	visit   func(record) error
	pending []byte
	err     error
}

func (s *compressedStream) advance() {
	for len(s.pending) == 0 && s.err == nil {
		var r record
		switch r, s.err = s.records.next(); {
		case s.err != nil:
		case r.kind == recordCompressed:
			s.pending = r.body
		case r.kind == recordCompressed2:
			c := cursor{rest: r.body}
			s.pending = c.take(c.u64())
		default:
			s.err = s.visit(r)
		}
	}
}

func (s *compressedStream) Read(p []byte) (int, error) {
	if s.advance(); s.err != nil {
		return 0, s.err
	}
	n := copy(p, s.pending)
	s.pending = s.pending[n:]
	return n, nil
}

func (s *compressedStream) inflate() error {
	const largestWindow = 128 << 20 // that of perf's highest level
	decoder, err := zstd.NewReader(s, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
	if err != nil {
		return err
	}
	defer decoder.Close()
	inner := newRecordReader(formats.Limit(unended{decoder}, formats.MaxInflated), 0)
	for {
		r, err := inner.next()
		if err == nil {
			err = s.visit(r)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("in compressed records: %w", err)
		}
	}
}

// unended accepts a stream that just stops, since perf flushes its frame but never ends it.
type unended struct{ io.Reader }

func (u unended) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}
