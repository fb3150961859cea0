package breakdown

import (
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

type threads = map[string]trialtest.Seconds

func open(t *testing.T, run *trial.Trial) *Breakdown {
	t.Helper()
	b, err := Open(run, run.TimeMetric())
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func spent(computing, communicating, waiting, io, starting float64) [activities]float64 {
	return [activities]float64{
		trial.Computing: computing, trial.Communicating: communicating, trial.Waiting: waiting, trial.InputOutput: io, trial.Starting: starting,
	}
}

func TestWhatACallCallsIsAttributedToIt(t *testing.T) {
	run := trialtest.Tree(t, threads{"0": {
		"": 1, "solve": 8, "solve/memcpy": 2, "MPI_Send": 1, "MPI_Send/memcpy": 3, "MPI_Wait": 0.5,
		"pthread_join": 0.25, "fwrite": 1.5, "MPI_Init": 0.75, "MPI_Init/read": 2,
	}})
	b := open(t, run)
	a := b.Threads[0]
	if a.Spent != spent(11, 4, 0.75, 1.5, 2.75) || a.Whole != 20 || a.Window != 17.25 || a.InMPI != 4.5 || a.Outside() != 12.75 || a.Useful() != 12.5 {
		t.Errorf("got %+v", a)
	}
	for region, want := range map[string]float64{"MPI_Send": 4, "memcpy": 2, "read": 0} {
		if got := b.AttributedTo(run.AddRegion(region), b.Threads); got[0] != want {
			t.Errorf("%s has %g s, want %g", region, got[0], want)
		}
	}
}

func TestTheWindowOfAMeasuredRun(t *testing.T) {
	run := trialtest.Tree(t, threads{"0": {"": 2, "MPI_Init": 1, "solve": 7}})
	run.Metadata["MPI_Init returned"] = "2.5"
	if got := open(t, run).Threads[0].Window; got != 7.5 {
		t.Errorf("without MPI_Finalize, it is %g s", got)
	}
	run.Metadata["MPI_Finalize called"] = "9.5"
	if got := open(t, run).Threads[0].Window; got != 7 {
		t.Errorf("it is %g s", got)
	}
}

func TestTimeInAllreduceBeyondTheQuickestRankIsWaiting(t *testing.T) {
	b := open(t, trialtest.Tree(t, threads{
		"0":     {"solve": 9, "MPI_Allreduce": 1},
		"1":     {"solve": 5, "MPI_Allreduce": 5},
		"1.0.1": {"poll": 10}, // a helper of the library, which counts for nothing
	}))
	if got := b.Split(); got != spent(7, 1, 2, 0, 0) {
		t.Errorf("the split is %v", got)
	}
	if got := b.Times(); got != (Times{Runtime: 10, MeanOutside: 7, MaxOutside: 9, MeanUseful: 7}) {
		t.Errorf("the times are %+v", got)
	}
}

func TestAWorkerWaitsBetweenParallelRegions(t *testing.T) {
	b := open(t, trialtest.Tree(t, threads{
		"0":     {"setup": 4, "!$omp parallel": 6},
		"0.0.1": {"": 4, "!$omp parallel": 5, "!$omp parallel/!$omp barrier": 1},
	}))
	if a := b.Threads[1]; !a.Worker || a.Spent != spent(5, 0, 5, 0, 0) || a.InOpenMP != 6 || b.Threads[0].Worker || b.Times().MeanUseful != 7.5 {
		t.Errorf("the worker has %+v, and the run %+v", a, b.Times())
	}
}

func TestTheThreadThatCallsMPIStandsForItsRank(t *testing.T) {
	b := open(t, trialtest.Tree(t, threads{"0": {"gui": 9}, "0.0.1": {"MPI_Recv": 1}, "1": {"solve": 1}}))
	if len(b.Ranks) != 2 || b.Ranks[0] != b.Threads[1] || b.Ranks[1] != b.Threads[2] {
		t.Errorf("the ranks are %+v", b.Ranks)
	}
}

func TestWholeAndBase(t *testing.T) {
	run := trial.New()
	for _, region := range []trial.Region{{Name: "app", Program: true}, {Name: "a"}, {Name: "b"}, {Name: "part of a", Repeats: true}} {
		run.AppendRegion(region)
	}
	row := func(first trial.ID, values ...float64) trial.Row {
		return trial.Row{IDs: []trial.ID{0, 1, 2, 3}[first:][:len(values)], Values: values}
	}
	for name, c := range map[string]struct {
		exclusive, inclusive trial.Row
		whole, base          float64
	}{
		"the sum, without repeats":    {row(0, 1, 2, 3, 2), row(0), 6, 6},
		"the program, if it has more": {row(1, 2), row(0, 9, 2), 9, 9},
		"the largest inclusive value": {row(0), row(1, 4, 5, 7), 5, 5},
		"gains and losses":            {row(1, 2, -5), row(0), -3, 7},
		"nothing":                     {row(0), row(0), 0, 0},
	} {
		if whole, base := NewWholes(run, trial.Flat).Of(c.exclusive, c.inclusive); whole != c.whole || base != c.base {
			t.Errorf("%s: got %g and %g, want %g and %g", name, whole, base, c.whole, c.base)
		}
	}
}

func TestProcessesOfOneRank(t *testing.T) {
	run := trialtest.Tree(t, threads{"0": {"cc": 2}, "0.0.1": {"cc": 2}, "0.1.0": {"ld": 2}, "0.2.0": {"as": 2}})
	for thread, microseconds := range map[string]string{"0": "1000000", "0.1.0": "4000000", "0.2.0": "2000000"} {
		trialtest.Thread(t, run, thread).SetMetadata("Starting Timestamp", microseconds)
	}
	trialtest.Thread(t, run, "0").SetMetadata("Share Waiting For A Core", "0.5")
	trialtest.Thread(t, run, "0.2.0").Kind = trial.MergedProcesses
	b := open(t, run)
	cc, ld, as := b.Threads[1], b.Threads[2], b.Threads[3]
	if b.Overlap(cc, ld) || !b.Overlap(cc, as) {
		t.Error("only the processes from 1 s to 3 s and from 2 s to 4 s overlap")
	}
	if !b.Crowded(cc) || b.Crowded(ld) || b.Merged(cc) || !b.Merged(as) {
		t.Error("only cc waited for a core, and only as is merged")
	}
}
