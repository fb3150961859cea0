package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stint/stint/trial"
)

func TestHang(t *testing.T) {
	r := newRun()
	r.Incomplete = true
	for rank := range 130 {
		r.spend(r.rank(rank), "app/step", 1, 1)
		r.rank(rank).Halt = &trial.Halt{Reason: "killed by SIGTERM", Path: r.path("app/step/MPI_Barrier()"), Seconds: 60 + float64(rank%3)}
	}
	r.rank(64).Halt = &trial.Halt{Reason: "killed by SIGKILL", Path: r.path("app/step" + strings.Repeat("/refine", 500) + "/malloc"), Seconds: 0.25}
	r.rank(100).Halt, r.rank(101).Halt = nil, nil
	for _, rank := range []int{7, 8, 9} {
		r.rank(rank).Halt = &trial.Halt{Reason: "still running", Path: trial.None}
	}
	checkGolden(t, render(t, r.Trial, Options{Top: 1}))
}

func TestManyPlacesKeepTheOddOnesAndTheNorm(t *testing.T) {
	r := newRun()
	r.Incomplete = true
	for rank := range 100 {
		path := r.path(fmt.Sprint("app/f", min(rank, 30)))
		r.rank(rank).Halt = &trial.Halt{Reason: "killed", Path: path, Seconds: 1}
	}
	checkLines(t, render(t, r.Trial, Options{}),
		"rank 8: killed, after 1.00 s in", "21 more in 21 other places; stint report --all lists them", "ranks 30-99: killed, after 1.00 s in")
	checkLines(t, render(t, r.Trial, Options{Top: All}), "rank 29: killed, after 1.00 s in")
}

func TestIncompleteWithoutHalts(t *testing.T) {
	r := halo()
	r.Incomplete = true
	for _, view := range []View{Flat, Tree, Callers, User, Peers} {
		if got := render(t, r.Trial, Options{View: view}); !strings.HasPrefix(got, "This run is incomplete.") {
			t.Errorf("the %s view starts\n%s", view, got)
		}
	}
}
