package remap

import (
	"fmt"
	"testing"

	"github.com/stint/stint/trial"
)

// timedTrial has a node for each rank, read at start and ten seconds later.
func timedTrial(name string, start float64, ranks ...int) *trial.Trial {
	t, series := trial.New(), &trial.TimeSeries{Colours: map[string]string{"evol": name}}
	for _, rank := range ranks {
		t.AddThread(trial.ThreadID{Node: rank})
		series.Nodes = append(series.Nodes, &trial.Readings{Times: []float64{start, start + 10}, Tracks: []trial.Track{{Rank: rank, Name: name, Values: []float64{0, 1}}}})
	}
	t.SetTimeSeries(func() (*trial.TimeSeries, error) { return series, nil })
	return t
}

func TestTheTimeSeriesKeepsTheChosenRanks(t *testing.T) {
	a := timedTrial("a", 0, 0, 1)
	for want, parts := range map[string][]*Part{
		"a0 in a":       {firstThread(a)},
		"a0 a1 in a":    {whole(a)},
		"a0 b1 b2 in b": {whole(a), whole(timedTrial("b", 5, 1, 2))},
		"c1 in c":       {whole(a), whole(timedTrial("c", 3600, 1))},
	} {
		series, got := must(must(Assemble(parts...)).TimeSeries()), ""
		for _, node := range series.Nodes {
			for _, track := range node.Tracks {
				got += fmt.Sprint(track.Name, track.Rank, " ")
			}
		}
		if got += "in " + series.Colours["evol"]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
