package ledger

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/internal/profile/classify"
)

// A leaf is the calls of one function of the C library from one stack. It is timed like a node, but hangs
// from its caller's frame, so its thread needs no lane.
const (
	kindLeaf    = 72
	kindLeafEnd = 73      // a frame that ends the stack of the leaf at Address, and has the samples that fell in it
	leafFlag    = 1 << 29 // in the id of a leaf's timer
)

func (c *callTree) addLeafSite(d descent, f *frame) {
	if f.Address >= uint64(len(c.cells)) || c.sites[uint32(f.Address)] != nil {
		return
	}
	if n := as[node](&c.cells[f.Address]); n.Kind == kindLeaf && n.Parent == f.Parent && (n.Calls > 0 || n.isOpen()) {
		d.line = cmp.Or(d.usersLine, d.line)
		c.newSite(d, uint32(f.Address))
		d.trunk.leaves = append(d.trunk.leaves, uint32(f.Address))
		d.trunk.leafCPU += f.CPU
	}
}

func (im Image) timeInLeaves() time.Duration {
	counts := map[uint32]bool{}
	for head, content := range im.rawTexts(kindTimer) {
		if head.ID&leafFlag != 0 {
			_, groups, _ := strings.Cut(string(content), "\x00")
			counts[head.ID] = !slices.Contains(strings.Split(groups, "|"), classify.ThreadGroup)
		}
	}
	if len(counts) == 0 {
		return 0
	}
	var ticks uint64
	end := im.lastAlive()
	for _, n := range each[node](im, kindLeaf) {
		if counts[n.ID] {
			ticks += n.ticksUntil(end)
		}
	}
	return time.Duration(float64(ticks) * im.header().rate() * 1e9)
}

// tallyLeaves gives each leaf its time. It gets a thread and a path only with its trunk.
// What a server waits for outside its timers is left out.
func (d *decoder) tallyLeaves() {
	for _, t := range d.stacks.trunks {
		named := t.leaves[:0]
		for _, cell := range t.leaves {
			isIdle := d.place.Server && as[node](&d.cells[min(int(t.timer), len(d.cells)-1)]).Kind != kindNode && d.mayBeIdle(cell)
			if n := as[node](&d.cells[cell]); d.timer(n.ID).name != "" && !isIdle {
				d.tallies[cell].ticks, named = n.ticksUntil(d.end), append(named, cell)
			}
		}
		t.leaves = named
	}
}

func (d *decoder) mayBeIdle(leaf uint32) bool {
	return classify.MayBeIdle(strings.Split(d.timer(as[node](&d.cells[leaf]).ID).groups, "|"))
}

func (d *decoder) leafTicks(t *trunk) (ticks uint64) {
	for _, cell := range t.leaves {
		ticks += d.tallies[cell].ticks
	}
	return ticks
}

func (d *decoder) leafCalls(t *trunk) (calls uint64) {
	for _, cell := range t.leaves {
		calls += as[node](&d.cells[cell]).Calls
	}
	return calls
}

// leafWork returns the nanoseconds that a trunk spent in other calls than those in which a thread may be idle.
func (d *decoder) leafWork(t *trunk) uint64 {
	var ticks uint64
	for _, cell := range t.leaves {
		if !d.mayBeIdle(cell) {
			ticks += d.tallies[cell].ticks
		}
	}
	return uint64(d.seconds(ticks) * 1e9)
}

// takeLeavesFrom holds the leaves to what their timer has. They have more if they were copied later, or if a signal handler used timers.
func (d *decoder) takeLeavesFrom(timer *tally, t *trunk) {
	for _, cell := range t.leaves {
		leaf := &d.tallies[cell]
		leaf.ticks = min(leaf.ticks, timer.ticks-timer.calleeTicks)
		timer.calleeTicks += leaf.ticks
	}
	timer.calleeCalls += d.leafCalls(t)
}

func (d *decoder) placeLeaves(grafts map[*trunk]graft) {
	for _, t := range d.stacks.trunks {
		g, placed := grafts[t]
		if !placed {
			continue
		}
		for _, cell := range t.leaves {
			timer := d.timer(as[node](&d.cells[cell]).ID) // tallyLeaves has seen its name
			d.addTimer(timer)
			d.tallies[cell].thread, d.tallies[cell].path = g.thread, timer.pathFrom(d.t, d.pathOf(d.stacks.sites[cell].call))
		}
	}
}
