package trial

import (
	"slices"
	"strings"
)

// Separator joins the names of a call path.
const Separator = " => "

// A Region is a function, timer or other piece of a program.
type Region struct {
	Name          string
	Groups        []string
	Module        string // the executable or library
	File          string
	Line, EndLine int               // 0 where unknown
	Attributes    map[string]string // whatever else the source says of it; may be nil

	Program bool // the root that stands for the whole program
	Phase   bool // a stage of the run, by which a report can be broken down
	Repeats bool // its values are a part of another region's, so totals must leave it out

	Class Class
}

// A Path is a region as reached from a parent path. Parents precede their children.
type Path struct {
	Parent ID // a path, or None
	Region ID
}

// An index finds rows by a key that is nearly always unique.
type index[K comparable] struct {
	first map[K]ID
	later map[ID][]ID // by the first row with the same key
}

func (x *index[K]) add(key K, id ID) {
	if x.first == nil {
		x.first, x.later = map[K]ID{}, map[ID][]ID{}
	}
	if first, taken := x.first[key]; taken {
		x.later[first] = append(x.later[first], id)
	} else {
		x.first[key] = id
	}
}

func (x *index[K]) appendAll(ids []ID, key K) []ID {
	if first, ok := x.first[key]; ok {
		return append(append(ids, first), x.later[first]...)
	}
	return ids
}

// AddRegion returns the region with this name, adding it if it is new.
func (t *Trial) AddRegion(name string) ID {
	if id, ok := t.FindRegion(name); ok {
		return id
	}
	// The name is often a slice of a whole line, which must not be kept alive.
	return t.AppendRegion(Region{Name: strings.Clone(name)})
}

// AppendRegion adds a region even if another has its name.
func (t *Trial) AppendRegion(region Region) ID {
	id := ID(len(t.regions))
	t.regions = append(t.regions, &region)
	t.regionIDs.add(region.Name, id)
	return id
}

// Region returns a region. All but its name may be changed.
func (t *Trial) Region(id ID) *Region { return t.regions[id] }

// FindRegion returns the first region with this name.
func (t *Trial) FindRegion(name string) (ID, bool) {
	id, ok := t.regionIDs.first[name]
	return id, ok
}

// AddPath returns the path to a region from a parent path or None, adding it if
// it is new. The trial's Shape must not be FlatList.
func (t *Trial) AddPath(parent, region ID) ID {
	if id, ok := t.pathIDs.first[Path{parent, region}]; ok {
		return id
	}
	return t.AppendPath(parent, region)
}

// AppendPath adds a path even if its parent already leads to that region, as
// two call sites may.
func (t *Trial) AppendPath(parent, region ID) ID {
	id, path := ID(len(t.paths)), Path{parent, region}
	t.paths = append(t.paths, path)
	t.pathIDs.add(path, id)
	return id
}

// Path returns a row of the tree view.
func (t *Trial) Path(id ID) Path {
	if t.Shape == FlatList {
		return Path{None, id}
	}
	return t.paths[id]
}

// PathAttributes returns what the source says of a path beyond its region, such
// as the call site or parameters. It is nil for most paths.
func (t *Trial) PathAttributes(id ID) map[string]string { return t.pathNotes[id] }

// SetPathAttributes replaces a path's attributes.
func (t *Trial) SetPathAttributes(id ID, attributes map[string]string) {
	if t.pathNotes == nil {
		t.pathNotes = map[ID]map[string]string{}
	}
	t.pathNotes[id] = attributes
}

// Children returns each path's children, and the paths that have no parent.
func (t *Trial) Children() (children [][]ID, roots []ID) {
	children = make([][]ID, t.Len(Tree))
	for id := range ID(len(children)) {
		if parent := t.Path(id).Parent; parent == None {
			roots = append(roots, id)
		} else {
			children[parent] = append(children[parent], id)
		}
	}
	return children, roots
}

// Outermost reports for each path whether none of its ancestors is the same
// region. Only those count toward a recursive region's inclusive value.
func (t *Trial) Outermost() []bool {
	children, pending := t.Children()
	outermost := make([]bool, len(children))
	open := make([]int32, len(t.regions))
	for len(pending) > 0 {
		id := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if id < 0 { // a complemented id marks the way back out
			open[t.Path(^id).Region]--
			continue
		}
		region := t.Path(id).Region
		outermost[id] = open[region] == 0
		open[region]++
		pending = append(append(pending, ^id), children[id]...)
	}
	return outermost
}

func (t *Trial) pathName(id ID) string {
	var names []string
	for ; id != None; id = t.Path(id).Parent {
		names = append(names, t.regions[t.Path(id).Region].Name)
	}
	slices.Reverse(names)
	return strings.Join(names, Separator)
}
