package ledger

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// briefThread is the CPU time below which threads that have only samples are merged.
// If together they stay below it, they are left out, or they would dilute every mean.
const briefThread = uint64(20 * time.Millisecond)

// A graft is where a trunk's calls go in the trial.
type graft struct {
	thread *trial.Thread
	path   trial.ID
	scale  float64 // seconds for each nanosecond of CPU time
}

// addStacks hangs the sampled frames under their timers, whose exclusive time they take.
func (d *decoder) addStacks(threads int) {
	grafts := map[*trunk]graft{}
	d.grafts = grafts
	var loose []*trunk
	d.makeUpForChance()
	d.tallyLeaves()
	for _, t := range d.stacks.trunks {
		switch timer, lane := d.tallyAt(uint64(t.timer)), d.tallyAt(t.thread.Address); {
		case t.all == 0 && len(t.leaves) == 0:
		case timer != nil:
			grafts[t] = d.takeFrom(timer, t)
		case t.timer != 0: // it is newer than the image
		case lane != nil: // these came before the thread's first timer, with which its root begins
			lane.ticks += d.ticks(float64(t.ready)*1e-9) + d.leafTicks(t)
			grafts[t] = d.takeFrom(lane, t)
		case t.isDrivers && t.thread.Parent != 0 && d.device != nil: // on a CPU device, its time is that of the kernels
		default:
			loose = append(loose, t)
		}
	}
	if len(loose)+len(grafts) > 0 {
		metric := d.timeMetric()
		d.addThreads(loose, threads, metric, grafts)
		d.storeCalls(metric, grafts)
		d.placeLeaves(grafts)
		d.addAtomics()
		if s := d.Sampling(); s.Busy > 0 && s.CPU <= s.Busy*9/10 {
			d.thread(0).SetMetadata(wellknown.CoreWaitKey, strconv.FormatFloat(1-s.CPU.Seconds()/s.Busy.Seconds(), 'f', 2, 64))
		}
		if d.place.Server {
			d.dropIdleTime(grafts)
		}
	}
	if len(d.stacks.sites) > 0 {
		d.storeCallSites(grafts)
	}
	d.storeLines(grafts)
	d.summary().Lost += int(d.header().Losses.Samples)
}

// makeUpForChance raises the main thread's samples to the CPU time that it is known to have spent outside MPI.
// By chance too few of them may have fallen there, and the rest would pass for time spent asleep.
func (d *decoder) makeUpForChance() {
	h := d.header()
	if h.ParallelCPU == 0 || h.Clipped != 0 || h.Losses != (samplingLosses{Doubtful: h.Losses.Doubtful}) {
		return
	}
	main, outside, seen := d.thread(0), float64(h.ParallelCPU)*1e-9, 0.0
	for i, own := range d.placed {
		if own.thread != main {
			continue
		}
		if call := d.classOf(i).Call; call != "" && !classify.StartsOrEnds(call) {
			outside -= d.seconds(own.ticks)
		}
	}
	inMain := func(t *trunk) bool { own := d.tallyAt(uint64(t.timer)); return own != nil && own.thread == main }
	for _, t := range d.stacks.trunks {
		if inMain(t) {
			seen, outside = seen+float64(t.ready)*1e-9, outside-float64(t.leafCPU)*1e-9
		}
	}
	// More than this is no chance: the thread may have turned its measurement off.
	const most = 1.5
	for _, t := range d.stacks.trunks {
		if inMain(t) && seen < outside && outside < most*seen {
			t.ready = uint64(float64(t.ready) * outside / seen)
		}
	}
}

// dropIdleTime cuts each root down to its timers and samples.
func (d *decoder) dropIdleTime(grafts map[*trunk]graft) {
	sampledInRoot := map[*tally]float64{}
	for t, g := range grafts {
		sampledInRoot[cmp.Or(d.tallyAt(uint64(t.timer)), d.tallyAt(t.thread.Address))] += g.scale * float64(t.own)
	}
	for i, root := range d.placed {
		if as[node](&d.cells[i]).Kind == kindThread {
			root.ticks = min(root.ticks, root.calleeTicks+d.ticks(sampledInRoot[root]))
		}
	}
}

// AddSamplesAside adds only the samples, to one thread and as a metric of their own.
// That is for those taken from outside a static program with timers, which could not tell which was open.
func (im Image) AddSamplesAside(t *trial.Trial, place Placement) {
	if im.Sampling().Busy < time.Duration(briefThread) {
		return
	}
	d := newDecoder(im, new(TimerSet))
	d.t, d.place, d.tallies, t.Shape = t, place, make([]tally, len(d.cells)), trial.FullTree
	if d.stacks = d.callTree(0); len(d.stacks.calls) == 0 {
		return
	}
	metric := t.AddMetric(trial.Metric{Name: sampled.AsideMetric, Unit: trial.Seconds})
	grafts := map[*trunk]graft{}
	for _, trunk := range d.stacks.trunks {
		grafts[trunk] = d.addRoot(d.thread(0), trunk, metric)
	}
	d.storeCalls(metric, grafts)
	d.storeLines(grafts)
	d.summary().Lost += int(d.header().Losses.Samples)
}

// roots returns the cell of the main thread's root, and how many threads have one.
func (d *decoder) roots() (main uint32, threads int) {
	for i, n := range each[node](d.Image, kindThread, kindLane) {
		if threads = max(threads, int(n.Parent)+1); n.Parent == 0 {
			main = i
		}
	}
	return main, threads
}

func (d *decoder) ticks(seconds float64) uint64 { return uint64(seconds / d.rate) }

func (d *decoder) summary() *sampled.Summary {
	d.place.Sampled = cmp.Or(d.place.Sampled, new(sampled.Summary))
	return d.place.Sampled
}

// takeFrom shares out by CPU time what the thread spent ready to run. That is an
// estimate, and so must be held to what the timer really has.
func (d *decoder) takeFrom(timer *tally, t *trunk) graft {
	d.takeLeavesFrom(timer, t)
	left := timer.ticks - timer.calleeTicks
	scale := min(float64(t.ready)*1e-9, d.seconds(left)) / float64(max(t.all, 1))
	if below := float64(t.all - t.own); below > 0 {
		taken := min(d.ticks(scale*below), left)
		timer.calleeTicks, scale = timer.calleeTicks+taken, d.seconds(taken)/below
	}
	return graft{timer.thread, timer.path, scale}
}

// addThreads numbers the threads that have only samples after those that have timers.
func (d *decoder) addThreads(trunks []*trunk, next int, metric *trial.Metric, grafts map[*trunk]graft) {
	add := func(number int, t *trunk) {
		thread := d.thread(number)
		grafts[t] = d.addRoot(thread, t, metric)
		d.t.Store(trial.Tree, trial.Calls, nil).Add(thread, grafts[t].path, 1)
		d.t.Store(trial.Tree, trial.Subroutines, nil).Add(thread, grafts[t].path, float64(d.leafCalls(t)))
	}
	slices.SortStableFunc(trunks, func(a, b *trunk) int { return cmp.Compare(a.thread.Parent, b.thread.Parent) })
	var brief []*trunk
	var loads []uint64
	var briefTime uint64
	// Beside a Go program's lanes, these are only what its goroutines did outside timers.
	pooled := len(d.timers) > 0 && d.process.Attributes[OutsideAttribute] != ""
	for _, t := range trunks {
		if t.all+d.leafWork(t) >= briefThread && !pooled || d.process.isMerged() {
			if !d.process.isMerged() { // a sample may also stand for a wait for a core that a leaf has timed
				t.ready = min(t.ready, max(less(uint64(d.life()), uint64(d.seconds(d.leafTicks(t))*1e9)), t.all))
			}
			add(next, t)
			d.sampledThreads[t.thread.Self] = d.thread(next)
			next++
		} else if t.leaves = nil; t.all > 0 {
			brief, loads, briefTime = append(brief, t), append(loads, t.all), briefTime+t.all
		}
	}
	if briefTime < briefThread {
		return
	}
	rows := spread(loads, uint64(d.life()))
	for i, t := range brief {
		t.ready = t.all // they waited for a core at the same time, and mostly for each other
		add(next+rows[i], t)
	}
	var numbers []string
	for row := range slices.Max(rows) + 1 {
		d.thread(next + row).Kind = trial.MergedThreads
		numbers = append(numbers, strconv.Itoa(next+row))
	}
	d.thread(0).SetMetadata(wellknown.MergedThreadsKey, strings.Join(numbers, ","))
}

// addRoot gives a thread a root that lasts as long as its samples.
func (d *decoder) addRoot(thread *trial.Thread, t *trunk, metric *trial.Metric) graft {
	g := graft{thread, d.rootPath(), float64(t.ready) * 1e-9 / float64(max(t.all, 1))}
	d.t.Store(trial.Tree, trial.Inclusive, metric).Add(thread, g.path, g.scale*float64(t.all)+d.seconds(d.leafTicks(t)))
	d.t.Store(trial.Tree, trial.Exclusive, metric).Add(thread, g.path, g.scale*float64(t.own))
	return g
}

func (d *decoder) storeCalls(metric *trial.Metric, grafts map[*trunk]graft) {
	summary := d.summary()
	for _, t := range d.stacks.trunks {
		if g, ok := grafts[t]; ok {
			t.path = g.path
			summary.Taken, summary.Cut = summary.Taken+t.counts.Taken, summary.Cut+t.counts.Cut
		}
	}
	inclusive, exclusive := d.t.Store(trial.Tree, trial.Inclusive, metric), d.t.Store(trial.Tree, trial.Exclusive, metric)
	for _, c := range d.stacks.calls {
		if g, ok := grafts[c.trunk]; ok && c.all > 0 {
			inclusive.Add(g.thread, d.pathOf(c), g.scale*float64(c.all))
			exclusive.Add(g.thread, c.path, g.scale*float64(c.own))
		}
	}
}

// pathOf adds a call to the trial. Its trunk must have a path.
func (d *decoder) pathOf(c *call) trial.ID {
	if c.path == trial.None {
		c.path = d.t.AddPath(d.pathOf(c.caller), d.sampledRegion(c.function.region))
	}
	return c.path
}

func (d *decoder) storeLines(grafts map[*trunk]graft) {
	lines, rows := &d.summary().Lines, map[*trial.Thread]trial.Row{}
	add := func(thread *trial.Thread, path trial.ID, source *sampled.Source, seconds float64) {
		id, row := lines.Add(trial.Line{Path: path, Function: source.Function, File: source.File, Number: source.Line}), rows[thread]
		rows[thread] = trial.Row{IDs: append(row.IDs, id), Values: append(row.Values, seconds)}
	}
	for _, l := range d.stacks.lines {
		if g, ok := grafts[l.trunk]; ok {
			add(g.thread, l.path, l.source, g.scale*float64(l.cpu))
		}
	}
	d.callSiteLines(add)
	for thread, row := range rows {
		earlier := lines.Seconds.Row(thread)
		lines.Seconds.SetRow(thread, trial.Row{IDs: slices.Concat(earlier.IDs, row.IDs), Values: slices.Concat(earlier.Values, row.Values)})
		row = lines.Seconds.Row(thread) // it still has room for each instruction, which 100,000 ranks cannot afford
		lines.Seconds.SetRow(thread, trial.Row{IDs: slices.Clone(row.IDs), Values: slices.Clone(row.Values)})
	}
}

// sampledRegion leaves a timer, or the program, its name. Python's files often have functions of the same name, which stay apart.
func (d *decoder) sampledRegion(region trial.Region) trial.ID {
	id, known := d.t.FindRegion(region.Name)
	isNamesake := func(other *trial.Region) bool {
		return other.Class.Sampled && other.File != region.File && (classify.IsPython(&region) || classify.IsPython(other))
	}
	if known && isNamesake(d.t.Region(id)) { // as much of the path as tells them apart
		name, folders := region.Name, strings.Split(cmp.Or(region.File, region.Module), "/")
		for from := len(folders) - 1; from >= 0 && known && isNamesake(d.t.Region(id)); from-- {
			region.Name = name + " (" + strings.Join(folders[from:], "/") + ")"
			id, known = d.t.FindRegion(region.Name)
		}
	}
	if known && isRedefinition(&region, d.t.Region(id)) {
		region.Name += " (line " + strconv.Itoa(region.Line) + ")"
		id, known = d.t.FindRegion(region.Name)
	}
	if d.hasTimer(region.Name) || known && !d.t.Region(id).Class.Sampled {
		region.Name += " (sampled)"
		id, known = d.t.FindRegion(region.Name)
	}
	if !known {
		id = d.t.AppendRegion(region)
	}
	return id
}
