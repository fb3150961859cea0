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
	"fmt"
	"math"

	"github.com/stint/stint/internal/base/spell"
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

// number returns nil for what JSON cannot hold, such as 0/0.
func number(value float64) *float64 {
	if !finite(value) {
		return nil
	}
	return &value
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
