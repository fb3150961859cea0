package stint

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/stint/stint/internal/record/ledger"
)

// A fault is a kind of misuse. Each is reported once, with the first timer that it befell.
type fault struct {
	problem  string
	reported atomic.Bool
}

var (
	unstarted    = fault{problem: "was stopped without being started in that goroutine; such stops are ignored"}
	overlapped   = fault{problem: "was still open when the timer around it stopped; overlapping timers stop together"}
	abandoned    = fault{problem: "was still open when its goroutine ended; such a call counts only up to the last start within it"}
	closedInside = fault{problem: "was still open when its lane was closed; it stopped there"}
	tooDeep      = fault{problem: fmt.Sprintf("is nested more than %d deep; deeper calls are counted as if made at that depth", ledger.MaxDepth)}

	reportedFull atomic.Bool
)

func (f *fault) about(t *Timer) {
	if f.reported.Load() || f.reported.Swap(true) {
		return
	}
	self().warn(fmt.Sprintf("timer %.200q %s", t.currentLabel().listed(), f.problem))
}

// warn puts the warning into the ledger under `stint run`, so that a thousand processes print it once.
func (p *process) warn(message string) {
	if !p.collected || p.ledger.Warn(message) != nil {
		printWarning(message)
	}
}

// checkRoom takes the result of a write to the ledger. A collector learns of a full one from its header.
func checkRoom(err error) {
	if errors.Is(err, ledger.ErrFull) && !reportedFull.Swap(true) && !self().collected {
		printWarning(ledger.FullWarning)
	}
}

func printWarning(message string) { fmt.Fprintln(os.Stderr, "stint:", message) }
