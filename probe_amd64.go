//go:build !purego && !race

package stint

import (
	"unsafe"

	"github.com/stint/stint/internal/record/ledger"
)

func startQuickly(t *Timer)
func stopQuickly(t *Timer)

// For probe_amd64.s, which sees only this package's constants.
//
//nolint:unused // the linter does not read assembly
const (
	slotTop     = unsafe.Offsetof(slot{}.tree) + ledger.LaneTop
	slotTable   = unsafe.Offsetof(slot{}.tree) + ledger.LaneTable
	slotRoot    = unsafe.Offsetof(slot{}.tree) + ledger.LaneRoot
	nodeID      = ledger.NodeID
	nodeUp      = ledger.NodeUp
	nodeCalls   = ledger.NodeCalls
	nodeSpan    = ledger.NodeSpan
	nodeStarted = ledger.NodeStarted
	slotFactor  = ledger.SlotFactor
)

// Only assembly refers to these.
var _ = []any{&numberOffset, startSlowly, stopSlowly}
