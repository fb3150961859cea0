package budget

import (
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

const sample = "\ufeff# limits\r\n\r\n2 min\t(whole run)\r\n  25% MPI_Send\n500MS void f(int) \n1.5e3 setup"

func TestRead(t *testing.T) {
	got, err := Read(formattest.Text("budgets", sample), trial.Seconds)
	want := []analysis.Budget{
		{Event: analysis.WholeRun, Limit: 120}, {Event: "MPI_Send", Limit: 0.25, Share: true}, {Event: "void f(int)", Limit: 0.5}, {Event: "setup", Limit: 1500},
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"# nothing\n":     "holds no budget",
		"1 a\nsolve 12":   "budgets:2: expected a limit",
		"1,5 solve":       "expected a limit",
		"12 solve\n12s a": "budgets:2: the limit is a time",
	} {
		if _, err := Read(formattest.Text("budgets", text), trial.Count); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		budgets, _ := Read(formattest.Text("budgets", text), trial.Seconds)
		for _, b := range budgets {
			if b.Event == "" || !(b.Limit >= 0) {
				t.Errorf("got %+v", b)
			}
		}
	})
}
