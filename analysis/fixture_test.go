package analysis_test

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/stint/stint/trial"
)

// A run is a trial with a full tree under the program "app".
type run struct{ *trial.Trial }

func newRun() run {
	t := trial.New()
	t.Name, t.Shape = "app", trial.FullTree
	t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	t.Region(t.AddRegion("app")).Program = true
	return run{t}
}

// ranks calls fill for the first thread of each rank.
func ranks(count int, fill func(r run, th *trial.Thread, rank float64)) *trial.Trial {
	r := newRun()
	for rank := range count {
		fill(r, r.AddThread(trial.ThreadID{Node: rank}), float64(rank))
	}
	if err := r.Finish(); err != nil {
		panic(err)
	}
	return r.Trial
}

// path adds "a/b" under the program.
func (r run) path(names string) trial.ID {
	id := r.AddPath(trial.None, 0)
	for name := range strings.FieldsFuncSeq(names, func(c rune) bool { return c == '/' }) {
		id = r.AddPath(id, r.AddRegion(name))
	}
	return id
}

// spend with no calls adds a sampled frame.
func (r run) spend(th *trial.Thread, path string, seconds, calls float64) {
	r.Store(trial.Tree, trial.Exclusive, r.TimeMetric()).Add(th, r.path(path), seconds)
	if calls > 0 {
		r.Store(trial.Tree, trial.Calls, nil).Add(th, r.path(path), calls)
	}
}

func (r run) count(th *trial.Thread, path, metric string, value float64) {
	r.Store(trial.Tree, trial.Exclusive, r.AddMetric(trial.Metric{Name: metric, Unit: trial.Count})).Add(th, r.path(path), value)
}

func when(condition bool, then, otherwise float64) float64 {
	if condition {
		return then
	}
	return otherwise
}

// must also checks that a result can be printed as JSON, which refuses NaN.
func must[T any](result T, err error) T {
	if _, isTrial := any(result).(*trial.Trial); err == nil && !isTrial {
		_, err = json.Marshal(result)
	}
	if err != nil {
		panic(err)
	}
	return result
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*math.Abs(want)+1e-13) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func says(t *testing.T, lines []string, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(lines, "\n"), want) {
		t.Errorf("no %q in %q", want, lines)
	}
}
