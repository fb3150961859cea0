package gprof

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/symtab"
	"github.com/stint/stint/trial"
)

// The layout is that of glibc's <sys/gmon_out.h>, in the executable's byte order and pointer size.
const (
	gmonHeaderSize = 20

	histogramTag, arcTag, blocksTag = 0, 1, 2
)

// executables finds the program that wrote a gmon.out, once for all ranks.
type executables struct {
	given []string // by the user

	mu     sync.Mutex
	tables map[string][]*symtab.Table // the candidates for a folder
}

func (e *executables) candidates(folder string) ([]*symtab.Table, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if tables, known := e.tables[folder]; known {
		return tables, nil
	}
	var tables []*symtab.Table
	for _, path := range e.given {
		table, err := symtab.Open(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		tables = append(tables, table)
	}
	if len(tables) == 0 {
		tables = profiledIn(folder)
	}
	if e.tables == nil {
		e.tables = map[string][]*symtab.Table{}
	}
	e.tables[folder] = tables
	return tables, nil
}

func profiledIn(folder string) (tables []*symtab.Table) {
	entries, _ := os.ReadDir(folder) // without them, the user is asked for the executable
	for _, entry := range entries {
		if table, err := symtab.Open(filepath.Join(folder, entry.Name())); err == nil && table.Marks["etext"] != 0 {
			tables = append(tables, table)
		}
	}
	return tables
}

// wrote reports whether the first histogram ends where the executable's code does,
// as glibc has it. Where the executable does not say, it may have.
func wrote(table *symtab.Table, content []byte) bool {
	const rounding = 16
	r, end := newRecords(table, content), table.Marks["etext"]
	if r.take(1)[0] != histogramTag || end == 0 {
		return true
	}
	r.pointer()
	return r.pointer()-end < rounding || r.short
}

// rebuilt returns the programs that were built for gprof, given some of which none wrote the file.
func rebuilt(tables []*symtab.Table) (paths []string) {
	for _, table := range tables {
		if sniff(formats.NewFile(table.Path)) {
			paths = append(paths, table.Path)
		}
	}
	return paths
}

func (e *executables) find(file *formats.File, content []byte) (*symtab.Table, error) {
	tables, err := e.candidates(filepath.Dir(file.Path))
	if err != nil {
		return nil, err
	}
	var found []*symtab.Table
	for _, table := range tables {
		if wrote(table, content) {
			found = append(found, table)
		}
	}
	switch {
	case len(found) == 0 && len(e.given) > 0:
		return nil, file.Errorf("it was not written by this build of %s", strings.Join(e.given, " or "))
	case len(found) == 0 && len(rebuilt(tables)) > 0:
		return nil, file.Errorf("it was written by another build than %s; run the program again, or name the build that wrote it (--from gprof PROGRAM %s)", strings.Join(rebuilt(tables), " or "), file.Path)
	case len(found) != 1:
		return nil, file.Errorf("it holds addresses alone: name the executable that wrote it too (--from gprof PROGRAM %s), or open the report that gprof prints", file.Path)
	case len(found[0].Functions) == 0:
		return nil, file.Errorf("its executable is stripped of symbols")
	}
	return found[0], nil
}

// records reads zeros past the end, and remembers that it did.
type records struct {
	rest        []byte
	order       binary.ByteOrder
	pointerSize int
	short       bool
}

func newRecords(table *symtab.Table, content []byte) *records {
	r := &records{rest: content, order: table.ByteOrder, pointerSize: 8}
	if table.Class == elf.ELFCLASS32 {
		r.pointerSize = 4
	}
	r.take(gmonHeaderSize)
	return r
}

func (r *records) take(size uint64) []byte {
	if size > uint64(len(r.rest)) {
		r.rest, r.short = nil, true
		return make([]byte, 16)
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}

func (r *records) count() uint64 { return uint64(r.order.Uint32(r.take(4))) }

func (r *records) pointer() uint64 {
	if r.pointerSize == 4 {
		return r.count()
	}
	return r.order.Uint64(r.take(8))
}

// measurements are a gmon.out's numbers, by index in the table of functions.
type measurements struct {
	table  *symtab.Table
	metric trial.Metric
	self   []float64
	calls  map[[2]int]float64 // the caller is -1 outside the executable
}

func readGmon(t *trial.Trial, file *formats.File, executables *executables) ([]*graph, error) {
	content, err := file.Bytes()
	if err != nil {
		return nil, err
	}
	table, err := executables.find(file, content)
	if err != nil {
		return nil, err
	}
	m, err := measure(table, content)
	if err != nil {
		return nil, file.Errorf("%w", err)
	}
	t.Metadata["Executable"] = table.Path
	return []*graph{m.graph()}, nil
}

func measure(table *symtab.Table, content []byte) (*measurements, error) {
	m := &measurements{table, timeMetric, make([]float64, len(table.Functions)), map[[2]int]float64{}}
	r := newRecords(table, content)
	for first := true; first || len(r.rest) > 0; first = false {
		offset := len(content) - len(r.rest)
		err := m.readRecord(r)
		if r.short {
			err = errors.New("the file is cut short")
		}
		if err != nil {
			return nil, fmt.Errorf("offset %d: %w", offset, err)
		}
	}
	return m, nil
}

func (m *measurements) readRecord(r *records) error {
	switch tag := r.take(1)[0]; tag {
	case histogramTag:
		return m.readHistogram(r)
	case arcTag:
		caller, callee := m.table.Before(r.pointer()), m.table.Before(r.pointer())
		if count := r.count(); callee >= 0 && count > 0 {
			m.calls[[2]int{caller, callee}] += float64(count)
		}
	case blocksTag:
		r.take(r.count() * 2 * uint64(r.pointerSize))
	default:
		return fmt.Errorf("no record has the tag %d", tag)
	}
	return nil
}

func (m *measurements) readHistogram(r *records) error {
	low, high, bins, rate := r.pointer(), r.pointer(), r.count(), r.count()
	unit, _, _ := strings.Cut(string(r.take(16)[:15]), "\x00")
	hits := r.take(2 * bins)
	if r.short || rate == 0 || high <= low {
		return errors.New("the histogram has no rate or no addresses")
	}
	if unit != "seconds" {
		m.metric = trial.Metric{Name: unit}
	}
	width := float64(high-low) / float64(bins)
	for bin := range bins {
		if n := r.order.Uint16(hits[2*bin:]); n > 0 {
			// gprof counts addresses in units of two bytes.
			from, to := low+uint64(width*float64(bin))&^1, low+uint64(width*float64(bin+1))&^1
			m.spread(from, max(to, from+1), float64(n)/float64(rate))
		}
	}
	return nil
}

// spread shares a bin among the functions that it overlaps, each of which reaches to the next.
func (m *measurements) spread(from, to uint64, value float64) {
	functions := m.table.Functions
	for i := max(0, m.table.Before(from)); i < len(functions) && functions[i].Value < to; i++ {
		end := to
		if i+1 < len(functions) {
			end = min(to, functions[i+1].Value)
		}
		m.self[i] += value * float64(end-max(from, functions[i].Value)) / float64(to-from)
	}
}
