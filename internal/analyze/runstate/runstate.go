// Package runstate says where the threads of a killed or hung job were stopped.
package runstate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// A Group is the threads that stopped in one place for one reason, or those that finished.
type Group struct {
	Place
	Threads           []*trial.Thread
	Shortest, Longest float64 // how long their open calls had lasted
}

// A Place is what the threads of a group have in common.
type Place struct {
	Halted bool
	Reason string
	Path   trial.ID // None if no timer was open
}

// Groups puts the smallest group first, since in a hang or a crash the odd one
// out is the likely cause. It returns nil if no thread halted.
func Groups(t *trial.Trial) []*Group {
	if !slices.ContainsFunc(t.Threads(), func(th *trial.Thread) bool { return th.Halt != nil }) {
		return nil
	}
	var groups []*Group
	byPlace := map[Place]*Group{}
	for _, th := range t.Threads() {
		// An idle thread of a process that was cut short neither finished nor was stopped in anything.
		if first := t.Thread(trial.ThreadID{Node: th.ID.Node, Context: th.ID.Context}); th.Halt == nil && first != nil && first.Halt != nil {
			continue
		}
		place, seconds := Place{Path: trial.None}, 0.0
		if th.Halt != nil {
			place, seconds = Place{true, cmp.Or(th.Halt.Reason, "stopped"), th.Halt.Path}, th.Halt.Seconds
		}
		g := byPlace[place]
		if g == nil {
			g = &Group{Place: place, Shortest: seconds, Longest: seconds}
			byPlace[place], groups = g, append(groups, g)
		}
		g.Threads, g.Shortest, g.Longest = append(g.Threads, th), min(g.Shortest, seconds), max(g.Longest, seconds)
	}
	slices.SortStableFunc(groups, func(a, b *Group) int { return cmp.Compare(len(a.Threads), len(b.Threads)) })
	return groups
}

// Cut keeps at most some groups, and words the rest. The largest is the norm that
// makes the others odd, so it always stays.
func Cut(groups []*Group, most int) (odd []*Group, rest string, norm *Group) {
	odd, norm = groups[:len(groups)-1], groups[len(groups)-1]
	if len(groups) <= most {
		return odd, "", norm
	}
	threads, others := 0, odd[most-1:]
	for _, g := range others {
		threads += len(g.Threads)
	}
	return odd[:most-1], humanize.Grouped(threads) + " more in " + humanize.Counted(len(others), "other place"), norm
}

// Culprit returns the first group that ended by its own act or fault, and so
// brought down the rest. It returns nil for a job that was ended from outside, or goes on.
func Culprit(groups []*Group) *Group {
	for _, g := range groups {
		if ownFault.MatchString(g.Reason) {
			return g
		}
	}
	// A launcher that finds a rank gone, as to the OOM killer, ends the others in another way.
	const killed = "killed by SIGKILL"
	if groups[0].Reason == killed && slices.ContainsFunc(groups, func(g *Group) bool { return g.Halted && g.Reason != killed }) {
		return groups[0]
	}
	return nil
}

var ownFault = lazyregexp.New(`^(exited|called) |^killed by SIG(SEGV|BUS|FPE|ILL|TRAP|SYS|ABRT)$`)

// State says how the threads ended. If a timer was open, its [OpenPath] completes the sentence.
func (g *Group) State() string {
	shortest, longest := humanize.Quantity(g.Shortest, trial.Seconds), humanize.Quantity(g.Longest, trial.Seconds)
	switch {
	case !g.Halted:
		return "finished"
	case g.Path == trial.None:
		return g.Reason + ", with no timer open"
	case g.Longest == 0:
		return g.Reason + ", in"
	case shortest == longest:
		return g.Reason + ", after " + longest + " in"
	}
	return g.Reason + ", after " + shortest + " to " + longest + " in"
}

// OpenPath names a call path, counting a recursion and skipping the middle of a deep one.
func OpenPath(t *trial.Trial, id trial.ID) string {
	const outer, inner = 3, 8
	var frames []string
	for id != trial.None {
		region, repeats := t.Path(id).Region, 0
		for ; id != trial.None && t.Path(id).Region == region; id = t.Path(id).Parent {
			repeats++
		}
		frame := t.Region(region).Name
		if repeats > 1 {
			frame += " ×" + humanize.Grouped(repeats)
		}
		frames = append(frames, frame)
	}
	slices.Reverse(frames)
	if skipped := len(frames) - outer - inner; skipped > 1 {
		frames = slices.Replace(frames, outer, outer+skipped, "("+humanize.Grouped(skipped)+" more)")
	}
	return strings.Join(frames, trial.Separator)
}
