package breakdown

import (
	"math"
	"testing"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestWorkersThatFollowEachOtherCountAsOne(t *testing.T) {
	worker := trialtest.Seconds{"sweep": 2, "sweep/OpenMP barrier": 1, "OpenMP idle": 1}
	run := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"sweep": 8, "MPI_Barrier": 2}, "0.0.1": worker, "0.0.2": worker})
	run.Threads()[0].SetMetadata(wellknown.TeamSizeKey, "2")
	b, err := Open(run, run.TimeMetric())
	if err != nil {
		t.Fatal(err)
	}
	// Two threads are offered the 8 s outside MPI, and work for 12 s. For 2 s there is no worker at all.
	if share, known := b.ThreadEfficiency(); !known || share != 0.75 {
		t.Errorf("the efficiency is %g, %t", share, known)
	}
	if split := b.Split(); split[trial.Computing] != 6 || math.Abs(split[trial.Waiting]-4) > 1e-9 {
		t.Errorf("the split is %v", split)
	}
}

func TestThreadEfficiencyLeavesOutTheWaitForACore(t *testing.T) {
	// 6 s and 2 s of work share a core, so each thread waits 2 s for it.
	run := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"sweep": 8}, "0.0.1": {"sweep": 4, "OpenMP idle": 4}})
	for _, th := range run.Threads() {
		th.SetMetadata(wellknown.CoreWaitTimeKey, "2")
	}
	b, err := Open(run, run.TimeMetric())
	if err != nil {
		t.Fatal(err)
	}
	if share, _ := b.ThreadEfficiency(); share != 8./12 {
		t.Errorf("the efficiency is %g", share)
	}
}
