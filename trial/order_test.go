package trial_test

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestASumDoesNotDependOnTheOrderOfAdding(t *testing.T) {
	values := []float64{0.1, 0.2, 0.3}
	for _, ranks := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 2, 0}} {
		profile := trial.New()
		profile.Shape = trial.FullTree
		metric, root := profile.AddMetric(trial.Metric{Name: "TIME"}), profile.AppendPath(trial.None, profile.AddRegion("main"))
		for _, rank := range ranks {
			profile.Store(trial.Tree, trial.Exclusive, metric).Add(profile.AddThread(trial.ThreadID{Node: rank}), root, values[rank])
		}
		for _, view := range []trial.View{trial.Tree, trial.Flat} { // stored, and derived
			column, err := profile.Values(view, trial.Exclusive, metric)
			if err != nil {
				t.Fatal(err)
			}
			if got, want := column.Total().Values[0], values[0]+values[1]+values[2]; got != want {
				t.Errorf("ranks added as %v sum to %v, want %v", ranks, got, want)
			}
		}
	}
}
