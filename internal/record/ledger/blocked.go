package ledger

import (
	"sync/atomic"
	"time"

	"github.com/stint/stint/trial"
)

const kindBlocked = 38

// A blocked is a thread of another process that waits in the kernel. `stint run` keeps these in its stand-in.
type blocked struct {
	Kind         uint32 // stored last
	PID, Thread  uint32
	Stack        uint32 // the innermost frame, or 0 once the thread has gone on
	Since, Seen  int64  // nanoseconds since 1970
	AwaitsThread uint32
	_            [7]uint32
}

// A BlockedThread is what a look from outside finds.
type BlockedThread struct {
	PID, Thread  int
	Sites        []Site // the innermost first
	Whole        bool
	AwaitsThread bool // only another thread can end its wait
	Since        time.Time
}

// A BlockedWriter records where the threads of other processes are blocked. It is for one goroutine.
type BlockedWriter struct {
	stacks *StackWriter
	cells  map[int]*blocked // by thread
	spare  []*blocked
}

// Set records a thread. If it has the stack that it had before, its wait goes on.
func (w *BlockedWriter) Set(t BlockedThread) {
	const maxThreads, maxFrames = 4096, 1 << 14
	end := w.stacks.descend(&frame{}, t.Sites, t.Whole, maxFrames)
	if known := w.cells[t.Thread]; known != nil && end != nil && known.Stack == end.Self {
		w.Confirm(t.Thread)
		return
	}
	w.Clear(t.Thread)
	if len(w.spare) == 0 && len(w.cells) < maxThreads {
		if cells, _, err := w.stacks.w.allocate(1); err == nil {
			w.spare = append(w.spare, as[blocked](&cells[0]))
		}
	}
	if end == nil || len(w.spare) == 0 {
		return
	}
	b := w.spare[len(w.spare)-1]
	w.spare, w.cells[t.Thread] = w.spare[:len(w.spare)-1], b
	b.PID, b.Thread, b.Since, b.AwaitsThread = uint32(t.PID), uint32(t.Thread), t.Since.UnixNano(), map[bool]uint32{true: 1}[t.AwaitsThread]
	w.Confirm(t.Thread)
	atomic.StoreUint32(&b.Stack, end.Self)
	atomic.StoreUint32(&b.Kind, kindBlocked)
}

// Confirm records that a thread is still where it was.
func (w *BlockedWriter) Confirm(thread int) {
	if b := w.cells[thread]; b != nil {
		atomic.StoreInt64(&b.Seen, time.Now().UnixNano())
	}
}

// Clear records that a thread has gone on.
func (w *BlockedWriter) Clear(thread int) {
	if b := w.cells[thread]; b != nil {
		atomic.StoreUint32(&b.Stack, 0)
		delete(w.cells, thread)
		w.spare = append(w.spare, b)
	}
}

// Blocked has the blocked threads of a node's processes, by process id.
type Blocked map[int][]blockedStack

type blockedStack struct {
	blocked
	stack *trial.Frame
	own   bool // it has code of the program's own
}

// Add takes the threads that a stand-in has recorded. The first process among them also counts as the stand-in's own.
func (all Blocked) Add(standIn Image) {
	var dir *directory
	first := 0
	for _, b := range each[blocked](standIn, kindBlocked) {
		if b.Stack == 0 {
			continue
		}
		if dir == nil {
			dir, first = standIn.directory(), int(b.PID)
		}
		stack, own := dir.stackOf(standIn.framesFrom(b.Stack), "")
		all[int(b.PID)] = append(all[int(b.PID)], blockedStack{*b, stack, own})
	}
	if dir != nil {
		all[int(standIn.header().PID)] = all[first]
	}
}
