package trial

import (
	"cmp"
	"slices"
	"strings"
)

// A Unit is what a metric counts. It is empty where the source does not say.
type Unit string

// Readers convert every time to seconds and every size to bytes.
const (
	Seconds Unit = "s"
	Bytes   Unit = "bytes"
	Count   Unit = "count"
)

// A Rule combines two values of a metric, over threads or over call paths.
type Rule uint8

// The rules.
const (
	Sum Rule = iota
	Minimum
	Maximum
)

// Combine applies the rule.
func (r Rule) Combine(a, b float64) float64 {
	switch r {
	case Minimum:
		return min(a, b)
	case Maximum:
		return max(a, b)
	}
	return a + b
}

// A Metric is one quantity measured for each region.
type Metric struct {
	Name        string
	Unit        Unit
	Rule        Rule
	Description string
	Parent      *Metric           // a metric whose values already contain these, or nil
	Hidden      bool              // usable by name, but left out of listings
	Main        bool              // the source names it as the one to show first
	Attributes  map[string]string // whatever else the source says of it; may be nil

	// Load, if set, supplies a column when it is first needed. It returns nil
	// for one that the source does not store, which the trial then derives.
	Load func(view View, kind Kind) (*Column, error)
}

// AddMetric returns the metric with m's name, adding m if it is new.
func (t *Trial) AddMetric(m Metric) *Metric {
	if known := t.Metric(m.Name); known != nil {
		return known
	}
	m.Name = strings.Clone(m.Name)
	t.metrics = append(t.metrics, &m)
	return &m
}

// Metric returns the metric with this name, or nil.
func (t *Trial) Metric(name string) *Metric {
	if i := slices.IndexFunc(t.metrics, func(m *Metric) bool { return m.Name == name }); i >= 0 {
		return t.metrics[i]
	}
	return nil
}

// Metrics returns the metrics in the source's order. The slice aliases the trial.
func (t *Trial) Metrics() []*Metric { return t.metrics }

// DefaultMetric returns the metric to show when none is asked for: the one that the source names,
// else the main time metric, else the first that is not hidden. It returns nil if there is none.
func (t *Trial) DefaultMetric() *Metric {
	first := func(wanted func(*Metric) bool) *Metric {
		if i := slices.IndexFunc(t.metrics, wanted); i >= 0 {
			return t.metrics[i]
		}
		return nil
	}
	return cmp.Or(first(func(m *Metric) bool { return m.Main }), t.TimeMetric(), first(func(m *Metric) bool { return !m.Hidden }))
}

// TimeMetric returns the main time metric: the one that the source names, else
// TIME, else another wall clock, else CPU time. It returns nil if there is none.
func (t *Trial) TimeMetric() *Metric {
	var best *Metric
	bestRank := 0
	for _, m := range t.metrics {
		if rank := m.timeRank(); rank > bestRank {
			best, bestRank = m, rank
		}
	}
	return best
}

func (m *Metric) timeRank() int {
	name := strings.ToUpper(m.Name)
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	switch {
	case m.Main && m.Unit == Seconds:
		return 5
	case m.Unit != Seconds || m.Rule != Sum || m.Hidden:
		return 0
	case name == "TIME":
		return 4
	case mentions("WALL", "REAL", "TIME_OF_DAY", "LINUX_TIMERS", "ELAPSED"):
		return 3
	case mentions("CPU", "VIRTUAL", "USR", "USER", "SYS"):
		return 1
	}
	return 2
}
