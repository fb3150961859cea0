package cube

import (
	"cmp"
	"encoding/xml"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// maxSystemDepth bounds the levels of machines, racks and nodes, since every thread lists its own.
const maxSystemDepth = 32

type location struct {
	column, rank int
	metadata     map[string]string
}

type group struct {
	rank      int
	isProcess bool
	locations []location
}

// A system gathers the groups of the system tree.
type system struct {
	*report
	groups []group
	carts  int
}

func (r *report) readSystem(xml.StartElement) error {
	if len(r.locations) > 0 {
		return r.xml.Errorf("there are two <system> elements")
	}
	s := &system{report: r}
	nested := s.childrenAt(0)
	nested["topologies"] = func(xml.StartElement) error {
		if err := s.addThreads(); err != nil {
			return err
		}
		return r.each(handlers{"cart": s.readCart})
	}
	if err := r.each(nested); err != nil {
		return err
	}
	return s.addThreads()
}

// childrenAt handles CUBE 4's elements and CUBE 3's alike.
func (s *system) childrenAt(depth int) handlers {
	node := func(start xml.StartElement) error { return s.readNode(start, depth) }
	return handlers{"systemtreenode": node, "machine": node, "node": node, "locationgroup": s.readGroup, "process": s.readGroup}
}

func (s *system) readNode(start xml.StartElement, depth int) error {
	if depth == maxSystemDepth {
		return s.xml.Errorf("the system tree is over the limit of %d levels", maxSystemDepth)
	}
	first := len(s.groups)
	f, err := s.readFields(start, s.childrenAt(depth+1))
	if start.Name.Local != "systemtreenode" {
		f.set("class", start.Name.Local)
	}
	metadata := f.under(cubemodel.NodePrefix(depth))
	if f[own+"class"] == "node" && f[own+"name"] != cubemodel.UnknownHost {
		metadata[wellknown.HostKey] = strings.TrimPrefix(f[own+"name"], "node ")
	}
	for _, g := range s.groups[first:] {
		g.describe(metadata)
	}
	return err
}

// under moves the fields to a prefix, and the <attr>s to that prefix and "attr.".
func (f fields) under(prefix string) map[string]string {
	moved := make(map[string]string, len(f))
	for key, value := range f {
		name, isOwn := strings.CutPrefix(key, own)
		if !isOwn {
			name = "attr." + key
		}
		moved[prefix+name] = value
	}
	return moved
}

func (g group) describe(metadata map[string]string) {
	for _, l := range g.locations {
		maps.Copy(l.metadata, metadata)
	}
}

func (s *system) readGroup(start xml.StartElement) error {
	var g group
	readLocation := func(start xml.StartElement) error {
		l, err := s.readLocation(start)
		g.locations = append(g.locations, l)
		return err
	}
	f, err := s.readFields(start, handlers{"location": readLocation, "thread": readLocation})
	if err != nil {
		return err
	}
	g.isProcess = cmp.Or(f[own+"type"], "process") == "process"
	g.rank, err = s.number(start, "rank", cmp.Or(f.take("rank"), f[own+"id"]))
	g.describe(f.under(cubemodel.GroupPrefix))
	s.groups = append(s.groups, g)
	return err
}

func (s *system) readLocation(start xml.StartElement) (l location, err error) {
	f, err := s.readFields(start, nil)
	if err != nil {
		return l, err
	}
	if l.column, err = s.number(start, "Id", f[own+"id"]); err == nil {
		l.rank, err = s.number(start, "rank", cmp.Or(f.take("rank"), f[own+"id"]))
	}
	l.metadata = make(map[string]string, 16)
	for key, value := range f {
		if name, isOwn := strings.CutPrefix(key, own); isOwn {
			key = cubemodel.LocationPrefix + name
		}
		l.metadata[key] = value
	}
	return l, err
}

// addThreads gives a group whose rank is taken, as an accelerator's may be, the next context.
func (s *system) addThreads() error {
	count := 0
	for _, g := range s.groups {
		count += len(g.locations)
	}
	s.locations = append(s.locations, make([]*trial.Thread, count)...)
	processes := slices.DeleteFunc(slices.Clone(s.groups), func(g group) bool { return !g.isProcess })
	others := slices.DeleteFunc(s.groups, func(g group) bool { return g.isProcess })
	s.groups = nil
	contexts := map[int]int{}
	for _, g := range append(processes, others...) {
		context := contexts[g.rank]
		contexts[g.rank]++
		for _, l := range g.locations {
			if l.column >= len(s.locations) || s.locations[l.column] != nil {
				return s.xml.Errorf("the location Id %d is repeated, or beyond the %d locations", l.column, len(s.locations))
			}
			id := trial.ThreadID{Node: g.rank, Context: context, Thread: l.rank}
			for s.trial.Thread(id) != nil {
				id.Context = contexts[g.rank]
				contexts[g.rank]++
			}
			th := s.trial.AddThread(id)
			s.locations[l.column], th.Metadata, th.Host = th, l.metadata, blueGeneHost(l.metadata)
			if kind := l.metadata[cubemodel.LocationPrefix+"type"]; kind == "gpu" || strings.HasPrefix(kind, "accelerator") {
				th.Kind = trial.GPUStream
			}
		}
	}
	return nil
}

// blueGeneHost names a node card by the levels below the machine, since its own number repeats on every board.
func blueGeneHost(metadata map[string]string) string {
	var names []string
	for depth := 1; metadata[cubemodel.NodePrefix(depth)+"name"] != ""; depth++ {
		if names = append(names, metadata[cubemodel.NodePrefix(depth)+"name"]); metadata[cubemodel.NodePrefix(depth)+"class"] == "nodecard" {
			return strings.Join(names, ", ")
		}
	}
	return ""
}

func (s *system) readCart(start xml.StartElement) error {
	prefix, dims := cubemodel.CartPrefix(s.carts), 0
	s.carts++
	f, err := s.readFields(start, handlers{
		"dim": func(dim xml.StartElement) error {
			f, err := s.readFields(dim, nil)
			maps.Copy(s.trial.Metadata, f.under(prefix+strconv.Itoa(dims)+"."))
			dims++
			return err
		},
		"coord": func(coord xml.StartElement) error {
			column, badID := strconv.Atoi(cmp.Or(formats.Attr(coord, "locId"), formats.Attr(coord, "thrdId")))
			text, err := s.xml.Text()
			if badID == nil && column >= 0 && column < len(s.locations) {
				s.locations[column].SetMetadata(prefix+"coord", text)
			}
			return err
		},
	})
	f.set("ndims", strconv.Itoa(dims))
	maps.Copy(s.trial.Metadata, f.under(prefix))
	return err
}
