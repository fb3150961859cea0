package parallel

import (
	"slices"
	"testing"
)

func TestEachPieceIsDoneOnce(t *testing.T) {
	for _, pieces := range []int{0, 1, 1000} {
		done := make([]int, pieces)
		Do(pieces, func(piece int) { done[piece]++ })
		if !slices.Equal(done, slices.Repeat([]int{1}, pieces)) {
			t.Errorf("got %v", done)
		}
	}
}
