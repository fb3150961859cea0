package trial_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stint/stint/trial"
)

var rules = []trial.Rule{trial.Sum, trial.Minimum, trial.Maximum}

// cells is the plain model of a row.
type cells map[trial.ID]float64

func (c cells) add(id trial.ID, value float64, rule trial.Rule) {
	if before, ok := c[id]; ok {
		value = rule.Combine(before, value)
	}
	c[id] = value
}

func checkRow(t *testing.T, what string, got trial.Row, want cells) {
	t.Helper()
	if ids := slices.Sorted(maps.Keys(want)); !slices.Equal(got.IDs, ids) {
		t.Fatalf("%s has the ids %v, want %v", what, got.IDs, ids)
	}
	for i, id := range got.IDs {
		if value, ok := got.At(id); !ok || value != want[id] || got.Values[i] != value {
			t.Fatalf("%s has %v, %v at %d, want %v", what, value, ok, id, want[id])
		}
	}
}

func TestColumnAgreesWithMap(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		tr, column := trial.New(), &trial.Column{Rule: rules[seed%3]}
		model := map[*trial.Thread]cells{}
		for range 4 {
			model[tr.AddThread(trial.ThreadID{Node: random.IntN(100)})] = cells{}
		}
		width := 1 + random.IntN(300)
		cell := func() (trial.ID, float64) { return trial.ID(random.IntN(width)), float64(random.IntN(21) - 10) }
		for range 2000 {
			th := tr.Threads()[random.IntN(len(model))]
			id, value := cell()
			switch step := random.IntN(200); {
			case step < 190:
				column.Add(th, id, value)
				model[th].add(id, value, column.Rule)
			case step < 195:
				column.Set(th, id, value)
				model[th][id] = value
			case step < 199:
				want, present := model[th][id]
				if got, ok := column.At(th, id); got != want || ok != present {
					t.Fatalf("seed %d: At = %v, %v, want %v, %v", seed, got, ok, want, present)
				}
			default:
				var row trial.Row
				clear(model[th])
				for range random.IntN(50) {
					id, value := cell()
					row.IDs, row.Values = append(row.IDs, id), append(row.Values, value)
					model[th].add(id, value, column.Rule)
				}
				column.SetRow(th, row)
			}
		}
		checkAcrossThreads(t, column, model)
	}
}

func checkAcrossThreads(t *testing.T, column *trial.Column, model map[*trial.Thread]cells) {
	t.Helper()
	total, mean := cells{}, cells{}
	for th, want := range model {
		checkRow(t, "thread "+th.ID.String(), column.Row(th), want)
		for id, value := range want {
			total.add(id, value, column.Rule)
			mean.add(id, value, trial.Sum)
		}
	}
	for id := range mean {
		mean[id] /= float64(len(model))
	}
	checkRow(t, "the total", column.Total(), total)
	checkRow(t, "the mean", column.Mean(len(model)), mean)
}

func TestSharedIDsAreNeverWritten(t *testing.T) {
	tr, column := trial.New(), &trial.Column{}
	backing := []trial.ID{1, 3, 5, 99, 99}
	for i, change := range []func(*trial.Thread){
		func(th *trial.Thread) { column.Add(th, 7, 1) },
		func(th *trial.Thread) { column.Add(th, 2, 1) },
		func(th *trial.Thread) { column.Set(th, 0, 1) },
	} {
		th := tr.AddThread(trial.ThreadID{Node: i})
		column.SetRow(th, trial.Row{IDs: backing[:3], Values: make([]float64, 3)})
		change(th)
		if n := len(column.Row(th).IDs); n != 4 || !slices.Equal(backing, []trial.ID{1, 3, 5, 99, 99}) {
			t.Fatalf("change %d left %d cells and the shared ids %v", i, n, backing)
		}
	}
}

func TestAbsentIsNotZero(t *testing.T) {
	th := trial.New().AddThread(trial.ThreadID{})
	sparse, zeros := &trial.Column{}, &trial.Column{Zeros: true}
	if _, ok := sparse.At(th, 0); ok || !sparse.Empty() {
		t.Error("an empty column has a value")
	}
	if value, ok := zeros.At(th, 0); !ok || value != 0 || zeros.Empty() {
		t.Error("a column that leaves out zeros lacks one")
	}
	sparse.Set(th, 0, 0)
	if _, ok := sparse.At(th, 0); !ok || sparse.Empty() {
		t.Error("a stored zero is absent")
	}
	if _, ok := sparse.At(th, trial.None); ok {
		t.Error("None has a value")
	}
}
