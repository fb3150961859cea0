package activity

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestBetween(t *testing.T) {
	before := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"setup": 9, "smooth": 1}, "1": {"MPI_Recv": 5}, "2": {"MPI_Recv": 5}})
	after := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"setup": 9, "smooth": 3}, "1": {"MPI_Recv": 8}, "2": {"MPI_Recv": 8}, "3": nil})
	after.Region(after.AddRegion("smooth")).Class.Sampled = true
	running := trial.Cause{Kind: trial.Running}
	trialtest.Stop(t, after, "0", running, "", 0)
	trialtest.Stop(t, after, "1", running, "MPI_Recv", 6)
	trialtest.Stop(t, after, "2", running, "MPI_Recv", 7)
	trialtest.Stop(t, after, "3", trialtest.Signal(9), "MPI_Recv", 6)

	now := Between(before, after, 5, 5)
	var busiest []string
	for _, b := range now.Busiest {
		busiest = append(busiest, fmt.Sprint(b.Region.Name, " ", b.Share))
	}
	if want := []string{"MPI_Recv 0.75", "smooth 0.25"}; !slices.Equal(busiest, want) {
		t.Errorf("the busiest are %q, want %q", busiest, want)
	}
	want := []Place{
		{"rank 0", "outside timers and MPI", "(busy in smooth)", false},
		{"rank 3", "killed by SIGKILL, after 6.00 s in", "app => MPI_Recv", false},
		{"ranks 1-2", "for 6.00 s to 7.00 s in", "app => MPI_Recv", true},
	}
	if !slices.Equal(now.Places, want) {
		t.Errorf("the places are %+v, want %+v", now.Places, want)
	}
}

func TestWithoutAnEarlierSnapshotTheWholeRunCounts(t *testing.T) {
	now := Between(nil, trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"setup": 1, "solve": 3}}), 1, 5)
	if len(now.Busiest) != 1 || now.Busiest[0].Region.Name != "solve" || now.Busiest[0].Share != 0.75 || len(now.Places) != 0 {
		t.Errorf("got %+v", now)
	}
}

func TestOnlyTheFirstAbsencesAreTold(t *testing.T) {
	run := trial.New()
	for _, reason := range strings.Fields("a b c d e") {
		run.Absences = append(run.Absences, trial.Absence{Reason: reason})
	}
	if got := Absences(run); !slices.Equal(got, strings.Fields("a b c d")) {
		t.Errorf("got %q", got)
	}
}
