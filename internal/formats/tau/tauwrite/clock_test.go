package tauwrite_test

import (
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

func TestCPUTimeDoesNotBecomeWallTime(t *testing.T) {
	for tool, name := range map[string]string{"pprof": "cpu", "gprof": "time"} {
		run := trial.New()
		run.Format = tool
		run.Store(trial.Flat, trial.Exclusive, run.AddMetric(trial.Metric{Name: name, Unit: trial.Seconds})).Add(run.AddThread(trial.ThreadID{}), run.AddRegion("solve"), 1)
		folder := t.TempDir()
		if _, err := format.Write(run, "tau", folder); err != nil {
			t.Fatal(err)
		}
		if back, err := format.Open(folder); err != nil || back.TimeMetric().Name != "CPU_TIME" {
			t.Errorf("%s of %s comes back as %+v, %v", name, tool, back.TimeMetric(), err)
		}
	}
}
