package ledger

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// This file turns one stack of a ledger into a trial's frames.

// each yields the cells of one kind, with their numbers.
func each[T any](im Image, kind uint32) iter.Seq2[uint32, *T] {
	return func(yield func(uint32, *T) bool) {
		for i := headerCells; i < len(im.cells); i++ {
			if as[node](&im.cells[i]).Kind == kind && !yield(uint32(i), as[T](&im.cells[i])) {
				return
			}
		}
	}
}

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

// stackOf keeps, of each run of frames in a language's runtime or in MPI, only the function that the program called.
// It reports whether any code of the program's own is on the stack.
func (dir *directory) stackOf(frames []*frame, executable string) (stack *trial.Frame, own bool) {
	var called string // the innermost function, should all be the runtime's
	inRuntime, inMPI := false, false
	for i, f := range slices.Backward(frames) {
		if f.Kind == kindGap {
			stack = &trial.Frame{Function: unknownCallers.region.Name}
			continue
		}
		in, module := dir.instruction(f), dir.modules[f.Module].Path
		first, name := in.functions[0], in.functions[0].region.Name
		if strings.HasPrefix(path.Base(module), "libc.") {
			name = libcPrefixes.ReplaceAllString(name, "")
		}
		switch {
		case first.role == ours, inMPI && module != executable, in.unnamed && i == len(frames)-1:
		case first.role != ordinary || runtimeModules.MatchString(path.Base(module)):
			if called = name; stack != nil && !inRuntime || first.role == opaque && !inMPI {
				stack = &trial.Frame{Function: name, Library: true, Caller: stack}
			}
			inRuntime, inMPI = true, inMPI || first.role == opaque
		default:
			stack, own, inRuntime, inMPI = dir.push(stack, f), true, false, false
		}
	}
	if stack == nil && called != "" {
		stack = &trial.Frame{Function: called, Library: true}
	}
	return stack, own
}

// push adds an instruction's function, and those inlined there.
func (dir *directory) push(stack *trial.Frame, f *frame) *trial.Frame {
	places := dir.places[site{f.Module, f.Address}]
	for i, function := range dir.instruction(f).functions {
		stack = &trial.Frame{Function: function.region.Name, Caller: stack}
		if i < len(places) && places[i].Line > 0 {
			stack.File, stack.Line = places[i].File, places[i].Line
		}
	}
	return stack
}
