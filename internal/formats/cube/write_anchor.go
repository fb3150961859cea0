package cube

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A document is an anchor.xml in the making. It is not left to encoding/xml,
// whose numeric entities Cube's own parser does not know.
type document struct{ bytes.Buffer }

var entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&apos;")

// escape also replaces the characters that XML cannot hold at all.
func escape(text string) string {
	return entities.Replace(strings.Map(func(c rune) rune {
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' || c == 0xFFFE || c == 0xFFFF {
			return '\uFFFD'
		}
		return c
	}, text))
}

// line writes markup, in which the strings among args are escaped.
func (d *document) line(markup string, args ...any) {
	for i, arg := range args {
		if text, isText := arg.(string); isText {
			args[i] = escape(text)
		}
	}
	fmt.Fprintf(d, markup+"\n", args...)
}

func (d *document) field(name, text string) { d.line("<%s>%s</%[1]s>", name, text) }

func (d *document) optional(name, text string) {
	if text != "" {
		d.field(name, text)
	}
}

// attrs writes the entries that are not Cube's own fields.
func (d *document) attrs(entries map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if !strings.HasPrefix(key, cubemodel.Own) {
			d.line(`<attr key="%s" value="%s"/>`, key, entries[key])
		}
	}
}

// optionalAttribute returns markup, which line must therefore not take for text.
func optionalAttribute(name, text string) []byte {
	if text == "" {
		return nil
	}
	return fmt.Appendf(nil, ` %s="%s"`, name, escape(text))
}

func (e *export) anchor() []byte {
	d := &document{}
	d.WriteString(xml.Header)
	d.line(`<cube version="4.4">`)
	metadata := maps.Clone(e.trial.Metadata)
	if delete(metadata, wrappedKey); e.wrapped {
		metadata[wrappedKey] = "true"
	}
	d.attrs(metadata)
	d.line("<doc>\n<mirrors>")
	for url := range strings.FieldsSeq(e.trial.Metadata[cubemodel.Own+"mirrors"]) {
		d.field("murl", url)
	}
	d.line("</mirrors>\n</doc>\n<metrics>")
	for _, m := range e.metrics {
		if !m.nested {
			d.metric(m)
		}
	}
	d.line("</metrics>\n<program>")
	e.program(d)
	d.line("</program>\n<system>")
	for _, root := range e.system.Roots {
		e.systemNode(d, root)
	}
	e.topologies(d)
	d.line("</system>\n</cube>")
	return d.Bytes()
}

func (e *export) program(d *document) {
	regions := trial.ID(e.trial.Len(trial.Flat))
	for id := range regions {
		d.region(id, e.trial.Region(id))
	}
	if e.wrapped {
		d.region(regions, &trial.Region{Name: wrapperName, Attributes: map[string]string{own + "paradigm": "measurement", own + "role": "artificial"}})
		d.line(`<cnode id="0" calleeId="%d">`, regions)
		defer d.line("</cnode>")
	}
	for _, root := range e.roots {
		e.cnode(d, root)
	}
}

func (d *document) metric(m *outMetric) {
	kind, visibility := "EXCLUSIVE", ""
	if cubemodel.Derived(m.Metric) {
		kind = cmp.Or(m.Attributes[cubemodel.Type], cubemodel.Postderived)
	} else if m.inclusive {
		kind = "INCLUSIVE"
	}
	if m.ghost {
		visibility = "GHOST"
	}
	d.line(`<metric id="%d" type="%s"%s>`, m.id, kind, optionalAttribute("viztype", visibility))
	d.field("disp_name", cmp.Or(m.Attributes[cubemodel.DisplayName], m.Name))
	d.field("uniq_name", m.uniqueName)
	d.field("dtype", m.dtype)
	d.field("uom", cubemodel.UnitOf(m.Metric))
	d.optional("val", m.Attributes[cubemodel.Value])
	d.field("url", m.Attributes[cubemodel.URL])
	d.field("descr", m.Description)
	d.optional("cubepl", m.programs[cubemodel.Formula])
	d.optional("cubeplinit", m.programs[cubemodel.Init])
	for _, key := range []string{cubemodel.Plus, cubemodel.Minus, cubemodel.Aggregate} {
		if formula := m.programs[key]; formula != "" {
			d.line(`<cubeplaggr cubeplaggrtype="%s">%s</cubeplaggr>`, key[strings.LastIndexByte(key, '.')+1:], formula)
		}
	}
	d.attrs(m.Attributes)
	if m.Name != m.uniqueName {
		d.attrs(map[string]string{nameKey: m.Name})
	}
	for _, child := range m.children {
		d.metric(child)
	}
	d.line("</metric>")
}

func (d *document) region(id trial.ID, r *trial.Region) {
	class := cubemodel.ClassOf(r)
	d.line(`<region id="%d" mod="%s" begin="%d" end="%d">`, id, cmp.Or(r.File, r.Module), cmp.Or(r.Line, -1), cmp.Or(r.EndLine, -1))
	d.field("name", r.Name)
	d.field("mangled_name", cmp.Or(class.Function, r.Name))
	d.field("paradigm", class.Paradigm)
	d.field("role", class.Role)
	d.field("url", r.Attributes[cubemodel.URL])
	d.field("descr", r.Attributes[cubemodel.Own+"descr"])
	d.attrs(r.Attributes)
	d.line("</region>")
}

func (e *export) cnode(d *document, id trial.ID) {
	var notes map[string]string
	if e.view == trial.Tree {
		notes = e.trial.PathAttributes(id)
	}
	d.line(`<cnode id="%d"%s%s calleeId="%d">`, e.number(int(id)),
		optionalAttribute("line", notes[cubemodel.Own+"line"]), optionalAttribute("mod", notes[cubemodel.Own+"mod"]), e.regionOf(id))
	for _, key := range slices.Sorted(maps.Keys(notes)) {
		if !strings.HasPrefix(key, cubemodel.Own) {
			d.line(`<parameter partype="%s" parkey="%s" parvalue="%s"/>`, cmp.Or(notes[cubemodel.Own+"partype."+key], "string"), key, notes[key])
		}
	}
	for _, child := range e.children[id] {
		e.cnode(d, child)
	}
	d.line("</cnode>")
}

func (e *export) systemNode(d *document, node *cubemodel.Element) {
	d.line(`<systemtreenode Id="%d">`, node.ID)
	d.field("name", node.Name)
	d.field("class", node.Class)
	d.optional("descr", wellknown.Metadata(e.trial, node.Thread, node.Prefix+"descr"))
	d.attrs(e.attrsOf(node))
	for _, child := range node.Nodes {
		e.systemNode(d, child)
	}
	for _, group := range node.Groups {
		d.ranked("locationgroup", group)
		for _, location := range group.Locations {
			d.ranked("location", location)
			d.attrs(location.Thread.Metadata)
			d.line("</location>")
		}
		d.line("</locationgroup>")
	}
	d.line("</systemtreenode>")
}

// ranked opens the element of a location or a group of them.
func (d *document) ranked(tag string, element *cubemodel.Element) {
	d.line(`<%s Id="%d">`, tag, element.ID)
	d.field("name", element.Name)
	d.field("rank", strconv.Itoa(element.Rank))
	d.field("type", element.Class)
}

// attrsOf undoes [fields.under].
func (e *export) attrsOf(node *cubemodel.Element) map[string]string {
	attrs := map[string]string{}
	for _, metadata := range []map[string]string{e.trial.Metadata, node.Thread.Metadata} {
		for key, value := range metadata {
			if name, found := strings.CutPrefix(key, node.Prefix+"attr."); found {
				attrs[name] = value
			}
		}
	}
	return attrs
}

func (e *export) topologies(d *document) {
	metadata := e.trial.Metadata
	d.line("<topologies>")
	for i := 0; metadata[cubemodel.CartPrefix(i)+"ndims"] != ""; i++ {
		cart := cubemodel.CartPrefix(i)
		d.line(`<cart%s ndims="%s">`, optionalAttribute("name", metadata[cart+"name"]), metadata[cart+"ndims"])
		for j := 0; metadata[fmt.Sprint(cart, j, ".size")] != ""; j++ {
			dim := fmt.Sprint(cart, j, ".")
			d.line(`<dim%s size="%s" periodic="%s"/>`, optionalAttribute("name", metadata[dim+"name"]), metadata[dim+"size"], cmp.Or(metadata[dim+"periodic"], "false"))
		}
		for _, location := range e.system.Locations {
			if coordinates := wellknown.Metadata(e.trial, location.Thread, cart+"coord"); coordinates != "" {
				d.line(`<coord locId="%d">%s</coord>`, location.ID, coordinates)
			}
		}
		d.line("</cart>")
	}
	d.line("</topologies>")
}
