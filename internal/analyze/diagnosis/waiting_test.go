package diagnosis

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

// waiting is a run whose regions have the groups that stint gives them.
func waiting(t *testing.T, all threads) *trial.Trial {
	run := trialtest.Tree(t, all)
	groups := map[string]string{"usleep": "WAIT SLEEP", "recv": "WAIT", "lock": "WAIT LOCK", "unlock": "WAIT LOCK", "join": "WAIT THREAD",
		"cond_wait": "WAIT THREAD", "futex": "WAIT THREAD", "(spinning)": "WAIT SPIN", "Mutex::lock_contended": "SAMPLED",
		"sem_wait": "WAIT THREAD", "waitpid": "WAIT THREAD", "thread_acquire_lock": "SAMPLED",
		"(waiting for the GIL)": "WAIT LOCK", "record": "SAMPLED PYTHON", "queue.Queue.get": "SAMPLED PYTHON INSTALLED", "json.dumps": "SAMPLED PYTHON INSTALLED"}
	for id := range trial.ID(run.Len(trial.Flat)) {
		run.Region(id).Groups = strings.Fields(groups[run.Region(id).Name])
	}
	return run
}

func mentions(t *testing.T, f Finding, words ...string) {
	t.Helper()
	for _, want := range words {
		if !strings.Contains(fmt.Sprint(f), want) {
			t.Errorf("no %q in %+v", want, f)
		}
	}
}

func TestSleepIsAFaultOnlyWhileNothingWorks(t *testing.T) {
	expect(t, waiting(t, threads{"0": {"solve": 3, "poll_queue/usleep": 7}}), "blocked|poll_queue||7")
	expect(t, waiting(t, threads{"0": {"solve": 3, "fetch/recv": 7}}), "blocked|fetch||7")
	sleeper := trialtest.Seconds{"solve": 5, "retry/usleep": 5}
	expect(t, waiting(t, threads{"0": {"join": 10}, "0.0.1": sleeper, "0.0.2": sleeper, "0.0.3": {"watch/usleep": 10}}), "blocked|retry|thread 0.0.1|5")

	for what, healthy := range map[string]threads{
		"a watchdog":             {"0": {"solve": 10}, "0.0.1": {"log": 0.1, "watch/usleep": 9.9}},
		"an idle pool":           {"0": {"solve": 10}, "0.0.1": {"task": 0.2, "cond_wait": 9.8}, "0.0.2": {"task": 0.2, "take/lock": 9.8}},
		"a pool that spins idly": {"0": {"solve": 10}, "0.0.1": {"task": 0.2, "steal/(spinning)": 9.8}},
		"a pipeline":             {"0": {"parse": 10}, "0.1.0": {"store": 4, "recv": 6}},
		"turns over a socket":    {"0": {"ask": 5, "recv": 5}, "0.1.0": {"answer": 5, "recv": 5}},
		"children in turn":       {"0": {"watch/usleep": 10}, "0.1.0": {"compile": 5}, "0.2.0": {"link": 5}},
	} {
		t.Run(what, func(t *testing.T) { expect(t, waiting(t, healthy)) })
	}
}

func TestAWaitForAChildIsAFaultOnlyIfTheChildShowsNothing(t *testing.T) {
	parent := trialtest.Seconds{"solve": 3, "record/waitpid": 7}
	expect(t, waiting(t, threads{"0": parent}), "blocked|record||7")
	expect(t, waiting(t, threads{"0": parent, "0.1.0": {"compile": 7}}))
	expect(t, waiting(t, threads{"0": parent, "0.1.0": {"retry/usleep": 7}}), "blocked|retry|thread 0.1.0|7")
}

func TestOneIdleTimeGetsOneFinding(t *testing.T) {
	reader := trialtest.Seconds{"solve": 3, "fetch/recv": 7}
	expect(t, waiting(t, threads{"0": reader, "0.1.0": {"retry/usleep": 7}}), "blocked|retry|thread 0.1.0|7")
	expect(t, waiting(t, threads{"0": reader, "0.0.1": {"watch/usleep": 10}}), "blocked|fetch|rank 0|7")
	expect(t, waiting(t, threads{"0": {"solve": 2, "retry/usleep": 5, "fetch/recv": 3}}), "blocked|retry||5", "blocked|fetch||3")
}

func TestIdleHelpersAreNotComparedWithTheThreadThatTheyServe(t *testing.T) {
	idle := trialtest.Seconds{"serve/hash": 0.3, "serve/cond_wait": 9.7}
	expect(t, waiting(t, threads{"0": {"solve/hash": 10}, "0.0.1": idle, "0.0.2": idle}))
	expect(t, waiting(t, threads{"0": {"solve/hash": 10}, "0.0.1": {"tick/hash": 1, "tick/usleep": 9}}))
	expect(t, waiting(t, threads{"0": {"serve/hash": 10}, "0.0.1": idle}), "imbalance|hash|rank 0|4.85")
}

func TestAThreadThatWorksAndThenJoinsIsNotImbalanced(t *testing.T) {
	worker := trialtest.Seconds{"hash": 8}
	expect(t, waiting(t, threads{"0": {"hash": 2, "join": 8}, "0.0.1": worker, "0.0.2": worker}))
	expect(t, waiting(t, threads{"0": {"hash": 4, "join": 6}, "0.0.1": {"hash": 10}}), "imbalance|hash|thread 0.0.1|3") // it worked meanwhile
}

func TestARankThatSleepsIsNotCalledSlow(t *testing.T) {
	expect(t, waiting(t, threads{"0": {"solve": 6, "MPI_Barrier": 4}, "1": {"solve": 6, "flush/usleep": 4, "MPI_Barrier": 0}}), "blocked|flush|rank 1|4")
	// One that sleeps between its polls only waits for the other.
	expect(t, waiting(t, threads{"0": {"solve": 10, "MPI_Test": 0.001}, "1": {"solve": 4, "await/usleep": 6, "MPI_Test": 0.001}}), "imbalance|solve|rank 0|3")
}

func TestALockIsBlamedOnItsHolder(t *testing.T) {
	blamed := func(run *trial.Trial, path string) *trial.Trial {
		metric := run.AddMetric(trial.Metric{Name: wellknown.LockBlameMetric, Unit: trial.Seconds})
		run.Store(trial.Tree, trial.Exclusive, metric).Set(run.Threads()[0], trialtest.Path(run, path), 6)
		return run
	}
	inserter := trialtest.Seconds{"work/insert": 6, "work/insert/lock": 4, "work/unlock": 0}
	expect(t, waiting(t, threads{"0": inserter, "0.0.1": inserter}), "lock|insert||4")
	expect(t, blamed(waiting(t, threads{"0": inserter, "0.0.1": inserter}), "work/unlock"), "lock|insert||4") // by a tail call

	run := waiting(t, threads{"0": {"rebuild": 6, "rebuild/unlock": 0, "join": 4}, "0.0.1": {"look_up": 4, "look_up/lock": 6}})
	mentions(t, expect(t, blamed(run, "rebuild/unlock"), "lock|rebuild||4")[0], "in look_up, while rebuild holds it")

	rust := trialtest.Seconds{"insert": 6, "insert/Mutex::lock_contended/futex": 4}
	expect(t, waiting(t, threads{"0": rust, "0.0.1": rust}), "lock|insert||4")

	python := trialtest.Seconds{"record/json.dumps": 5, "fetch/(waiting for the GIL)": 5}
	run = blamed(waiting(t, threads{"0": python, "0.0.1": python}), "record/json.dumps")
	mentions(t, expect(t, run, "lock|record||5")[0], "global interpreter lock, while record holds it")
	python = trialtest.Seconds{"record": 6, "record/sem_wait": 4}
	expect(t, waiting(t, threads{"0": python, "0.0.1": python}), "lock|record||4")
	python = trialtest.Seconds{"record": 6, "record/queue.Queue.get/sem_wait": 4}
	expect(t, waiting(t, threads{"0": python, "0.0.1": python}))

	// Python joins a thread in this way.
	expect(t, waiting(t, threads{"0": {"prepare": 4, "finish/thread_acquire_lock/sem_wait": 6}, "0.0.1": {"hash": 6}}))

	// The lock costs nothing where the threads fill their cores anyway.
	run = waiting(t, threads{"0": inserter, "0.0.1": inserter})
	run.Metadata[wellknown.BindingKey] = "3"
	expect(t, run)
}

func TestSpinningIsBlamedOnTheThreadThatWorks(t *testing.T) {
	run := waiting(t, threads{"0": {"forces": 10}, "0.0.1": {"mesh": 4, "event_wait/(spinning)": 6}})
	mentions(t, expect(t, run, "imbalance|forces|thread 0.0.0|3")[0], "spins for 6.00 s in event_wait")
	turns := trialtest.Seconds{"sweep": 5, "await_turn/(spinning)": 5}
	expect(t, waiting(t, threads{"0": turns, "0.0.1": turns}), "synchronization|await_turn||5")
}

func starve(th *trial.Thread, cores string, waited, inMPI, cpu float64) {
	th.SetMetadata(wellknown.CoresKey, cores)
	for key, value := range map[string]float64{wellknown.CoreWaitTimeKey: waited, wellknown.CoreWaitInMPIKey: inMPI, wellknown.ComputingTimeKey: cpu} {
		th.SetMetadata(key, fmt.Sprint(value))
	}
}

func TestCrowdingNamesItsCause(t *testing.T) {
	for _, c := range []struct {
		cores    string
		metadata map[string]string
		says     []string
	}{
		{"2", map[string]string{wellknown.BindingKey: "0-7"}, []string{"pinned to core 2", "sched_setaffinity"}},
		{"2", map[string]string{wellknown.BindingKey: "2"}, []string{"pinned to core 2", "taskset"}},
		{"2", map[string]string{wellknown.BindingKey: "2", wellknown.LauncherKey: wellknown.OpenMPILauncher}, []string{"--map-by slot:PE=2"}},
		{"2", map[string]string{wellknown.BindingKey: "2", wellknown.LauncherKey: wellknown.SlurmLauncher}, []string{"--cpus-per-task=2"}},
		{"0", map[string]string{wellknown.NodeCoresKey: "0"}, []string{"more threads than cores", "fewer threads would save nothing"}},
		{"0-7", map[string]string{wellknown.QuotaKey: "1", wellknown.ThrottledKey: "0.98"}, []string{"CPU quota", "98.0%"}},
		{"0-7", map[string]string{wellknown.QuotaKey: "8", wellknown.ThrottledKey: "0.00"}, []string{"another process"}},
	} {
		run := waiting(t, threads{"0": {"solve": 10}, "0.0.1": {"solve": 10}})
		run.Metadata[wellknown.NodeCoresKey] = "0-7"
		maps.Copy(run.Metadata, c.metadata)
		for _, th := range run.Threads() {
			starve(th, c.cores, 5, 0, 5)
		}
		mentions(t, expect(t, run, "crowded||threads 0.0.0-1|5")[0], c.says...)
	}
}

// A library's threads spin between its calls. That takes cores, but the spinners lose nothing.
func TestSpinnersThatCrowdOthersOutGetOneFinding(t *testing.T) {
	rank, helper := trialtest.Seconds{"solve": 9, "MPI_Allreduce": 1}, trialtest.Seconds{"serve/multiply": 0.5, "serve/(spinning)": 9.5}
	run := waiting(t, threads{"0": rank, "0.0.1": helper, "1": rank, "1.0.1": helper})
	run.Metadata[wellknown.NodeCoresKey] = "0-1"
	for _, th := range run.Threads() {
		if starve(th, "0-1", 3, 0, 6); th.ID.Thread > 0 {
			starve(th, "0-1", 7, 0, 0.5)
		}
	}
	mentions(t, expect(t, run, "crowded||threads 0.0.0-1,1.0.0-1|4")[0], "more threads than cores", "on those cores could save up to 3.50 s")
}

func TestAtomicUpdatesAreAFaultOnlyBetweenThreads(t *testing.T) {
	updating := func(first, second float64) *trial.Trial {
		run := waiting(t, threads{"0": {"tally": 10}, "0.0.1": {"tally": 10}})
		run.SetPathAttributes(trialtest.Path(run, "tally"), map[string]string{wellknown.AtomicAtKey: "/src/sum.c:7"})
		blamed(t, run, wellknown.AtomicMetric, "0", trialtest.Seconds{"tally": first})
		return blamed(t, run, wellknown.AtomicMetric, "0.0.1", trialtest.Seconds{"tally": second})
	}
	mentions(t, expect(t, updating(6, 8), "synchronization|tally||6")[0], "Atomic updates take 60.0%", "about 7.00 s", "at sum.c:7", "/src/sum.c:7")
	expect(t, updating(1.5, 1.5))
	expect(t, updating(8, 0))

	// Processes share no memory.
	run := waiting(t, threads{"0": {"tally": 10}, "0.1.0": {"tally": 10}})
	blamed(t, run, wellknown.AtomicMetric, "0", trialtest.Seconds{"tally": 8})
	expect(t, blamed(t, run, wellknown.AtomicMetric, "0.1.0", trialtest.Seconds{"tally": 8}))

	// The rank that they slow is not imbalanced as well.
	slow, quick := trialtest.Seconds{"tally": 10}, trialtest.Seconds{"tally": 4}
	run = waiting(t, threads{"0": {"tally": 10, "MPI_Allreduce": 0}, "0.0.1": slow, "1": {"tally": 4, "MPI_Allreduce": 6}, "1.0.1": quick})
	blamed(t, run, wellknown.AtomicMetric, "0", trialtest.Seconds{"tally": 6})
	expect(t, blamed(t, run, wellknown.AtomicMetric, "0.0.1", trialtest.Seconds{"tally": 6}), "synchronization|tally||6")
}

func TestARankWithoutItsCoreIsNotImbalanced(t *testing.T) {
	run := solvers(t, 10, 5, 5)
	starve(run.Threads()[0], "0", 5, 0, 5)
	expect(t, run, "crowded||rank 0|5")

	// Nor is its wait a message's.
	run = trialtest.Tree(t, threads{"0": {"solve": 5, "MPI_Sendrecv": 5}, "1": {"solve": 5, "MPI_Sendrecv": 5}})
	for _, th := range run.Threads() {
		starve(th, "0", 4.5, 4.5, 5)
	}
	mentions(t, expect(t, run, "crowded||ranks 0-1|5")[0], "no core, for 4.50 s. With the waits for each other that this causes, 5.00 s is lost.")

	// What all ranks lose alike hides no imbalance.
	run = solvers(t, 10, 5)
	starve(run.Threads()[0], "0", 1.5, 0, 8.5)
	starve(run.Threads()[1], "1", 1.5, 0.75, 4.25)
	expect(t, run, "imbalance|solve|rank 0|2.5")
}

func TestTheSplitAddsUpWithTheWaitForACore(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 3))
	some := func() float64 { return 10 * random.Float64() }
	for range 200 {
		run := waiting(t, threads{"0": {"solve": some(), "MPI_Send": some(), "MPI_Wait": some(), "solve/lock": some(), "solve/usleep": some()}})
		starve(run.Threads()[0], "0", 4*some(), some(), some())
		b, err := breakdown.Open(run, run.TimeMetric())
		if err != nil {
			t.Fatal(err)
		}
		sum := b.MeanCoreWait()
		for _, part := range b.Split() {
			if sum += part; part < 0 {
				t.Fatalf("a part of %v is below zero", b.Split())
			}
		}
		if math.Abs(sum-b.Longest()) > 1e-9 {
			t.Fatalf("%v and %g do not add up to %g", b.Split(), b.MeanCoreWait(), b.Longest())
		}
	}
}
