package waits_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
	"time"

	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/waitstest"
	"github.com/stint/stint/trial"
)

const ms = time.Millisecond

type job struct {
	*waitstest.Job
	t *testing.T
}

func replay(t *testing.T, j *waitstest.Job) job {
	t.Helper()
	if err := j.Replay(); err != nil {
		t.Fatal(err)
	}
	return job{j, t}
}

func (j job) near(what string, got, want, slack float64) {
	j.t.Helper()
	if !(math.Abs(got-want) <= slack) {
		j.t.Errorf("%s is %g, want %g ± %g", what, got, want, slack)
	}
}

// has takes -1 for the sum over all ranks.
func (j job) has(metric string, rank int, region string, want, slack float64) {
	j.t.Helper()
	got := 0.0
	for _, th := range j.Threads() {
		if seconds, _ := j.Exclusive(th.ID, region, metric); rank < 0 || th.ID.Node == rank {
			got += seconds
		}
	}
	j.near(metric+" in "+region+" on rank "+strconv.Itoa(rank), got, want, slack)
}

func (j job) number(key string) float64 {
	value, err := strconv.ParseFloat(j.Metadata[key], 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// moving has one rank after another do twice the others' work on top.
func moving(ranks, steps int, work time.Duration) *waitstest.Job {
	j := waitstest.New(ranks)
	for step := range steps {
		for rank := range ranks {
			j.Work(rank, "smooth", work)
		}
		j.Work(step%ranks, "refine", 2*work)
		j.Allreduce()
	}
	j.Finalize()
	return j
}

func turns(steps int, work time.Duration) *waitstest.Job {
	j := waitstest.New(2)
	for step := range 2 * steps {
		j.Work(step%2, "sweep", work)
		j.Send(step%2, 1-step%2, 0)
	}
	j.Finalize()
	return j
}

func TestASlowRankThatChanges(t *testing.T) {
	j := replay(t, moving(4, 100, 10*ms))
	j.has(wellknown.CollectiveWaitMetric, -1, "MPI_Allreduce()", 6, 1e-3)
	j.has(wellknown.CriticalPathMetric, -1, "refine", 2, 1e-3)
	j.has(wellknown.CriticalPathMetric, -1, "smooth", 1, 0.02)
	j.near("transfer", j.number(wellknown.TransferEfficiencyKey), 1, 1e-3)
	j.near("the share", j.number(wellknown.ReplayedKey), 1, 0)
}

func TestAChainLeadsToItsEnd(t *testing.T) {
	sim := waitstest.New(4)
	for range 30 {
		sim.Work(3, "refine", 100*ms)
		for rank := 3; rank > 0; rank-- {
			sim.Send(rank, rank-1, 0)
			sim.Work(rank-1, "smooth", 10*ms)
		}
	}
	sim.Finalize()
	j := replay(t, sim)
	j.has(wellknown.LateSenderMetric, 0, "MPI_Recv()", 2.7, 0.03)
	j.has(wellknown.CriticalPathMetric, 3, "refine", 3, 1e-3)
	j.has(wellknown.CriticalPathMetric, -1, "smooth", 0.03, 0.015)
}

func TestTransferIsNoWaiting(t *testing.T) {
	sim := waitstest.New(2)
	for range 50 {
		sim.Work(1, "unpack", 10*ms)
		sim.Send(0, 1, 30*ms)
	}
	sim.Finalize()
	j := replay(t, sim)
	j.has(wellknown.LateReceiverMetric, 0, "MPI_Send()", 0.5, 1e-3)
	j.has(wellknown.LateSenderMetric, 1, "MPI_Recv()", 0, 0)
	j.has(wellknown.CriticalPathMetric, 1, "unpack", 0.5, 1e-3)
	j.near("transfer", j.number(wellknown.TransferEfficiencyKey), 0.25, 1e-3)
}

func TestOnlyTheRootHoldsUpABroadcast(t *testing.T) {
	sim := waitstest.New(3)
	sim.Work(0, "read", 100*ms)
	sim.Work(2, "other", 300*ms)
	sim.Bcast(0)
	sim.Finalize()
	j := replay(t, sim)
	j.has(wellknown.CollectiveWaitMetric, 1, "MPI_Bcast()", 0.1, 1e-4)
	j.has(wellknown.CollectiveWaitMetric, 0, "MPI_Bcast()", 0, 0)
	j.has(wellknown.CriticalPathMetric, -1, "other", 0.3, 1e-4)
}

func TestRequestsWaitForTheirPosting(t *testing.T) {
	sim := waitstest.New(3)
	for range 100 {
		sim.Work(1, "boundary", 10*ms)
		sim.Halo(func(rank int) { sim.Work(rank, "interior", 4*ms) })
		sim.Allreduce()
	}
	sim.Finalize()
	j := replay(t, sim)
	j.has(wellknown.LateSenderMetric, 2, "MPI_Waitall()", 0.6, 1e-3)
	j.has(wellknown.LateSenderMetric, 0, "MPI_Waitall()", 0, 0)
	j.has(wellknown.CriticalPathMetric, 1, "boundary", 1, 1e-3)
}

func TestWindowsStandForTheWholeRun(t *testing.T) {
	sim := moving(4, 40_000, 100*time.Microsecond)
	sim.Thin(500*ms, 64)
	j := replay(t, sim)
	j.near("the share", j.number(wellknown.ReplayedKey), 0.04, 0.01)
	j.has(wellknown.CollectiveWaitMetric, -1, "MPI_Allreduce()", 24, 0.1)
	j.has(wellknown.CriticalPathMetric, -1, "refine", 8, 0.2)
	j.has(wellknown.CriticalPathMetric, -1, "smooth", 4, 0.3)
	j.near("transfer", j.number(wellknown.TransferEfficiencyKey), 300.0/302, 0.003)
}

func TestClocksAreAlignedByTheMessages(t *testing.T) {
	for _, thinned := range []bool{false, true} {
		for _, skew := range []struct{ offset, gain time.Duration }{{0, 0}, {3 * ms, 0}, {-5 * ms, 200 * time.Microsecond}, {40 * time.Microsecond, -100 * time.Microsecond}} {
			for wait, sim := range map[string]*waitstest.Job{wellknown.CollectiveWaitMetric: moving(2, 10_000, ms/2), wellknown.LateSenderMetric: turns(5000, ms)} {
				if sim.Skew(1, skew.offset, skew.gain); thinned {
					sim.Thin(500*ms, 128)
				}
				j, call := replay(t, sim), map[string]string{wellknown.CollectiveWaitMetric: "MPI_Allreduce()", wellknown.LateSenderMetric: "MPI_Recv()"}[wait]
				j.has(wait, 0, call, 5, 0.1)
				j.has(wait, 1, call, 5, 0.1)
				j.near("transfer", j.number(wellknown.TransferEfficiencyKey), 0.998, 0.003)
				j.near("the error", j.number(wellknown.ClockErrorKey), 0, 2*waitstest.Latency.Seconds())
			}
		}
	}
}

func TestClocksThatCannotBeAlignedGiveNoNumber(t *testing.T) {
	sim := waitstest.New(2)
	for range 1000 {
		sim.Work(0, "produce", ms)
		sim.Send(0, 1, 0)
	}
	sim.Finalize()
	sim.Skew(1, 50*ms, 0) // messages in one direction cannot show that a receiver's clock is ahead
	if j := replay(t, sim); j.Metric(wellknown.LateSenderMetric) != nil || j.Metadata[wellknown.TransferEfficiencyKey] != "" {
		t.Errorf("the replay gave %v", j.Metadata)
	}
}

// A ledger that is copied while it is written, or is damaged, can match anything with anything.
func TestNoLogGivesMoreThanTheTime(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 16))
		sim := waitstest.New(2 + random.IntN(4))
		ranks := len(sim.Logs)
		for range 40 {
			sim.Work(random.IntN(ranks), "work", time.Duration(random.IntN(3000))*time.Microsecond)
			switch from := random.IntN(ranks); random.IntN(4) {
			case 0:
				sim.Allreduce()
			case 1:
				sim.Bcast(from)
			case 2:
				sim.Halo(func(int) {})
			default:
				sim.Send(from, (from+1)%ranks, time.Duration(random.IntN(2))*ms)
			}
		}
		sim.Finalize()
		if seed%2 == 0 {
			sim.Skew(1, time.Duration(random.IntN(2000)-1000)*time.Microsecond, 0)
			sim.Thin(10*ms, 5)
		}
		for _, log := range sim.Logs {
			for range seed % 8 {
				log.Operations[random.IntN(len(log.Operations))] = waits.Operation{Match: random.Uint64N(60), Role: waits.Role(random.IntN(7)), Posts: true, Completes: true}
			}
		}
		j := replay(t, sim)
		for _, th := range j.Threads() {
			for id := range trial.ID(j.Len(trial.Flat)) {
				left, _ := j.Exclusive(th.ID, j.Region(id).Name, wellknown.TimeMetric)
				critical, _ := j.Exclusive(th.ID, j.Region(id).Name, wellknown.CriticalPathMetric)
				j.near("the critical time", critical, left/2, left/2+1e-9)
				for _, metric := range wellknown.WaitMetrics {
					seconds, _ := j.Exclusive(th.ID, j.Region(id).Name, metric)
					j.near(metric, seconds, left/2, left/2+1e-6)
					left -= seconds
				}
			}
		}
	}
}
