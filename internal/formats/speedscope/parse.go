package speedscope

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/stint/stint/internal/formats"
)

// A document is a file with its stacks gathered into a tree. The tree is of frames'
// numbers, since the frames themselves may come last.
type document struct {
	json      stream
	exporter  string
	frames    []frame
	hasFrames bool
	profiles  []*profile
	nodes     []node
	nodeIDs   map[node]int
}

type frame struct {
	Name string  `json:"name"`
	File string  `json:"file,omitempty"`
	Line float64 `json:"line,omitempty"`
}

func (f frame) line() int { return int(max(0, min(f.Line, math.MaxInt32))) }

type node struct{ parent, frame int }

const noNode, noFrame = -1, -1

// A profile is one thread.
type profile struct {
	name, unit string
	cells      []cell
	places     map[int]int // of each node among the cells
	unclosed   int
}

type cell struct {
	node          int
	weight, calls float64
}

func (p *profile) cell(node int) *cell {
	at, known := p.places[node]
	if !known {
		at = len(p.cells)
		p.places[node], p.cells = at, append(p.cells, cell{node: node})
	}
	return &p.cells[at]
}

func newDocument(r io.Reader) *document {
	return &document{json: newStream(r), nodeIDs: map[node]int{}}
}

func (d *document) node(parent, frame int) int {
	id, known := d.nodeIDs[node{parent, frame}]
	if !known {
		id = len(d.nodes)
		d.nodeIDs[node{parent, frame}], d.nodes = id, append(d.nodes, node{parent, frame})
	}
	return id
}

func (d *document) read() error {
	err := d.json.object(func(key string) error {
		switch key {
		case "exporter":
			return d.json.value(&d.exporter)
		case "shared":
			return d.json.object(d.readShared)
		case "profiles":
			return d.json.array(d.readProfile)
		}
		return d.json.skip()
	})
	if err == nil && d.json.More() {
		return errors.New("more follows the end of the JSON")
	}
	return err
}

func (d *document) readShared(key string) error {
	if key != "frames" {
		return d.json.skip()
	}
	err := d.json.array(func() error {
		d.frames = append(d.frames, frame{})
		return d.json.value(&d.frames[len(d.frames)-1])
	})
	d.hasFrames = err == nil
	return err
}

// readProfile keeps what it has of a damaged profile, if that has a unit.
func (d *document) readProfile() error {
	p := &profile{places: map[int]int{}}
	samples, events := sampled{document: d, profile: p}, evented{document: d, profile: p, top: noNode}
	err := d.json.object(func(key string) error {
		switch key {
		case "name":
			return d.json.value(&p.name)
		case "unit":
			return d.json.value(&p.unit)
		case "samples":
			return d.json.array(samples.readStack)
		case "weights":
			return d.json.array(samples.readWeight)
		case "events":
			return d.json.array(events.read)
		}
		return d.json.skip()
	})
	for i := range min(len(samples.stacks), len(samples.weights)) {
		p.cell(int(samples.stacks[i])).weight += samples.weights[i]
	}
	if err == nil && len(samples.stacks) != len(samples.weights) {
		return fmt.Errorf("the profile %.40q has %d samples but %d weights", p.name, len(samples.stacks), len(samples.weights))
	}
	for open := events.top; open != noNode && err == nil; open = d.nodes[open].parent {
		p.unclosed++
	}
	if p.places = nil; err == nil || p.unit != "" && len(p.cells) > 0 {
		d.profiles = append(d.profiles, p)
	}
	return err
}

// sampled holds a number for each sample, as its weight stands in another list.
type sampled struct {
	*document
	*profile
	stacks  []int32
	weights []float64
	stack   []float64
}

func (s *sampled) readStack() error {
	if err := s.json.value(&s.stack); err != nil {
		return err
	}
	id := noNode
	for _, frame := range s.stack {
		if !isIndex(frame) {
			return fmt.Errorf("a stack has the frame %v", frame)
		}
		id = s.node(id, int(frame))
	}
	if id == noNode {
		id = s.node(noNode, noFrame)
	}
	s.stacks = append(s.stacks, int32(id))
	return nil
}

// isIndex takes a float, as JSON does not tell 1 from 1.0.
func isIndex(number float64) bool {
	return number >= 0 && number <= math.MaxInt32 && number == math.Trunc(number)
}

func (s *sampled) readWeight() error {
	var weight float64
	if err := s.json.value(&weight); err != nil {
		return err
	} else if weight < 0 {
		return fmt.Errorf("the weight %v is negative", weight)
	}
	s.weights = append(s.weights, weight)
	return nil
}

type evented struct {
	*document
	*profile
	top  int // the innermost open node
	last json.Number
}

func (e *evented) read() error {
	var event struct {
		Type  string
		At    json.Number
		Frame *float64
	}
	if err := e.json.value(&event); err != nil {
		return err
	}
	if event.Frame == nil || !isIndex(*event.Frame) || event.At == "" {
		return errors.New("an event has no frame or no time")
	}
	if e.top != noNode {
		elapsed, err := between(e.last, event.At)
		if err != nil {
			return err
		}
		e.cell(e.top).weight += elapsed
	}
	switch frame := int(*event.Frame); {
	case event.Type == "O":
		e.top = e.node(e.top, frame)
		e.cell(e.top).calls++
	case event.Type != "C":
		return fmt.Errorf("an event has the type %.40q, and not O or C", event.Type)
	case e.top == noNode || e.nodes[e.top].frame != frame:
		return fmt.Errorf("the frame %d is closed, but is not the innermost open one", frame)
	default:
		e.top = e.nodes[e.top].parent
	}
	e.last = event.At
	return nil
}

// between subtracts integers as such, since a float64 cannot hold the nanoseconds since 1970.
func between(from, to json.Number) (float64, error) {
	start, errStart := strconv.ParseUint(string(from), 10, 64)
	if end, err := strconv.ParseUint(string(to), 10, 64); err == nil && errStart == nil && start <= end {
		return float64(end - start), nil
	}
	a, errA := formats.ParseFloat(string(from))
	b, errB := formats.ParseFloat(string(to))
	if err := errors.Join(errA, errB); err != nil {
		return 0, err
	} else if b < a {
		return 0, fmt.Errorf("an event at %v follows one at %v", b, a)
	}
	return b - a, nil
}
