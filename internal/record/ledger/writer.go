package ledger

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stint/stint/internal/profile/secret"
)

// A ledger grows by segments that never move, since lanes hold their addresses.
const (
	firstSegment   = 64 << 10 // a multiple of every page size
	largestSegment = 4 << 20
)

// storage supplies zeroed memory for the bytes from offset on.
type storage func(offset, size int) ([]byte, error)

func heapMemory(size int) []byte { return bytesOf(make([]cell, size/cellSize)) }

// A Writer is the ledger of this process. Its methods may be called concurrently.
type Writer struct {
	header *header
	extend storage

	mu       sync.Mutex
	segments [][]cell
	free     []cell // the end of the last segment
	capacity int    // in cells
	threads  uint32
	full     error

	marks marks
}

// NewWriter makes a ledger in a new file in dir, or in plain memory if dir is empty,
// which does not fail.
func NewWriter(dir string, node int) (*Writer, error) {
	return newWriter(dir, func(h *header) { h.Node = int32(node) })
}

// newWriter lets describe change the header before any reader can see it.
func newWriter(dir string, describe func(*header)) (*Writer, error) {
	if dir == "" {
		return startWriter(plainMemory, describe)
	}
	extend, err := createFile(dir)
	if err != nil {
		return nil, err
	}
	return startWriter(extend, describe)
}

func startWriter(extend storage, describe func(*header)) (*Writer, error) {
	w := &Writer{extend: extend}
	if err := w.grow(); err != nil {
		return nil, err
	}
	w.header, w.free = as[header](&w.free[0]), w.free[headerCells:]
	*w.header = header{
		Version: Version, Clock: clockMonotonic, Cells: headerCells, PID: uint32(os.Getpid()),
		Started: monotonicAtBirth, StartedUnix: birth.time.UnixNano(),
	}
	if UsesCounter() {
		w.header.Clock, w.header.Started = clockCounter, birth.counter
	}
	describe(w.header)
	w.header.calibrate()
	atomic.StoreUint64(&w.header.Magic, magic)
	return w, nil
}

func (h *header) calibrate() {
	atomic.StoreUint64(&h.SecondsPerTick, math.Float64bits(secondsPerTick(h.Clock)))
}

func (w *Writer) grow() error {
	offset := w.capacity * cellSize
	size := min(max(offset, firstSegment), largestSegment)
	if offset+size > MaxBytes {
		return fmt.Errorf("it has reached its limit of %d MiB", MaxBytes>>20)
	}
	memory, err := w.extend(offset, size)
	if err != nil {
		return err
	}
	w.free = cellsOf(memory)
	w.segments = append(w.segments, w.free)
	w.capacity += len(w.free)
	return nil
}

// ErrFull is wrapped by the error of a ledger that cannot grow.
var ErrFull = errors.New("the ledger cannot grow")

// allocate hands out n adjacent cells, and the number of the first.
func (w *Writer) allocate(n int) ([]cell, uint32, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.free) < n && w.full == nil {
		if err := w.grow(); err != nil {
			w.full = fmt.Errorf("%w: %w", ErrFull, err)
			atomic.OrUint32(&w.header.Flags, flagFull)
		}
	}
	if len(w.free) < n {
		return nil, 0, w.full
	}
	first, cells := w.capacity-len(w.free), w.free[:n:n]
	w.free = w.free[n:]
	atomic.StoreUint32(&w.header.Cells, uint32(first+n))
	return cells, uint32(first), nil
}

func joinFields(fields ...string) string {
	for i, field := range fields {
		fields[i] = strings.ReplaceAll(field[:min(len(field), maxText/len(fields)-1)], "\x00", " ")
	}
	return strings.Join(fields, "\x00")
}

func (w *Writer) writeText(kind, id, flags uint32, fields ...string) error {
	content := joinFields(fields...)
	cells, _, err := w.allocate(textCells(len(content)))
	if err == nil {
		fillText(cells, kind, id, flags, content)
	}
	return err
}

func fillText(cells []cell, kind, id, flags uint32, content string) {
	head := as[text](&cells[0])
	head.ID, head.Length, head.Flags = id, uint32(len(content)), flags
	content = content[copy(head.Bytes[:], content):]
	for i := 1; content != ""; i++ {
		content = content[copy(as[moreText](&cells[i]).Bytes[:], content):]
	}
	atomic.StoreUint32(&head.Kind, kind)
}

// NameTimer names or renames a timer. Timers and events share one series of ids, from 1.
func (w *Writer) NameTimer(id uint32, name, group string, phase bool) error {
	var flags uint32
	if phase {
		flags = timerIsPhase
	}
	return w.writeText(kindTimer, id, flags, name, group)
}

// NameEvent names or renames a user event.
func (w *Writer) NameEvent(id uint32, name string) error {
	return w.writeText(kindEvent, id, 0, name)
}

// SetAttribute records metadata of the process, without any password in it.
func (w *Writer) SetAttribute(key, value string) error {
	return w.writeText(kindAttribute, 0, 0, key, secret.Value(key, value))
}

// Warn records a warning for the report.
func (w *Writer) Warn(message string) error { return w.writeText(kindWarning, 0, 0, message) }

// Node returns the process's rank.
func (w *Writer) Node() int { return int(atomic.LoadInt32(&w.header.Node)) }

// SetNode changes the process's rank.
func (w *Writer) SetNode(node int) { atomic.StoreInt32(&w.header.Node, int32(node)) }

// End records that the process ends in good order. Lanes stay usable.
func (w *Writer) End() {
	atomic.StoreUint64(&w.header.Ended, Now())
	atomic.StoreUint32(&w.header.Ending, endingExit)
	w.header.calibrate()
	w.header.noteUsage(UsageOf(os.Getpid()))
}

// Image copies the ledger as if the process ended now.
func (w *Writer) Image() Image {
	w.mu.Lock()
	segments := w.segments
	w.mu.Unlock()
	image := copyImage(segments...)
	h := image.header()
	h.Ended, h.Ending = Now(), endingExit
	h.calibrate()
	return image
}
