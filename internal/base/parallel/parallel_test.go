package parallel

import (
	"math/rand/v2"
	"slices"
	"sync/atomic"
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

func TestAheadKeepsOrderAndStaysNear(t *testing.T) {
	items := rand.New(rand.NewPCG(1, 2)).Perm(1000)
	var begun atomic.Int64
	var got []int
	for item := range Ahead(items, 3, func(item int) int { begun.Add(1); return item }) {
		if got = append(got, item); begun.Load() > int64(len(got))+3 {
			t.Fatalf("%d items have begun, when only %d are taken", begun.Load(), len(got))
		}
		if len(got) == 900 {
			break
		}
	}
	if !slices.Equal(got, items[:900]) {
		t.Errorf("got %v", got)
	}
}
