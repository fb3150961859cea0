package trial_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stint/stint/trial"
)

type address struct {
	kind          trial.Kind
	thread        trial.ThreadID
	event, metric string
}

// everything reads a trial by name.
func everything(t *trial.Trial) map[address]float64 {
	all := map[address]float64{}
	events := append(t.Events(), t.UserEvents()...)
	for kind := range trial.SumSqr + 1 {
		for _, th := range t.Threads() {
			for _, event := range events {
				for _, m := range t.Metrics() {
					if value, ok := t.Value(kind, th.ID, event, m.Name); ok {
						all[address{kind, th.ID, event, m.Name}.normal()] = value
					}
				}
			}
		}
	}
	return all
}

func (a address) normal() address {
	if a.kind > trial.Exclusive {
		a.metric = ""
	}
	return a
}

// withAlias adds a lazy metric that borrows the columns of TIME, as a derived one may.
func withAlias(seed uint64) *trial.Trial {
	t, metric := randomTree(seed, rules[seed%3])
	t.AddMetric(trial.Metric{Name: "alias", Rule: metric.Rule, Load: func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		return t.Values(view, kind, metric)
	}})
	return t
}

func TestPutChangesOneValue(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 4))
		want, tr := everything(withAlias(seed)), withAlias(seed)
		events := append(tr.Events(), "new", "f0 => new", "new => f1 => f0")
		for range 1 + random.IntN(12) {
			if random.IntN(4) == 0 {
				everything(tr)
			}
			at := address{
				trial.Kind(random.IntN(9) * random.IntN(3) / 2), trial.ThreadID{Node: random.IntN(4)},
				events[random.IntN(len(events))], []string{"TIME", "alias", "other"}[random.IntN(3)],
			}
			value := float64(1000 + random.IntN(1000))
			if err := tr.Put(at.kind, at.thread, at.event, at.metric, value); err != nil {
				t.Fatal(err)
			}
			want[at.normal()] = value
		}
		if got := everything(tr); !maps.Equal(got, want) {
			maps.DeleteFunc(want, func(at address, value float64) bool {
				if found, ok := got[at]; ok && found == value {
					delete(got, at)
					return true
				}
				return false
			})
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
		if err := tr.Finish(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestNamedAccessorsMatchKinds(t *testing.T) {
	tr, id := trial.New(), trial.ThreadID{Node: 1}
	type accessors struct {
		get func(trial.ThreadID, string) (float64, bool)
		put func(trial.ThreadID, string, float64) error
	}
	ofMetric := func(get func(trial.ThreadID, string, string) (float64, bool), put func(trial.ThreadID, string, string, float64) error) accessors {
		return accessors{
			func(id trial.ThreadID, event string) (float64, bool) { return get(id, event, "m") },
			func(id trial.ThreadID, event string, value float64) error { return put(id, event, "m", value) },
		}
	}
	for kind, named := range []accessors{
		ofMetric(tr.Inclusive, tr.PutInclusive), ofMetric(tr.Exclusive, tr.PutExclusive),
		{tr.Calls, tr.PutCalls}, {tr.Subroutines, tr.PutSubroutines},
		{tr.UserEventCount, tr.PutUserEventCount}, {tr.UserEventMax, tr.PutUserEventMax}, {tr.UserEventMin, tr.PutUserEventMin},
		{tr.UserEventMean, tr.PutUserEventMean}, {tr.UserEventSumSqr, tr.PutUserEventSumSqr},
	} {
		if _, ok := named.get(id, "e"); ok {
			t.Errorf("%s is present before it is put", trial.Kind(kind))
		}
		want := float64(kind)
		if err := named.put(id, "e", want); err != nil {
			t.Fatal(err)
		}
		got, ok := named.get(id, "e")
		if generic, _ := tr.Value(trial.Kind(kind), id, "e", "m"); !ok || got != want || generic != want {
			t.Errorf("%s = %v, %v by name and %v by kind, want %v", trial.Kind(kind), got, ok, generic, want)
		}
	}
}

func TestPutOfARootShowsInTheTree(t *testing.T) {
	tr := trial.New()
	tr.Shape = trial.FullTree
	root := tr.AddPath(trial.None, tr.AddRegion("main"))
	if err := tr.PutCalls(trial.ThreadID{}, "main", 3); err != nil {
		t.Fatal(err)
	}
	checkRow(t, "the tree", values(t, tr, trial.Tree, trial.Calls, nil).Total(), cells{root: 3})
}

func TestPutOfAPathInAFlatList(t *testing.T) {
	tr, id := trial.New(), trial.ThreadID{}
	tr.AddRegion("first")
	tr.AddThread(id).Halt = &trial.Halt{Path: tr.AddRegion("b")}
	for _, event := range []string{"b", "a => b => c"} {
		if err := tr.PutCalls(id, event, 1); err != nil {
			t.Fatal(err)
		}
	}
	if halt := tr.RowName(trial.Tree, tr.Thread(id).Halt.Path); tr.Shape != trial.CutPaths || halt != "b" {
		t.Errorf("the shape is %v and the thread halted in %q", tr.Shape, halt)
	}
	checkNames(t, "Events", tr.Events(), "a", "a => b => c", "b", "c", "first")
}

func TestPutRefuses(t *testing.T) {
	tr := trial.New()
	for what, err := range map[string]error{
		"NaN":       tr.PutCalls(trial.ThreadID{}, "e", math.NaN()),
		"no metric": tr.PutExclusive(trial.ThreadID{}, "e", "", 1),
		"no kind":   tr.Put(9, trial.ThreadID{}, "e", "m", 1),
	} {
		if err == nil {
			t.Errorf("%s was stored", what)
		}
	}
	if len(tr.Threads())+len(tr.Events())+len(tr.Metrics()) > 0 {
		t.Error("a refused put added something")
	}
}
