package stacks

import (
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestStacksAddUpToTheWhole(t *testing.T) {
	run := trialtest.Ring(t, 4, 1)
	s, err := Of(run, run.Metrics())
	if err != nil {
		t.Fatal(err)
	}
	row, total, deepest := s.Weights[0].Column.Row(run.Threads()[0]), 0.0, []string{}
	for i, stack := range row.IDs {
		total += s.Weights[0].Weight(row.Values[i])
		if frames := s.Frames(nil, stack); len(frames) > len(deepest) {
			deepest = nil
			for _, region := range frames {
				deepest = append(deepest, run.Region(region).Name)
			}
		}
	}
	if total != 14e9 || !slices.Equal(deepest, []string{trialtest.Hostile, "solve", "main"}) || !slices.Equal(s.Dropped, []string{"user events are left out"}) {
		t.Errorf("the stacks weigh %g ns, the deepest is %q, and %q is dropped", total, deepest, s.Dropped)
	}
}

func TestWhatDoesNotAddUpIsLeftOut(t *testing.T) {
	run := trial.New()
	th, solve, site := run.AddThread(trial.ThreadID{}), run.AddRegion("solve"), run.AppendRegion(trial.Region{Name: "a line of solve", Repeats: true})
	seconds, peak := run.AddMetric(trial.Metric{Name: "time"}), run.AddMetric(trial.Metric{Name: "peak", Rule: trial.Maximum})
	for _, metric := range run.Metrics() {
		run.Store(trial.Flat, trial.Exclusive, metric).Set(th, solve, 1)
	}
	s, err := Of(run, run.Metrics())
	if err != nil {
		t.Fatal(err)
	}
	if len(s.Weights) != 1 || s.Weights[0].Metric != seconds || !strings.Contains(strings.Join(s.Dropped, ""), "peak is left out") || s.Frames(nil, site) != nil {
		t.Errorf("got %+v, with the frames %v for a repeated region", s, s.Frames(nil, site))
	}
	if _, err := Of(run, []*trial.Metric{peak}); err == nil {
		t.Error("maxima make stacks")
	}
}
