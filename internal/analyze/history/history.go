// Package history holds one region's values over a series of runs, and says where they changed.
package history

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/analyze/changepoint"
	"github.com/stint/stint/internal/analyze/ranktest"
	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/trial"
)

// A History marshals to what `stint db history --json` prints.
type History struct {
	Region  string     `json:"region"`
	Metric  string     `json:"metric"`
	Unit    trial.Unit `json:"unit"`
	Kind    string     `json:"kind"` // exclusive or inclusive
	Runs    []Run      `json:"runs"` // oldest first
	Changes []Change   `json:"changes"`
	Notes   []string   `json:"notes"`
}

// A Run is one trial's mean over threads.
type Run struct {
	catalog.Entry
	Value float64 `json:"value"`
	// Outlier marks a run that is far from those on either side.
	Outlier bool `json:"outlier"`
}

// A Change is a step from one level to another. A level is the median of its runs.
type Change struct {
	Trial    int64   `json:"trial"`    // the first at the new level
	Previous int64   `json:"previous"` // the last at the old one
	Before   float64 `json:"before"`
	After    float64 `json:"after"`
}

// Measure says what the values are.
func (h *History) Measure() string {
	if h.Region == analysis.WholeRun {
		return "run time"
	}
	return "mean " + h.Kind + " " + h.Metric
}

// Levels returns for each run's ID the median of the runs between the changes on either side of it. It is nil if there is no change.
func (h *History) Levels() map[int64]float64 {
	if len(h.Changes) == 0 {
		return nil
	}
	levels := map[int64]float64{}
	for _, c := range h.Changes {
		levels[c.Trial] = c.After
	}
	level := h.Changes[0].Before
	for _, r := range h.Runs {
		if after, changes := levels[r.ID]; changes {
			level = after
		}
		levels[r.ID] = level
	}
	return levels
}

// Index returns the place of a trial among the runs.
func (h *History) Index(id int64) int {
	return slices.IndexFunc(h.Runs, func(r Run) bool { return r.ID == id })
}

// CanTell reports whether there are enough complete runs to tell a change from noise.
func (h *History) CanTell() bool {
	return len(slices.DeleteFunc(slices.Clone(h.Runs), func(r Run) bool { return !r.Complete })) >= changepoint.MinValues
}

// FindChanges fills in all that follows from the runs. One that did not finish would
// pass as a fast one, and so does not count.
func (h *History) FindChanges() {
	var counted []*Run
	var values []float64
	for i := range h.Runs {
		if run := &h.Runs[i]; run.Complete {
			counted, values = append(counted, run), append(values, run.Value)
		}
	}
	steps, outliers := changepoint.Find(values)
	for _, i := range outliers {
		counted[i].Outlier = true
	}
	h.Changes = []Change{}
	bounds := slices.Concat([]int{0}, steps, []int{len(values)})
	for i, at := range steps {
		h.Changes = append(h.Changes, Change{counted[at].ID, counted[at-1].ID, ranktest.Median(values[bounds[i]:at]), ranktest.Median(values[at:bounds[i+2]])})
	}
	h.Notes = h.mixtures()
	const largeStep = 0.2 // as in stint check
	if step := changepoint.MinStep(values); len(steps) == 0 && step > largeStep {
		h.Notes = append(h.Notes, fmt.Sprintf("The runs do not rule out a change: their noise could hide a step of %.0f%%.", 100*step))
	}
	for i, at := range steps {
		if c := h.Changes[i]; h.Unit == trial.Seconds && c.After > c.Before && runGrowth(counted[bounds[i]:at], counted[at:bounds[i+2]]) < (c.After-c.Before)/4 {
			h.Notes = append(h.Notes, fmt.Sprintf("The whole run did not get slower with the rise at db:%d, so the time may only have moved from other regions.", c.Trial))
		}
	}
	if !h.CanTell() {
		h.Notes = append(h.Notes, fmt.Sprintf("It takes at least %d complete runs to tell a change from noise.", changepoint.MinValues))
	} else if counted[len(counted)-1].Outlier {
		h.Notes = append(h.Notes, "The last run is far from those before it. One more will tell a change from an outlier.")
	}
}

// runGrowth returns how much longer the median run took after a step, or NaN if that is not known.
func runGrowth(before, after []*Run) float64 {
	median := func(runs []*Run) float64 {
		var seconds []float64
		for _, run := range runs {
			if run.Seconds == nil {
				return math.NaN()
			}
			seconds = append(seconds, *run.Seconds)
		}
		return ranktest.Median(seconds)
	}
	return median(after) - median(before)
}

// mixtures warns of runs that are not of one series.
func (h *History) mixtures() []string {
	const maxNamed = 4
	notes := []string{}
	for _, kind := range []struct {
		plural, key string
		of          func(Run) any
	}{
		{"applications", "app", func(r Run) any { return r.Application }},
		{"experiments", "experiment", func(r Run) any { return r.Experiment }},
		{"formats", "format", func(r Run) any { return r.Format }},
		{"numbers of ranks", "ranks", func(r Run) any { return r.Ranks }},
	} {
		seen := map[string]bool{}
		for _, run := range h.Runs {
			seen[fmt.Sprintf("%s=%v", kind.key, kind.of(run))] = true
		}
		if terms := slices.Sorted(maps.Keys(seen)); len(terms) > 1 {
			notes = append(notes, fmt.Sprintf("The runs are of %d %s. To follow one, add a filter such as %s.", len(terms), kind.plural, strings.Join(terms[:min(len(terms), maxNamed)], " or ")))
		}
	}
	return notes
}
