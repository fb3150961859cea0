package ledger

import (
	"math"
	"testing"
)

func TestAnExtremeFromBeforeTheRecordingGetsNoNumber(t *testing.T) {
	after := func(values ...float64) *samples {
		s := &samples{Min: math.Inf(1), Max: math.Inf(-1)}
		for _, v := range values {
			s.Count, s.Sum, s.SumSqr, s.Min, s.Max = s.Count+1, s.Sum+v, s.SumSqr+v*v, min(s.Min, v), max(s.Max, v)
		}
		return s
	}
	var mixed, equal samples
	clipEvent(&mixed, after(100), after(100, 2, 4))
	if mixed.Count != 2 || mixed.Sum != 6 || mixed.SumSqr != 20 || mixed.Min != 2 || !math.IsNaN(mixed.Max) {
		t.Errorf("got %+v", mixed)
	}
	clipEvent(&equal, after(1, 100), after(1, 100, 8, 8, 8))
	if equal.Count != 3 || equal.Min != 8 || equal.Max != 8 {
		t.Errorf("got %+v", equal)
	}
}
