package tables

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/internal/profile/tags"
	"github.com/stint/stint/trial"
)

// sample has two threads of rank 0 and one of rank 3, and only rank 3 calls solve.
func sample(t *testing.T) *trial.Trial {
	p := trial.New()
	p.Name, p.Format, p.Shape = "run1", "stint", trial.FullTree
	p.Metadata = map[string]string{"Executable": "/opt/bin/heat -n 4", "Start Time": "2026-03-01T14:30:00Z"}
	main := p.AddPath(trial.None, p.AddRegion("main"))
	solve := p.AddPath(main, p.AddRegion("solve\x00"))
	column := p.Store(trial.Tree, trial.Exclusive, p.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds}))
	for i, id := range []trial.ThreadID{{}, {Thread: 1}, {Node: 3}} {
		column.Add(p.AddThread(id), main, float64(i+1))
	}
	column.Add(p.Threads()[2], solve, 6)
	if err := p.Finish(); err != nil {
		t.Fatal(err)
	}
	return p
}

func addLinesAndSeries(p *trial.Trial) {
	lines := &trial.Lines{}
	lines.Seconds.Add(p.Threads()[0], lines.Add(trial.Line{Path: 0, Function: "main", File: "a.c", Number: 4}), 1)
	lines.Seconds.Add(p.Threads()[2], lines.Add(trial.Line{Path: 1, Function: "dot", File: "a.h", Number: 9}), 5)
	p.SetLines(func() (*trial.Lines, error) { return lines, nil })
	p.SetTimeSeries(func() (*trial.TimeSeries, error) {
		return &trial.TimeSeries{Nodes: []*trial.Readings{
			{Times: []float64{101, 103}, Tracks: []trial.Track{{Rank: 0, Kind: "mpi", Values: []float64{0, 0.5}}}},
			{Times: []float64{100, 102}, Tracks: []trial.Track{{Rank: 3, Kind: "own", Name: "flops", Values: []float64{0, 8}}}},
		}}, nil
	})
}

func describe(t *testing.T, p *trial.Trial) catalog.Entry {
	e, err := Describe(p, time.Time{})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func checkRows(t *testing.T, p *trial.Trial, table *Table, match Match, want ...string) {
	t.Helper()
	var got []string
	for row, err := range Of(p, describe(t, p)).Rows(table, match) {
		if err != nil || len(row) != len(table.Columns) {
			t.Fatalf("%s has the row %v, %v", table.Name, row, err)
		}
		got = append(got, fmt.Sprint(row))
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s with %v has\n%q, want\n%q", table.Name, match, got, want)
	}
}

func TestAnEntryComesFromTheMetadata(t *testing.T) {
	if got := TrialRow(describe(t, sample(t))); fmt.Sprint(got[:9]) != "[heat default run1 stint 2026-03-01T14:30:00.000Z 1 2 3 9]" {
		t.Errorf("got %v", got)
	}
}

func TestRowsOfThreads(t *testing.T) {
	p := sample(t)
	addLinesAndSeries(p)
	checkRows(t, p, ThreadPaths, Match{rankColumn: int64(3)}, "[3.0.0 3 main TIME 3 9 <nil> <nil>]", "[3.0.0 3 main => solve\uFFFD TIME 6 6 <nil> <nil>]")
	checkRows(t, p, ThreadRegions, Match{threadColumn: "0.0.1"}, "[0.0.1 0 main TIME 2 2 <nil> <nil>]")
	checkRows(t, p, ThreadRegions, Match{rankColumn: int64(1)})
	checkRows(t, p, ThreadLines, nil, "[0.0.0 0 main main a.c 4 1]", "[3.0.0 3 main => solve\uFFFD dot a.h 9 5]")
	checkRows(t, p, ThreadLines, Match{rankColumn: int64(0)}, "[0.0.0 0 main main a.c 4 1]")
	checkRows(t, p, TimeSeries, nil, "[0 mpi <nil> 1 0]", "[0 mpi <nil> 3 0.5]", "[3 own flops 0 0]", "[3 own flops 2 8]")
	checkRows(t, p, TimeSeries, Match{0: int64(3)}, "[3 own flops 0 0]", "[3 own flops 2 8]")
}

func TestSummedLinesHaveNoThread(t *testing.T) {
	p, lines := sample(t), &trial.Lines{}
	lines.Summed = &trial.Row{IDs: []trial.ID{lines.Add(trial.Line{Path: trial.None, Function: "dot", File: "a.h", Number: 9})}, Values: []float64{5}}
	p.SetLines(func() (*trial.Lines, error) { return lines, nil })
	checkRows(t, p, ThreadLines, nil, "[<nil> <nil> <nil> dot a.h 9 5]")
}

func TestAFingerprintFollowsWhatTheFirstReleaseKnewOfARun(t *testing.T) {
	want := describe(t, sample(t)).Fingerprint
	for name, c := range map[string]struct {
		change func(*trial.Trial)
		same   bool
	}{
		"a name":                  {func(p *trial.Trial) { p.Name = "other" }, true},
		"a tag":                   {func(p *trial.Trial) { tags.Set(p, map[string]string{"size": "small"}) }, true},
		"lines and a time series": {addLinesAndSeries, true},
		"typed fields":            {func(p *trial.Trial) { p.Threads()[0].Host, p.Region(0).Class.Activity = "b", trial.Waiting }, true},
		"metadata":                {func(p *trial.Trial) { p.Metadata["pid"] = "7" }, false},
		"a value": {func(p *trial.Trial) {
			p.Store(trial.Tree, trial.Exclusive, p.TimeMetric()).Add(p.Threads()[1], 0, 1e-9)
		}, false},
	} {
		p := sample(t)
		if c.change(p); (describe(t, p).Fingerprint == want) != c.same {
			t.Errorf("with %s, the fingerprint should be the same: %v", name, c.same)
		}
	}
}

func TestEvents(t *testing.T) {
	p := sample(t)
	for _, table := range []*Table{ThreadTimeline, ThreadCalls, ThreadMessages} {
		checkRows(t, p, table, nil)
	}
	p.SetTimelines(func(*trial.Thread) (*trial.Timeline, error) {
		return &trial.Timeline{Edges: []float64{0, 2, 6}, Shares: []trial.Share{{Bin: 1, Seconds: 3, Calls: 5}}}, nil
	})
	p.SetTraces(func(th *trial.Thread) (*trial.Trace, error) {
		e := trial.Exchange{Kind: trial.SendOperation, Step: 1, Peer: 3, Tag: 7, Bytes: 80, Posts: true, Completes: true}
		if th.ID.Node == 3 {
			e.Kind, e.Peer = trial.ReceiveOperation, 0
		} else if th.ID.Thread == 1 {
			return nil, nil
		}
		return &trial.Trace{Times: []int64{1e9, 2e9, 5e9}, Paths: []trial.ID{0, 1, trial.None}, Exchanges: []trial.Exchange{e}}, nil
	})
	rank3 := Match{rankColumn: int64(3)}
	checkRows(t, p, ThreadTimeline, rank3, "[3.0.0 3 main main 2 4 3 5]")
	checkRows(t, p, ThreadCalls, rank3, "[3.0.0 3 main main 0 0 1 1 4]", "[3.0.0 3 main => solve\uFFFD solve\uFFFD 1 0 2 3 3]")
	var message any
	for row := range Of(p, describe(t, p)).Rows(ThreadMessages, rank3) {
		message = row[5]
	}
	checkRows(t, p, ThreadMessages, nil,
		fmt.Sprintf("[0.0.0 0 main => solve\uFFFD solve\uFFFD send %d 3 7 0 80 1 1 2 3]", message),
		fmt.Sprintf("[3.0.0 3 main => solve\uFFFD solve\uFFFD receive %d 0 7 0 80 1 1 2 3]", message))
}
