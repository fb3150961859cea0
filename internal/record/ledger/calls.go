package ledger

import (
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
	ready  uint64
	counts sampled.Counts

	leaves  []uint32 // the cells of the calls of the C library that were made under it
	leafCPU uint64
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
	lines   []callLine
	ends    map[uint32]*call     // where the samples of each frame count
	sites   map[uint32]*callSite // by the cell of the node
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
}

var unknownCallers = &function{region: trial.Region{Name: "(unknown callers)", Groups: []string{classify.SampledGroup}, Class: trial.Class{Sampled: true}}}

// callTree takes the cell of the main thread's root, which is open even before the thread has a lane.
func (im Image) callTree(mainRoot uint32) *callTree {
	c := &callTree{directory: im.directory(), Image: im, callees: map[callKey]*call{}, byTimer: map[uint32]*trunk{}, sites: map[uint32]*callSite{}, ends: map[uint32]*call{}}
	if len(c.directory.modules) == 0 {
		return c
	}
	c.timed = im.timedFunctions()
	origins := map[uint32]uint32{}
	for i := uint32(headerCells); int(i) < len(im.cells); i++ {
		if f := c.frameAt(i); f.Kind == kindOrigin && f.Parent < i {
			origins[uint32(f.Address)] = f.Parent
		}
	}
	descents := make([]descent, len(im.cells))
	for i := uint32(headerCells); int(i) < len(im.cells); i++ {
		switch f := c.frameAt(i); {
		case f.Parent >= i:
		case f.Kind == kindAnchor && c.frameAt(f.Parent).Kind == kindSampledThread:
			thread, timer := c.frameAt(f.Parent), uint32(f.Address)
			if timer == 0 && thread.Parent == 0 {
				timer = mainRoot
			}
			descents[i] = descent{call: &c.trunk(thread, timer, origins[timer]).call, leading: true}
		case descents[f.Parent].call == nil:
		case f.Kind == kindGap:
			descents[i] = descent{call: c.callee(descents[f.Parent].call, unknownCallers)}
		case f.Kind == kindFrame:
			in := c.instruction(f)
			descents[i] = c.descend(descents[f.Parent], in, c.frameAt(f.Parent).Kind == kindAnchor)
			c.count(descents[i], in, f)
		case f.Kind == kindCall && c.frameAt(f.Parent).Kind == kindFrame:
			c.addCallSite(descents[f.Parent], c.instruction(c.frameAt(f.Parent)), f)
		case f.Kind == kindLeafEnd && c.frameAt(f.Parent).Kind == kindFrame:
			c.addLeafSite(descents[f.Parent], c.instruction(c.frameAt(f.Parent)), f)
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

func (c *callTree) trunk(thread *frame, timer, origin uint32) *trunk {
	if known := c.byTimer[timer]; known != nil && timer != 0 {
		return known
	}
	t := &trunk{timer: timer, thread: thread}
	t.trunk = t
	for at := origin; at >= headerCells && c.frameAt(at).Kind == kindFrame && c.frameAt(at).Parent < at; at = c.frameAt(at).Parent {
		for _, f := range slices.Backward(c.instruction(c.frameAt(at)).functions) {
			if f.role == ordinary {
				t.origin = append(t.origin, f)
			}
		}
	}
	slices.Reverse(t.origin)
	c.trunks, c.byTimer[timer] = append(c.trunks, t), t
	return t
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
		if d.frozen = d.frozen || f.role == ours && !d.leading; d.frozen || d.leading && (f.role == starter || f.role == ours) {
			continue
		}
		if at := slices.Index(d.trunk.origin[d.matched:], f); at >= 0 {
			d = descent{call: &d.trunk.call, matched: d.matched + at + 1}
		} else if timers := c.timed[f.region.Name]; timers != nil {
			d = c.passTimed(d, timers)
		} else {
			d = descent{call: c.callee(d.call, f), matched: d.matched, frozen: f.role == opaque}
		}
	}
	return d
}

func (c *callTree) count(d descent, in *instruction, f *frame) {
	if f.Samples == 0 {
		return
	}
	innermost := in.functions[len(in.functions)-1]
	if d.leading && innermost.role != ours { // all of it is the system's, as at exit
		d.call = c.callee(d.call, innermost)
	}
	t := d.trunk
	d.own += f.CPU
	c.ends[f.Self] = d.call
	t.ready += f.Ready
	t.counts.Taken += int(f.Samples)
	if d.cut {
		t.counts.Cut += int(f.Samples)
	}
	if in.source.Line > 0 && !d.frozen && !d.leading && f.CPU > 0 {
		c.lines = append(c.lines, callLine{d.call, &in.source, f.CPU})
	}
}
