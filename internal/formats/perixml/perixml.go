// Package perixml reads PERI-XML, the exchange format that the Performance
// Engineering Research Institute drafted. It has no known schema, so elements are
// found by their local names, in any letter case and at any depth.
package perixml

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads one document.
var Reader = formats.Reader{
	Name:  "perixml",
	Title: "PERI-XML",
	Sniff: sniff,
	Read:  read,
}

// PerfTrack's documents describe a run without measuring it. They are claimed, to say so.
const perfTrackNamespace = "http://peri-scidac.org/"

var (
	eventTag  = lazyregexp.New(`eventdef\s+(\w+:)?id=`)
	metricTag = lazyregexp.New(`metricdef\s+(\w+:)?id=|procedure>`)
)

func sniff(file *formats.File) bool {
	if file.XMLRoot() == "" {
		return false
	}
	head := bytes.ToLower(file.Head())
	return !bytes.Contains(head, []byte("```")) &&
		(eventTag.Match(head) && metricTag.Match(head) || bytes.Contains(head, []byte(`="`+perfTrackNamespace)))
}

// A document is held whole, since definitions may follow their use.
type document struct {
	x       *formats.XML
	t       *trial.Trial
	metrics map[int]*trial.Metric
	events  map[int]trial.ID
	values  []value
}

type value struct {
	process, event, metric int
	amount                 float64
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	file, err := formats.Only(files)
	if err != nil {
		return nil, err
	}
	d := document{t: trial.New(), metrics: map[int]*trial.Metric{}, events: map[int]trial.ID{}}
	damage := file.ReadXML(d.read)
	if err := d.store(); err != nil {
		return nil, errors.Join(damage, file.Errorf("%w", err))
	}
	if damage == nil && len(d.values) == 0 {
		damage = file.Errorf("the document holds no measurements; it may only describe a run's machine and build")
	}
	return formats.Salvage(d.t, damage)
}

func (d *document) read(x *formats.XML) error {
	d.x = x
	if _, err := x.Next(); errors.Is(err, io.EOF) {
		return x.Errorf("there is no XML element")
	} else if err != nil {
		return err
	}
	return d.descend(value{process: outside, event: outside})
}

// outside is the process or event of a place that no such element encloses.
const outside = -1

// descend reads what the open element holds. The ids of those around it are in at.
func (d *document) descend(at value) error {
	return d.x.Children(func(child xml.StartElement) (err error) {
		inner := at
		switch name := strings.ToLower(child.Name.Local); {
		case name == "metricdef", name == "eventdef":
			return d.define(name, child)
		case name == "metric" && at.event != outside:
			return d.readValue(at, child)
		case name == "process":
			inner.process, err = d.id(child)
		case name == "eventinstance":
			inner.event, err = d.id(child)
		}
		if err != nil {
			return err
		}
		return d.descend(inner)
	})
}

func (d *document) id(element xml.StartElement) (int, error) {
	for _, attr := range element.Attr {
		if id, err := strconv.Atoi(strings.TrimSpace(attr.Value)); strings.EqualFold(attr.Name.Local, "id") && err == nil && id >= 0 {
			return id, nil
		}
	}
	return 0, d.x.Errorf("<%s> has no id that is a whole number", element.Name.Local)
}

// gather collects the text of the wanted elements below the open one.
func (d *document) gather(wanted map[string]string) error {
	return d.x.Children(func(child xml.StartElement) (err error) {
		name := strings.ToLower(child.Name.Local)
		if text, ok := wanted[name]; !ok || text != "" {
			return d.gather(wanted)
		}
		wanted[name], err = d.x.Text()
		return err
	})
}

func (d *document) define(kind string, element xml.StartElement) error {
	id, err := d.id(element)
	if err != nil {
		return err
	}
	fields := map[string]string{"name": "", "description": "", "procedure": "", "type": "", "module": "", "startline": ""}
	if err := d.gather(fields); err != nil {
		return err
	}
	if kind == "metricdef" {
		d.metrics[id] = d.addMetric(id, fields)
	} else {
		d.events[id] = d.addRegion(fields)
	}
	return nil
}

func (d *document) addMetric(id int, fields map[string]string) *trial.Metric {
	metric := trial.Metric{Name: fields["name"], Description: fields["description"], Unit: trial.Count}
	if metric.Name == "" || d.t.Metric(metric.Name) != nil {
		metric.Name = fmt.Sprintf("%s (%d)", cmp.Or(metric.Name, metric.Description, "metric"), id)
	}
	if strings.Contains(strings.ToLower(metric.Name), "time") {
		metric.Unit = trial.Seconds
	}
	return d.t.AddMetric(metric)
}

// addRegion names a region as TAU does, so two loops of one procedure are one region.
func (d *document) addRegion(fields map[string]string) trial.ID {
	name := strings.TrimSpace(fmt.Sprintf("%s (%s) %s", fields["procedure"], fields["type"], fields["module"]))
	if id, known := d.t.FindRegion(name); known {
		return id
	}
	line, _ := strconv.Atoi(fields["startline"]) // it may be empty
	return d.t.AppendRegion(trial.Region{Name: name, File: fields["module"], Line: line})
}

func (d *document) readValue(at value, element xml.StartElement) (err error) {
	if at.process == outside {
		return d.x.Errorf("<eventInstance> is in no <process>")
	}
	if at.metric, err = d.id(element); err != nil {
		return err
	}
	text, err := d.x.Text()
	if err != nil {
		return err
	}
	if at.amount, err = d.x.Float(text); err == nil {
		d.values = append(d.values, at)
	}
	return err
}

func (d *document) store() error {
	for _, v := range d.values {
		region, ok := d.events[v.event]
		if !ok {
			return fmt.Errorf("process %d has event %d, which no <eventDef> defines", v.process, v.event)
		}
		metric, ok := d.metrics[v.metric]
		if !ok {
			return fmt.Errorf("process %d has metric %d, which no <metricDef> defines", v.process, v.metric)
		}
		th := d.t.AddThread(trial.ThreadID{Node: v.process})
		d.t.Store(trial.Flat, trial.Exclusive, metric).Add(th, region, v.amount)
		d.t.Store(trial.Flat, trial.Inclusive, metric).Add(th, region, v.amount)
	}
	return nil
}
