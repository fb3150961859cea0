package cubepl_test

import (
	"math"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

func addBuiltins(tb testing.TB, t *trial.Trial, names ...string) {
	tb.Helper()
	for _, name := range names {
		_, err := cubepl.New(t, cubepl.Options{}).Builtin(name)
		must(tb, err)
	}
}

func TestTimeIsSplit(t *testing.T) {
	run := build(t,
		cell{"main", 0, 1, 1}, cell{"main => PMPI_Barrier", 0, 2, 1}, cell{"main => mpi_isend_", 0, 4, 1},
		cell{"main => MPI_Allreduce()", 0, 8, 1}, cell{"main => MPI_Allreduce() => memcpy", 0, 16, 1},
		cell{"main => MPI_File_write", 0, 32, 1}, cell{"main => MPI_Init", 0, 64, 1}, cell{"main => mpi_setup", 0, 128, 1},
		cell{"main => shmem_barrier_all", 0, 256, 1}, cell{"main => !$omp implicit barrier @a.c:1", 0, 512, 1},
		cell{"main => !$omp for @a.c:1", 0, 1024, 1},
	)
	addBuiltins(t, run, "mpi_sync_time", "mpi_p2p_time", "mpi_collective_time", "mpi_io_time", "mpi_time", "computation_time")
	formattest.CheckTable(t, run, `
		tree | | main | mpi_sync_time       | inclusive | 2
		tree | | main | mpi_p2p_time        | inclusive | 4
		tree | | main | mpi_collective_time | inclusive | 24
		tree | | main | mpi_io_time         | inclusive | 32
		tree | | main | mpi_time            | inclusive | 126
		tree | | main | computation_time    | inclusive | 1153`)
}

func TestTAUsBarrierIsSynchronisation(t *testing.T) {
	run := build(t, cell{"main", 0, 1, 1}, cell{"main => MPI Collective Sync", 0, 2, 1})
	addBuiltins(t, run, "mpi_sync_time")
	formattest.CheckTable(t, run, `tree | | main | mpi_sync_time | inclusive | 2`)
}

func TestSamplesAreNotCountedTwice(t *testing.T) {
	run := build(t, cell{"main", 0, 1, 1}, cell{"main => MPI_Recv()", 0, 5, 1}, cell{"main => MPI_Recv() => [SAMPLE] poll", 0, 4, 40})
	run.Region(2).Repeats = true
	addBuiltins(t, run, "mpi_time")
	formattest.CheckTable(t, run, `tree | | main | mpi_time | inclusive | 5`)
}

func TestLoadImbalance(t *testing.T) {
	run := twoRanks(t)
	addBuiltins(t, run, "load_imbalance", "load_imbalance_single", "load_imbalance_bypass", "time_per_visit")
	formattest.CheckTable(t, run, `
		flat | 0 | solve  | load_imbalance        | exclusive | 3
		flat | 1 | output | load_imbalance        | exclusive | 2
		tree |   | main   | load_imbalance        | inclusive | 10
		tree | 0 | main   | load_imbalance_single | inclusive | 2
		tree | 1 | main   | load_imbalance_single | inclusive | 0
		tree | 1 | main   | load_imbalance_bypass | inclusive | 2
		flat |   | solve  | time_per_visit        | exclusive | 3.6`)
}

func TestCounterRates(t *testing.T) {
	run := twoRanks(t)
	for name, value := range map[string]float64{"cycles:u": 400, "PAPI_TOT_INS": 600, "PAPI_FP_OPS": 60, "PAPI_L1_DCA": 200, "PAPI_L1_DCM": 20, "PAPI_L2_DCM": 5} {
		run.Store(trial.Tree, trial.Exclusive, run.AddMetric(trial.Metric{Name: name})).Add(run.Threads()[0], 1, value)
	}
	addBuiltins(t, run, "ipc", "flops", "l1_miss_rate", "l2_miss_rate")
	formattest.CheckTable(t, run, `
		flat | 0 | solve | ipc          | exclusive | 1.5
		flat | 0 | solve | flops        | exclusive | 5
		flat | 0 | solve | l1_miss_rate | exclusive | 0.1
		flat | 0 | solve | l2_miss_rate | exclusive | 0.25
		flat | 1 | solve | ipc          | exclusive | absent`)
	_, err := cubepl.New(run, cubepl.Options{}).Builtin("l3_miss_rate")
	checkError(t, err, "needs a counter such as PAPI_L3_TCM")
}

func TestBuiltinsAgreeWithScalasca(t *testing.T) {
	for name, pairs := range map[string]map[string]string{
		"cube/btmz-summary-hierarchy": {
			"mpi_time": "mpi", "mpi_p2p_time": "mpi_point2point", "mpi_collective_time": "mpi_collective", "mpi_sync_time": "mpi_synchronization",
		},
		"cube/btmz-summary-derived": {"mpi_time": "mpi", "computation_time": "comp"},
		"cube/kripke-derived-aggr":  {"mpi_time": "in_mpi"},
	} {
		e := cubepl.New(openCase(t, name), cubepl.Options{})
		for ours, theirs := range pairs {
			if ratio, err := e.Eval("metric::" + ours + "() / metric::" + theirs + "()"); err != nil || !(math.Abs(ratio-1) < 1e-6) {
				t.Errorf("%s: %s / %s = %v, %v", name, ours, theirs, ratio, err)
			}
		}
	}
}

// This Scalasca also leaves out the time of starting a parallel region, which later ones count as computation.
func TestImbalanceAgreesWithScalasca(t *testing.T) {
	e := cubepl.New(openCase(t, "cube/btmz-summary-hierarchy"), cubepl.Options{})
	for ours, theirs := range map[string]string{"load_imbalance": "imbalance", "load_imbalance_bypass": "imbalance_below_bypass"} {
		if ratio, err := e.Eval("metric::" + ours + "() / metric::" + theirs + "()"); err != nil || !(math.Abs(ratio-1) < 0.01) {
			t.Errorf("%s / %s = %v, %v", ours, theirs, ratio, err)
		}
	}
}
