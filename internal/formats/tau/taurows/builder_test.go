package taurows_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/tau/taurows"
	"github.com/stint/stint/trial"
)

type row struct {
	name                                     string
	calls, subroutines, exclusive, inclusive float64
}

// build makes a trial of a counter, with one rank for each list of rows.
func build(t *testing.T, ranks ...[]row) *trial.Trial {
	t.Helper()
	b := taurows.New()
	metrics := []*trial.Metric{b.Metric("ops")}
	var columns taurows.Columns
	for rank, rows := range ranks {
		for _, r := range rows {
			columns.Add(b.Timer(r.name, ""), []float64{r.calls, r.subroutines, r.exclusive, r.inclusive})
		}
		b.SetAll(b.Trial.AddThread(trial.ThreadID{Node: rank}), metrics, &columns)
	}
	tr := b.Finish()
	if err := tr.Finish(); err != nil {
		t.Fatal(err)
	}
	return tr
}

func TestShapeIsToldFromTheRows(t *testing.T) {
	flat := []row{{"main", 1, 1, 1, 6}, {"a", 1, 1, 2, 5}, {"b", 1, 0, 3, 3}}
	for name, c := range map[string]struct {
		paths []row
		want  trial.Shape
	}{
		"no paths":       {nil, trial.FlatList},
		"whole paths":    {[]row{{"main => a", 1, 1, 2, 5}, {"main => a => b", 1, 0, 3, 3}}, trial.FullTree},
		"caller pairs":   {[]row{{"main => a", 1, 1, 2, 5}, {"a => b", 1, 0, 3, 3}}, trial.CutPaths},
		"a phase":        {[]row{{"main => a", 1, 1, 2, 5}, {"main => b", 1, 0, 3, 3}}, trial.CutPaths},
		"a missing step": {[]row{{"main => a => b", 1, 0, 3, 3}}, trial.CutPaths},
	} {
		if got := build(t, append(c.paths, flat...)).Shape; got != c.want {
			t.Errorf("%s: the shape is %d, want %d", name, got, c.want)
		}
	}
}

func TestARootHasWhatItsOtherPathsLeave(t *testing.T) {
	tr := build(t, []row{{"f", 2, 1, 7, 7}, {"f => f", 1, 0, 3, 3}, {"alone", 1, 0, 2, 2}})
	formattest.CheckTable(t, tr, `
		tree | 0 | f     | ops | exclusive | 4
		tree | 0 | f     | ops | inclusive | 7
		tree | 0 | f     |     | calls     | 1
		tree | 0 | alone | ops | inclusive | 2
		flat | 0 | f     | ops | exclusive | 7`)
}

func TestRanksDifferInTheirRows(t *testing.T) {
	tr := build(t,
		[]row{{"a", 1, 0, 1, 1}, {"b", 1, 0, 2, 2}, {" a  ", 1, 0, 4, 4}},
		[]row{{"c", 1, 0, 8, 8}, {"b", 1, 0, math.NaN(), 16}})
	formattest.CheckTable(t, tr, `
		flat | 0 | a | ops | exclusive | 5
		flat | 0 | c | ops | exclusive | absent
		flat | 1 | a | ops | exclusive | absent
		flat | 1 | b | ops | exclusive | absent
		flat | 1 | b | ops | inclusive | 16`)
}

func TestRowsThatRepeatOthers(t *testing.T) {
	for name, want := range map[string]bool{
		"send [ <size> = <8> ]": true, "[SAMPLE] f [{a.c} {3}]": true, "[CONTEXT] f": true, "[CALLSITE] f": true,
		"f [THROTTLED]": false, "[PTHREAD] f": false, "vector<int>::operator[]": false,
	} {
		if got := build(t, []row{{name: name}}).Region(0).Repeats; got != want {
			t.Errorf("%s: Repeats = %v", name, got)
		}
	}
}

func TestUnitsGoByName(t *testing.T) {
	for name, want := range map[string]trial.Unit{
		"TIME": trial.Seconds, "LINUX_TIMERS": trial.Seconds, "Time": trial.Seconds,
		"PAPI_TOT_CYC": trial.Count, "PAPI_FP_OPS / TIME": trial.Count,
	} {
		if got := taurows.New().Metric(name).Unit; got != want {
			t.Errorf("%s is in %q, want %q", name, got, want)
		}
	}
}

func TestMetadataThatAllProcessesShareIsTheTrials(t *testing.T) {
	b := taurows.New()
	first, worker, second := b.Trial.AddThread(trial.ThreadID{}), b.Trial.AddThread(trial.ThreadID{Thread: 1}), b.Trial.AddThread(trial.ThreadID{Node: 1})
	b.SetMetadata(first, "os", "Linux")
	b.SetMetadata(first, "host", "east")
	b.SetMetadata(worker, "tid", "7")
	b.SetMetadata(second, "os", "Linux")
	b.SetMetadata(second, "host", "west")
	shared := b.Finish().Metadata
	if len(shared) != 1 || shared["os"] != "Linux" || first.Metadata["host"] != "east" || second.Metadata["host"] != "west" || worker.Metadata["tid"] != "7" {
		t.Errorf("the trial has %q, and its threads %q, %q and %q", shared, first.Metadata, worker.Metadata, second.Metadata)
	}
}

func TestEachOfManyRanksGetsItsOwnRoot(t *testing.T) {
	ranks := make([][]row, 2500)
	for rank := range ranks {
		own := float64(rank)
		ranks[rank] = []row{{"f", 2, 1, own + 3, own + 3}, {"f => f", 1, 0, 3, 3}}
		if rank%3 == 0 {
			ranks[rank] = append(ranks[rank], row{"alone", 1, 0, 2, 2})
		}
	}
	tr := build(t, ranks...)
	column, err := tr.Values(trial.Tree, trial.Exclusive, tr.Metric("ops"))
	if err != nil {
		t.Fatal(err)
	}
	for rank, th := range tr.Threads() {
		want := []float64{float64(rank), 3}
		if rank%3 == 0 {
			want = append(want, 2)
		}
		if got := column.Row(th).Values; !slices.Equal(got, want) {
			t.Fatalf("rank %d has %v, want %v", rank, got, want)
		}
	}
}
