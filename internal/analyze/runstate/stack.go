package runstate

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/align"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

func pathText(t *trial.Trial, id trial.ID) string {
	var names []string
	for ; id != trial.None; id = t.Path(id).Parent {
		names = append(names, t.Region(t.Path(id).Region).Name)
	}
	return abridge(names)
}

func stackText(frame *trial.Frame) string {
	var names []string
	for ; frame != nil; frame = frame.Caller {
		names = append(names, FrameText(frame))
	}
	return abridge(names)
}

// stackKey tells stacks apart. The line at which a sample finds a running function is chance.
func stackKey(h *trial.Halt) string {
	var key []byte
	for f := h.Stack; f != nil; f = f.Caller {
		key = append(append(key, f.Function...), 0)
		if f != h.Stack || h.State != trial.StateComputing {
			key = strconv.AppendInt(append(key, f.File...), int64(f.Line), 10)
		}
	}
	return string(key)
}

// nameRoom keeps a C++ name from filling a sentence.
const nameRoom = 44

// FrameText returns a function and its line, as in "solve (heat.c:12)".
func FrameText(f *trial.Frame) string {
	name := humanize.Shorten(f.Function, nameRoom)
	if f.Line > 0 {
		name += " (" + path.Base(f.File) + ":" + strconv.Itoa(f.Line) + ")"
	}
	return name
}

// ownLine returns the innermost frame that has a line outside the system's headers and Python's interpreter, or nil.
func ownLine(stack *trial.Frame) *trial.Frame {
	python := pythonSources(stack)
	for f := stack; f != nil; f = f.Caller {
		if f.Line > 0 && !sampled.IsSystemFile(f.File) && (python == "" || !strings.HasPrefix(f.File, python)) {
			return f
		}
	}
	return nil
}

// pythonSources returns the folder in which the interpreter on a stack was built, or "". Conda's has debug information.
func pythonSources(stack *trial.Frame) string {
	for f := stack; f != nil; f = f.Caller {
		if root, found := strings.CutSuffix(path.Dir(f.File), "/Python"); found && strings.HasPrefix(f.Function, "_PyEval_") {
			return root + "/"
		}
	}
	return ""
}

// OwnFrame returns the innermost frame that has a line of the user's. If none has, it returns the
// innermost that is not a library's, or else the outermost.
func OwnFrame(stack *trial.Frame) *trial.Frame {
	if f := ownLine(stack); f != nil {
		return f
	}
	for stack != nil && stack.Library && stack.Caller != nil {
		stack = stack.Caller
	}
	return stack
}

// Source returns the line of the user's code at which a thread stopped, as FILE:LINE, or "".
func Source(h *trial.Halt) string {
	if h == nil {
		return ""
	}
	if f := ownLine(h.Stack); f != nil {
		return f.File + ":" + strconv.Itoa(f.Line)
	}
	return ""
}

// Location says in a few words where a thread stopped, as in "in MPI_Recv from exchange (halo.c:40)".
func Location(t *trial.Trial, h *trial.Halt) string {
	if h == nil {
		return "finished"
	}
	var timer string
	var class trial.Class
	if h.Path != trial.None {
		region := t.Region(t.Path(h.Path).Region)
		class = classify.Region(region)
		timer = humanize.Shorten(cmp.Or(class.Call, align.WithoutLocation(region.Name)), nameRoom)
	}
	own := OwnFrame(h.Stack)
	switch {
	case own != nil && class.IsMPI():
		return "in " + timer + " from " + FrameText(own)
	case own != nil && (h.State == trial.StateBlocked || h.State == trial.StateAwaitingThread) && own != h.Stack:
		return "in " + FrameText(h.Stack) + " from " + FrameText(own)
	case own != nil && h.State != trial.StateUnknown:
		return "in " + FrameText(own)
	case timer != "":
		return "in " + timer
	case own != nil:
		return "last sampled in " + FrameText(own)
	case slices.ContainsFunc(classify.Regions(t), trial.Class.IsMPI):
		return "outside MPI"
	}
	return "outside any timer"
}

// abridge takes names from the innermost outward, and joins them as a call path.
// It counts a recursion, and skips the middle of a deep path.
func abridge(names []string) string {
	const outer, inner = 3, 8
	var frames []string
	for len(names) > 0 {
		name, repeats := names[0], 1
		for repeats < len(names) && names[repeats] == name {
			repeats++
		}
		if names = names[repeats:]; repeats > 1 {
			name += " ×" + humanize.Grouped(repeats)
		}
		frames = append(frames, name)
	}
	slices.Reverse(frames)
	if skipped := len(frames) - outer - inner; skipped > 1 {
		frames = slices.Replace(frames, outer, outer+skipped, "("+humanize.Grouped(skipped)+" more)")
	}
	return strings.Join(frames, trial.Separator)
}
