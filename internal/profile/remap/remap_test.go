package remap

import (
	"testing"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

type threads = map[string]trialtest.Seconds

func all(t *trial.Trial) *Part { return &Part{Trial: t, Only: t.Threads(), Metrics: t.Metrics()} }

func assemble(t *testing.T, parts ...*Part) *trial.Trial {
	t.Helper()
	assembled, err := Assemble(parts...)
	if err != nil {
		t.Fatal(err)
	}
	return assembled
}

// expect takes -1 for a value that is absent.
func expect(t *testing.T, run *trial.Trial, kind trial.Kind, rank int, want map[string]float64) {
	t.Helper()
	for event, seconds := range want {
		if got, ok := run.Value(kind, trial.ThreadID{Node: rank}, event, "TIME"); ok != (seconds >= 0) || ok && got != seconds {
			t.Errorf("rank %d: %s has %g s (%v), want %g", rank, event, got, ok, seconds)
		}
	}
}

func TestAPhaseGathersItsCallsFromEveryCaller(t *testing.T) {
	run := trialtest.Tree(t, threads{"0": {"a/step": 1, "a/step/solve": 2, "b/step/solve": 4, "solve": 8}})
	run.Threads()[0].Host = "n1"
	phase, err := UnderPhase(run, "step")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, phase, trial.Inclusive, 0, map[string]float64{"step": 7, "step => solve": 6, "solve": 6, "a": -1})
	if !phase.Region(phase.AddRegion("step")).Program || phase.Region(0).Program || !run.Region(0).Program || phase.Threads()[0].Host != "n1" {
		t.Error("step must be the program of the phase alone, whose thread keeps its host")
	}
	if _, err := UnderPhase(trial.New(), "step"); err == nil {
		t.Error("a flat profile has a phase")
	}
}

func TestPairsOfCallsDoNotTellWhatRanUnderAFunction(t *testing.T) {
	pairs := CallPairs(trialtest.Tree(t, threads{"0": {"step": 1, "step/solve": 2, "step/solve/kernel": 4}}))
	if _, err := UnderPhase(pairs, "step"); err == nil {
		t.Error("step is a phase, which would lack its kernel")
	}
}

func TestAPhaseLacksTheTotalsOfTheWholeRun(t *testing.T) {
	run := trialtest.Tree(t, threads{"0": {"step": 1, "solve": 8}})
	run.Metadata[wellknown.WallTimeKey] = "9"
	run.Threads()[0].SetMetadata(wellknown.CoreWaitTimeKey, "4")
	run.AddMetric(trial.Metric{Name: "MPI", Parent: run.TimeMetric()})
	phase := must(UnderPhase(run, "step"))
	if len(phase.Metadata)+len(phase.Threads()[0].Metadata) > 0 {
		t.Errorf("the phase has %v and %v", phase.Metadata, phase.Threads()[0].Metadata)
	}
	if len(run.Metadata) == 0 || len(run.Threads()[0].Metadata) == 0 {
		t.Error("the run lost its own")
	}
	if phase.Metric("MPI").Parent != phase.TimeMetric() {
		t.Error("a metric's parent is not one of the phase's metrics")
	}
}

func TestTheLaterPartsValuesHold(t *testing.T) {
	first := trialtest.Tree(t, threads{"0": {"setup": 1, "solve": 2}})
	second := trialtest.Tree(t, threads{"0": {"solve": 4}, "1": {"write": 8}})
	merged := assemble(t, all(first), all(second))
	expect(t, merged, trial.Inclusive, 0, map[string]float64{"app": 5, "setup": 1, "solve": 4, "write": -1})
	expect(t, merged, trial.Inclusive, 1, map[string]float64{"app": 8, "app => write": 8})

	second.TimeMetric().Unit = trial.Bytes
	if _, err := Assemble(all(first), all(second)); err == nil {
		t.Error("seconds and bytes were merged")
	}
}

func TestKeptRegionsKeepTheirPaths(t *testing.T) {
	part := all(trialtest.Tree(t, threads{"0": {"a": 1, "a/solve": 2, "b": 4}}))
	part.Keep = func(name string) bool { return name == "solve" }
	kept := assemble(t, part)
	expect(t, kept, trial.Exclusive, 0, map[string]float64{"solve": 2, "app => a => solve": 2, "app => a": -1, "b": -1})
	if kept.Shape != trial.CutPaths {
		t.Errorf("the shape is %d", kept.Shape)
	}
}

func TestThreadsKeepWhatTheyAre(t *testing.T) {
	first := trialtest.Tree(t, threads{"0": {"setup": 1}, "0.0.1": {"work": 1}})
	first.Threads()[0].Metadata = map[string]string{"Hostname": "a", "Merged Threads": "1"}
	worker := all(first)
	worker.Only = worker.Only[1:]

	second := trialtest.Tree(t, threads{"1": {"MPI_Recv": 1}})
	second.Threads()[0].Host, second.Absences = "b", []trial.Absence{{Host: "c"}}
	trialtest.Stop(t, second, "1", trialtest.Signal(11), "MPI_Recv", 3)

	merged := assemble(t, worker, all(second))
	if th := merged.Threads()[0]; th.Host != "a" || th.Kind != trial.MergedThreads || *th.Parent != (trial.ThreadID{}) {
		t.Errorf("without its process's first thread, the worker is %+v", th)
	}
	th := merged.Threads()[1]
	if th.Host != "b" || th.Halt.Cause != trialtest.Signal(11) || merged.RowName(trial.Tree, th.Halt.Path) != "app => MPI_Recv" {
		t.Errorf("rank 1 is %+v, with the halt %+v", th, th.Halt)
	}
	if !merged.Incomplete || len(merged.Absences) != 1 {
		t.Errorf("the absences are %+v", merged.Absences)
	}
}
