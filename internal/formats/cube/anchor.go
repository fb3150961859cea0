package cube

import (
	"cmp"
	"encoding/xml"
	"maps"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// A report is a CUBE file's definitions, and the trial that is made of them.
type report struct {
	trial *trial.Trial
	xml   *formats.XML

	metrics     []*metric
	roots       []*cnode
	pathIDs     map[int]trial.ID // by id in the file
	locations   []*trial.Thread  // by column
	hasSeverity bool
}

func newReport() *report {
	t := trial.New()
	t.Shape = trial.FullTree
	return &report{trial: t, pathIDs: map[int]trial.ID{}}
}

// fields are an element's attributes and the text of its plain children, under
// the keys that package cubemodel gives.
type fields map[string]string

// take removes one of Cube's own fields, and returns it.
func (f fields) take(name string) string {
	value := f[own+name]
	delete(f, own+name)
	return value
}

func (f fields) set(name, value string) {
	if value != "" {
		f[own+name] = value
	}
}

// orNil spares the trial a map for each of the many things that have no fields.
func (f fields) orNil() map[string]string {
	if len(f) == 0 {
		return nil
	}
	return f
}

// handlers read the children that are more than a field, by element name.
type handlers map[string]func(xml.StartElement) error

// readFields reads the rest of an element.
func (r *report) readFields(start xml.StartElement, nested handlers) (fields, error) {
	f := fields{}
	for _, attr := range start.Attr {
		f.set(strings.ToLower(attr.Name.Local), attr.Value)
	}
	return f, r.xml.Children(func(child xml.StartElement) error {
		name := child.Name.Local
		if handle := nested[name]; handle != nil {
			return handle(child)
		}
		switch name {
		case "attr":
			f[formats.Attr(child, "key")] = formats.Attr(child, "value")
			return nil
		case "cubeplaggr":
			name += "." + cmp.Or(formats.Attr(child, "cubeplaggrtype"), "plus")
		case "cubepl":
			f.set("rowwise", formats.Attr(child, "rowwise"))
		}
		text, err := r.xml.Text()
		f.set(name, text)
		return err
	})
}

// each calls the handlers with the children of the element that was just opened.
func (r *report) each(nested handlers) error {
	return r.xml.Children(func(child xml.StartElement) error {
		if handle := nested[child.Name.Local]; handle != nil {
			return handle(child)
		}
		return nil
	})
}

// number parses an id or a rank.
func (r *report) number(start xml.StartElement, what, text string) (int, error) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || n < 0 && what != "rank" {
		return 0, r.xml.Errorf("the %s of <%s> is %.40q, not a whole number", what, start.Name.Local, text)
	}
	return int(n), nil
}

func (r *report) readCube(x *formats.XML) error {
	r.xml = x
	x.AllowUnquoted()
	root, err := x.Root("cube")
	if err != nil {
		return err
	}
	if version := formats.Attr(root, "version"); !strings.HasPrefix(version, "3") && !strings.HasPrefix(version, "4") {
		return x.Errorf("CUBE version %.20q cannot be read, only 3 and 4", version)
	}
	f, err := r.readFields(root, handlers{
		"attr": func(attr xml.StartElement) error { //nolint:unparam // every handler has this type
			r.trial.Metadata[formats.Attr(attr, "key")] = formats.Attr(attr, "value")
			return nil
		},
		"doc":      r.readDoc,
		"metrics":  func(xml.StartElement) error { return r.each(r.metricsUnder(nil)) },
		"program":  r.readProgram,
		"system":   r.readSystem,
		"severity": r.readSeverity,
	})
	if err == nil && len(r.locations) == 0 {
		return x.Errorf("the file defines no threads")
	}
	maps.Copy(r.trial.Metadata, f)
	if r.trial.Metadata["CLUSTERING"] == "ON" {
		r.trial.Warn("loop iterations are shown as the clusters that were stored, each the sum of its iterations")
	}
	return err
}

func (r *report) readDoc(xml.StartElement) error {
	var mirrors []string
	readMirror := func(xml.StartElement) error {
		url, err := r.xml.Text()
		mirrors = append(mirrors, url)
		return err
	}
	err := r.each(handlers{"mirrors": func(xml.StartElement) error { return r.each(handlers{"murl": readMirror}) }})
	fields(r.trial.Metadata).set("mirrors", strings.Join(mirrors, " "))
	return err
}
