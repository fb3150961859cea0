package waits_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/waitstest"
	"github.com/stint/stint/trial"
)

func fromTraces(t *testing.T, j *waitstest.Job, room int) job {
	t.Helper()
	if err := waits.StoreWithin(j.Trial, room); err != nil {
		t.Fatal(err)
	}
	return job{j, t}
}

const ampleRoom = 1 << 20

func randomProgram(seed uint64) *waitstest.Job {
	random := rand.New(rand.NewPCG(seed, 1))
	ranks := 2 + random.IntN(6)
	j := waitstest.Traced(ranks)
	work := func(rank int) { j.Work(rank, "solve", time.Duration(random.IntN(5000))*time.Microsecond) }
	for range 200 {
		switch rank := random.IntN(ranks); random.IntN(6) {
		case 0:
			j.Allreduce()
		case 1:
			j.Bcast(rank)
		case 2:
			j.Send(rank, (rank+1)%ranks, time.Duration(random.IntN(2))*ms)
		case 3:
			j.Halo(work)
		default:
			work(rank)
		}
	}
	j.Allreduce()
	j.Finalize()
	return j
}

func TestATraceGivesWhatItsLogGives(t *testing.T) {
	for seed := range uint64(20) {
		logged, traced := replay(t, randomProgram(seed)), fromTraces(t, randomProgram(seed), ampleRoom)
		for _, th := range logged.Threads() {
			for _, region := range []string{"MPI_Allreduce()", "MPI_Bcast()", "MPI_Send()", "MPI_Recv()", "MPI_Waitall()"} {
				for _, metric := range append([]string{wellknown.CriticalPathMetric}, wellknown.WaitMetrics...) {
					want, _ := logged.Exclusive(th.ID, region, metric)
					traced.has(metric, th.ID.Node, region, want, 1e-6)
				}
			}
		}
		traced.near("transfer", traced.number(wellknown.TransferEfficiencyKey), logged.number(wellknown.TransferEfficiencyKey), 1e-6)
	}
}

func TestALongTraceIsReplayedInWindows(t *testing.T) {
	for room, share := range map[int]float64{ampleRoom: 1, 4 * 8192: 0.3} {
		sim := waitstest.Traced(4)
		for step := range 20_000 {
			for rank := range 4 {
				sim.Work(rank, "smooth", 100*time.Microsecond)
			}
			sim.Work(step%4, "refine", 200*time.Microsecond)
			sim.Allreduce()
		}
		sim.Finalize()
		j := fromTraces(t, sim, room)
		j.has(wellknown.CollectiveWaitMetric, -1, "MPI_Allreduce()", 12, 0.02)
		j.has(wellknown.CriticalPathMetric, -1, "refine", 4, 0.02)
		j.has(wellknown.CriticalPathMetric, -1, "smooth", 2, 0.02)
		j.near("the share", j.number(wellknown.ReplayedKey), share, 0.1)
	}
}

func lateHalo() *waitstest.Job {
	sim := waitstest.Traced(2)
	for range 10 {
		sim.Work(0, "solve", 10*ms)
		sim.Halo(func(int) {})
	}
	sim.Finalize()
	return sim
}

func TestAWildcardIsKnownByItsCompletion(t *testing.T) {
	sim := lateHalo()
	for i := range sim.Traces[1].Exchanges {
		if e := &sim.Traces[1].Exchanges[i]; e.Kind == trial.ReceiveOperation && e.Posts {
			e.Peer, e.Tag = trial.Any, trial.Any
		}
	}
	fromTraces(t, sim, ampleRoom).has(wellknown.LateSenderMetric, 1, "MPI_Waitall()", 0.1, 1e-3)
}

func TestAProbeTakesNoMessage(t *testing.T) {
	sim := lateHalo()
	trace := sim.Traces[1]
	probe := trial.Exchange{Kind: trial.ReceiveOperation, Step: trace.Exchanges[0].Step, Completes: true}
	trace.Exchanges = slices.Insert(trace.Exchanges, 0, probe)
	fromTraces(t, sim, ampleRoom).has(wellknown.LateSenderMetric, 1, "MPI_Waitall()", 0.1, 1e-3)
}

func TestAReceiveThatAnotherThreadHasPosted(t *testing.T) {
	sim := lateHalo()
	sim.Traces[1].Exchanges = slices.DeleteFunc(sim.Traces[1].Exchanges, func(e trial.Exchange) bool { return e.Kind == trial.ReceiveOperation && e.Posts })
	fromTraces(t, sim, ampleRoom).has(wellknown.LateSenderMetric, 1, "MPI_Waitall()", 0.1, 1e-3)
}

func TestAProbeWithoutAnExchangeWaitsForTheNextReceive(t *testing.T) {
	sim := waitstest.Traced(2)
	for range 10 {
		sim.Work(0, "solve", 10*ms)
		sim.Work(1, "MPI_Probe", 10*ms)
		sim.Send(0, 1, 0)
	}
	sim.Finalize()
	fromTraces(t, sim, ampleRoom).has(wellknown.LateSenderMetric, 1, "MPI_Probe", 0.1, 1e-3)
}

func TestTracesThatDoNotMatchGetNoNumbers(t *testing.T) {
	sim := lateHalo()
	sim.Traces[0].Exchanges = sim.Traces[0].Exchanges[4:]
	if j := fromTraces(t, sim, ampleRoom); j.Metric(wellknown.LateSenderMetric) != nil || !strings.Contains(strings.Join(j.Warnings, ""), "do not match") {
		t.Errorf("got %d metrics, and the warnings %q", len(j.Metrics()), j.Warnings)
	}
	sim = lateHalo()
	sim.Incomplete = true
	if fromTraces(t, sim, ampleRoom).Metric(wellknown.LateSenderMetric) != nil {
		t.Error("an incomplete trace is replayed")
	}
}

// Rank 0 sends its messages from two threads in turn, so their numbers follow the time and not the thread.
func TestThreadsOfARankShareItsChannels(t *testing.T) {
	sim := waitstest.Traced(2)
	for step := range 10 {
		sim.Work(0, "solve", time.Duration(1+step)*ms)
		sim.Send(0, 1, 0)
	}
	sim.Finalize()
	second := sim.AddThread(trial.ThreadID{Thread: 1})
	times := sim.Store(trial.Tree, trial.Exclusive, sim.TimeMetric())
	times.SetRow(second, times.Row(sim.Threads()[0]))
	halves := [2]trial.Trace{{Times: sim.Traces[0].Times, Paths: sim.Traces[0].Paths}, {Times: sim.Traces[0].Times, Paths: sim.Traces[0].Paths}}
	for i, e := range sim.Traces[0].Exchanges {
		halves[i%2].Exchanges = append(halves[i%2].Exchanges, e)
	}
	sim.SetTraces(func(th *trial.Thread) (*trial.Trace, error) {
		if th.ID.Node == 0 {
			return &halves[th.ID.Thread], nil
		}
		return sim.Traces[1], nil
	})
	fromTraces(t, sim, ampleRoom).has(wellknown.LateSenderMetric, 1, "MPI_Recv()", 0.055, 1e-3)
}
