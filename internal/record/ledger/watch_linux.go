package ledger

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/profile/timeseries"
)

// A Watcher follows the ledger of another process on this node. It costs that
// process nothing, and several may follow one ledger. Its methods may be called
// concurrently, except for TakeReading, AddTotals and Close.
type Watcher struct {
	file   *os.File
	page   []byte
	header *header
	memory []byte     // all of the ledger, which stays mapped so that a reading takes no page faults
	mu     sync.Mutex // keeps a late Touch from moving the moment of death

	pidIsValid func() bool
	chronicle  chronicle
}

// Watch opens a ledger's file. The error wraps ErrUnborn if it is too early.
func Watch(path string) (*Watcher, error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	page, err := mapStart(file, firstSegment, unix.PROT_READ|unix.PROT_WRITE)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	w := &Watcher{file: file, page: page, header: as[header](&cellsOf(page)[0])}
	atomic.CompareAndSwapUint64(&w.header.ClockCost, 0, clockCost(w.header.Clock))
	w.pidIsValid = sync.OnceValue(w.mapsLedger)
	return w, nil
}

// mapStart maps up to limit bytes of a ledger whose header is good.
func mapStart(file *os.File, limit int64, protection int) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() < headerCells*cellSize {
		return nil, ErrUnborn
	}
	memory, err := unix.Mmap(int(file.Fd()), 0, int(min(info.Size(), limit)), protection, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	if err := checkHeader(memory); err != nil {
		return nil, errors.Join(err, unix.Munmap(memory))
	}
	return memory, nil
}

// Close lets go of the ledger.
func (w *Watcher) Close() error {
	return errors.Join(w.unmap(), unix.Munmap(w.page), w.file.Close())
}

func (w *Watcher) unmap() error {
	if w.memory == nil {
		return nil
	}
	return unix.Munmap(w.memory)
}

// liveCells returns the cells that the process is writing to. They last until the next call.
func (w *Watcher) liveCells() ([]cell, error) {
	used := max(int(atomic.LoadUint32(&w.header.Cells)), headerCells)
	if len(w.memory) < used*cellSize {
		memory, err := mapStart(w.file, MaxBytes, unix.PROT_READ)
		if err != nil {
			return nil, err
		}
		_ = w.unmap() // it fails only for what is not mapped
		w.memory = memory
	}
	cells := cellsOf(w.memory)
	return cells[:min(used, len(cells))], nil
}

// AddTotals is [Image.AddTotals] without a copy, for a living process. Call Touch first.
func (w *Watcher) AddTotals(reading *timeseries.Reading) error {
	live, err := w.liveCells()
	if err == nil {
		w.noteResident()
		Image{cells: live}.AddTotals(reading)
	}
	return err
}

// PID returns the id of the ledger's process.
func (w *Watcher) PID() int { return int(w.header.PID) }

// StandIn reports whether the ledger is that of a `stint run`.
func (w *Watcher) StandIn() bool { return atomic.LoadUint32(&w.header.Flags)&flagStandIn != 0 }

// Started returns when the ledger's process started.
func (w *Watcher) Started() time.Time { return time.Unix(0, w.header.StartedUnix) }

// Size returns how many bytes of the file are in use.
func (w *Watcher) Size() int64 { return int64(atomic.LoadUint32(&w.header.Cells)) * cellSize }

// Image copies the ledger as it is. Call Touch first if the process is alive.
func (w *Watcher) Image() (Image, error) {
	memory, err := mapStart(w.file, MaxBytes, unix.PROT_READ)
	if err != nil {
		return Image{}, fmt.Errorf("%s: %w", w.file.Name(), err)
	}
	return copyImage(cellsOf(memory)), unix.Munmap(memory)
}

// Alive reports whether the process still holds its ledger, which it does until it dies or calls exec.
func (w *Watcher) Alive() bool {
	return errors.Is(w.lock(unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}

// Wait blocks, on a thread of its own, until the process is no longer Alive.
func (w *Watcher) Wait() error { return w.lock(unix.LOCK_SH) }

func (w *Watcher) lock(how int) error {
	return retry(func() error { return unix.Flock(int(w.file.Fd()), how) })
}

// Touch records that the process is alive now. If it and its watchers die at
// once, its open timers count up to the last touch.
func (w *Watcher) Touch() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if h := w.header; atomic.LoadUint32(&h.Witness) == 0 {
		atomic.StoreUint64(&h.Seen, readClock(h.Clock))
		// The longer base gives the better rate, and a watcher that has just started has none.
		if birth.time.UnixNano() <= h.StartedUnix || time.Since(birth.time) > 100*time.Millisecond {
			h.calibrate()
		}
	}
}

// Weigh records the usage of a living process, for the case that it is killed. It costs far more than Touch.
func (w *Watcher) Weigh() {
	if !w.StandIn() && w.pidIsValid() {
		w.header.noteUsage(UsageOf(w.PID()))
	}
}

// noteResident records how much memory a living process holds now.
func (w *Watcher) noteResident() {
	if w.StandIn() || !w.pidIsValid() {
		return
	}
	var size, pages int
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", w.PID())) // it may just have ended
	if _, err := fmt.Sscan(string(statm), &size, &pages); err == nil && pages > 0 {
		atomic.StoreUint32(&w.header.Resident, uint32(min(uint64(pages)*uint64(os.Getpagesize()>>10), math.MaxUint32)))
	}
}

// mapsLedger is false of a process in a container, whose id means another process here.
func (w *Watcher) mapsLedger() bool {
	mappings, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", w.PID())) // one that is closed to us is not it
	return bytes.Contains(mappings, []byte(filepath.Base(w.file.Name())))
}

// Gone records that the process ended at the last touch, for a cause unknown.
func (w *Watcher) Gone() {
	w.mu.Lock()
	defer w.mu.Unlock()
	atomic.CompareAndSwapUint32(&w.header.Witness, 0, witnessGone)
}

// OutOfMemory records that the kernel has killed the process for lack of memory. Call it before Reaped.
func (w *Watcher) OutOfMemory() { atomic.StoreUint32(&w.header.OutOfMemory, 1) }

// Reaped records that the process ended at the last touch, and how. The usage, which
// includes its children's, counts only if the process could not report its own.
func (w *Watcher) Reaped(status syscall.WaitStatus, usage Usage) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if atomic.LoadUint32(&w.header.Ending) == 0 {
		w.header.noteUsage(usage)
	}
	w.header.reaped(status)
}

func (h *header) reaped(status syscall.WaitStatus) {
	witness, code := uint32(witnessExit), status.ExitStatus()
	if status.Signaled() {
		witness, code = witnessSignal, int(status.Signal())
	}
	atomic.StoreInt32(&h.WitnessCode, int32(code))
	atomic.StoreUint32(&h.Witness, witness)
}
