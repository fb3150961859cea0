package ledger

import (
	"strconv"
	"sync/atomic"
	"time"
)

// Thread metadata that says what a process took of its node.
const (
	CPUTimeKey    = "CPU Time (s)"
	PeakMemoryKey = "Peak Memory (bytes)"
)

// WallTimeKey is the metadata of a run that says how long its command took, in seconds.
const WallTimeKey = "Wall Time (s)"

// Usage is what a process has taken of its node. A zero stands for unknown.
type Usage struct {
	CPU  time.Duration // in user and kernel mode, on all threads
	Peak int64         // the largest resident size, in bytes
}

// Metadata returns what is known, under CPUTimeKey and PeakMemoryKey.
func (u Usage) Metadata() map[string]string {
	known := map[string]string{}
	if u.CPU > 0 {
		known[CPUTimeKey] = strconv.FormatFloat(u.CPU.Seconds(), 'f', 6, 64)
	}
	if u.Peak > 0 {
		known[PeakMemoryKey] = strconv.FormatInt(u.Peak, 10)
	}
	return known
}

// noteUsage only raises the figures, since the process and its watchers report in any order.
func (h *header) noteUsage(u Usage) {
	raise(&h.CPU, int64(u.CPU))
	raise(&h.PeakMemory, u.Peak)
}

func raise(field *int64, value int64) {
	for old := atomic.LoadInt64(field); old < value && !atomic.CompareAndSwapInt64(field, old, value); {
		old = atomic.LoadInt64(field)
	}
}
