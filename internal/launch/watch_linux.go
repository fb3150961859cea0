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
	"github.com/stint/stint/internal/ledger"
)

// mostFollowed bounds the ledgers that have a descriptor and a thread. Any
// further ones are opened anew at each round, so their end is known to a round.
const mostFollowed = 256

// weighTime is how old the CPU time and peak memory of a process can be if no one reaps it for stint.
const weighTime = time.Second

// A watch keeps the ledgers of a spool informed of their processes' lives.
type watch struct {
	dir      string
	listed   time.Time
	weighed  time.Time
	known    map[string]bool
	unseated []string // still unborn, or past mostFollowed

	mu       sync.Mutex
	followed map[*ledger.Watcher]bool
}

func newWatch(dir string) *watch {
	return &watch{dir: dir, known: map[string]bool{}, followed: map[*ledger.Watcher]bool{}}
}

// round stamps the ledgers of all who live, and reports whether there are new ones.
func (w *watch) round() (news bool) {
	w.stamp()
	fresh := w.discover()
	waiting := slices.Concat(w.unseated, fresh)
	w.unseated = nil
	for _, path := range waiting {
		if !w.seat(path) {
			w.unseated = append(w.unseated, path)
		}
	}
	return len(fresh) > 0
}

func (w *watch) stamp() {
	weigh := time.Since(w.weighed) >= weighTime
	if weigh {
		w.weighed = time.Now()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for watcher := range w.followed {
		if watcher.Touch(); weigh {
			watcher.Weigh()
		}
	}
}

// discover lists the spool only if that has changed, as it may hold thousands of ledgers.
func (w *watch) discover() (fresh []string) {
	const timestampGrain = 2 * time.Second
	if info, err := os.Stat(w.dir); err != nil || info.ModTime().Add(timestampGrain).Before(w.listed) {
		return nil
	}
	w.listed = time.Now()
	paths, _ := run.Ledgers(w.dir, "") // the next checkpoint reports the cause
	for _, path := range paths {
		if !w.known[path] {
			w.known[path], fresh = true, append(fresh, path)
		}
	}
	return fresh
}

// seat reports whether a ledger needs no further visits.
func (w *watch) seat(path string) bool {
	watcher, alive, err := run.Look(path)
	if err != nil {
		return errors.Is(err, os.ErrNotExist)
	}
	if !alive {
		retire(watcher, path)
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.followed) == mostFollowed {
		watcher.Close()
		return false
	}
	watcher.Weigh()
	w.followed[watcher] = true
	go w.follow(watcher, path)
	return true
}

func (w *watch) follow(watcher *ledger.Watcher, path string) {
	died := watcher.Wait() == nil
	if died {
		watcher.Touch()
		watcher.Gone()
	}
	w.mu.Lock()
	delete(w.followed, watcher)
	w.mu.Unlock()
	if died {
		retire(watcher, path)
	} else {
		watcher.Close()
	}
}

// retire frees the space that a dead process had reserved: for a short one, nearly all of its file.
func retire(watcher *ledger.Watcher, path string) {
	defer watcher.Close()
	_ = os.Truncate(path, watcher.Size()) // it only saves space
}

// witness records how a child ended. Each exec gave it a new ledger, and only the last one saw the end.
func witness(dir string, pid int, status syscall.WaitStatus, usage ledger.Usage) {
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
