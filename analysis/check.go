package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stint/stint/internal/align"
	"github.com/stint/stint/internal/prose"
	"github.com/stint/stint/internal/ranktest"
	"github.com/stint/stint/trial"
)

// WholeRun stands for the run's total, in the place of a region's name.
const WholeRun = "(whole run)"

// CheckOptions are the choices of [Check]. Each zero value is the default.
type CheckOptions struct {
	Metric string
	// Alpha is the chance of a false alarm in one Check, over all regions. The default is 0.05.
	Alpha float64
	// LeastEffect is the smallest relative change that counts. The default is 0.05.
	LeastEffect float64
	Budgets     []Budget
}

// A Budget limits a region's mean inclusive value in the median run of the candidate.
type Budget struct {
	Event string  `json:"event"` // a region, with or without its signature, or WholeRun
	Limit float64 `json:"limit"` // in the metric's unit
	Share bool    `json:"share"` // the limit is a share of the run instead, from 0 to 1
}

// A Verdict is the result of a [Check].
type Verdict struct {
	// Result is fail if something regressed or is over budget, inconclusive if there
	// were too few runs to tell, and otherwise pass.
	Result        string     `json:"result"`
	Metric        string     `json:"metric"`
	Unit          trial.Unit `json:"unit"`
	BaselineRuns  int        `json:"baseline_runs"`
	CandidateRuns int        `json:"candidate_runs"`
	Alpha         float64    `json:"alpha"`
	LeastEffect   float64    `json:"least_effect"`

	Tests   []Test     `json:"tests"` // the whole run, then the largest change first
	Budgets []Spending `json:"budgets"`
	Missing []string   `json:"missing"`
}

// A Test compares one region's mean exclusive value over the runs.
type Test struct {
	Event     string  `json:"event"`
	Result    string  `json:"result"`   // regressed, improved or unchanged
	Baseline  float64 `json:"baseline"` // the median run's
	Candidate float64 `json:"candidate"`
	P         float64 `json:"p"` // one-sided, and corrected for the number of tests
}

// A Spending sets a budget against what the candidate spent.
type Spending struct {
	Budget
	Spent    float64 `json:"spent"`
	Exceeded bool    `json:"exceeded"`
}

// Check decides from repeated runs whether a candidate is worse than a baseline. Each
// region gets a Mann-Whitney test. Holm's method, weighted by the regions' shares,
// keeps the chance of any false alarm below Alpha. Without a baseline it checks the
// budgets alone.
func Check(baseline, candidate []*trial.Trial, o CheckOptions) (*Verdict, error) {
	v := &Verdict{
		Result: "pass", BaselineRuns: len(baseline), CandidateRuns: len(candidate),
		Alpha: cmp.Or(o.Alpha, 0.05), LeastEffect: cmp.Or(o.LeastEffect, 0.05), Tests: []Test{}, Budgets: []Spending{}, Missing: []string{},
	}
	switch {
	case len(candidate) == 0 || len(baseline)+len(o.Budgets) == 0:
		return nil, errors.New("a check needs runs of a candidate, and runs of a baseline or budgets")
	case !(v.Alpha > 0 && v.Alpha < 1 && v.LeastEffect > 0):
		return nil, errors.New("alpha must lie between 0 and 1, and the least effect above 0")
	}
	trials := slices.Concat(baseline, candidate)
	metrics, err := commonMetric(trials, o.Metric)
	if err != nil {
		return nil, err
	}
	v.Metric, v.Unit = metrics[len(baseline)].Name, metrics[0].Unit
	runs, err := tabulate(trials, metrics)
	if err != nil {
		return nil, err
	}
	if len(baseline) > 0 {
		v.test(runs)
	}
	for _, budget := range o.Budgets {
		spent, err := runs.spent(budget, len(baseline))
		if err != nil {
			return nil, err
		}
		v.Budgets = append(v.Budgets, Spending{budget, spent, spent > budget.Limit})
	}
	if slices.ContainsFunc(v.Tests, func(t Test) bool { return t.Result == "regressed" }) ||
		slices.ContainsFunc(v.Budgets, func(s Spending) bool { return s.Exceeded }) {
		v.Result = "fail"
	}
	return v, nil
}

func (v *Verdict) test(runs *series) {
	// The whole run has a third of the weight, which four runs a side can reach.
	const leastShare, wholeWeight = 0.001, 0.5
	names := []string{WholeRun}
	samples := []ranktest.Sample{{A: runs.totals[:v.BaselineRuns], B: runs.totals[v.BaselineRuns:], Weight: wholeWeight}}
	for row, share := range runs.shares() {
		if values := runs.values[row]; share >= leastShare {
			names = append(names, runs.rows.Name(row))
			samples = append(samples, ranktest.Sample{A: values[:v.BaselineRuns], B: values[v.BaselineRuns:], Weight: share})
		}
	}
	untested, untestedShare := 0, 0.0
	for i, outcome := range ranktest.Family(samples, v.Alpha) {
		if !outcome.Tested {
			untested, untestedShare = untested+1, untestedShare+samples[i].Weight
			continue
		}
		t := Test{names[i], "unchanged", outcome.MedianA, outcome.MedianB, outcome.P}
		if change := t.Candidate - t.Baseline; t.P < v.Alpha && change != 0 && math.Abs(change) >= v.LeastEffect*math.Abs(t.Baseline) {
			t.Result = map[bool]string{true: "regressed", false: "improved"}[change > 0]
		}
		v.Tests = append(v.Tests, t)
	}
	have := fmt.Sprintf("%d of the baseline and %d of the candidate", v.BaselineRuns, v.CandidateRuns)
	if least := ranktest.RunsFor(v.Alpha / 3); ranktest.LeastP(v.BaselineRuns, v.CandidateRuns) >= v.Alpha/3 {
		v.Result, v.Tests = "inconclusive", []Test{}
		v.Missing = append(v.Missing, fmt.Sprintf("Too few runs to tell a change from noise: %s. Take at least %d of each, and better 10.", have, least))
		return
	}
	if untested > 0 {
		v.Missing = append(v.Missing, fmt.Sprintf("Too few runs to test the smaller regions: %s with %s of the whole count only toward the whole run. More runs would test them.",
			prose.Counted(untested, "region"), prose.Percent(untestedShare)))
	}
	size := func(t Test) float64 {
		if t.Event == WholeRun {
			return math.Inf(1)
		}
		return math.Abs(t.Candidate - t.Baseline)
	}
	slices.SortStableFunc(v.Tests, func(a, b Test) int { return cmp.Compare(size(b), size(a)) })
}

// spent returns the median over the runs from first on.
func (s *series) spent(budget Budget, first int) (float64, error) {
	var spent []float64
	found := budget.Event == WholeRun
	for i, t := range s.trials {
		column, err := t.Values(trial.Flat, trial.Inclusive, s.metrics[i])
		if err == nil && column.Empty() {
			column, err = ownValues(t, s.metrics[i])
		}
		if err != nil {
			return 0, err
		}
		value, whole, means := 0.0, s.wholes[i], column.Mean(len(t.Threads())*ranksInThread(t, s.metrics[i]))
		for id := range trial.ID(t.Len(trial.Flat)) {
			if name := t.Region(id).Name; name == budget.Event || align.WithoutLocation(name) == budget.Event || align.BareName(name) == budget.Event {
				mean, _ := means.At(id)
				value, found = value+mean, true
			}
		}
		if budget.Event == WholeRun {
			value, whole = s.totals[i], s.totals[i]
		}
		if budget.Share && whole > 0 {
			value /= whole
		}
		if i >= first {
			spent = append(spent, value)
		}
	}
	if !found {
		return 0, fmt.Errorf("there is a budget for %q, but no run has such a region; spell it as the report does", budget.Event)
	}
	return ranktest.Median(spent), nil
}
