package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/stint/stint/trial"
)

// These stand in the place of a region's name.
const (
	// WholeRun is the run's total.
	WholeRun = "(whole run)"
	// Waiting is all MPI and OpenSHMEM calls, and all waiting for other threads or a device.
	Waiting = "(MPI and waiting)"
	// AllMPI is all MPI and OpenSHMEM calls, in a budget.
	AllMPI = "(MPI)"
)

// CheckOptions are the choices of [Check]. Each zero value is the default.
type CheckOptions struct {
	Metric string
	// Alpha is the chance of a false alarm in one Check, over all regions. The default is 0.05.
	Alpha float64
	// LeastEffect is the smallest relative change that counts. The default is 0.05.
	LeastEffect float64
	// LargeEffect is the relative change of the whole run that the runs must rule out for
	// a pass. The default is 0.2, or twice LeastEffect if that is more.
	LargeEffect float64
	Budgets     []Budget
}

// A Verdict is the result of a [Check].
type Verdict struct {
	// Result is fail if something regressed or is over budget, pass if the runs rule
	// out a large regression, and otherwise inconclusive.
	Result        string     `json:"result"`
	Metric        string     `json:"metric"`
	Unit          trial.Unit `json:"unit"`
	BaselineRuns  int        `json:"baseline_runs"`
	CandidateRuns int        `json:"candidate_runs"`
	Alpha         float64    `json:"alpha"`
	LeastEffect   float64    `json:"least_effect"`
	LargeEffect   float64    `json:"large_effect"`
	RunsNeeded    int        `json:"runs_needed,omitempty"` // an estimate for each side, if the result is inconclusive

	Tests   []Test     `json:"tests"` // the whole run, then the largest change first
	Budgets []Spending `json:"budgets"`
	Missing []string   `json:"missing"`
}

// A Test compares one region's mean exclusive value over the runs.
type Test struct {
	Event string `json:"event"`
	// Result is regressed, improved or unchanged; moved if the region grew at no cost
	// to the run; or unclear if the runs neither show a regression nor rule one out.
	Result    string  `json:"result"`
	Baseline  float64 `json:"baseline"` // the median run's
	Candidate float64 `json:"candidate"`
	// Low and High bound the relative change, with a confidence of 1 − Alpha. They
	// are nil where there is no bound, as for a region that the baseline lacks.
	Low  *float64 `json:"low"`
	High *float64 `json:"high"`
	P    float64  `json:"p"` // one-sided, and corrected for the number of tests
}

// Check decides from repeated runs whether a candidate is worse than a baseline. Each
// region gets a Mann-Whitney test. Holm's method, weighted by the regions' shares,
// keeps the chance of any false alarm below Alpha. Time that only moved between regions
// is no regression. Without a baseline it checks the budgets alone. A run that did not
// finish is an error, since it would pass as a fast one.
func Check(baseline, candidate []*trial.Trial, o CheckOptions) (*Verdict, error) {
	v := &Verdict{
		Result: "pass", BaselineRuns: len(baseline), CandidateRuns: len(candidate),
		Alpha: cmp.Or(o.Alpha, 0.05), LeastEffect: cmp.Or(o.LeastEffect, 0.05), Tests: []Test{}, Budgets: []Spending{},
	}
	v.LargeEffect = cmp.Or(o.LargeEffect, max(0.2, 2*v.LeastEffect))
	switch {
	case len(candidate) == 0 || len(baseline)+len(o.Budgets) == 0:
		return nil, errors.New("a check needs runs of a candidate, and runs of a baseline or budgets")
	case !(v.Alpha > 0 && v.Alpha < 1 && v.LeastEffect > 0):
		return nil, errors.New("alpha must lie between 0 and 1, and the least effect above 0")
	case !(v.LargeEffect >= v.LeastEffect):
		return nil, errors.New("the large effect must not be below the least effect")
	}
	trials := slices.Concat(baseline, candidate)
	for _, t := range trials {
		switch {
		case t.Incomplete:
			return nil, fmt.Errorf("%s did not finish, so its times say nothing of speed; run it again, or leave it out", nameOf(t))
		case len(baseline) > 0 && stoppedByClock(t):
			return nil, fmt.Errorf("%s was recorded for a fixed time, so its times say nothing of speed; run it again without --duration", nameOf(t))
		}
	}
	runs, err := tabulateForCheck(trials, o.Metric)
	if err != nil {
		return nil, err
	}
	v.Metric, v.Unit, v.Missing = runs.metrics[len(baseline)].Name, runs.metrics[0].Unit, runs.notes
	if len(baseline) > 0 {
		v.test(runs)
	}
	for _, budget := range o.Budgets {
		spending, err := runs.spending(budget, len(baseline))
		if err != nil {
			return nil, err
		}
		v.Budgets = append(v.Budgets, spending)
	}
	if slices.ContainsFunc(v.Budgets, func(s Spending) bool { return s.Exceeded }) {
		v.Result, v.RunsNeeded = "fail", 0
	}
	return v, nil
}

func tabulateForCheck(trials []*trial.Trial, metric string) (*series, error) {
	b, err := newBasis(trials, metric)
	if err != nil {
		return nil, err
	}
	runs, err := tabulate(b)
	switch {
	case err != nil:
	case !b.additive:
		err = runs.totalAtRoot()
	case b.kind == trial.Exclusive:
		err = runs.groupWaiting()
	}
	return runs, err
}
