package web

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestCallSitesAreThoseOfTheChosenRanks(t *testing.T) {
	run, lines := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"solve/MPI_Barrier": 4}, "1": {"solve/MPI_Barrier": 8}}), &trial.Lines{}
	barrier := trialtest.Path(run, "solve/MPI_Barrier")
	for rank, byLine := range []map[int]float64{{10: 1, 20: 3}, {10: 8}} {
		for number, seconds := range byLine {
			lines.Seconds.Add(run.Threads()[rank], lines.Add(trial.Line{Path: barrier, File: "a.c", Number: number}), seconds)
		}
	}
	run.SetLines(func() (*trial.Lines, error) { return lines, nil })
	for parameters, want := range map[string]string{"": "[{a.c 10 4.5} {a.c 20 1.5}]", "threads=0": "[{a.c 20 3} {a.c 10 1}]"} {
		all := ask[*rows](t, siteOf(run), "paths", parameters).Rows
		if got := fmt.Sprint(all[slices.IndexFunc(all, func(r row) bool { return r.ID == barrier })].Sites); got != want {
			t.Errorf("%q gives %s, want %s", parameters, got, want)
		}
	}
}
