package remap

import (
	"fmt"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

// tracedTrial has each rank do some work, and then send from within solve.
func tracedTrial(t *testing.T, work string, ranks ...string) *trial.Trial {
	t.Helper()
	threads := map[string]trialtest.Seconds{}
	for _, rank := range ranks {
		threads[rank] = trialtest.Seconds{work: 1, "solve/MPI_Send": 1}
	}
	run := trialtest.Tree(t, threads)
	path := func(name string) trial.ID { return trialtest.Path(run, name) }
	run.SetTraces(func(*trial.Thread) (*trial.Trace, error) {
		return &trial.Trace{
			Times: []int64{0, 10, 20, 30, 40}, Paths: []trial.ID{path(work), path("solve"), path("solve/MPI_Send"), path(""), trial.None},
			Exchanges: []trial.Exchange{{Kind: trial.SendOperation, Step: 2, Peer: 1, Posts: true, Completes: true}},
		}, nil
	})
	run.SetTimelines(func(*trial.Thread) (*trial.Timeline, error) {
		return &trial.Timeline{Edges: []float64{0, 4}, Shares: []trial.Share{{Path: path(work), Seconds: 1}, {Path: path("solve/MPI_Send"), Seconds: 2}}}, nil
	})
	return run
}

func checkShares(t *testing.T, run *trial.Trial, rank int, want string) {
	t.Helper()
	got := ""
	for _, share := range must(run.Timeline(run.Thread(trial.ThreadID{Node: rank}))).Shares {
		got += fmt.Sprintf("[%s %g]", run.RowName(trial.Tree, share.Path), share.Seconds)
	}
	if got != want {
		t.Errorf("rank %d has the shares %s, want %s", rank, got, want)
	}
}

const sendStep = "20 MPI_Send, does send with 1 tag 0 of 0 bytes\n"

func TestEventsFollowAPhase(t *testing.T) {
	part := must(UnderPhase(tracedTrial(t, "io", "0"), "solve"))
	formattest.CheckSteps(t, part, "0", "10 solve\n"+sendStep+"30 -")
	checkShares(t, part, 0, "[solve => MPI_Send 2]")
}

func TestEventsFollowChosenRegions(t *testing.T) {
	p := whole(tracedTrial(t, "io", "0"))
	p.Keep = func(name string) bool { return name == "io" }
	part := must(Assemble(p))
	formattest.CheckSteps(t, part, "0", "0 io\n10 -")
	checkShares(t, part, 0, "[app => io 1]")
}

func TestAMergeTakesAThreadsEventsFromTheLastPart(t *testing.T) {
	merged := must(Assemble(whole(tracedTrial(t, "io", "0", "1")), whole(tracedTrial(t, "warm", "1"))))
	formattest.CheckSteps(t, merged, "0", "0 io\n10 solve\n"+sendStep+"30 app\n40 -")
	formattest.CheckSteps(t, merged, "1", "0 warm\n10 solve\n"+sendStep+"30 app\n40 -")
	checkShares(t, merged, 1, "[app => solve => MPI_Send 2][app => warm 1]")
}

func TestMovedEventsAreJoined(t *testing.T) {
	run := tracedTrial(t, "io", "0")
	MoveEvents(run, make([]trial.ID, run.Len(trial.Tree)))
	formattest.CheckSteps(t, run, "0", "0 app, does send with 1 tag 0 of 0 bytes\n40 -")
	checkShares(t, run, 0, "[app 3]")
}
