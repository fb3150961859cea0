package taurows

import (
	"slices"

	"github.com/stint/stint/trial"
)

// isFullTree tells whole paths from TAU's caller pairs, cut paths and phase
// rows. No setting in the file can be relied on for that, but the values can:
// in a whole tree every step of a path has a row, and whatever calls
// something has a child. A root's row is its flat one.
func isFullTree(t *trial.Trial) bool {
	hasChild, ended := make([]bool, t.Len(trial.Tree)), make([]bool, t.Len(trial.Flat))
	rootHasChild := make([]bool, t.Len(trial.Flat))
	for id := range trial.ID(len(hasChild)) {
		if path := t.Path(id); path.Parent != trial.None && !t.Region(path.Region).Repeats {
			hasChild[path.Parent], ended[path.Region] = true, true
			if parent := t.Path(path.Parent); parent.Parent == trial.None {
				rootHasChild[parent.Region] = true
			}
		}
	}
	present, calling := callers(t, trial.Tree)
	for id := range trial.ID(len(hasChild)) {
		path := t.Path(id)
		if path.Parent != trial.None && !t.Region(path.Region).Repeats && (!present[id] || calling[id] && !hasChild[id]) {
			return false
		}
	}
	_, calling = callers(t, trial.Flat)
	for id := range trial.ID(len(ended)) {
		if calling[id] && !ended[id] && !rootHasChild[id] && !t.Region(id).Repeats {
			return false
		}
	}
	return slices.Contains(ended, true)
}

// callers reports which rows any thread has, and which of them call something.
// Converted profiles may count no subroutines, so the first metric is asked too.
func callers(t *trial.Trial, view trial.View) (present, calling []bool) {
	present, calling = make([]bool, t.Len(view)), make([]bool, t.Len(view))
	subroutines := t.Store(view, trial.Subroutines, nil).Total()
	for i, id := range subroutines.IDs {
		present[id], calling[id] = true, subroutines.Values[i] > 0
	}
	if len(t.Metrics()) > 0 && !slices.Contains(calling, true) {
		exclusive := t.Store(view, trial.Exclusive, t.Metrics()[0]).Total()
		inclusive := t.Store(view, trial.Inclusive, t.Metrics()[0]).Total()
		for i, id := range inclusive.IDs {
			own, ok := exclusive.At(id)
			calling[id] = ok && own < inclusive.Values[i]*(1-rounding)
		}
	}
	return present, calling
}

// rounding is the relative error that sums of TAU's 16 digits may have.
const rounding = 1e-9
