package breakdown

import (
	"cmp"
	"math"

	"github.com/stint/stint/trial"
)

// Wholes finds all that some threads have of a metric. It keeps at hand what that needs of each row's region.
type Wholes []struct{ program, repeats bool }

// NewWholes serves the rows of one view.
func NewWholes(t *trial.Trial, view trial.View) Wholes {
	w := make(Wholes, t.Len(view))
	for id := range trial.ID(len(w)) {
		region := id
		if view == trial.Tree {
			region = t.Path(id).Region
		}
		w[id].program, w[id].repeats = t.Region(region).Program, t.Region(region).Repeats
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
	var parts, magnitude, program, largest float64
	for i, id := range exclusive.IDs {
		if !w[id].repeats {
			parts, magnitude = parts+exclusive.Values[i], magnitude+math.Abs(exclusive.Values[i])
		}
	}
	for i, id := range inclusive.IDs {
		if w[id].program {
			program += inclusive.Values[i]
		} else if !w[id].repeats && inclusive.Values[i] > largest {
			largest = inclusive.Values[i]
		}
	}
	if program <= 0 && magnitude > parts && counts(magnitude) {
		return parts, magnitude
	}
	if total := cmp.Or(max(parts, program), largest); counts(total) {
		return total, total
	}
	return 0, 0
}

func counts(value float64) bool { return value > 0 && value <= math.MaxFloat64 }
