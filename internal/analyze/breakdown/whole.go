package breakdown

import (
	"math"
	"sync"

	"github.com/stint/stint/trial"
)

// Wholes finds all that some threads have of a metric. It keeps at hand what that needs of each row's region.
type Wholes struct {
	repeats  []bool // by row
	programs []trial.ID
}

// NewWholes serves the rows of one view.
func NewWholes(t *trial.Trial, view trial.View) Wholes {
	w := Wholes{repeats: make([]bool, t.Len(view))}
	outermost := sync.OnceValue(t.Outermost) // a phase may be a recursive region
	for id := range trial.ID(len(w.repeats)) {
		region := id
		if view == trial.Tree {
			region = t.Path(id).Region
		}
		if w.repeats[id] = t.Region(region).Repeats; t.Region(region).Program && (view != trial.Tree || t.Path(id).Parent == trial.None || outermost()[id]) {
			w.programs = append(w.programs, id)
		}
	}
	return w
}

// Of returns the sum of the exclusive values, or the program's inclusive one if some are missing.
// Where the source has neither, the largest inclusive value stands in. The whole is 0 if there
// is none, and may be negative for a difference of two profiles.
//
// The base is what shares are taken of. That is the whole, unless gains and losses cancel
// in it: then it is the sum of both, as in pprof, so that a share keeps its sign.
func (w Wholes) Of(exclusive, inclusive trial.Row) (whole, base float64) {
	var parts, magnitude, program float64
	for i, id := range exclusive.IDs {
		if !w.repeats[id] {
			parts, magnitude = parts+exclusive.Values[i], magnitude+math.Abs(exclusive.Values[i])
		}
	}
	for _, id := range w.programs {
		value, _ := inclusive.At(id)
		program += value
	}
	if program <= 0 && magnitude > parts && counts(magnitude) {
		return parts, magnitude
	}
	if whole = max(parts, program); whole == 0 {
		for i, id := range inclusive.IDs {
			if !w.repeats[id] && inclusive.Values[i] > whole {
				whole = inclusive.Values[i]
			}
		}
	}
	if !counts(whole) {
		return 0, 0
	}
	return whole, whole
}

func counts(value float64) bool { return value > 0 && value <= math.MaxFloat64 }
