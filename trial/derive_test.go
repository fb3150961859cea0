package trial_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stint/stint/trial"
)

// randomTree returns a full tree over few regions, so that it has recursion and
// two call sites of one name, with sparse exclusive values and calls.
func randomTree(seed uint64, rule trial.Rule) (*trial.Trial, *trial.Metric) {
	random := rand.New(rand.NewPCG(seed, 2))
	t := trial.New()
	t.Shape = trial.FullTree
	for id := range 1 + random.IntN(25) {
		t.AppendPath(trial.ID(random.IntN(id+1)-1), t.AddRegion(fmt.Sprint("f", random.IntN(6))))
	}
	metric := t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds, Rule: rule})
	for node := range 3 {
		th := t.AddThread(trial.ThreadID{Node: 2 - node})
		for id := range trial.ID(t.Len(trial.Tree)) {
			if random.IntN(3) > 0 {
				t.Store(trial.Tree, trial.Exclusive, metric).Add(th, id, float64(random.IntN(100)-10))
				t.Store(trial.Tree, trial.Calls, nil).Add(th, id, float64(1+random.IntN(9)))
			}
		}
	}
	return t, metric
}

func values(t testing.TB, tr *trial.Trial, view trial.View, kind trial.Kind, metric *trial.Metric) *trial.Column {
	t.Helper()
	column, err := tr.Values(view, kind, metric)
	if err != nil {
		t.Fatal(err)
	}
	return column
}

// The reference walks up from every cell: a region's inclusive value is that of
// the cells which have it anywhere on their stack.
func TestDerivationAgreesWithReference(t *testing.T) {
	for seed := range uint64(300) {
		rule := rules[seed%3]
		tr, metric := randomTree(seed, rule)
		for _, th := range tr.Threads() {
			treeInclusive, flatInclusive, flatExclusive, flatCalls := cells{}, cells{}, cells{}, cells{}
			own := values(t, tr, trial.Tree, trial.Exclusive, metric).Row(th)
			for i, id := range own.IDs {
				calls, _ := values(t, tr, trial.Tree, trial.Calls, nil).At(th, id)
				flatCalls.add(tr.Path(id).Region, calls, trial.Sum)
				flatExclusive.add(tr.Path(id).Region, own.Values[i], rule)
				onStack := map[trial.ID]bool{}
				for up := id; up != trial.None; up = tr.Path(up).Parent {
					treeInclusive.add(up, own.Values[i], rule)
					onStack[tr.Path(up).Region] = true
				}
				for region := range onStack {
					flatInclusive.add(region, own.Values[i], rule)
				}
			}
			at := fmt.Sprintf("seed %d, thread %s: ", seed, th.ID)
			checkRow(t, at+"tree inclusive", values(t, tr, trial.Tree, trial.Inclusive, metric).Row(th), treeInclusive)
			checkRow(t, at+"flat inclusive", values(t, tr, trial.Flat, trial.Inclusive, metric).Row(th), flatInclusive)
			checkRow(t, at+"flat exclusive", values(t, tr, trial.Flat, trial.Exclusive, metric).Row(th), flatExclusive)
			checkRow(t, at+"flat calls", values(t, tr, trial.Flat, trial.Calls, nil).Row(th), flatCalls)
		}
	}
}

func TestExclusiveUndoesInclusive(t *testing.T) {
	for seed := range uint64(100) {
		tr, metric := randomTree(seed, trial.Sum)
		inclusive := values(t, tr, trial.Tree, trial.Inclusive, metric)
		exclusive := values(t, tr, trial.Tree, trial.Exclusive, metric)
		for _, zeros := range []bool{false, true} {
			other := tr.AddMetric(trial.Metric{Name: fmt.Sprint("zeros ", zeros)})
			stored := tr.Store(trial.Tree, trial.Inclusive, other)
			stored.Zeros = zeros
			for _, th := range tr.Threads() {
				for i, id := range inclusive.Row(th).IDs {
					if value := inclusive.Row(th).Values[i]; value != 0 || !zeros {
						stored.Set(th, id, value)
					}
				}
			}
			for _, th := range tr.Threads() {
				for id := range trial.ID(tr.Len(trial.Tree)) {
					want, _ := exclusive.At(th, id)
					if got, _ := values(t, tr, trial.Tree, trial.Exclusive, other).At(th, id); got != want {
						t.Fatalf("seed %d, %s: path %d has %v, want %v", seed, other.Name, id, got, want)
					}
				}
			}
		}
	}
}

// Wide, sparse rows of many threads take other ways through the code than randomTree's.
func TestEveryThreadOfALargeTrialIsDerived(t *testing.T) {
	tr, metric := sparseTree(300, 5000)
	lone := tr.AddThread(trial.ThreadID{Node: 300})
	tr.Store(trial.Tree, trial.Exclusive, metric).Add(lone, 4999, 1)
	inclusive := values(t, tr, trial.Tree, trial.Inclusive, metric)
	checkRow(t, "a thread with one cell", inclusive.Row(lone), cells{0: 1, 1: 1, 9: 1, 77: 1, 624: 1, 4999: 1})
	for _, th := range tr.Threads()[:300] {
		if root, _ := inclusive.At(th, 0); root != 100 {
			t.Fatalf("the root of thread %s has %v, want 100", th.ID, root)
		}
	}
}

func TestNothingIsDerivedFromCutPaths(t *testing.T) {
	tr, metric := randomTree(1, trial.Sum)
	tr.Shape = trial.CutPaths
	if !values(t, tr, trial.Tree, trial.Inclusive, metric).Empty() || !values(t, tr, trial.Flat, trial.Exclusive, metric).Empty() {
		t.Error("cut paths were summed")
	}
}

func TestReadersShareOneLoad(t *testing.T) {
	tr, source := randomTree(7, trial.Sum)
	var loads atomic.Int32
	lazy := tr.AddMetric(trial.Metric{Name: "lazy", Load: func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		if view != trial.Tree || kind != trial.Exclusive {
			return nil, nil
		}
		loads.Add(1)
		return tr.Values(view, kind, source)
	}})
	if err := tr.Finish(); err != nil || loads.Load() != 0 {
		t.Fatalf("Finish = %v after %d loads", err, loads.Load())
	}
	var readers sync.WaitGroup
	for range 16 {
		readers.Go(func() {
			for _, th := range tr.Threads() {
				for _, event := range tr.Events() {
					want, _ := tr.Inclusive(th.ID, event, source.Name)
					if got, _ := tr.Inclusive(th.ID, event, lazy.Name); got != want {
						t.Errorf("%s has %v, want %v", event, got, want)
					}
				}
			}
		})
	}
	readers.Wait()
	if loads.Load() != 1 || !tr.Stores(trial.Tree, trial.Exclusive, lazy) || tr.Stores(trial.Flat, trial.Exclusive, lazy) {
		t.Errorf("%d loads, or stored and derived columns are confused", loads.Load())
	}
}

func TestFailedLoad(t *testing.T) {
	for want, load := range map[string]func(*trial.Thread) (*trial.Column, error){
		"metric lazy: offset 9: cut short": func(*trial.Thread) (*trial.Column, error) { return nil, errors.New("offset 9: cut short") },
		"rows that do not exist": func(th *trial.Thread) (*trial.Column, error) { //nolint:unparam // the table sets the signature
			column := &trial.Column{}
			column.Add(th, 1000, 1)
			return column, nil
		},
	} {
		tr, _ := randomTree(3, trial.Sum)
		th := tr.Threads()[0]
		lazy := tr.AddMetric(trial.Metric{Name: "lazy", Load: func(trial.View, trial.Kind) (*trial.Column, error) { return load(th) }})
		if _, err := tr.Values(trial.Flat, trial.Inclusive, lazy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Values fails with %v, want %q", err, want)
		}
		if _, ok := tr.Inclusive(th.ID, tr.Region(0).Name, "lazy"); ok || len(tr.Warnings) != 1 {
			t.Errorf("the value is present (%v), or the warnings are %q", ok, tr.Warnings)
		}
		if tr.PutInclusive(th.ID, "f0", "lazy", 1) == nil || tr.PutInclusive(th.ID, "f0", "TIME", 1) != nil {
			t.Error("a put must fail for the damaged metric alone")
		}
	}
}

// BenchmarkDerive reports the time a cell, which must not grow with the trial.
// Each thread has 2% of the paths.
func BenchmarkDerive(b *testing.B) {
	for _, size := range [][2]int{{1000, 10_000}, {10_000, 1000}, {10_000, 10_000}, {100_000, 10_000}} {
		threads, paths := size[0], size[1]
		b.Run(fmt.Sprintf("%dx%d", threads, paths), func(b *testing.B) {
			tr, metric := sparseTree(threads, paths)
			for b.Loop() {
				tr.Store(trial.Tree, trial.Exclusive, metric) // forgets what was derived
				values(b, tr, trial.Flat, trial.Inclusive, metric).Total()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*threads*paths/50), "ns/cell")
		})
	}
}

func sparseTree(threads, paths int) (*trial.Trial, *trial.Metric) {
	random := rand.New(rand.NewPCG(1, 3))
	t := trial.New()
	t.Shape = trial.FullTree
	for id := range paths {
		t.AppendPath(trial.ID((id+7)/8-1), t.AddRegion(fmt.Sprint(random.IntN(paths/10))))
	}
	metric := t.AddMetric(trial.Metric{Name: "TIME"})
	column := t.Store(trial.Tree, trial.Exclusive, metric)
	for node := range threads {
		th := t.AddThread(trial.ThreadID{Node: node})
		for first := 0; first < paths; first += 50 {
			column.Add(th, trial.ID(first+random.IntN(50)), 1)
		}
	}
	return t, metric
}
