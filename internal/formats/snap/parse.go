package snap

import (
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/runes"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/tau/taurows"
	"github.com/stint/stint/trial"
)

// A document is what one file holds: a run of <profile_xml> blocks, whose state
// carries over from each to the next.
type document struct {
	threads []*thread
	byKey   map[string]*thread
	shared  definitions // those for thread "*"
	texts   map[string]string
	damage  error
}

type thread struct {
	id       trial.ThreadID
	metadata [][2]string
	definitions
	last *profile // each is cumulative, so the last has everything
}

// definitions give names to the ids in a thread's data.
type definitions struct {
	metrics map[int]string
	timers  map[int]*taurows.Definition
	events  map[int]string
}

func newDefinitions() definitions {
	return definitions{map[int]string{}, map[int]*taurows.Definition{}, map[int]string{}}
}

type profile struct {
	name    string
	metrics []string
	timers  []*taurows.Definition
	values  []float64 // for each timer: calls, subroutines, then each metric's exclusive and inclusive
	events  []string
	samples []trial.Samples
}

// legalXML blanks the NULs that TAU leaves between blocks, and replaces bytes that are not UTF-8.
var legalXML = runes.Map(func(r rune) rune {
	if r < ' ' && r != '\n' || r == 0xfffe || r == 0xffff {
		return ' '
	}
	return r
})

// parse fails only if not one profile is whole.
func parse(file *formats.File) (*document, error) {
	d := &document{byKey: map[string]*thread{}, shared: newDefinitions(), texts: map[string]string{}}
	d.damage = file.ReadXMLThrough(legalXML, d.readBlocks)
	for _, th := range d.threads {
		if th.last != nil {
			return d, nil
		}
	}
	if d.damage == nil {
		return nil, file.Errorf("there is no <profile> in the file")
	}
	return nil, d.damage
}

func (d *document) readBlocks(x *formats.XML) error {
	for {
		_, err := x.Next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a file cut short
			return nil
		}
		if err != nil {
			return err
		}
		if err := x.Children(func(start xml.StartElement) error { return d.readElement(x, start) }); err != nil {
			return err
		}
	}
}

// readElement skips the derived statistics at the end of a merged file, which are no threads.
func (d *document) readElement(x *formats.XML, start xml.StartElement) error {
	key := formats.Attr(start, "thread")
	switch element, th := start.Name.Local, d.byKey[key]; {
	case element == "thread":
		return d.readThread(x, start)
	case element == "definitions" && key == "*":
		return d.readDefinitions(x, d.shared)
	case element != "definitions" && element != "profile":
		return nil
	case th == nil:
		return x.Errorf("<%s> is for thread %.40q, which is not declared", element, key)
	case element == "definitions":
		return d.readDefinitions(x, th.definitions)
	default:
		return d.readProfile(x, th)
	}
}

// readThread may meet a thread again, which then only gains metadata.
func (d *document) readThread(x *formats.XML, start xml.StartElement) error {
	id, err := trial.ParseThreadID(formats.Attr(start, "node") + "." + formats.Attr(start, "context") + "." + formats.Attr(start, "thread"))
	if err != nil {
		return x.Errorf("<thread> needs numbers for node, context and thread")
	}
	key := formats.Attr(start, "id")
	th := d.byKey[key]
	if th == nil || th.id != id {
		th = &thread{id: id, definitions: newDefinitions()}
		d.byKey[key], d.threads = th, append(d.threads, th)
	}
	return x.Children(func(xml.StartElement) error { // <metadata>
		return x.Children(func(xml.StartElement) error { // <attribute>
			key, value, err := d.readNamed(x, "value")
			if key != "" && err == nil {
				th.metadata = append(th.metadata, [2]string{key, value})
			}
			return err
		})
	})
}

// readNamed returns the texts of an element's <name> and of one other child.
// Thousands of threads repeat them, so each text is kept once.
func (d *document) readNamed(x *formats.XML, other string) (name, value string, err error) {
	err = x.Children(func(child xml.StartElement) error {
		text, err := x.Text()
		if known, ok := d.texts[text]; ok {
			text = known
		} else {
			d.texts[text] = text
		}
		switch child.Name.Local {
		case "name":
			name = text
		case other:
			value = text
		}
		return err
	})
	return name, value, err
}

func (d *document) readDefinitions(x *formats.XML, into definitions) error {
	return x.Children(func(start xml.StartElement) error {
		id, badID := strconv.Atoi(formats.Attr(start, "id"))
		name, groups, err := d.readNamed(x, "group")
		switch start.Name.Local {
		case "metric":
			into.metrics[id] = name
		case "event":
			into.timers[id] = &taurows.Definition{Name: name, Groups: groups}
		case "userevent":
			into.events[id] = name
		default:
			return err
		}
		if err == nil && badID != nil {
			return x.Errorf("<%s> needs a number for its id", start.Name.Local)
		}
		return err
	})
}

func (d *document) readProfile(x *formats.XML, th *thread) error {
	p := &profile{}
	err := x.Children(func(start xml.StartElement) error {
		text, err := x.Text()
		if err != nil {
			return err
		}
		switch start.Name.Local {
		case "name":
			p.name = text
		case "interval_data":
			return d.readTimers(x, th, p, formats.Attr(start, "metrics"), text)
		case "atomic_data":
			return d.readEvents(x, th, p, text)
		}
		return nil
	})
	if err == nil {
		th.last = p
	}
	return err
}

func (d *document) readTimers(x *formats.XML, th *thread, p *profile, metrics, data string) error {
	if len(p.metrics)+len(p.timers) > 0 {
		return x.Errorf("a <profile> has a second <interval_data>")
	}
	for id := range strings.FieldsSeq(metrics) {
		name, err := lookUp(x, "metric", id, th.metrics, d.shared.metrics)
		if err != nil {
			return err
		}
		p.metrics = append(p.metrics, name)
	}
	return readRows(x, data, 2+2*len(p.metrics), func(id string, values []float64) error {
		timer, err := lookUp(x, "event", id, th.timers, d.shared.timers)
		if values[0] != 0 || len(values) > 3 && values[3] != 0 { // a row of zeros is a timer that ran on other threads
			p.timers, p.values = append(p.timers, timer), append(p.values, values...)
		}
		return err
	})
}

func (d *document) readEvents(x *formats.XML, th *thread, p *profile, data string) error {
	return readRows(x, data, 5, func(id string, v []float64) error {
		name, err := lookUp(x, "userevent", id, th.events, d.shared.events)
		p.events = append(p.events, name)
		p.samples = append(p.samples, trial.Samples{Count: v[0], Max: v[1], Min: v[2], Mean: v[3], SumSqr: v[4]})
		return err
	})
}

// readRows calls row with each id and the numbers after it. Line breaks mean nothing.
func readRows(x *formats.XML, data string, width int, row func(id string, values []float64) error) error {
	id, values := "", make([]float64, 0, width)
	for field := range strings.FieldsSeq(data) {
		if id == "" {
			id = field
			continue
		}
		value, err := formats.ParsePrinted(field)
		if err != nil {
			return x.Errorf("%w", err)
		}
		if values = append(values, value); len(values) == width {
			if err := row(id, values); err != nil {
				return err
			}
			id, values = "", values[:0]
		}
	}
	if id != "" {
		return x.Errorf("the last row has %d numbers after its id, not %d", len(values), width)
	}
	return nil
}

func lookUp[T any](x *formats.XML, what, id string, own, shared map[int]T) (found T, err error) {
	if n, err := strconv.Atoi(id); err == nil {
		if found, ok := own[n]; ok {
			return found, nil
		}
		if found, ok := shared[n]; ok {
			return found, nil
		}
	}
	return found, x.Errorf("no <%s> has the id %.40q", what, id)
}
