package ledger

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// WithSamples returns a Go program's own ledger with the samples that were taken of it from outside, each under
// the timer whose scope holds it. It reports false for a ledger that does not say where its timers start.
func (im Image) WithSamples(outside Image) (Image, bool) {
	timers := im.timerTree()
	if len(timers.scopes) == 0 || len(timers.main.nodes) == 0 {
		return im, false
	}
	w, _ := newWriter("", func(*header) {}) // plain memory does not fail
	p := &placer{
		StackWriter: w.Stacks(), timers: timers, outside: outside, outsideModules: outside.modules(), outsidePlaces: outside.places(),
		places: map[Site][]Place{}, origins: map[uint32][]Site{}, standIns: map[string]Site{}, parts: map[uint32][]part{},
	}
	for cell, f := range each[frame](outside, kindFrame) {
		if f.Samples > 0 {
			p.place(cell, f)
		}
	}
	p.addOrigins()
	_ = w.SetAttribute(OutsideAttribute, "yes") // a full ledger says so itself
	stacks := copyImage(w.segments...).WithNames(func(m Module, address uint64) ([]Place, error) {
		return p.places[Site{Module: m, Address: address}], nil
	})

	whole, shift := &naming{Image: Image{cells: slices.Concat(im.cells, stacks.cells[headerCells:])}}, uint32(len(im.cells)-headerCells)
	for i := len(im.cells); i < len(whole.cells); i++ {
		if f := as[frame](&whole.cells[i]); f.Kind == kindSampledThread {
			f.Self += shift
		} else if f.isStep() || f.Kind == kindOrigin {
			f.Self, f.Parent = f.Self+shift, f.Parent+shift
		}
	}
	h := whole.header()
	h.Losses.Samples += outside.header().Losses.Samples + w.header.Losses.Samples
	// The ledger began with the first timer, and the samples with the program.
	if early := float64(h.StartedUnix-outside.header().StartedUnix) * 1e-9; early > 0 && h.Clipped == 0 {
		as[node](&whole.cells[timers.main.nodes[0]]).Span += 2 * uint64(early/h.rate())
	}
	whole.replaceReadings(p.readings(shift))
	return whole.finish(im), true
}

// A placer copies stacks from a ledger that was kept outside, and anchors them.
type placer struct {
	*StackWriter
	timers         *timerTree
	outside        Image
	outsideModules map[uint32]Module
	outsidePlaces  map[site][]Place

	places   map[Site][]Place
	origins  map[uint32][]Site // by node: the functions of its scopes
	standIns map[string]Site   // for those functions, without what is inlined into them
	parts    map[uint32][]part // by the frame outside
}

// A part is some of a stack's samples, and the cell that they went to.
type part struct {
	cell  uint32
	share float64
}

func (p *placer) place(cell uint32, end *frame) {
	frames := p.outside.framesFrom(cell)
	top, open := frames[len(frames)-1], p.timers.others
	whole := top.Kind != kindGap
	if !whole {
		frames, open = frames[:len(frames)-1], p.timers.anywhere
	}
	var sites []Site
	var stack []Place
	var enclosing *Site
	for _, f := range slices.Backward(frames) {
		at, places := Site{p.outsideModules[f.Module], f.Address, f.Into}, p.outsidePlaces[site{f.Module, f.Address}]
		sites, p.places[Site{Module: at.Module, Address: at.Address}] = append(sites, at), places
		for _, place := range places {
			stack = append(stack, place)
			if inner := p.timers.enter(open, stack); inner != open {
				open, sites, whole, enclosing = inner, append(sites[:0], at), true, p.standIn(at.Module, place)
			}
		}
	}
	slices.Reverse(sites)
	record := func(anchor *frame, samples uint32) {
		share, copied := float64(samples)/float64(end.Samples), p.descend(anchor, sites, whole, cellsForStacks)
		if p.count(copied, anchor, sites, samples, uint64(share*float64(end.CPU))); copied != nil {
			p.parts[cell] = append(p.parts[cell], part{copied.Self, share})
		}
	}
	if open == p.timers.others { // a goroutine outside any timer
		record(p.anchor(1+p.outside.threadAbove(top), 0), end.Samples)
		return
	}
	p.timers.deal(open, end.Samples, func(node, samples uint32) {
		if enclosing != nil && !slices.Contains(p.origins[node], *enclosing) {
			p.origins[node] = append(p.origins[node], *enclosing)
		}
		record(p.anchor(0, node), samples)
	})
}

// threadAbove takes the outermost frame of a stack.
func (im Image) threadAbove(f *frame) int {
	for range 2 { // its anchor, and then the root
		if int(f.Parent) >= len(im.cells) {
			return 0
		}
		f = as[frame](&im.cells[f.Parent])
	}
	return int(f.Parent)
}

func (p *placer) standIn(module Module, function Place) *Site {
	at, known := p.standIns[function.Function]
	if !known {
		at = Site{Module: module, Address: math.MaxUint64 - uint64(len(p.standIns))}
		p.standIns[function.Function], p.places[at] = at, []Place{function}
	}
	return &at
}

// addOrigins keeps the function that starts a timer from showing below it.
func (p *placer) addOrigins() {
	for _, node := range p.timers.anywhere.nodes {
		if len(p.origins[node]) == 0 {
			continue
		}
		if end := p.descend(p.root(0), p.origins[node], true, cellsInAll); end != nil {
			p.frame(frameKey{kindOrigin, end.Self, site{address: uint64(node)}}, 0, cellsInAll)
		}
	}
}

// readings adds each reading of the samples to the nearest of the timers.
func (p *placer) readings(shift uint32) []reading {
	readings, own, other := p.timers.readings(), p.timers.header(), p.outside.header()
	if len(readings) == 0 {
		return nil
	}
	lead := float64(own.StartedUnix-other.StartedUnix) * 1e-9
	age := func(i int) float64 { return lead + float64(less(readings[i].at, own.Started))*own.rate() }
	for _, taken := range p.outside.readings() {
		at, amounts := float64(less(taken.at, other.Started))*other.rate(), map[uint32]float64{}
		for _, c := range taken.changes {
			for _, part := range p.parts[c.cell()] {
				amounts[2*(part.cell+shift)] += part.share * float64(c.amount)
			}
		}
		var moved reading
		for total, amount := range amounts {
			moved.changes = append(moved.changes, change{total, int64(amount)})
		}
		slices.SortFunc(moved.changes, func(a, b change) int { return cmp.Compare(a.total, b.total) })
		i := sort.Search(len(readings)-1, func(i int) bool { return at < (age(i)+age(i+1))/2 })
		readings[i] = readings[i].after(moved)
	}
	return readings
}
