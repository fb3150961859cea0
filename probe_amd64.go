//go:build !purego && !race

package stint

import (
	"unsafe"

	"github.com/stint/stint/internal/ledger"
)

func startQuickly(t *Timer)
func stopQuickly(t *Timer)

// For probe_amd64.s, which sees only this package's constants.
//
//nolint:unused // the linter does not read assembly
const (
	seatTop     = unsafe.Offsetof(seat{}.tree) + ledger.LaneTop
	seatTable   = unsafe.Offsetof(seat{}.tree) + ledger.LaneTable
	seatRoot    = unsafe.Offsetof(seat{}.tree) + ledger.LaneRoot
	nodeID      = ledger.NodeID
	nodeUp      = ledger.NodeUp
	nodeCalls   = ledger.NodeCalls
	nodeSpan    = ledger.NodeSpan
	nodeStarted = ledger.NodeStarted
	slotFactor  = ledger.SlotFactor
)

// Only assembly refers to these.
var _ = []any{&numberOffset, startSlowly, stopSlowly}
