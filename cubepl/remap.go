package cubepl

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/cubepl/internal/syntax"
	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

// Remap arranges the trial's metrics by a remapping specification, as Cube's
// cube_remap2 does, and adds the derived metrics that it defines. Without a
// specification it takes the one that Score-P stored in the profile.
//
// Metrics that the specification switches off, since the run did not use their
// paradigm, are hidden. After an error the trial may be remapped in part.
func (e *Evaluator) Remap(spec string) error {
	if spec = cmp.Or(spec, string(e.trial.Attachments[cubemodel.SpecName])); spec == "" {
		return errors.New("the profile holds no " + cubemodel.SpecName)
	}
	roots, err := parseSpec(spec)
	if err != nil {
		return err
	}
	order := map[*trial.Metric]int{}
	e.arrange(roots, nil, order)
	metrics := e.trial.Metrics()
	slices.SortStableFunc(metrics, func(a, b *trial.Metric) int {
		return cmp.Compare(cmp.Or(order[a], len(order)+1), cmp.Or(order[b], len(order)+1))
	})
	for id, m := range metrics {
		setAttributes(m, map[string]string{cubemodel.ID: strconv.Itoa(id)})
	}
	s := e.link(metrics)
	e.install(func() *scope { return s })
	for _, m := range metrics {
		t := s.report.byMetric[m]
		if order[m] > 0 && t.err != nil {
			return fmt.Errorf("metric %s: %w", m.Name, t.err)
		}
		if t.value == cubemodel.Void {
			m.Hidden, m.Attributes[cubemodel.Value] = true, cubemodel.Void
		}
	}
	return nil
}

type specMetric struct {
	Type        string       `xml:"type,attr"`
	Visibility  string       `xml:"viztype,attr"`
	Name        string       `xml:"uniq_name"`
	DisplayName string       `xml:"disp_name"`
	DataType    string       `xml:"dtype"`
	UOM         string       `xml:"uom"`
	URL         string       `xml:"url"`
	Description string       `xml:"descr"`
	Formula     string       `xml:"cubepl"`
	Init        string       `xml:"cubeplinit"`
	Children    []specMetric `xml:"metric"`
	Aggregators []struct {
		Type    string `xml:"cubeplaggrtype,attr"`
		Formula string `xml:",chardata"`
	} `xml:"cubeplaggr"`
}

// rawProgram matches a comment, or an element whose text is CubePL with < and & as they are.
var rawProgram = lazyregexp.New(`(?s)<!--.*?-->|(<cubepl\w*(?:\s[^>]*[^/>])?\s*>)(.*?)(</cubepl\w*\s*>)`)

func parseSpec(spec string) ([]specMetric, error) {
	if len(spec) > syntax.MaxSource {
		return nil, fmt.Errorf("the specification is over the limit of %d MiB", syntax.MaxSource>>20)
	}
	spec = rawProgram.ReplaceAllStringFunc(spec, func(element string) string {
		parts := rawProgram.FindStringSubmatch(element)
		if parts[1] == "" {
			return strings.Repeat("\n", strings.Count(element, "\n"))
		}
		return parts[1] + html.EscapeString(entities.Replace(parts[2])) + parts[3]
	})
	decoder := xml.NewDecoder(strings.NewReader("<spec>" + spec + "</spec>"))
	decoder.Strict = false // attribute values may lack their quotes
	var document struct {
		Metrics []specMetric `xml:"metrics>metric"`
	}
	if err := decoder.Decode(&document); err != nil {
		return nil, fmt.Errorf("the specification: %w", err)
	}
	if len(document.Metrics) == 0 || !strings.Contains(spec, "</metrics>") {
		return nil, errors.New("the specification has no whole <metrics> element")
	}
	return document.Metrics, nil
}

// entities appear where a formula was copied from an anchor.xml. CubePL has no other use for &.
var entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&quot;", `"`, "&amp;", "&")

// arrange numbers the metrics that it places from 1.
func (e *Evaluator) arrange(specs []specMetric, parent *trial.Metric, order map[*trial.Metric]int) {
	for _, spec := range specs {
		m := e.place(spec)
		if m != nil && order[m] == 0 {
			order[m], m.Parent = len(order)+1, parent
		}
		e.arrange(spec.Children, cmp.Or(m, parent), order)
	}
}

// place returns the trial's metric for one of the specification, adding it if need be.
// What the profile stores keeps its values, even where the specification has a formula.
func (e *Evaluator) place(spec specMetric) *trial.Metric {
	name, formula := strings.TrimSpace(spec.Name), strings.TrimSpace(spec.Formula)
	m := e.trial.Metric(name)
	if name == "time" && formula == "" {
		m = cmp.Or(e.trial.TimeMetric(), m)
	}
	if name == "" || m == nil && name == "visits" { // formulas find the calls under that name
		return nil
	}
	isNew := m == nil
	if isNew {
		m = e.trial.AddMetric(trial.Metric{Name: name, Unit: exactUnit(strings.TrimSpace(spec.UOM)), Load: e.zeros(name)})
		setAttributes(m, map[string]string{cubemodel.DataType: spec.DataType, cubemodel.UOM: spec.UOM})
	}
	m.Description, m.Hidden = cmp.Or(strings.TrimSpace(spec.Description), m.Description), spec.Visibility == "GHOST"
	setAttributes(m, map[string]string{cubemodel.DisplayName: spec.DisplayName, cubemodel.URL: spec.URL})
	if formula != "" && (isNew || cubemodel.Derived(m)) {
		maps.DeleteFunc(m.Attributes, func(key, _ string) bool { return strings.HasPrefix(key, cubemodel.Formula) })
		programs := map[string]string{cubemodel.Type: spec.Type, cubemodel.Formula: formula}
		for _, aggregator := range spec.Aggregators {
			programs[cubemodel.Own+"cubeplaggr."+cmp.Or(aggregator.Type, plusPart)] = aggregator.Formula
		}
		setAttributes(m, programs)
		delete(e.origins, m)
		m.Load = nil
	}
	setAttributes(m, map[string]string{cubemodel.Init: spec.Init})
	return m
}

// zeros loads a metric that has neither values nor a formula, as cube_remap2 leaves it.
func (e *Evaluator) zeros(name string) func(trial.View, trial.Kind) (*trial.Column, error) {
	return func(trial.View, trial.Kind) (*trial.Column, error) {
		if strings.HasPrefix(name, "imbalance") {
			e.trial.Warn("the specification has no formula for imbalance, so it is 0; the built-in metric load_imbalance has one")
		}
		return &trial.Column{Zeros: true}, nil
	}
}

func setAttributes(m *trial.Metric, attributes map[string]string) {
	if m.Attributes == nil {
		m.Attributes = map[string]string{}
	}
	for key, text := range attributes {
		if text = strings.TrimSpace(text); text != "" {
			m.Attributes[key] = text
		}
	}
}
