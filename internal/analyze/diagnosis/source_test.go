package diagnosis

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

type lineTime struct {
	rank       int
	path, file string
	line       int
	seconds    float64
}

func withLines(run *trial.Trial, times ...lineTime) *trial.Trial {
	lines := &trial.Lines{}
	for _, at := range times {
		id := lines.Add(trial.Line{Path: trialtest.Path(run, at.path), Function: "step", File: at.file, Number: at.line})
		lines.Seconds.Add(run.Threads()[at.rank], id, at.seconds)
	}
	run.SetLines(func() (*trial.Lines, error) { return lines, nil })
	return run
}

func TestTheSourceIsTheSlowRanksOwnHottestLine(t *testing.T) {
	run := withLines(solvers(t, 6, 6, 10), lineTime{0, "solve", "/a.c", 1, 6}, lineTime{1, "solve", "/a.c", 1, 6},
		lineTime{2, "solve", "/usr/include/c++/14/vector", 9, 5}, lineTime{2, "solve", "/a.c", 2, 4}, lineTime{2, "solve", "/a.c", 1, 1},
		lineTime{0, "MPI_Barrier", "/a.c", 30, 4})
	f := expect(t, run, "slow-rank|solve|rank 2|2.67")[0]
	if f.Source != "/a.c:2" || !strings.HasSuffix(f.Evidence[1], "MPI_Barrier, mostly called from step at a.c:30.") {
		t.Errorf("got %+v", f)
	}
}

func TestTheSourceOfCommunicationIsItsLongestCallSite(t *testing.T) {
	run := withLines(solvers(t, 4, 4), lineTime{0, "MPI_Barrier", "/a.c", 30, 1}, lineTime{0, "MPI_Barrier", "/a.c", 40, 5}, lineTime{1, "MPI_Barrier", "/a.c", 30, 3})
	f := expect(t, run, "communication|MPI_Barrier||6")[0]
	if f.Source != "/a.c:40" || !strings.Contains(f.Evidence[1], "called from step at a.c:40") {
		t.Errorf("got %+v", f)
	}
}

func TestWithoutLinesTheSourceIsWhereTheRegionBegins(t *testing.T) {
	run := solvers(t, 6, 6, 10)
	region := run.Region(run.AddRegion("solve"))
	region.File, region.Line = "solve.f90", 12
	if f := expect(t, run, "slow-rank|solve|rank 2|2.67")[0]; f.Source != "solve.f90:12" {
		t.Errorf("got %+v", f)
	}
}
