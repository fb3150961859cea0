package cube

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

const countType = "UINT64"

// An outMetric is a metric as it will be written.
type outMetric struct {
	*trial.Metric
	id         int
	uniqueName string
	ghost      bool
	children   []*outMetric
	nested     bool
	programs   map[string]string // by attribute, with the unique names written in

	column    *trial.Column // nil for a derived metric
	inclusive bool
	dtype     string
}

// reference matches a formula's use of a metric, in parts: what precedes the name, the name, and what follows.
var reference = lazyregexp.New(`(metric::(?:(?:fixed|call|context|get|set)::)?)("(?:[^"\\]|\\.)*"|[\w:=]+)(\s*\()`)

// chooseMetrics adds the calls to the wanted metrics, and as ghosts whatever their formulas need.
func (e *export) chooseMetrics(wanted []*trial.Metric) error {
	t := e.trial
	names := cubemodel.Names(t.Metrics(), t.TimeMetric())
	visits, err := e.visits(names["visits"])
	if err != nil {
		return err
	}
	if visits != nil {
		wanted, names["visits"] = append(slices.Clone(wanted), visits), visits
	}
	// These two keep their names, by which Cube's tools find them.
	out, taken := map[*trial.Metric]*outMetric{}, map[string]bool{"time": true, "visits": true}
	standard := map[*trial.Metric]string{names["time"]: "time", visits: "visits"}
	add := func(m *trial.Metric, ghost bool) *outMetric {
		if out[m] == nil {
			out[m] = &outMetric{Metric: m, ghost: ghost, uniqueName: cmp.Or(standard[m], uniqueName(m, taken))}
			e.metrics = append(e.metrics, out[m])
		}
		return out[m]
	}
	for _, m := range wanted {
		add(m, m.Hidden && m.Attributes[cubemodel.Value] != cubemodel.Void)
	}
	if slices.ContainsFunc(wanted, cubemodel.Derived) {
		for _, m := range t.Metrics() {
			if m.Attributes[cubemodel.Init] != "" { // it may fill a global variable
				add(m, true)
			}
		}
	}
	for i := 0; i != len(e.metrics); i++ { // the list grows
		e.metrics[i].rewritePrograms(func(name string) string {
			if names[name] == nil {
				return cubemodel.Identifier(name)
			}
			return add(names[name], true).uniqueName
		})
		if err := e.loadValues(e.metrics[i]); err != nil {
			return err
		}
	}
	e.nestMetrics(out)
	return nil
}

// visits returns the metric that counts calls, making one if need be. It is nil if none were counted.
func (e *export) visits(known *trial.Metric) (*trial.Metric, error) {
	calls, err := e.trial.Values(e.view, trial.Calls, nil)
	if err != nil || known != nil || calls.Empty() {
		return known, err
	}
	return &trial.Metric{
		Name: "visits", Unit: trial.Count, Description: "Number of visits",
		Attributes: map[string]string{cubemodel.DisplayName: "Visits", cubemodel.DataType: countType},
		Load: func(view trial.View, kind trial.Kind) (*trial.Column, error) {
			if view == e.view && kind == trial.Exclusive {
				return calls, nil
			}
			return nil, nil
		},
	}, nil
}

func uniqueName(m *trial.Metric, taken map[string]bool) string {
	stem := cubemodel.Identifier(cmp.Or(m.Attributes[cubemodel.UniqueName], m.Name))
	name := stem
	for n := 2; taken[name]; n++ {
		name = fmt.Sprint(stem, "_", n)
	}
	taken[name] = true
	return name
}

func (m *outMetric) rewritePrograms(rename func(string) string) {
	m.programs = map[string]string{}
	for _, key := range []string{cubemodel.Formula, cubemodel.Init, cubemodel.Plus, cubemodel.Minus, cubemodel.Aggregate} {
		m.programs[key] = reference.ReplaceAllStringFunc(m.Attributes[key], func(text string) string {
			parts := reference.FindStringSubmatch(text)
			return parts[1] + rename(cubemodel.Unquote(parts[2])) + "("
		})
	}
}

// loadValues stores exclusive values unless the source was a CUBE file that did not.
func (e *export) loadValues(m *outMetric) (err error) {
	if m.dtype = "DOUBLE"; cubemodel.Derived(m.Metric) {
		return nil
	}
	t, kind := e.trial, trial.Exclusive
	hasInclusive, hasExclusive := t.Stores(e.view, trial.Inclusive, m.Metric), t.Stores(e.view, trial.Exclusive, m.Metric)
	switch {
	case e.view == trial.Flat && hasInclusive && !hasExclusive:
		kind = trial.Inclusive
		e.drop(fmt.Sprintf("the metric %s has only inclusive values; they are written as exclusive ones, although they may overlap", m.Name))
	case e.view == trial.Flat && hasInclusive:
		e.drop("inclusive values are left out, since the source has no whole call tree")
	case hasInclusive && !e.wrapped && (m.Attributes[cubemodel.Type] == "INCLUSIVE" || !hasExclusive && m.Rule != trial.Sum):
		kind = trial.Inclusive
	case hasInclusive && hasExclusive && m.Rule == trial.Sum && !e.addsUp(m.Metric):
		e.drop(fmt.Sprintf("the inclusive values of %s are not the sums of the exclusive ones, which replace them", m.Name))
	}
	if m.column, err = t.Values(e.view, kind, m.Metric); err != nil {
		return err
	}
	m.inclusive, m.dtype = kind == trial.Inclusive && e.view == trial.Tree, e.dataType(m)
	if !m.column.Zeros {
		e.drop("absent values are written as 0")
	}
	return nil
}

// addsUp compares a metric's roots with the sum of its exclusive values, allowing for a source that rounds.
func (e *export) addsUp(m *trial.Metric) bool {
	inclusive, errInclusive := e.trial.Values(trial.Tree, trial.Inclusive, m)
	exclusive, errExclusive := e.trial.Values(trial.Tree, trial.Exclusive, m)
	if errInclusive != nil || errExclusive != nil {
		return false
	}
	var whole, parts float64
	total := inclusive.Total()
	for _, root := range e.roots {
		value, _ := total.At(root)
		whole += value
	}
	for _, value := range exclusive.Total().Values {
		parts += value
	}
	return math.Abs(whole-parts) <= 1e-4*math.Abs(whole)
}

func (e *export) dataType(m *outMetric) string {
	if m.Rule != trial.Sum {
		return map[trial.Rule]string{trial.Minimum: "MINDOUBLE", trial.Maximum: "MAXDOUBLE"}[m.Rule]
	}
	notCount := func(x float64) bool { return x < 0 || x >= 1<<64 || x != math.Trunc(x) }
	if was, known := parseType(m.Attributes[cubemodel.DataType]); !known || !was.parts[0].unsigned ||
		slices.ContainsFunc(e.trial.Threads(), func(th *trial.Thread) bool { return slices.ContainsFunc(m.column.Row(th).Values, notCount) }) {
		return "DOUBLE"
	}
	return countType
}

// nestMetrics hangs each metric from its nearest ancestor that is listed, and
// numbers them as Cube does: in the order of the document, ghosts last.
func (e *export) nestMetrics(out map[*trial.Metric]*outMetric) {
	for _, m := range e.metrics {
		for above := m.Parent; above != nil && !m.nested && !m.ghost; above = above.Parent {
			if parent := out[above]; parent != nil && !parent.ghost {
				parent.children, m.nested = append(parent.children, m), true
			}
		}
	}
	listed := slices.DeleteFunc(slices.Clone(e.metrics), func(m *outMetric) bool { return m.nested || m.ghost })
	ghosts := slices.DeleteFunc(e.metrics, func(m *outMetric) bool { return !m.ghost })
	e.metrics = enumerate(append(listed, ghosts...), func(m *outMetric) []*outMetric { return m.children }, false)
	for id, m := range e.metrics {
		m.id = id
	}
}
