package ledger

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// kindCall is a frame that ends the stack of callers of the node at Address. If that is a poll which is no
// longer timed, the frame has the samples that fell in it, and Into says how many calls were timed.
const kindCall = 24

// A callSite is where the calls of one node were made.
type callSite struct {
	*call
	source *sampled.Source // nil where the line is not known
	polled uint64          // CPU time
	timed  uint64          // calls, if not all were
}

func (c *callTree) addCallSite(d descent, f *frame) {
	if f.Address >= uint64(len(c.cells)) {
		return
	}
	if n := as[node](&c.cells[f.Address]); n.Kind != kindNode || n.Parent != d.trunk.timer || c.sites[uint32(f.Address)] != nil {
		return
	}
	if c.deviceCalls[as[node](&c.cells[f.Address]).ID] { // a binding, such as that for C++, mostly lies between
		d.line = cmp.Or(d.usersLine, d.line)
	}
	site := c.newSite(d, uint32(f.Address))
	site.polled, site.timed = f.CPU, uint64(f.Into)
	d.all += f.CPU
	d.trunk.ready += f.Ready
	d.trunk.counts.Taken += int(f.Samples)
}

// outsideDriver returns the frame that has called a device's driver, from whose callback a call may be timed. Without one, it returns the frame itself.
func (c *callTree) outsideDriver(cell uint32) uint32 {
	for _, f := range c.framesFrom(cell) {
		if f.Kind == kindFrame && c.instruction(f).functions[0].role == driver {
			cell = f.Parent
		}
	}
	return cell
}

func (c *callTree) newSite(d descent, cell uint32) *callSite {
	site := &callSite{call: d.call}
	if !d.frozen {
		site.source = d.line
	}
	c.sites[cell] = site
	return site
}

// callerPath returns the path that a node hangs from: that of its callers, below its parent's.
func (d *decoder) callerPath(cell int, parent *tally) trial.ID {
	site := d.stacks.sites[uint32(cell)]
	if site == nil {
		return parent.path
	}
	site.trunk.path = parent.path
	return d.pathOf(site.call)
}

// storeCallSites gives each caller the time of its calls, which is exact but for what the polls' samples add.
func (d *decoder) storeCallSites(grafts map[*trunk]graft) {
	for cell, site := range d.stacks.sites {
		own := d.tallyAt(uint64(cell))
		if own == nil {
			continue
		}
		site.ticks, site.thread = site.ticks+own.ticks, own.thread
		own.ticks += d.ticks(grafts[site.trunk].scale * float64(site.polled))
	}
	metric := d.timeMetric()
	inclusive, exclusive := d.t.Store(trial.Tree, trial.Inclusive, metric), d.t.Store(trial.Tree, trial.Exclusive, metric)
	for _, c := range slices.Backward(d.stacks.calls) {
		if c.thread != nil {
			inclusive.Add(c.thread, c.path, d.seconds(c.ticks))
			exclusive.Add(c.thread, c.path, 0)
			c.caller.ticks, c.caller.thread = c.caller.ticks+c.ticks, c.thread
		}
	}
}

// callSiteLines has the time of each call at the line that made it, in the order of the cells.
func (d *decoder) callSiteLines(add func(*trial.Thread, trial.ID, *sampled.Source, float64)) {
	if len(d.stacks.sites) == 0 {
		return
	}
	for i, own := range d.placed {
		if own.dissolved {
			continue
		}
		site := d.stacks.sites[i]
		if d.isLastBarrier(i) { // it stands at the line that opened the region
			site = d.stacks.sites[d.stacks.teams[as[node](&d.cells[i]).Parent]]
		}
		if site != nil && site.source != nil {
			add(own.thread, own.path, site.source, d.seconds(own.ticks-own.calleeTicks))
		}
	}
}
