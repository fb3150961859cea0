package cube

import (
	"cmp"
	"encoding/xml"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// A cnode is a call path as the file has it.
type cnode struct {
	id, callee int
	fields     fields
	parent     *cnode
	children   []*cnode // in document order, which positions count along
	path       trial.ID
}

func (r *report) readProgram(xml.StartElement) error {
	regions := map[int]fields{}
	err := r.each(handlers{
		"region": func(start xml.StartElement) error { return r.readRegion(start, regions) },
		"cnode": func(start xml.StartElement) error {
			root, err := r.readCnode(start, nil)
			r.roots = append(r.roots, root)
			return err
		},
	})
	if err != nil {
		return err
	}
	roots := r.roots
	if r.trial.Metadata[wrappedKey] != "" && len(roots) == 1 && regions[roots[0].callee][own+"name"] == wrapperName {
		delete(regions, roots[0].callee)
		roots[0].path, roots = trial.None, roots[0].children
	}
	regionIDs := make(map[int]trial.ID, len(regions))
	for _, id := range slices.Sorted(maps.Keys(regions)) {
		regionIDs[id] = r.trial.AppendRegion(newRegion(regions[id]))
	}
	return r.addPaths(roots, regionIDs)
}

func (r *report) readRegion(start xml.StartElement, regions map[int]fields) error {
	f, err := r.readFields(start, nil)
	if err != nil {
		return err
	}
	id, err := r.number(start, "id", f.take("id"))
	if err == nil && regions[id] != nil {
		return r.xml.Errorf("two regions have the id %d", id)
	}
	regions[id] = f
	return err
}

func newRegion(f fields) trial.Region {
	line := func(name string) int {
		n, _ := strconv.Atoi(f.take(name))
		return max(n, 0)
	}
	region := trial.Region{Name: f.take("name"), File: f.take("mod"), Line: line("begin"), EndLine: line("end")}
	region.Groups, region.Attributes = groupsOf(f[own+"paradigm"], region.File), f.orNil()
	return region
}

func groupsOf(paradigm, file string) []string {
	if paradigm == "" || paradigm == "unknown" {
		return nil
	}
	groups := []string{strings.ToUpper(paradigm)}
	if file == groups[0]+"_KERNEL" { // Score-P's mark, as in CUDA_KERNEL
		groups = append(groups, classify.GPUGroup)
	}
	return groups
}

func (r *report) readCnode(start xml.StartElement, parent *cnode) (*cnode, error) {
	c := &cnode{parent: parent}
	var parameters []xml.StartElement
	f, err := r.readFields(start, handlers{
		"cnode": func(start xml.StartElement) error {
			child, err := r.readCnode(start, c)
			c.children = append(c.children, child)
			return err
		},
		"parameter": func(start xml.StartElement) error { //nolint:unparam // every handler has this type
			parameters = append(parameters, start.Copy())
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	for _, parameter := range parameters {
		key := formats.Attr(parameter, "parkey")
		f[key] = formats.Attr(parameter, "parvalue")
		f.set("partype."+key, cmp.Or(formats.Attr(parameter, "partype"), "string"))
	}
	c.fields = f
	if c.id, err = r.number(start, "id", f.take("id")); err == nil {
		c.callee, err = r.number(start, "calleeId", f.take("calleeid"))
	}
	return c, err
}

// addPaths keeps the file's ids, which formulas can see, wherever parents have
// lower ones than their children. Every known writer numbers them so.
func (r *report) addPaths(roots []*cnode, regionIDs map[int]trial.ID) error {
	if len(r.pathIDs) > 0 {
		return r.xml.Errorf("there are two <program> elements")
	}
	cnodes := enumerate(roots, childrenOf, false)
	if !slices.ContainsFunc(cnodes, func(c *cnode) bool { return c.parent != nil && c.parent.id >= c.id }) {
		slices.SortFunc(cnodes, func(a, b *cnode) int { return cmp.Compare(a.id, b.id) })
	}
	for _, c := range cnodes {
		region, known := regionIDs[c.callee]
		if !known {
			return r.xml.Errorf("call path %d calls region %d, which is not defined", c.id, c.callee)
		}
		if _, taken := r.pathIDs[c.id]; taken {
			return r.xml.Errorf("two call paths have the id %d", c.id)
		}
		parent := trial.None
		if c.parent != nil {
			parent = c.parent.path
		}
		c.path = r.trial.AppendPath(parent, region)
		r.pathIDs[c.id] = c.path
		if len(c.fields) > 0 {
			r.trial.SetPathAttributes(c.path, c.fields)
		}
		c.fields = nil
	}
	return nil
}

func childrenOf(c *cnode) []*cnode { return c.children }

// enumerate lists a forest in the order that an index counts it: in pre-order
// for an exclusive metric. For an inclusive one, all children of a node come
// together, and before the descendants of the first.
func enumerate[Node any](roots []Node, children func(Node) []Node, inclusive bool) (order []Node) {
	var visit func(Node)
	visit = func(node Node) {
		if inclusive {
			order = append(order, children(node)...)
		} else {
			order = append(order, node)
		}
		for _, child := range children(node) {
			visit(child)
		}
	}
	for _, root := range roots {
		if inclusive {
			order = append(order, root)
		}
		visit(root)
	}
	return order
}
