package tabular

import (
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// A Description says what a trial is, without its values.
type Description struct {
	ID         int64               `json:"id,omitempty"` // in the store
	Name       string              `json:"name"`
	Format     string              `json:"format"`
	Complete   bool                `json:"complete"`
	Shape      string              `json:"shape"`
	Ranks      int                 `json:"ranks"`
	Threads    int                 `json:"threads"`
	Regions    int                 `json:"regions"`
	Paths      int                 `json:"paths"`
	UserEvents int                 `json:"user_events"`
	Metrics    []string            `json:"metrics"`
	TimeMetric string              `json:"time_metric,omitempty"`
	Details    []MetricDescription `json:"metric_details"`
	Metadata   map[string]string   `json:"metadata"`
	Warnings   []string            `json:"warnings"`
}

// A MetricDescription says what a metric measures.
type MetricDescription struct {
	Name        string     `json:"name"`
	Unit        trial.Unit `json:"unit"`
	Rule        string     `json:"rule"`
	Parent      string     `json:"parent,omitempty"`
	Description string     `json:"description,omitempty"`
}

var (
	shapeNames = map[trial.Shape]string{trial.FlatList: "flat", trial.FullTree: "tree", trial.CutPaths: "cut"}
	ruleNames  = map[trial.Rule]string{trial.Sum: "sum", trial.Minimum: "min", trial.Maximum: "max"}
)

// Describe loads no values, and leaves out hidden metrics.
func Describe(t *trial.Trial) Description {
	d := Description{
		ID: t.ID, Name: t.Name, Format: t.Format, Complete: !t.Incomplete, Shape: shapeNames[t.Shape],
		Ranks: aggregate.All(t).Ranks(), Threads: len(t.Threads()), Regions: t.Len(trial.Flat), UserEvents: t.Len(trial.User),
		Metrics: []string{}, Details: []MetricDescription{},
		Metadata: t.Metadata, Warnings: append([]string{}, t.Warnings...),
	}
	if t.Shape != trial.FlatList {
		d.Paths = t.Len(trial.Tree)
	}
	if time := t.TimeMetric(); time != nil {
		d.TimeMetric = time.Name
	}
	for _, m := range t.Metrics() {
		if m.Hidden {
			continue
		}
		details := MetricDescription{Name: m.Name, Unit: m.Unit, Rule: ruleNames[m.Rule], Description: m.Description}
		if m.Parent != nil {
			details.Parent = m.Parent.Name
		}
		d.Metrics, d.Details = append(d.Metrics, m.Name), append(d.Details, details)
	}
	return d
}
