package ledger

import (
	"strconv"
	"sync/atomic"
	"time"

	"github.com/stint/stint/internal/profile/wellknown"
)

// Usage is what a process has taken of its node. A zero stands for unknown.
type Usage struct {
	CPU  time.Duration // in user and kernel mode, on all threads
	Peak int64         // the largest resident size, in bytes
}

// Metadata returns what is known, under the well-known keys.
func (u Usage) Metadata() map[string]string {
	known := map[string]string{}
	if u.CPU > 0 {
		known[wellknown.CPUTimeKey] = strconv.FormatFloat(u.CPU.Seconds(), 'f', 6, 64)
	}
	if u.Peak > 0 {
		known[wellknown.PeakMemoryKey] = strconv.FormatInt(u.Peak, 10)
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
