package caliper

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
)

// A node is one attribute's value, in a chain up to a root.
type node struct {
	parent  *node
	key     *attribute
	value   string
	defines *attribute // set if the key is that of attributes' names
	depth   int
	context
}

// A context is what a chain says about a record, worked out once for each node.
type context struct {
	region, call *frame // the nested attributes, and the sampled stack
	leaf         leaf
	rank         int
	ends         string // the attribute whose region ends at this record
	repeats      bool   // it is of spot's time series, which measures the same time again
}

type caliParser struct {
	*builder
	nodes   map[string]*node // by id
	record  record
	globals bool // they have been read

	nameKey, typeKey, propertiesKey *attribute
}

func newCaliParser(b *builder) *caliParser {
	p := &caliParser{
		builder: b, nodes: map[string]*node{},
		nameKey: &attribute{name: "cali.attribute.name"}, typeKey: &attribute{name: "cali.attribute.type"}, propertiesKey: &attribute{name: "cali.attribute.prop"},
	}
	builtIn := func(id int, key *attribute, value string, defines *attribute) {
		p.nodes[strconv.Itoa(id)] = &node{key: key, value: value, defines: defines, context: context{rank: noRank}}
	}
	for id, name := range []string{"usr", "int", "uint", "string", "addr", "double", "bool", "type", 11: "ptr"} {
		builtIn(id, p.typeKey, name, nil)
	}
	for i, key := range []*attribute{p.nameKey, p.typeKey, p.propertiesKey} {
		builtIn(8+i, p.nameKey, key.name, key)
	}
	return p
}

func readCali(b *builder, file *formats.File) error {
	p := newCaliParser(b)
	return file.ReadLines(func(lines *formats.Lines) error {
		for lines.Next() {
			line := strings.Trim(lines.Text(), " \t")
			if lines.Cut() && line != "" && !p.globals && !strings.HasPrefix(line, recordPrefix+"globals,") {
				break // its last number may be cut short
			}
			if !strings.HasPrefix(line, recordPrefix) { // the program's own output
				continue
			}
			if err := p.readRecord(line); err != nil {
				return lines.Errorf("%w", err)
			}
		}
		if !p.globals && (lines.Cut() || p.isRecent()) {
			b.trial.Incomplete = true
			b.trial.Warn("%v", lines.Errorf("the file is cut short; the records before this line are kept"))
		}
		return nil
	})
}

// isRecent reports whether the file is of a Caliper that ends every file with its globals.
func (p *caliParser) isRecent() bool {
	for _, n := range p.nodes {
		if n.defines != nil && (n.value == "attribute.alias" || n.value == "cali.caliper.version") {
			return true
		}
	}
	return false
}

func (p *caliParser) readRecord(line string) error {
	if err := p.record.parse(line); err != nil {
		return err
	}
	switch p.record.kind[0] {
	case "node":
		return p.readNode()
	case "ctx":
		return p.readMeasurement()
	case "globals":
		return p.readGlobals()
	}
	return nil
}

func (p *caliParser) node(id string) (*node, error) {
	if n := p.nodes[strings.TrimSpace(id)]; n != nil {
		return n, nil
	}
	return nil, fmt.Errorf("there is no node %.20q", id)
}

func (p *caliParser) attribute(id string) (*attribute, error) {
	if n := p.nodes[id]; n != nil && n.defines != nil {
		return n.defines, nil
	}
	return nil, fmt.Errorf("there is no attribute %.20q", id)
}

func (p *caliParser) readNode() (err error) {
	id := only(p.record.id)
	if number, err := strconv.ParseUint(id, 10, 64); err != nil {
		return fmt.Errorf("%.20q is not the id of a node", id)
	} else if number < 11 { // old files write the built-in nodes out
		return nil
	}
	n := &node{value: only(p.record.data), context: context{rank: noRank}}
	if n.key, err = p.attribute(only(p.record.attr)); err != nil {
		return err
	}
	if len(p.record.parent) > 0 {
		if n.parent, err = p.node(p.record.parent[0]); err != nil {
			return err
		}
		if n.context, n.depth = n.parent.context, n.parent.depth+1; n.depth > maxDepth {
			return fmt.Errorf("nodes are nested over the limit of %d deep", maxDepth)
		}
	}
	if p.nodes[id] = n; n.key == p.nameKey {
		n.defines = p.define(n)
		return p.declare(n.defines)
	}
	return n.extend(n.key, n.value)
}

// define reads an attribute's type, properties and extras from the ancestors of its name.
func (p *caliParser) define(name *node) *attribute {
	a := &attribute{name: name.value}
	for n := name.parent; n != nil; n = n.parent {
		switch n.key.name {
		case p.typeKey.name:
			a.numeric = n.value == "int" || n.value == "uint" || n.value == "double"
		case p.propertiesKey.name:
			bits, _ := strconv.Atoi(n.value) // none, if it is no number
			a.properties |= bits
		case "class.aggregatable":
			a.properties |= aggregatable
		case "attribute.alias":
			a.alias = cmp.Or(a.alias, n.value)
		case "attribute.unit", "time.unit":
			a.unit = cmp.Or(a.unit, n.value)
		}
	}
	return a
}

func (c *context) extend(key *attribute, value string) (err error) {
	switch {
	case key.name == rankName:
		c.rank, err = parseRank(value)
	case key.name == callPathName:
		c.call = newFrame(c.call, value, nil)
	case key.properties&(nested|hidden) == nested:
		c.region, c.ends = newFrame(c.region, value, key), ""
	case key.name == "spot.channel":
		c.repeats = value == "timeseries"
	case strings.HasPrefix(key.name, "event.end#"):
		c.ends = key.name[len("event.end#"):]
	default:
		c.leaf = c.leaf.or(leafOf(key, value))
	}
	return err
}

func parseRank(text string) (int, error) {
	rank, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return 0, fmt.Errorf("%.20q is not a rank", text)
	}
	return max(rank, noRank), nil
}

// join adds a record's next chain, whose regions lie within those of the ones before.
func (c *context) join(next context) {
	c.region, c.call, c.leaf = graft(c.region, next.region), cmp.Or(next.call, c.call), c.leaf.or(next.leaf)
	c.rank, c.ends, c.repeats = max(c.rank, next.rank), cmp.Or(next.ends, c.ends), c.repeats || next.repeats
}

func graft(onto, f *frame) *frame {
	if onto == nil || f == nil {
		return cmp.Or(f, onto)
	}
	return newFrame(graft(onto, f.parent), f.name, f.key)
}

// readContext gathers what the record's chains and its own values say about it.
func (p *caliParser) readContext() (c context, err error) {
	c.rank = noRank
	if len(p.record.attr) != len(p.record.data) {
		return c, fmt.Errorf("the record has %d attributes but %d values", len(p.record.attr), len(p.record.data))
	}
	depth := len(p.record.attr)
	for _, id := range p.record.ref {
		n, err := p.node(id)
		if err != nil {
			return c, err
		}
		if depth += n.depth + 1; depth > 2*maxDepth {
			return c, fmt.Errorf("the record's values are over the limit of %d", 2*maxDepth)
		}
		c.join(n.context)
	}
	return c, nil
}

func (p *caliParser) readMeasurement() error {
	c, err := p.readContext()
	if err != nil {
		return err
	}
	keys := make([]*attribute, 0, 16)
	for i, id := range p.record.attr {
		key, err := p.attribute(id)
		if err == nil && key.series == nil {
			err = c.extend(key, p.record.data[i])
		}
		if keys = append(keys, key); err != nil {
			return err
		}
	}
	if c.repeats {
		p.trial.Warn("the records of spot's time series are left out")
		return nil
	}
	at := p.site(c.rank, c.region, c.call, c.leaf)
	snapshots := 1.0
	for i, key := range keys {
		if key.series == nil {
			continue
		}
		value, err := formats.ParseFloat(strings.TrimSpace(p.record.data[i]))
		if err != nil && key.series.adds {
			return fmt.Errorf("%s: %w", key.name, err)
		} else if err == nil { // a ratio may be nan or inf
			p.add(key.series, at, value)
		}
		if key.name == "count" {
			snapshots = value
		}
	}
	if c.call == nil && c.region != nil && c.ends == c.region.key.name {
		p.calls[at.place] += snapshots
	}
	return nil
}

func (p *caliParser) readGlobals() error {
	p.globals = true
	if _, err := p.readContext(); err != nil {
		return err
	}
	set := func(key *attribute, value string) {
		if _, known := p.trial.Metadata[key.name]; !known && key.properties&hidden == 0 {
			p.trial.Metadata[key.name] = value
		}
	}
	for _, id := range p.record.ref {
		for n, _ := p.node(id); n != nil; n = n.parent { // readContext has found it
			set(n.key, n.value)
		}
	}
	for i, id := range p.record.attr {
		key, err := p.attribute(id)
		if err != nil {
			return err
		}
		set(key, p.record.data[i])
	}
	return nil
}
