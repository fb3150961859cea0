package cube

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

// nameKey is the <attr> in which the writer keeps a name that Cube cannot have.
const nameKey = "stint.name"

// maxMetrics is far above the few hundred of a Scalasca trace.
const maxMetrics = 10_000

// A metric is a metric as the file defines it.
type metric struct {
	id     int
	fields fields
	parent *metric
	ghost  bool

	part     part    // what to read of each cell
	cellSize int     // in bytes
	scale    float64 // to the trial's unit
	severity *matrix // CUBE 3's values
	added    *trial.Metric
	warned   sync.Once
}

func (m *metric) get(name string) string { return m.fields[own+name] }
func (m *metric) inclusive() bool        { return m.get("type") == "INCLUSIVE" }
func (m *metric) derived() bool          { return strings.Contains(m.get("type"), "DERIVED") }

func (r *report) metricsUnder(parent *metric) handlers {
	return handlers{"metric": func(start xml.StartElement) (err error) {
		if len(r.metrics) == maxMetrics {
			return r.xml.Errorf("the file is over the limit of %d metrics", maxMetrics)
		}
		m := &metric{parent: parent}
		r.metrics = append(r.metrics, m)
		if m.fields, err = r.readFields(start, r.metricsUnder(m)); err != nil {
			return err
		}
		m.ghost = m.fields.take("viztype") == "GHOST"
		m.id, err = r.number(start, "id", m.get("id"))
		return err
	}}
}

// A source returns the stored rows of a metric, or nil if it has none.
type source func(*metric) (*matrix, error)

func (r *report) addMetrics(rows source) {
	hasFormulas := slices.ContainsFunc(r.metrics, (*metric).derived)
	for _, m := range r.metrics {
		unit, scale := cubemodel.ParseUnit(m.get("uom"))
		if scale != 1 && hasFormulas { // formulas expect the values as stored
			unit, scale = "", 1
		} else if scale != 1 {
			m.fields.set("uom", "sec")
		}
		m.scale = scale
		r.addMetric(m, unit, rows)
	}
	if time := r.mainMetric("time", func(m *metric) bool { return m.parent == nil && m.added.Unit == trial.Seconds }); time != nil {
		time.Main = time.Unit == trial.Seconds
	}
	if visits := r.mainMetric("visits", func(m *metric) bool { return m.get("disp_name") == "Visits" }); visits != nil {
		r.trial.Load = func(view trial.View, kind trial.Kind) (*trial.Column, error) {
			if kind != trial.Calls {
				return nil, nil
			}
			return r.trial.Values(view, trial.Exclusive, visits)
		}
	}
}

// mainMetric returns the metric with a unique name, or for older files the first that resembles it.
func (r *report) mainMetric(name string, resembles func(*metric) bool) *trial.Metric {
	var first *trial.Metric
	for _, m := range r.metrics {
		switch {
		case m.added == nil || m.added.Rule != trial.Sum:
		case m.get("uniq_name") == name:
			return m.added
		case first == nil && !m.added.Hidden && !m.derived() && resembles(m):
			first = m.added
		}
	}
	return first
}

func (r *report) addMetric(m *metric, unit trial.Unit, rows source) {
	name := cmp.Or(m.fields[nameKey], m.get("uniq_name"), m.get("disp_name"), strconv.Itoa(m.id))
	delete(m.fields, nameKey)
	for r.trial.Metric(name) != nil {
		name = fmt.Sprint(name, "_", m.id)
	}
	dtype, known := parseType(m.get("dtype"))
	if !known && !m.derived() {
		r.trial.Warn("metric %s is left out: its values of type %.40s cannot be read", name, m.get("dtype"))
		return
	}
	m.added = r.trial.AddMetric(trial.Metric{
		Name: name, Unit: unit, Description: m.fields.take("descr"),
		Hidden: m.ghost || m.get("val") == "VOID", Attributes: m.fields,
	})
	if m.parent != nil {
		m.added.Parent = m.parent.added
	}
	switch {
	case m.derived():
		m.fields.set("cubepl", cmp.Or(m.get("cubepl"), "0"))
	case dtype.formula != "":
		r.addParts(m, dtype, rows)
	default:
		m.part, m.cellSize = dtype.parts[0], dtype.size
		m.added.Rule, m.added.Load = m.part.rule, r.loader(m, rows)
	}
}

// addParts handles a type whose value is a function of fields that are combined
// apart. That is what a postderived metric is, so it becomes one, of hidden
// metrics for the fields.
func (r *report) addParts(whole *metric, dtype dataType, rows source) {
	var references []any
	for _, p := range dtype.parts {
		m := &metric{id: whole.id, ghost: whole.ghost, fields: fields{}, part: p, cellSize: dtype.size, scale: 1}
		m.fields.set("type", whole.get("type"))
		m.fields.set("val", whole.get("val"))
		name := whole.added.Name + "_" + p.name
		r.trial.AddMetric(trial.Metric{Name: name, Rule: p.rule, Hidden: true, Attributes: m.fields, Load: r.loader(m, rows)})
		references = append(references, "metric::"+cubemodel.Quote(name)+"()")
	}
	formula := fmt.Sprintf(dtype.formula, references...)
	if whole.scale != 1 {
		formula = strconv.FormatFloat(whole.scale, 'f', -1, 64) + " * " + formula
	}
	whole.fields.set("type", "POSTDERIVED")
	whole.fields.set("dtype", "DOUBLE")
	whole.fields.set("cubepl", formula)
}

func (r *report) loader(m *metric, rows source) func(trial.View, trial.Kind) (*trial.Column, error) {
	stored := trial.Exclusive
	if m.inclusive() {
		stored = trial.Inclusive
	}
	void := m.get("val") == "VOID"
	return func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		column := &trial.Column{Rule: m.part.rule, Zeros: true}
		flat := view == trial.Flat && m.part.rule == trial.Sum && (kind == stored || kind == trial.Exclusive)
		switch {
		case void:
			return column, nil
		case view == trial.Tree && kind == stored, flat:
			values, err := rows(m)
			if values != nil && flat {
				values = r.byRegion(m, values, kind)
			}
			if values != nil {
				err = r.fill(column, m, values)
			}
			return column, err
		case view == trial.Tree && kind == trial.Exclusive && m.part.unsigned:
			return r.unsignedExclusive(m.added)
		}
		return nil, nil
	}
}
