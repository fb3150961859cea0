// Package analysis answers questions about profiles: what is wrong with a run
// ([Summarize]), what changed ([Compare], [Check]), what will happen at scale
// ([Scale]) and which threads behave alike ([Cluster]). [Merge], [Extract], [Ratio],
// [Statistics] and [Top] are the steps for analyses of one's own.
//
// No function changes its trials, and the same input gives the same result. Results
// marshal to the JSON that the commands print. Where the data cannot support a part
// of a result, that part is nil and the result's Missing says why. Times are seconds.
package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/stint/stint/internal/account"
	"github.com/stint/stint/internal/spell"
	"github.com/stint/stint/trial"
)

// metricOf returns the named metric. An empty name is the default metric, and "time" the main time metric.
func metricOf(t *trial.Trial, name string) (*trial.Metric, error) {
	if usual := t.DefaultMetric(); usual != nil && name == "" {
		return usual, nil
	}
	if time := t.TimeMetric(); time != nil && name == "time" {
		return time, nil
	}
	var names []string
	for _, m := range t.Metrics() {
		if m.Name == name {
			return m, nil
		}
		if !m.Hidden {
			names = append(names, m.Name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s has no metric", nameOf(t))
	}
	return nil, fmt.Errorf("%s has no metric %q; %s", nameOf(t), name, spell.Suggest(name, names))
}

func nameOf(t *trial.Trial) string { return cmp.Or(t.Name, "the profile") }

// commonMetric returns each trial's own metric for a name, if they can be compared.
func commonMetric(trials []*trial.Trial, name string) ([]*trial.Metric, error) {
	if len(trials) == 0 {
		return nil, errors.New("there are no runs")
	}
	metrics := make([]*trial.Metric, len(trials))
	for i, t := range trials {
		m, err := metricOf(t, name)
		if err != nil {
			return nil, err
		}
		metrics[i] = m
		if first := metrics[0]; m.Unit != first.Unit || m.Unit != trial.Seconds && m.Name != first.Name {
			return nil, fmt.Errorf("%s of %s cannot be compared with %s of %s; choose a metric that both have", first.Name, nameOf(trials[0]), m.Name, nameOf(t))
		}
	}
	return metrics, nil
}

// ownValues returns the regions' exclusive values, or the inclusive ones of a source that has no others.
func ownValues(t *trial.Trial, metric *trial.Metric) (*trial.Column, error) {
	column, err := t.Values(trial.Flat, trial.Exclusive, metric)
	if err == nil && column.Empty() {
		return t.Values(trial.Flat, trial.Inclusive, metric)
	}
	return column, err
}

// An extent is how much of a metric a run has.
type extent struct{ wall, longest, sum float64 }

// total is the command's wall time, else the longest thread's time, or all of any other metric.
func (e extent) total(metric *trial.Metric) float64 {
	if metric.Unit == trial.Seconds {
		return cmp.Or(e.wall, e.longest)
	}
	return e.sum
}

func extentOf(t *trial.Trial, metric *trial.Metric) (e extent, err error) {
	exclusive, err := t.Values(trial.Flat, trial.Exclusive, metric)
	if err != nil || exclusive.Aggregates != nil || metric.Rule != trial.Sum {
		return e, err // ratios and maxima add up to nothing
	}
	inclusive, err := t.Values(trial.Flat, trial.Inclusive, metric)
	if err != nil {
		return e, err
	}
	e.wall = account.WallTime(t, metric)
	for _, th := range t.Threads() {
		whole := account.Whole(t, trial.Flat, exclusive.Row(th), inclusive.Row(th))
		e.longest, e.sum = max(e.longest, whole), e.sum+whole
	}
	return e, nil
}

// number returns nil for what JSON cannot hold, such as 0/0.
func number(value float64) *float64 {
	if !finite(value) {
		return nil
	}
	return &value
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
