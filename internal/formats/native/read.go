package native

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// window bounds the memory that a frame's header can ask for.
const window = 1 << 20

// A source is an open file, which the trial keeps for loading its columns.
type source struct {
	file     *formats.File
	content  *io.SectionReader
	trial    *trial.Trial
	threads  []*trial.Thread     // as they were in the file
	regions  []trial.ID          // of the paths, likewise
	lengths  [trial.User + 1]int // of the views, likewise
	columns  map[key]layout
	version2 bool
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	if len(files) > 1 {
		return nil, fmt.Errorf("%s and %s are separate trials; name one of them", files[0].Path, files[1].Path)
	}
	content, err := files[0].OpenAt()
	if err != nil {
		return nil, err
	}
	s := &source{file: files[0], content: content, columns: map[key]layout{}}
	index, err := s.findIndex()
	if err != nil {
		return nil, s.file.Errorf("%w", err)
	}
	var found contents
	if err := s.decode(index, func(d *decoder) { s.trial, found = d.index() }); err != nil {
		return nil, err
	}
	for _, c := range found.columns {
		s.columns[c.key] = c
	}
	s.threads, s.regions = slices.Clone(s.trial.Threads()), regionsOfPaths(s.trial)
	for view := range s.lengths {
		s.lengths[view] = s.trial.Len(trial.View(view))
	}
	s.trial.Load = s.loader(nil)
	for _, m := range s.trial.Metrics() {
		m.Load = s.loader(m)
	}
	s.offerEvents(found.events)
	if found.lines != nil {
		s.trial.SetLines(func() (*trial.Lines, error) { return s.lines(found.lines) })
	}
	if found.series != nil {
		s.trial.SetTimeSeries(func() (*trial.TimeSeries, error) { return s.series(found.series) })
	}
	return s.trial, nil
}

func (s *source) findIndex() (block, error) {
	var header [headerSize]byte
	n, err := s.content.ReadAt(header[:], 0)
	found := binary.LittleEndian.Uint32(header[len(magic):])
	switch s.version2 = found == 2; {
	case err != nil && !errors.Is(err, io.EOF):
		return block{}, err
	case !bytes.HasPrefix(header[:n], []byte(magic)):
		return block{}, errors.New("offset 0: the file does not start as a stint trial does")
	case found < oldestVersion:
		return block{}, fmt.Errorf("the file is of version %d, which no release of stint has written; export its run again", found)
	case found > version:
		return block{}, fmt.Errorf("the file is of version %d, and this stint reads up to %d; update stint", found, version)
	}
	var trailer [trailerSize]byte
	end := s.content.Size() - int64(trailerSize)
	if _, err := s.content.ReadAt(trailer[:], end); err != nil || end < int64(headerSize) || string(trailer[8:]) != magic {
		return block{}, fmt.Errorf("offset %d: the file is cut short", s.content.Size())
	}
	size := binary.LittleEndian.Uint64(trailer[:])
	if size > uint64(end)-uint64(headerSize) {
		return block{}, fmt.Errorf("offset %d: an index of %d bytes does not fit in the file", end, size)
	}
	return block{offset: end - int64(size), size: int64(size)}, nil
}

// An inflater is worth keeping for its buffers.
type inflater struct {
	frames *zstd.Decoder
	plain  bytes.Buffer
}

var inflaters = sync.Pool{New: func() any { return &inflater{frames: newFrameReader()} }}

func newFrameReader() *zstd.Decoder {
	frames, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window)) // only bad options fail
	return frames
}

// decode inflates a block, checking its sum, for a function that must use all of it.
func (s *source) decode(b block, use func(*decoder)) error {
	in := inflaters.Get().(*inflater)
	defer inflaters.Put(in)
	in.plain.Reset()
	err := in.frames.Reset(io.NewSectionReader(s.content, b.offset, b.size))
	if err == nil {
		_, err = in.plain.ReadFrom(formats.LimitHeld(in.frames, maxBlock, func() (io.ReadCloser, error) {
			again := newFrameReader()
			return again.IOReadCloser(), again.Reset(io.NewSectionReader(s.content, b.offset, b.size))
		}))
	}
	if err == nil {
		d := decoder{bytes: in.plain.Bytes(), version2: s.version2}
		use(&d)
		err = d.end()
	}
	if err != nil {
		return s.file.Errorf("offset %d: the block is damaged: %w", b.offset, err)
	}
	return nil
}

func (s *source) rows(b block, limit int, o original) (rows []trial.Row, err error) {
	err = s.decode(b, func(d *decoder) { rows = d.rows(b.rows, limit, o) })
	return rows, err
}

func (s *source) loader(metric *trial.Metric) func(trial.View, trial.Kind) (*trial.Column, error) {
	return func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		c, stored := s.columns[key{view, kind, metric}]
		if !stored {
			return nil, nil
		}
		return s.load(c)
	}
}

// original reads a base anew, since the trial's copy may have been changed.
func (s *source) original(c layout) (original, error) {
	k, _ := c.base.of(c.key)
	other, stored := s.columns[k]
	if c.base == noBase || !stored {
		return original{}, nil // a cell that needs one says so
	}
	rows, err := s.columnRows(other)
	return newOriginal(c.base, rows, s.regions), err
}

func (s *source) columnRows(c layout) ([]trial.Row, error) {
	o, err := s.original(c)
	if err != nil {
		return nil, err
	}
	return s.allRows(c.blocks, s.lengths[c.view], o)
}

// allRows decodes blocks on all cores. Their ids must be below limit.
func (s *source) allRows(blocks []block, limit int, o original) ([]trial.Row, error) {
	originals := make([]original, len(blocks))
	for i, b := range blocks {
		originals[i], o = o, o.from(b.rows)
	}
	rows, errs := make([][]trial.Row, len(blocks)), make([]error, len(blocks))
	var workers sync.WaitGroup
	cores := min(runtime.GOMAXPROCS(0), len(blocks))
	for first := range cores {
		workers.Go(func() {
			for i := first; i < len(blocks); i += cores {
				if rows[i], errs[i] = s.rows(blocks[i], limit, originals[i]); errs[i] != nil {
					return
				}
			}
		})
	}
	workers.Wait()
	return slices.Concat(rows...), cmp.Or(errs...)
}

func (s *source) load(c layout) (*trial.Column, error) {
	rows, err := s.columnRows(c)
	if err != nil {
		return nil, err
	}
	column := &trial.Column{Rule: c.rule, Zeros: c.zeros}
	for i, row := range rows {
		column.SetRow(s.threads[i], row)
	}
	if c.aggregates.size > 0 {
		both, err := s.rows(c.aggregates, s.lengths[c.view], original{})
		if err != nil {
			return nil, err
		}
		column.Aggregates = aggregates{both[0], both[1]}
	}
	return column, nil
}

// aggregates are those of a derived metric, as they were when it was written.
type aggregates struct{ total, mean trial.Row }

func (a aggregates) Total() trial.Row { return copyOf(a.total) }

func (a aggregates) Mean(int) trial.Row { return copyOf(a.mean) }

// copyOf lets callers change the values, as they may those of any total.
func copyOf(row trial.Row) trial.Row {
	return trial.Row{IDs: row.IDs, Values: slices.Clone(row.Values)}
}
