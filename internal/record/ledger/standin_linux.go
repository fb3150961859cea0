package ledger

import (
	"sync/atomic"
	"syscall"
	"time"
)

// A StandIn is the ledger that `stint run` keeps for its command, which may
// never make one. It has only a root, and is watched and read like any other.
type StandIn struct{ *Writer }

// NewStandIn makes a stand-in in dir, for a command that starts now.
func NewStandIn(dir string, node, ranks int) (StandIn, error) {
	w, err := newWriter(dir, func(h *header) {
		h.Node, h.Ranks, h.Flags = int32(node), uint32(ranks), flagStandIn
		h.Started, h.StartedUnix = Now(), time.Now().UnixNano()
	})
	if err != nil {
		return StandIn{}, err
	}
	return StandIn{w}, w.OpenMain(new(Lane))
}

// Blocked returns a writer of blocked threads.
func (s StandIn) Blocked() *BlockedWriter {
	return &BlockedWriter{stacks: s.Stacks(), cells: map[int]*blocked{}}
}

// OutOfMemory records that the kernel has killed the command for lack of memory. Call it before Reaped.
func (s StandIn) OutOfMemory() { atomic.StoreUint32(&s.header.OutOfMemory, 1) }

// Reaped records that the command has just ended, how, and what it and its children took.
func (s StandIn) Reaped(status syscall.WaitStatus, usage Usage) {
	atomic.StoreUint64(&s.header.Ended, Now())
	s.header.calibrate()
	s.header.noteUsage(usage)
	s.header.reaped(status)
}
