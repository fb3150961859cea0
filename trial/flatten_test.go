package trial

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

// randomTree has a few hundred threads on recursive paths, with values whose sum depends on their order.
func randomTree() (*Trial, *Metric) {
	t, random := New(), rand.New(rand.NewPCG(3, 4))
	t.Shape = FullTree
	metric := t.AddMetric(Metric{Name: "TIME"})
	for range 60 {
		t.AddPath(ID(random.IntN(t.Len(Tree)+1)-1), t.AddRegion(string(rune('a'+random.IntN(12)))))
	}
	for _, rank := range random.Perm(300) {
		th := t.AddThread(ThreadID{Node: rank})
		for range random.IntN(20) {
			t.Store(Tree, Exclusive, metric).Add(th, ID(random.IntN(t.Len(Tree))), random.ExpFloat64())
		}
	}
	return t, metric
}

func TestAPassOverFlatRowsGivesThoseThatAreKept(t *testing.T) {
	for _, kind := range []Kind{Inclusive, Exclusive} {
		passed, metric := randomTree()
		flat, _ := passed.Values(Flat, kind, metric)
		kept, metric := randomTree()
		whole, _ := kept.Values(Flat, kind, metric)
		var stored Column
		for i, row := range flat.Rows(passed.Threads()) {
			want := whole.Row(kept.Threads()[i])
			if !slices.Equal(row.IDs, want.IDs) || !slices.Equal(row.Values, want.Values) {
				t.Fatalf("%s of rank %d: got %v, want %v", kind, i, row, want)
			}
			stored.SetRow(kept.Threads()[i], want)
		}
		if got, want := flat.Mean(300), stored.Mean(300); !reflect.DeepEqual(got, want) {
			t.Errorf("mean %s: got %v, want %v", kind, got, want)
		}
		if got, want := flat.Total(), stored.Total(); !reflect.DeepEqual(got, want) || flat.Empty() {
			t.Errorf("total %s: got %v, want %v", kind, got, want)
		}
		if flat.flat.kept.Load() {
			t.Errorf("the %s rows were kept", kind)
		}
	}
}

func TestAFlatColumnDoesNotFollowLaterChanges(t *testing.T) {
	changed, metric := randomTree()
	flat, _ := changed.Values(Flat, Exclusive, metric)
	changed.Store(Tree, Exclusive, metric).Add(changed.Threads()[0], 0, 1e6)
	same, metric := randomTree()
	before, _ := same.Values(Flat, Exclusive, metric)
	if got, want := flat.Total(), before.Total(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
