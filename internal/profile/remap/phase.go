package remap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/align"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// UnderPhase returns the part of a trial that lies under a region, which becomes its program.
func UnderPhase(t *trial.Trial, text string) (*trial.Trial, error) {
	names, err := align.Resolve(t, text)
	if err != nil {
		return nil, err
	}
	if len(names) > 1 {
		return nil, fmt.Errorf("%q fits several regions, and a phase is one of them: %s", text, strings.Join(names, "; "))
	}
	name := names[0]
	var part *Map
	switch region, _ := t.FindRegion(name); {
	case t.Shape == trial.FullTree:
		part = subtrees(t, name)
	case t.Shape == trial.CutPaths && t.Region(region).Phase:
		part = phasePairs(t, name)
	default:
		return nil, fmt.Errorf("the profile has no whole call paths, so it cannot tell what ran under %q", name)
	}
	for id := range trial.ID(part.Len(trial.Flat)) {
		part.Region(id).Program = part.Region(id).Name == name
	}
	forgetWholeRun(part.Trial)
	return part.Finish(part.To), nil
}

// forgetWholeRun leaves only the phase's own values to say how long it took.
func forgetWholeRun(phase *trial.Trial) {
	phase.Metadata = WithoutTotals(phase.Metadata)
	for _, key := range append([]string{wellknown.WallTimeKey}, wellknown.LongestRankKeys...) {
		delete(phase.Metadata, key)
	}
	if span, partial := recorded.Of(phase); partial {
		span.Length = 0
		span.Store(phase)
	}
	for _, th := range phase.Threads() {
		th.Metadata = WithoutTotals(th.Metadata)
	}
}

func subtrees(t *trial.Trial, name string) *Map {
	part := New(t, trial.FullTree)
	for id := range trial.ID(t.Len(trial.Tree)) {
		if path := t.Path(id); path.Parent != trial.None && part.To[path.Parent] != trial.None {
			part.To[id] = part.AddPath(part.To[path.Parent], path.Region)
		} else if t.Region(path.Region).Name == name {
			part.To[id] = part.AddPath(trial.None, path.Region)
		}
	}
	return part
}

// phasePairs reads TAU's form, in which "phase => timer" holds all that the
// timer did while that phase was the innermost, and the phase's own values are
// those of the pairs that end in it.
func phasePairs(t *trial.Trial, name string) *Map {
	part := New(t, trial.FlatList)
	for id := range trial.ID(t.Len(trial.Tree)) {
		path := t.Path(id)
		if path.Parent == trial.None {
			continue
		}
		if slices.Contains([]string{t.Region(t.Path(path.Parent).Region).Name, t.Region(path.Region).Name}, name) {
			part.To[id] = path.Region
		}
	}
	return part
}
