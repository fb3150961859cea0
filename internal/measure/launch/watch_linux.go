package launch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/measure/collector"
	"github.com/stint/stint/internal/measure/inherit"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/internal/record/ledger"
)

// weighTime is how old the CPU time and peak memory of a process can be if no one reaps it for stint.
const weighTime = time.Second

// A watch keeps the ledgers of a spool informed of their processes' lives. It also
// holds on to them, so that the spool can be repaired if someone removes its files.
type watch struct {
	member *collector.Member
	// An open ledger takes a descriptor, and any further ones are opened anew at each round. An
	// awaited one takes a thread too, and the end of any further ones is known only to a round.
	maxOpen, maxAwaited int

	mu      sync.Mutex
	listed  time.Time
	weighed time.Time
	rested  time.Time // from the last reading
	known   map[string]bool
	pending []string // still unborn, or past maxOpen
	open    map[string]*ledger.Watcher
	awaited map[string]bool
	ended   map[string]ledger.Image

	compacted int // how many ended ones were left by the last compaction
}

func newWatch(member *collector.Member) *watch {
	return &watch{
		member: member, maxOpen: int(min(softLimit(syscall.RLIMIT_NOFILE)/4, 4096)), maxAwaited: int(min(inherit.Original.Tasks/64, 256)),
		known: map[string]bool{}, open: map[string]*ledger.Watcher{}, awaited: map[string]bool{}, ended: map[string]ledger.Image{},
	}
}

// round stamps the ledgers of all who live, and reports whether there are new ones.
func (w *watch) round() (news bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stamp()
	fresh := w.discover()
	w.pending = slices.DeleteFunc(append(w.pending, fresh...), w.admit)
	w.takeReadings()
	w.compact()
	return len(fresh) > 0
}

// takeReadings adds to the timelines, so seldom that it takes no more than a two-hundredth of a core.
func (w *watch) takeReadings() {
	const restFactor = 200
	if time.Now().Before(w.rested) {
		return
	}
	cost := cpuTimeOf(func() {
		for _, watcher := range w.open {
			if !watcher.StandIn() {
				_ = watcher.TakeReading() // the next reading makes up for a lost one
			}
		}
	})
	// A process's first reading costs most, so the rounds of a young run need not pay at once.
	w.rested = slices.MaxFunc([]time.Time{w.rested, time.Now().Add(-time.Second)}, time.Time.Compare).Add(restFactor * cost)
}

// addToSeries takes a reading for the node's time series, just after a round. The next makes up for what it misses.
func (w *watch) addToSeries() {
	w.mu.Lock()
	defer w.mu.Unlock()
	reading := timeseries.Reading{At: time.Now()}
	for _, watcher := range w.open {
		_ = watcher.AddTotals(&reading)
	}
	for _, image := range w.ended {
		image.AddTotals(&reading)
	}
	for _, path := range w.pending {
		if image, err := run.CopyLedger(path); err == nil {
			image.AddTotals(&reading)
		}
	}
	_ = w.member.AddReading(&reading)
}

// compact waits each time until many more processes have ended.
func (w *watch) compact() {
	const many = 64
	if len(w.ended) < w.compacted+max(many, w.compacted/4) {
		return
	}
	for path := range w.ended {
		delete(w.known, path)
	}
	w.member.Compact(w.ended)
	for path := range w.ended {
		w.known[path] = true
	}
	w.compacted = len(w.ended)
}

func (w *watch) stamp() {
	weigh := time.Since(w.weighed) >= weighTime
	if weigh {
		w.weighed = time.Now()
	}
	for path, watcher := range w.open {
		if !w.awaited[path] && !watcher.Alive() {
			w.retire(watcher, path)
			continue
		}
		if watcher.Touch(); weigh {
			watcher.Weigh()
		}
	}
}

// discover lists the spool only if that has changed, as it may hold thousands of ledgers.
func (w *watch) discover() (fresh []string) {
	const timestampGrain = 2 * time.Second
	if info, err := os.Stat(w.member.Dir()); err == nil && info.ModTime().Add(timestampGrain).Before(w.listed) {
		return nil
	}
	w.listed = time.Now()
	paths, _ := run.Ledgers(w.member.Dir(), "") // the next checkpoint reports the cause
	for _, path := range paths {
		if !w.known[path] {
			w.known[path], fresh = true, append(fresh, path)
		}
	}
	if len(paths) < len(w.known) || !w.member.Whole() {
		w.member.Repair(w.ended)
	}
	return fresh
}

// repair is for just before the spool is read.
func (w *watch) repair() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(w.pending, w.discover()...)
}

// admit reports whether a ledger needs no further visits.
func (w *watch) admit(path string) bool {
	watcher, alive, err := run.Look(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		delete(w.known, path)
	case err != nil:
		return false
	case !alive:
		w.retire(watcher, path)
	case len(w.open) >= w.maxOpen:
		watcher.Close()
		return false
	default:
		watcher.Weigh()
		if w.open[path] = watcher; len(w.awaited) < w.maxAwaited {
			w.awaited[path] = true
			go w.await(watcher, path)
		}
	}
	return true
}

func (w *watch) await(watcher *ledger.Watcher, path string) {
	died := watcher.Wait() == nil
	if died {
		watcher.Touch()
		watcher.Gone()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if delete(w.awaited, path); died {
		w.retire(watcher, path)
	}
}

// retire frees the space that a dead process had reserved: for a short one, nearly all of its file.
func (w *watch) retire(watcher *ledger.Watcher, path string) {
	defer watcher.Close()
	delete(w.open, path)
	watcher.Gone()
	if image, err := watcher.Image(); err == nil {
		w.ended[path] = image
	}
	_ = os.Truncate(path, watcher.Size()) // it only saves space
}

// witness records how a child ended. Each exec gave it a new ledger, and only the last one saw the end.
func witness(dir string, pid int, status syscall.WaitStatus, usage ledger.Usage, outOfMemory bool) {
	paths, _ := run.Ledgers(dir, fmt.Sprintf("%d-", pid)) // the next checkpoint reports the cause
	var last *ledger.Watcher
	for _, path := range paths {
		watcher, err := ledger.Watch(path)
		if err != nil {
			continue
		}
		defer watcher.Close()
		if last == nil || watcher.Started().After(last.Started()) {
			last = watcher
		}
	}
	if last != nil {
		last.Touch()
		if outOfMemory {
			last.OutOfMemory()
		}
		last.Reaped(status, usage)
	}
}

// usageOf covers an ended child and the children that it waited for.
func usageOf(child *os.ProcessState) ledger.Usage {
	usage := ledger.Usage{CPU: child.UserTime() + child.SystemTime()}
	// The kernel starts a child's peak from its parent's, so only a higher one is the child's own.
	peak := int64(child.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits on some systems
	const slack = 1 << 20                                          // its counts of pages are approximate
	if peak > ledger.UsageOf(os.Getpid()).Peak+slack {
		usage.Peak = peak
	}
	return usage
}
