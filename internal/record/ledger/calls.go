package ledger

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// A call is a sampled path as it is shown: by function, from a timer down.
type call struct {
	function *function // nil in a trunk
	caller   *call
	trunk    *trunk
	cut      bool

	own, all uint64   // CPU time, without and with its callees'
	path     trial.ID // None until it is in the trial

	// These are set only if it leads to timed calls.
	ticks  uint64 // of those
	thread *trial.Thread
}

// A trunk is the samples under one timer or, with no timer, of one thread.
type trunk struct {
	call
	timer  uint32      // its cell, or 0
	thread *frame      // the root of the thread that was sampled
	origin []*function // the stack that started the timer, outermost first
	opener *function   // of the OpenMP region that the timer is in
	ready  uint64
	counts sampled.Counts

	leaves  []uint32 // the cells of the calls of the C library that were made under it
	leafCPU uint64

	isDrivers bool // a device's driver has started the thread
}

// A callTree is the samples of one ledger, rid of the frames that would be noise.
type callTree struct {
	*directory
	Image
	trunks  []*trunk
	calls   []*call // callers first
	callees map[callKey]*call
	byTimer map[uint32]*trunk
	timed   timedFunctions
	teams   teams
	bodies  map[uint32][]*instruction // of OpenMP's regions
	lines   []callLine
	atomics []callLine           // with the user's line, which may be nil
	ends    map[uint32]*call     // where the samples of each frame count
	sites   map[uint32]*callSite // by the cell of the node

	allocations []allocation
	deviceCalls map[uint32]bool // by the id of a timer
}

// A callLine is the CPU time of one instruction in a call, where its source line is known.
type callLine struct {
	*call
	source *sampled.Source
	cpu    uint64
}

type callKey struct {
	caller   *call
	function *function
}

// A descent is how far the frames from an anchor down to some cell have come.
type descent struct {
	*call
	matched int  // so many of the origin's functions are above this point
	leading bool // there was none of the program's own code yet
	frozen  bool // this is inside stint or an opaque function

	inStint   bool
	inRuntime bool            // OpenMP's
	last      *function       // the innermost of the program's own
	line      *sampled.Source // in that, or nil
	usersLine *sampled.Source // the innermost that is neither the system's nor a mere way to wait, or nil

	importing  bool            // this is below Python's import, and in no code of the program's own
	scriptLine *sampled.Source // the innermost of the program's own, at or below a Python function of its own; or nil
}

var unknownCallers = &function{region: trial.Region{Name: "(unknown callers)", Groups: []string{classify.SampledGroup}, Class: trial.Class{Sampled: true}}}

var spinning = &function{region: classify.SpinningRegion()}

// callTree takes the cell of the main thread's root, which is open even before the thread has a lane.
func (im Image) callTree(mainRoot uint32) *callTree {
	c := &callTree{directory: im.directory(), Image: im, callees: map[callKey]*call{}, byTimer: map[uint32]*trunk{}, sites: map[uint32]*callSite{}, ends: map[uint32]*call{}}
	if len(c.directory.modules) == 0 {
		return c
	}
	c.timed, c.teams, c.bodies = im.timedFunctions(), im.teams(), map[uint32][]*instruction{}
	c.deviceCalls = im.deviceCalls()
	origins := map[uint32]uint32{}
	for i, f := range each[frame](im, kindOrigin, kindCall) {
		if f.Parent < i {
			c.noteOrigin(f, origins)
		}
	}
	descents := make(map[uint32]descent, im.count(kindFrame))
	for i, f := range each[frame](im, kindAnchor, kindHeapSite, kindGap, kindFrame, kindCall, kindLeafEnd) {
		switch {
		case f.Parent >= i:
		case f.Kind == kindAnchor && c.frameAt(f.Parent).Kind == kindSampledThread:
			thread, timer := c.frameAt(f.Parent), uint32(f.Address)
			if timer == 0 && thread.Parent == 0 {
				timer = mainRoot
			}
			t := c.trunk(thread, timer, origins)
			descents[i] = descent{call: &t.call, leading: true, last: t.opener}
		case descents[f.Parent].call == nil:
		case f.Kind == kindHeapSite:
			c.allocations = append(c.allocations, allocation{as[heapSite](&im.cells[i]), descents[f.Parent].call})
		case f.Kind == kindGap:
			descents[i] = descent{call: c.callee(descents[f.Parent].call, unknownCallers)}
		case f.Kind == kindFrame:
			in := c.instruction(f)
			descents[i] = c.descend(descents[f.Parent], in, c.frameAt(f.Parent).Kind == kindAnchor)
			c.count(descents[i], in, f)
		case f.Kind == kindCall && c.frameAt(f.Parent).Kind == kindFrame:
			c.addCallSite(c.withOpener(descents[c.outsideDriver(f.Parent)], uint32(f.Address)), f)
		case f.Kind == kindLeafEnd && c.frameAt(f.Parent).Kind == kindFrame:
			c.addLeafSite(descents[f.Parent], f)
		}
	}
	for _, callee := range slices.Backward(c.calls) {
		callee.all += callee.own
		callee.caller.all += callee.all
	}
	for _, t := range c.trunks {
		t.all += t.own
	}
	return c
}

func (c *callTree) frameAt(cell uint32) *frame { return as[frame](&c.cells[cell]) }

func (c *callTree) trunk(thread *frame, timer uint32, origins map[uint32]uint32) *trunk {
	if known := c.byTimer[timer]; known != nil && timer != 0 {
		return known
	}
	t := &trunk{timer: timer, thread: thread, origin: c.functionsDownTo(origins[timer]), opener: c.openerAround(timer, origins)}
	t.trunk = t
	c.trunks, c.byTimer[timer] = append(c.trunks, t), t
	return t
}

// functionsDownTo returns the program's own functions on a stack, the outermost first.
func (c *callTree) functionsDownTo(end uint32) (functions []*function) {
	for at := end; at >= headerCells && c.frameAt(at).Kind == kindFrame && c.frameAt(at).Parent < at; at = c.frameAt(at).Parent {
		for _, f := range slices.Backward(c.instruction(c.frameAt(at)).functions) {
			if f.role == ordinary || f.role == outlined {
				functions = append(functions, f)
			}
		}
	}
	slices.Reverse(functions)
	return functions
}

func (c *callTree) callee(caller *call, f *function) *call {
	callee := c.callees[callKey{caller, f}]
	if callee == nil {
		callee = &call{function: f, caller: caller, trunk: caller.trunk, cut: caller.cut || f == unknownCallers, path: trial.None}
		c.callees[callKey{caller, f}], c.calls = callee, append(c.calls, callee)
	}
	return callee
}

// descend goes back to the timer at each function that was on the stack when that
// started. Such a function, and all above it, enclose the timer rather than run in it.
func (c *callTree) descend(d descent, in *instruction, outermost bool) descent {
	if outermost && in.unnamed {
		return d // the entry point of a stripped program
	}
	for _, f := range in.functions {
		if d.passRuntime(f) || d.frozen || d.leading && (f.role == starter || f.role == ours) || d.passPython(f, in.unnamed) {
			continue
		}
		if f.role == ours {
			d.frozen, d.inStint = true, true
			continue
		}
		shown, next := d.shown(f, in.unnamed), descent{call: d.call, matched: d.matched}
		if at := slices.Index(d.trunk.origin[d.matched:], f); at >= 0 {
			next = descent{call: &d.trunk.call, matched: d.matched + at + 1}
		} else if shown != nil && c.timed[shown.region.Name] != nil {
			next = c.passTimed(d, c.timed[shown.region.Name])
		} else if shown != nil {
			next.call, next.frozen = c.callee(d.call, shown), f.role == opaque || f.role == driver
			d.trunk.isDrivers = d.trunk.isDrivers || d.leading && f.role == driver
		}
		next.last = cmp.Or(shown, d.last)
		next.line = in.lineIn(next.last)
		if next.usersLine = d.usersLine; next.line != nil && !sampled.IsSystemFile(next.line.File) && !classify.OnlyWaits(next.line.Function, "") {
			next.usersLine = next.line
		}
		next.followPython(d, f)
		d = next
	}
	return d
}

func (c *callTree) count(d descent, in *instruction, f *frame) {
	if f.Samples == 0 {
		return
	}
	innermost := in.functions[len(in.functions)-1]
	switch {
	case d.inRuntime:
		d.call = c.callee(d.call, inOpenMPRuntime)
	case d.leading && innermost.role != ours: // all of it is the system's, as at exit
		d.call = c.callee(d.call, innermost)
	case in.spins && !d.frozen:
		d.call = c.callee(d.call, spinning)
	case in.atomic && !d.frozen && f.CPU > 0:
		c.atomics = append(c.atomics, callLine{d.call, d.usersLine, f.CPU})
	}
	t := d.trunk
	d.own += f.CPU
	c.ends[f.Self] = d.call
	t.ready += f.Ready
	t.counts.Taken += int(f.Samples)
	if d.cut {
		t.counts.Cut += int(f.Samples)
	}
	if d.line != nil && !d.frozen && f.CPU > 0 {
		c.lines = append(c.lines, callLine{d.call, d.line, f.CPU})
	}
}
