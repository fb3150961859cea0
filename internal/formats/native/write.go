package native

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"

	"github.com/stint/stint/trial"
)

// blockCells makes blocks of about a megabyte: large enough to compress well,
// and small enough to share among cores.
const blockCells = 1 << 17

func write(w io.Writer, t *trial.Trial, metrics []*trial.Metric) ([]string, error) {
	return nil, writeWith(w, t, metrics, true)
}

// WriteWithoutTraces writes timelines in their place.
func WriteWithoutTraces(w io.Writer, t *trial.Trial) error {
	return writeWith(w, t, t.Metrics(), false)
}

func writeWith(w io.Writer, t *trial.Trial, metrics []*trial.Metric, traces bool) error {
	if len(metrics) > maxMetrics {
		return fmt.Errorf("%d metrics are over the limit of %d; choose some", len(metrics), maxMetrics)
	}
	out, err := newWriter(w)
	if err != nil {
		return err
	}
	out.regions = regionsOfPaths(t)
	var written contents
	for _, k := range keys(t, metrics) {
		if !t.Stores(k.view, k.kind, k.metric) {
			continue
		}
		column, err := t.Values(k.view, k.kind, k.metric)
		if err != nil {
			return err
		}
		written.columns = append(written.columns, out.column(k, column, t.Threads()))
	}
	if written.events, err = out.events(t, traces); err != nil {
		return err
	}
	if written.lines, err = out.lines(t); err != nil {
		return err
	}
	if written.series, err = out.series(t); err != nil {
		return err
	}
	var index encoder
	index.index(t, metrics, written)
	return out.finish(&index)
}

// keys lists every column that a trial could store.
func keys(t *trial.Trial, metrics []*trial.Metric) (all []key) {
	views := []trial.View{trial.Flat, trial.Tree}
	if t.Shape == trial.FlatList {
		views = views[:1]
	}
	for _, m := range metrics {
		for _, view := range views {
			all = append(all, key{view, trial.Inclusive, m}, key{view, trial.Exclusive, m})
		}
	}
	for _, view := range views {
		all = append(all, key{view, trial.Calls, nil}, key{view, trial.Subroutines, nil})
	}
	for kind := trial.NumEvents; kind <= trial.SumSqr; kind++ {
		all = append(all, key{trial.User, kind, nil})
	}
	return all
}

// A writer keeps its first error, and writes nothing after it.
type writer struct {
	w          io.Writer
	err        error
	compressor *zstd.Encoder
	plain      encoder
	compressed []byte
	regions    []trial.ID // by path
	written    map[key][]trial.Row
}

func newWriter(w io.Writer) (*writer, error) {
	compressor, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(window), zstd.WithAllLitEntropyCompression(true))
	out := &writer{w: w, err: err, compressor: compressor, written: map[key][]trial.Row{}}
	out.put(binary.LittleEndian.AppendUint32([]byte(magic), version))
	return out, out.err
}

func (w *writer) put(bytes []byte) {
	if w.err == nil {
		_, w.err = w.w.Write(bytes)
	}
}

// frame compresses and writes what an encoder holds, and returns the size.
func (w *writer) frame(e *encoder) int64 {
	if w.err == nil && (e.tooLong || len(e.bytes) > maxBlock) {
		w.err = fmt.Errorf("the trial is over the limit of %d threads, regions or paths, or of %d MiB of names", maxList, maxBlock>>20)
	}
	w.compressed = w.compressor.EncodeAll(e.bytes, w.compressed[:0])
	w.put(w.compressed)
	return int64(len(w.compressed))
}

// encode writes one block.
func (w *writer) encode(fill func(*encoder)) block {
	w.plain.bytes = w.plain.bytes[:0]
	fill(&w.plain)
	return block{size: w.frame(&w.plain)}
}

func (w *writer) block(rows []trial.Row, o original) block {
	b := w.encode(func(e *encoder) { e.rows(rows, o) })
	b.rows = len(rows)
	return b
}

func (w *writer) blocks(rows []trial.Row, o original) (blocks []block) {
	first, cells := 0, 0
	for i, row := range rows {
		if cells += len(row.IDs); cells >= blockCells || i == len(rows)-1 {
			blocks = append(blocks, w.block(rows[first:i+1], o.from(first)))
			first, cells = i+1, 0
		}
	}
	return blocks
}

// chooseBase takes the one that saves most, if that is worth reading a second column for.
func (w *writer) chooseBase(k key, rows []trial.Row) (chosen base, o original) {
	best := 0.1
	for _, b := range []base{inclusiveBase, flatBase} {
		if other, possible := b.of(k); possible {
			candidate := newOriginal(b, w.written[other], w.regions)
			if share := candidate.share(rows); share > best {
				chosen, o, best = b, candidate, share
			}
		}
	}
	return chosen, o
}

func rowsOf(column *trial.Column, threads []*trial.Thread) []trial.Row {
	rows := make([]trial.Row, len(threads))
	for i, th := range threads {
		rows[i] = column.Row(th)
	}
	return rows
}

func (w *writer) column(k key, column *trial.Column, threads []*trial.Thread) layout {
	rows := rowsOf(column, threads)
	chosen, o := w.chooseBase(k, rows)
	c := layout{key: k, rule: column.Rule, zeros: column.Zeros, base: chosen, blocks: w.blocks(rows, o)}
	w.written[k] = rows
	if column.Aggregates != nil {
		c.aggregates = w.block([]trial.Row{column.Total(), column.Mean(len(threads))}, original{})
	}
	return c
}

func (w *writer) finish(index *encoder) error {
	size := w.frame(index)
	w.put(append(binary.LittleEndian.AppendUint64(nil, uint64(size)), magic...))
	return w.err
}
