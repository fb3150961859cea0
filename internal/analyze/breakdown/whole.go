package breakdown

import (
	"cmp"
	"math"

	"github.com/stint/stint/trial"
)

// Whole returns all that some threads have of a metric: the sum of the exclusive
// values, or the program's inclusive one if some are missing. Where the source
// has neither, the largest inclusive value stands in. It is 0 if there is none,
// and may be negative for a difference of two profiles.
func Whole(t *trial.Trial, view trial.View, exclusive, inclusive trial.Row) float64 {
	whole, _ := WholeAndBase(t, view, exclusive, inclusive)
	return whole
}

// WholeAndBase also returns what shares are taken of. That is the whole, unless gains and
// losses cancel in it: then it is the sum of both, as in pprof, so that a share keeps its sign.
func WholeAndBase(t *trial.Trial, view trial.View, exclusive, inclusive trial.Row) (whole, base float64) {
	return wholeAndBase(exclusive, inclusive, func(id trial.ID) rowKind {
		if view == trial.Tree {
			id = t.Path(id).Region
		}
		return kindOf(t.Region(id))
	})
}

// A rowKind is all that a whole needs of a row's region. A Breakdown keeps it at hand.
type rowKind struct{ program, repeats bool }

func kindOf(region *trial.Region) rowKind { return rowKind{region.Program, region.Repeats} }

func wholeAndBase(exclusive, inclusive trial.Row, kind func(trial.ID) rowKind) (whole, base float64) {
	var parts, magnitude, program, largest float64
	for i, id := range exclusive.IDs {
		if !kind(id).repeats {
			parts, magnitude = parts+exclusive.Values[i], magnitude+math.Abs(exclusive.Values[i])
		}
	}
	for i, id := range inclusive.IDs {
		if k := kind(id); k.program {
			program += inclusive.Values[i]
		} else if !k.repeats && inclusive.Values[i] > largest {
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
