package format_test

import (
	"math"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// Calls that overlap count in full in a profile, but a trace gives each moment to one of them.
func TestTracesAddUpToTheirProfiles(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		if c.format != "otf2" && c.format != "chrome" && c.format != "paraver" && c.format != "nsys" && c.format != "rocprof" {
			return
		}
		tr, err := format.Open(c.paths()...)
		must(t, err)
		if !tr.HasTraces() {
			return
		}
		formattest.CheckTraces(t, tr)
		times, err := tr.Values(trial.Tree, trial.Exclusive, tr.TimeMetric())
		must(t, err)
		for _, th := range tr.Threads() {
			trace, err := tr.Trace(th)
			must(t, err)
			seconds := map[trial.ID]float64{}
			for i := 1; i < len(trace.Times); i++ {
				seconds[trace.Paths[i-1]] += float64(trace.Times[i]-trace.Times[i-1]) * 1e-9
			}
			row := times.Row(th)
			var all, off float64
			for i, path := range row.IDs {
				all, off = all+row.Values[i], off+math.Abs(row.Values[i]-seconds[path])
			}
			if len(trace.Times) > 0 && off > 0.01*all && th.Kind != trial.GPUStream {
				t.Errorf("the trace of thread %s is off by %g s of %g s", th.ID, off, all)
			}
		}
	})
}
