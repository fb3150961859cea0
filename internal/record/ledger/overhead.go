package ledger

import (
	"strconv"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// What measuring takes besides reading the clock, in seconds. bench/mpi compares the estimate with the truth.
const (
	timerCost     = 1e-9
	leafCost      = 15e-9 // finding the callers, and counting bytes
	mpiCost       = 28e-9 // also sizes, peers, requests and what the call waits for
	pollCost      = 4e-9  // of one that is not timed
	interruptCost = 5e-6  // the kernel's part of a sample
)

// describeOverhead estimates how much longer measuring has made the busiest thread.
func (d *decoder) describeOverhead(first *trial.Thread) {
	h := d.header()
	if h.ClockCost == 0 || h.Flags&flagStandIn != 0 {
		return
	}
	probes, busiest := map[*trial.Thread]float64{}, 0.0
	for i, own := range d.placed {
		n := as[node](&d.cells[i])
		if n.Kind != kindNode && n.Kind != kindLeaf {
			continue
		}
		timed, each := n.Calls, timerCost
		if site := d.stacks.sites[i]; site != nil && site.timed > 0 {
			timed = min(timed, site.timed)
		}
		if n.Kind == kindLeaf {
			each = leafCost
		} else if d.t.Region(d.t.Path(own.path).Region).Class.IsMPI() {
			each = mpiCost
		}
		probes[own.thread] += float64(timed)*(each+2e-12*float64(h.ClockCost)) + float64(n.Calls-timed)*pollCost
		busiest = max(busiest, probes[own.thread])
	}
	// The threads are sampled side by side, each for its share of the CPU time.
	stacks := float64(h.Overhead)*1e-9 + float64(h.Interrupts)*interruptCost
	if sampling := d.Sampling(); sampling.CPU > sampling.Life {
		stacks *= float64(sampling.Life) / float64(sampling.CPU)
	}
	if busiest+stacks > 0 {
		first.SetMetadata(wellknown.OverheadKey, strconv.FormatFloat(busiest+stacks, 'f', 6, 64))
	}
}
