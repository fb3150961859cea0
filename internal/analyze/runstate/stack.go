package runstate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/humanize"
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
		name := frame.Function
		if frame.Line > 0 {
			name += " (" + frame.File + ":" + strconv.Itoa(frame.Line) + ")"
		}
		names = append(names, name)
	}
	return abridge(names)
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
