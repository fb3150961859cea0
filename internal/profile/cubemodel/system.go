package cubemodel

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// The system tree is kept in its threads' metadata, each level under a prefix:
// "cube.location.name", "cube.locationgroup.name", and "cube.systemtreenode.0.name"
// from the root down. A topology is "cube.cart.0.name" and the like in the trial's
// metadata, and "cube.cart.0.coord" in each thread's.
const (
	LocationPrefix = Own + "location."
	GroupPrefix    = Own + "locationgroup."
	// UnknownHost names the node of the threads that do not.
	UnknownHost = "node"
)

// NodePrefix returns the prefix of the system tree node at a depth.
func NodePrefix(depth int) string { return Own + "systemtreenode." + strconv.Itoa(depth) + "." }

// CartPrefix returns the prefix of a topology.
func CartPrefix(index int) string { return Own + "cart." + strconv.Itoa(index) + "." }

// An Element is a node of the system tree, a location group or a location.
type Element struct {
	ID    int // among its kind
	SysID int // among all, in the order of the document
	Rank  int
	Name  string
	Class string // a node's class, or the type of a group or a location

	Parent                   *Element
	Nodes, Groups, Locations []*Element

	// Thread is the location's, or the first below the element. Its metadata
	// holds the element's other fields under Prefix.
	Thread *trial.Thread
	Prefix string
}

// Void reports whether the element stands for hardware that the run left unused.
func (e *Element) Void() bool { return strings.Contains(e.Name, Void) }

// A System is a trial's threads as a tree. The lists are in order of ID, and All of SysID.
type System struct {
	Roots, Nodes, Groups, Locations, All []*Element

	trial *trial.Trial
	known map[elementKey]*Element
}

type elementKey struct {
	parent *Element
	name   string
}

// NewSystem returns the tree that a trial was read with. For other formats it is
// one machine, a node for each host, and a group for each process.
func NewSystem(t *trial.Trial) *System {
	s := &System{trial: t, known: map[elementKey]*Element{}}
	for _, th := range t.Threads() {
		group, name, class := s.groupOf(th), "Thread ", "thread"
		if th.Kind == trial.GPUStream {
			name, class = "GPU stream ", "gpu"
		}
		location := s.newElement(th, group, LocationPrefix, "type", name+strconv.Itoa(th.ID.Thread), class)
		location.Rank = th.ID.Thread
		group.Locations, s.Locations = append(group.Locations, location), append(s.Locations, location)
	}
	s.number(s.Nodes)
	s.number(s.Groups)
	s.number(s.Locations)
	s.order(s.Roots)
	return s
}

func (s *System) newElement(th *trial.Thread, parent *Element, prefix, classKey, name, class string) *Element {
	return &Element{
		Name:   cmp.Or(wellknown.Metadata(s.trial, th, prefix+"name"), name),
		Class:  cmp.Or(wellknown.Metadata(s.trial, th, prefix+classKey), class),
		Parent: parent, Thread: th, Prefix: prefix,
	}
}

func (s *System) nodeOf(th *trial.Thread) (node *Element) {
	for depth := 0; ; depth++ {
		prefix := NodePrefix(depth)
		identity := wellknown.Metadata(s.trial, th, prefix+"id") + wellknown.Metadata(s.trial, th, prefix+"name")
		if identity == "" {
			break
		}
		node = s.node(th, node, prefix, identity, "node")
	}
	if node != nil {
		return node
	}
	machine := s.node(th, nil, NodePrefix(0), "machine", "machine")
	return s.node(th, machine, NodePrefix(1), cmp.Or(classify.Host(s.trial, th), UnknownHost), "node")
}

func (s *System) node(th *trial.Thread, parent *Element, prefix, identity, class string) *Element {
	key := elementKey{parent, identity}
	if s.known[key] == nil {
		node := s.newElement(th, parent, prefix, "class", identity, class)
		siblings := &s.Roots
		if parent != nil {
			siblings = &parent.Nodes
		}
		s.known[key], s.Nodes, *siblings = node, append(s.Nodes, node), append(*siblings, node)
	}
	return s.known[key]
}

// groupOf keeps a process whole, even if only its first thread names the host.
func (s *System) groupOf(th *trial.Thread) *Element {
	if n := len(s.Groups); n > 0 {
		if last := s.Groups[n-1]; last.Rank == th.ID.Node && last.Thread.ID.Context == th.ID.Context {
			return last
		}
	}
	node := s.nodeOf(th)
	group := s.newElement(th, node, GroupPrefix, "type", "Process "+strconv.Itoa(th.ID.Node), "process")
	group.Rank = th.ID.Node
	node.Groups, s.Groups = append(node.Groups, group), append(s.Groups, group)
	return group
}

// number gives elements the ids that they were read with, if those still count from 0.
func (s *System) number(elements []*Element) {
	byID := make([]*Element, len(elements))
	for _, e := range elements {
		if id, err := strconv.Atoi(wellknown.Metadata(s.trial, e.Thread, e.Prefix+"id")); err == nil && id >= 0 && id < len(byID) {
			byID[id] = e
		}
	}
	if !slices.Contains(byID, nil) {
		copy(elements, byID)
	}
	for id, e := range elements {
		e.ID = id
	}
}

func (s *System) order(siblings []*Element) {
	slices.SortFunc(siblings, func(a, b *Element) int { return cmp.Compare(a.ID, b.ID) })
	for _, e := range siblings {
		e.SysID, s.All = len(s.All), append(s.All, e)
		s.order(e.Nodes)
		s.order(e.Groups)
		s.order(e.Locations)
	}
}
