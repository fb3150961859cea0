package ledger

import (
	"path"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// This file turns one stack of a ledger into a trial's frames.

// framesFrom returns a frame and its callers, of which the last may be a gap.
func (im Image) framesFrom(cell uint32) (frames []*frame) {
	for limit := uint32(len(im.cells)); cell >= headerCells && cell < limit; {
		f := as[frame](&im.cells[cell])
		if f.Kind != kindFrame && f.Kind != kindGap {
			break
		}
		frames, limit, cell = append(frames, f), cell, f.Parent
	}
	return frames
}

// callFrame returns the frame from which a node's calls are made, or 0.
func (im Image) callFrame(node uint32) uint32 {
	for _, f := range each[frame](im, kindCall) {
		if f.Address == uint64(node) {
			return f.Parent
		}
	}
	return 0
}

var (
	runtimeModules = lazyregexp.New(`^(\[vdso\]|(lib(c|m|pthread|stdc\+\+|c\+\+|c\+\+abi|gcc_s|gfortran|g?omp|iomp5|[at]san|clang_rt)|ld|ld64)[.-])`)
	libcPrefixes   = lazyregexp.New(`^_*(GI_+)?(libc_)?`)
)

// A stackBuilder keeps, of each run of frames in MPI, a language's runtime or the system's headers, only the function that the program called.
type stackBuilder struct {
	stack     *trial.Frame
	own       bool      // some code of the program's own is on the stack
	inMPI     bool      // what MPI calls in other libraries is its own too
	innermost string    // of the libraries' functions
	last      *function // of the program's own
}

func (b *stackBuilder) addOwn(function string, at Place) {
	b.stack, b.own, b.inMPI = &trial.Frame{Function: function, Caller: b.stack}, true, false
	if at.Line > 0 {
		b.stack.File, b.stack.Line = at.File, at.Line
	}
}

// addLibrary passes over the code that starts a program or a thread.
func (b *stackBuilder) addLibrary(function string, isMPI bool) {
	if b.stack != nil && !b.stack.Library || isMPI && !b.inMPI {
		b.stack = &trial.Frame{Function: function, Library: true, Caller: b.stack}
	}
	b.innermost, b.inMPI = function, b.inMPI || isMPI
}

// stackOf takes frames from the innermost on. It reports whether any code of the program's own is among them.
func (dir *directory) stackOf(frames []*frame, executable string) (stack *trial.Frame, own bool) {
	var b stackBuilder
	for i, f := range slices.Backward(frames) {
		if f.Kind == kindGap {
			b.stack = &trial.Frame{Function: unknownCallers.region.Name}
			continue
		}
		in, module := dir.instruction(f), dir.modules[f.Module].Path
		switch called := in.functions[0]; {
		case called.role == ours, b.inMPI && module != executable && !called.isPython, in.unnamed && i == len(frames)-1:
		case strings.HasPrefix(path.Base(module), "libc."):
			b.addLibrary(libcPrefixes.ReplaceAllString(called.region.Name, ""), false)
		case called.isLibrary || called.role != ordinary && called.role != outlined && called.role != inline || runtimeModules.MatchString(path.Base(module)):
			b.addLibrary(called.region.Name, called.role == opaque)
		default:
			b.addInstruction(in)
		}
	}
	if b.stack == nil && b.innermost != "" {
		b.stack = &trial.Frame{Function: b.innermost, Library: true}
	}
	return b.stack, b.own
}

// addInstruction adds a function, and those inlined into it.
func (b *stackBuilder) addInstruction(in *instruction) {
	for i, f := range in.functions {
		var at Place
		if i < len(in.places) {
			at = in.places[i]
		}
		if sampled.IsSystemFile(at.File) {
			b.addLibrary(f.region.Name, false)
		} else {
			b.last = b.withoutOutlining(f)
			b.addOwn(b.last.region.Name, at)
		}
	}
}
