package toolchain_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

// checkWaits allows for a busy machine, on which a rank may begin to wait late, and notice its message late.
func (j job) checkWaits(t *testing.T) {
	t.Helper()
	for path, want := range map[string]string{
		"blocking => MPI_Recv()":             wellknown.LateSenderMetric,
		"wildcard => MPI_Waitany()":          wellknown.LateSenderMetric,
		"probing => MPI_Probe()":             wellknown.LateSenderMetric,
		"persistent => MPI_Waitall()":        wellknown.LateSenderMetric,
		"exchange => MPI_Sendrecv_replace()": wellknown.LateSenderMetric,
		"rendezvous => MPI_Wait()":           wellknown.LateReceiverMetric,
		"broadcast => MPI_Bcast()":           wellknown.CollectiveWaitMetric,
		"immediate => MPI_Wait()":            wellknown.CollectiveWaitMetric,
	} {
		for _, metric := range wellknown.WaitMetrics {
			for rank := range 2 {
				got, _ := j.Exclusive(trial.ThreadID{Node: rank}, "waits => main => "+path, metric)
				if waits := metric == want && rank == 1; waits != (got > 0.1) {
					t.Errorf("rank %d has %g s of %s in %s", rank, got, metric, path)
				}
			}
		}
	}
}

func TestEachWayToWaitIsToldFromTransfer(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		j := measure(t, mpi.Launch(2, mpi.Compile(t, "testdata/waits.c", optimized...), "0")...)
		j.checkWaits(t)
		if critical, _ := j.Inclusive(trial.ThreadID{}, "waits", wellknown.CriticalPathMetric); critical < 1.2 || j.Metadata[wellknown.ReplayedKey] != "1.000000" {
			t.Errorf("rank 0 has %g s of the critical path, with %s replayed", critical, j.Metadata[wellknown.ReplayedKey])
		}
	})
}

func TestAFullLogGoesOnAndOutlivesACrash(t *testing.T) {
	j := attempt(t, mpitest.OpenMPI.Launch(2, mpitest.OpenMPI.Compile(t, "testdata/waits.c", optimized...), "300000", "crash")...)
	j.checkWaits(t)
	if share, _ := strconv.ParseFloat(j.Metadata[wellknown.ReplayedKey], 64); share <= 0 || share >= 1 {
		t.Errorf("%g of the run was replayed", share)
	}
	files, _ := filepath.Glob(filepath.Join(j.dir, "run", "*"))
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || info.Size() > 1<<20 {
			t.Errorf("%s: %v, %v", file, info, err)
		}
	}
}
