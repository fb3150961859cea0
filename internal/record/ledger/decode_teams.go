package ledger

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// An OpenMP region is a node of the thread that opens it, and one of each worker, whose timer is named after
// the opener's cell. Neither gets a row: both count as the function that opened the region.
const memberPrefix = "OpenMP member of "

// kindBlame is a frame below a sample's. Its Ready is what other threads waited meanwhile, and its Address says for what.
const kindBlame = 64

const blameBarrier, blameLock = 0, 1

// teams has the opener's cell for the node of each thread in a region. That of the opener is its own.
type teams map[uint32]uint32

func (im Image) teams() teams {
	openers := map[uint32]uint64{} // by timer; 0 for the opener's own
	for id, name := range im.timersOf(classify.OpenMPGroup) {
		if cell, isMember := strings.CutPrefix(name, memberPrefix); isMember || name == classify.OpenMPParallel {
			openers[id], _ = strconv.ParseUint(cell, 10, 32)
		}
	}
	if len(openers) == 0 {
		return nil
	}
	all := teams{}
	for i, n := range each[node](im, kindNode) {
		if opener, known := openers[n.ID]; known && opener == 0 {
			all[i] = i
		} else if known && opener < uint64(len(im.cells)) {
			all[i] = uint32(opener)
		}
	}
	return all
}

func (t teams) isMember(cell uint32) bool { return t[cell] != 0 && t[cell] != cell }

// regionAround returns the innermost region's node at or above a cell, or 0.
func (c *callTree) regionAround(cell uint32) uint32 {
	for len(c.teams) > 0 && int(cell) < len(c.cells) && c.teams[cell] == 0 {
		n := as[node](&c.cells[cell])
		if n.Kind != kindNode || n.Parent >= cell {
			return 0
		}
		cell = n.Parent
	}
	if c.teams[cell] == 0 {
		return 0
	}
	return cell
}

// placeInTeam reports whether a node is a region's and has been dealt with. A worker's stays without a thread until its opener's has one.
func (d *decoder) placeInTeam(cell int, parent *tally) bool {
	own, opener := tally{thread: parent.thread, dissolved: true, open: parent.open}, d.stacks.teams[uint32(cell)]
	switch n := as[node](&d.cells[cell]); {
	case opener == 0, int(opener) == cell && d.stacks.sites[opener] == nil:
		return false
	case int(opener) == cell:
		own.path, own.open = d.callerPath(cell, parent), parent.open && n.isOpen()
	case d.tallyAt(uint64(opener)) == nil:
		return true
	case as[node](&d.cells[n.Parent]).Kind == kindNode: // the worker has kept a timer open since an earlier region
		own.path = parent.path
	default:
		own.path, own.open = d.tallies[opener].path, n.isOpen() && d.tallies[opener].open
	}
	d.tallies[cell] = own
	return true
}

// addTeams needs every tally to have its time.
func (d *decoder) addTeams() {
	if len(d.stacks.teams) == 0 {
		return
	}
	d.tails = map[uint32]tail{}
	for i := range d.placed {
		if d.isLastBarrier(i) && d.stacks.teams.isMember(as[node](&d.cells[i]).Parent) {
			d.moveToIdle(i)
		}
	}
	for _, i := range slices.Backward(d.nodes) {
		if d.tallies[i].dissolved {
			d.storeRegion(i)
		}
	}
	d.blameIdleness(d.teamSizes())
}

func (d *decoder) isLastBarrier(cell uint32) bool {
	n := as[node](&d.cells[cell])
	return n.Kind == kindNode && d.stacks.teams[n.Parent] != 0 && d.timer(n.ID).name == classify.OpenMPLastBarrier
}

// A tail is what a worker does after its work in a region: it waits at the last barrier, and then it is idle.
type tail struct {
	barrier, opener uint32
	idle            trial.ID
	joined          float64 // the share of the opener's regions that it worked in
}

// moveToIdle ends a worker's last barrier with the region. The worker itself ends it only when the next region begins.
func (d *decoder) moveToIdle(cell uint32) {
	barrier, member := &d.tallies[cell], as[node](&d.cells[cell]).Parent
	opener, worker := d.stacks.teams[member], &d.tallies[member]
	joined := min(float64(as[node](&d.cells[member]).Calls)/float64(max(as[node](&d.cells[opener]).Calls, 1)), 1)
	idle := min(less(worker.ticks, uint64(joined*float64(d.tallies[opener].ticks))), barrier.ticks-barrier.calleeTicks)
	barrier.ticks, worker.ticks, worker.calleeTicks = barrier.ticks-idle, worker.ticks-idle, worker.calleeTicks-idle
	d.tails[member] = tail{cell, opener, d.addIdle(d.parent(int(member)), idle, 0), joined}
}

func (d *decoder) addIdle(above *tally, ticks, calls uint64) trial.ID {
	region, known := d.t.FindRegion(classify.OpenMPIdle)
	if !known {
		region = d.t.AppendRegion(trial.Region{Name: classify.OpenMPIdle, Groups: []string{classify.OpenMPGroup}})
	}
	path := d.t.AddPath(above.path, region)
	d.addToRow(above.thread, path, ticks, ticks, calls)
	return path
}

// addToRow leaves a sampled function without calls.
func (d *decoder) addToRow(th *trial.Thread, path trial.ID, inclusive, exclusive, calls uint64) {
	d.t.Store(trial.Tree, trial.Inclusive, d.timeMetric()).Add(th, path, d.seconds(inclusive))
	d.t.Store(trial.Tree, trial.Exclusive, d.timeMetric()).Add(th, path, d.seconds(exclusive))
	if !d.t.Region(d.t.Path(path).Region).Class.Sampled {
		d.t.Store(trial.Tree, trial.Calls, nil).Add(th, path, float64(calls))
		d.t.Store(trial.Tree, trial.Subroutines, nil).Add(th, path, 0)
	}
}

// storeRegion gives a worker the whole path of the opener, whose own callers have the region's time already.
func (d *decoder) storeRegion(cell uint32) {
	own, above := &d.tallies[cell], d.parent(int(cell))
	calls := as[node](&d.cells[cell]).Calls
	d.addToRow(own.thread, own.path, 0, own.ticks-own.calleeTicks, 0)
	above.calleeCalls = less(above.calleeCalls, calls) + own.calleeCalls
	if !d.stacks.teams.isMember(cell) {
		return
	}
	d.addIdle(above, 0, calls) // every worker has this row
	if opener := d.tallies[d.stacks.teams[cell]].thread.ID; opener != own.thread.ID {
		own.thread.Parent = &opener
	}
	for path := own.path; path != above.path && path != trial.None; path = d.t.Path(path).Parent {
		d.addToRow(own.thread, path, own.ticks, 0, 0)
	}
}

// teamSizes returns the most threads that work together, for each thread that opens regions outside any other.
func (d *decoder) teamSizes() map[*trial.Thread]float64 {
	const copiedLater = 0.1 // the workers of a live ledger may be some regions ahead
	joins := map[uint32]uint64{}
	for cell, opener := range d.stacks.teams {
		if d.tallies[cell].thread != nil && d.tallies[opener].thread != nil {
			joins[opener] += as[node](&d.cells[cell]).Calls
		}
	}
	sizes := map[*trial.Thread]float64{}
	for innermost := range joins {
		size, widest, region, outermost := 1.0, 1.0, innermost, innermost
		for depth := 0; joins[region] > 0 && depth < maxNesting; depth++ {
			n := as[node](&d.cells[region])
			threads := math.Ceil(float64(joins[region])/float64(max(n.Calls, 1)) - copiedLater)
			size, widest, outermost = size*threads, max(widest, threads), region
			region = d.stacks.teams[d.stacks.regionAround(n.Parent)]
		}
		// Some programs give an inner region the threads that the outer one no longer needs. Such regions are brief, or seldom have a second thread.
		extra := float64(joins[innermost])/float64(max(as[node](&d.cells[innermost]).Calls, 1)) - 1
		if min(extra, 1)*float64(d.tallies[innermost].ticks) < 0.1*float64(d.tallies[outermost].ticks) {
			size = widest
		}
		leader := d.tallies[outermost].thread
		if size > max(sizes[leader], 1) {
			sizes[leader] = size
			leader.SetMetadata(wellknown.TeamSizeKey, strconv.FormatFloat(size, 'f', 0, 64))
		}
	}
	return sizes
}

// maxNesting bounds the regions within regions that are followed.
const maxNesting = 16

func (d *decoder) blameColumn(name string) *trial.Column {
	column := d.t.Store(trial.Tree, trial.Exclusive, d.t.AddMetric(trial.Metric{Name: name, Unit: trial.Seconds}))
	column.Zeros = true
	return column
}

func (d *decoder) addBlame() {
	metrics := map[uint64]string{blameBarrier: wellknown.BarrierBlameMetric, blameLock: wellknown.LockBlameMetric}
	if d.device != nil {
		metrics[blameDevice] = wellknown.DeviceIdleMetric
	}
	for _, f := range each[frame](d.Image, kindBlame) {
		if c := d.stacks.ends[f.Parent]; c != nil && f.Ready > 0 && metrics[f.Address] != "" && d.grafts[c.trunk].thread != nil {
			d.blameColumn(metrics[f.Address]).Add(d.grafts[c.trunk].thread, d.pathOf(c), float64(f.Ready)*1e-9)
		}
	}
}

// blameIdleness needs no estimate: while a team's opener is outside its regions, all the others are idle.
func (d *decoder) blameIdleness(sizes map[*trial.Thread]float64) {
	blame := func(th *trial.Thread, timer uint32, path trial.ID, seconds float64) {
		if sizes[th] > 0 && seconds > 0 && d.stacks.regionAround(timer) == 0 {
			d.blameColumn(wellknown.IdleBlameMetric).Add(th, path, (sizes[th]-1)*seconds)
		}
	}
	for i, own := range d.placed {
		timer := i
		if site := d.stacks.sites[timer]; site != nil && as[node](&d.cells[i]).Kind == kindLeaf {
			timer = site.trunk.timer
		}
		blame(own.thread, timer, own.path, d.seconds(own.ticks-own.calleeTicks))
	}
	for _, c := range d.stacks.calls {
		g := d.grafts[c.trunk]
		blame(g.thread, c.trunk.timer, c.path, g.scale*float64(c.own))
	}
}

// timesOnlyTeams reports whether the process has used OpenMP, and has no other timer, event or mark.
func (im Image) timesOnlyTeams() bool {
	own := map[uint32]bool{}
	for id := range im.timersOf(classify.OpenMPGroup) {
		own[id] = true
	}
	return len(own) > 0 && !slices.ContainsFunc(im.cells[headerCells:], func(c cell) bool {
		n := as[node](&c)
		return n.Kind == kindNode && !own[n.ID] || n.Kind == kindSamples || n.Kind == kindMark
	})
}
