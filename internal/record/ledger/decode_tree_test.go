package ledger

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCellsAreSortedByPathAndThenAsTheyCame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, paths := range []uint64{1, 7, 300, 70_000, 1 << 31} {
		cells := make([]uint64, 500)
		for i := range cells {
			cells[i] = random.Uint64N(paths)<<32 | uint64(i)
		}
		want := slices.Sorted(slices.Values(cells))
		if sortByPath(cells); !slices.Equal(cells, want) {
			t.Errorf("among %d paths: got %x, want %x", paths, cells, want)
		}
	}
}

func TestATimerIsFoundWhateverTheIDs(t *testing.T) {
	for _, ids := range [][]uint32{{}, {1, 2, 3}, {0, 1, 2}, {2, 5, 4e9}, {1, 2, 2, 3}} {
		var d decoder
		want := map[uint32]*timer{}
		for _, id := range ids {
			want[id] = new(timer)
			d.timers = append(d.timers, numberedTimer{want[id], id})
		}
		for _, id := range []uint32{0, 1, 2, 3, 4, 5, 6, 4e9} {
			if d.namedTimer(id) != want[id] {
				t.Errorf("id %d among %v has the wrong timer", id, ids)
			}
		}
	}
}
