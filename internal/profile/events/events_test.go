package events_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stint/stint/internal/profile/events"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

type example struct {
	*trial.Trial
	main, solve, io, dot trial.ID
}

func newExample(t *testing.T) example {
	t.Helper()
	run := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"": 1}})
	path := func(name string) trial.ID { return trialtest.Path(run, name) }
	return example{run, path(""), path("solve"), path("io"), path("solve/dot")}
}

func checkCalls(t *testing.T, run *trial.Trial, wantLaidOut bool, want ...string) {
	t.Helper()
	source, err := events.NewSource(run)
	if err != nil {
		t.Fatal(err)
	}
	trace, laidOut, err := source.Steps(run.Threads()[0])
	if err != nil || laidOut != wantLaidOut {
		t.Fatalf("laid out: %v, with the error %v", laidOut, err)
	}
	var got []string
	for _, c := range source.Calls(trace) {
		got = append(got, fmt.Sprintf("%s at depth %d, %d-%d, %d inner", run.Region(run.Path(c.Path).Region).Name, c.Depth, c.Begin, c.End, c.Inner))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the calls %q, want %q", got, want)
	}
}

func TestAStepMayLeaveAndEnterSeveralRegions(t *testing.T) {
	e := newExample(t)
	e.SetTraces(func(*trial.Thread) (*trial.Trace, error) {
		return &trial.Trace{Times: []int64{1, 2, 2, 4, 7}, Paths: []trial.ID{e.dot, e.solve, e.dot, e.io, trial.None}}, nil
	})
	checkCalls(t, e.Trial, false, "app at depth 0, 1-7, 6 inner", "solve at depth 1, 1-4, 3 inner",
		"dot at depth 2, 1-2, 0 inner", "dot at depth 2, 2-4, 0 inner", "io at depth 1, 4-7, 0 inner")
}

// The first bin is full, the second has twice its time as merged threads do, and the third is half empty.
func TestATimelineIsLaidOutInTheOrderOfTheTree(t *testing.T) {
	e := newExample(t)
	e.SetTimelines(func(*trial.Thread) (*trial.Timeline, error) {
		return &trial.Timeline{Edges: []float64{0, 100e-9, 200e-9, 300e-9}, Shares: []trial.Share{
			{Bin: 0, Path: e.io, Seconds: 50e-9}, {Bin: 0, Path: e.dot, Seconds: 30e-9}, {Bin: 0, Path: e.solve, Seconds: 20e-9},
			{Bin: 1, Path: e.io, Seconds: 200e-9},
			{Bin: 2, Path: e.main, Seconds: 50e-9},
		}}, nil
	})
	checkCalls(t, e.Trial, true, "app at depth 0, 0-250, 200 inner", "solve at depth 1, 0-50, 30 inner", "dot at depth 2, 20-50, 0 inner", "io at depth 1, 50-200, 0 inner")
}

func TestTotalsHaveNoEvents(t *testing.T) {
	if _, err := events.NewSource(newExample(t).Trial); !errors.Is(err, timeline.ErrNone) {
		t.Errorf("got %v", err)
	}
}
