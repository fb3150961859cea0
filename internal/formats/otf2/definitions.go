package otf2

import "github.com/stint/stint/internal/formats"

// The kinds of global definition that a profile needs.
const (
	clockDefinition          = 5
	stringDefinition         = 10
	systemNodeDefinition     = 12
	locationGroupDefinition  = 13
	locationDefinition       = 14
	regionDefinition         = 15
	groupDefinition          = 18
	metricMemberDefinition   = 19
	metricClassDefinition    = 20
	metricInstanceDefinition = 21
	commDefinition           = 22
	windowDefinition         = 24
	callingContextDefinition = 34
	interCommDefinition      = 43
)

// definitions are by id, and refer to each other and to strings by id.
type definitions struct {
	ticksPerSecond uint64

	strings        map[uint64]string
	systemNodes    map[uint64]systemNode
	locationGroups map[uint64]locationGroup
	locations      map[uint64]location
	regionsByID    map[uint64]region
	groups         map[uint64]group
	worlds         map[byte][]uint64   // the location of each rank, by paradigm
	comms          map[uint64][]uint64 // its group, or the two of an intercommunicator
	windows        map[uint64]uint64   // its communicator
	contexts       map[uint64]callingContext
	members        map[uint64]metricMember
	classes        map[uint64]metricClass
	instances      map[uint64]uint64 // its class
}

type systemNode struct{ name, class, parent uint64 }

type locationGroup struct {
	kind          byte
	node, creator uint64
}

type location struct {
	id, name, events, group uint64
	kind                    byte
}

type region struct {
	name, file, line, endLine uint64
	role, paradigm            byte
}

type group struct {
	kind, paradigm byte
	flags          uint64
	members        []uint64
}

type callingContext struct{ region, parent uint64 }

type metricMember struct {
	name, description, unit uint64
	mode, base              byte
	exponent                int64
}

type metricClass struct {
	members    []uint64
	occurrence byte
}

func readDefinitions(file *formats.File, chunkSize uint64) (*definitions, error) {
	d := &definitions{
		strings: map[uint64]string{}, systemNodes: map[uint64]systemNode{}, locationGroups: map[uint64]locationGroup{},
		locations: map[uint64]location{}, regionsByID: map[uint64]region{}, groups: map[uint64]group{},
		worlds: map[byte][]uint64{}, comms: map[uint64][]uint64{}, windows: map[uint64]uint64{}, contexts: map[uint64]callingContext{},
		members: map[uint64]metricMember{}, classes: map[uint64]metricClass{}, instances: map[uint64]uint64{},
	}
	err := eachRecord(file, chunkSize, func(kind byte, chunk *fields) error {
		f := chunk.record()
		d.add(kind, &f)
		return f.check()
	})
	if err == nil && (d.ticksPerSecond == 0 || d.ticksPerSecond == undefined) {
		err = file.Errorf("the definitions lack the resolution of the clock")
	}
	return d, err
}

func (d *definitions) add(kind byte, f *fields) {
	switch kind {
	case clockDefinition:
		d.ticksPerSecond = f.number()
	case stringDefinition:
		id := f.number()
		d.strings[id] = f.text()
	case systemNodeDefinition:
		id := f.number()
		d.systemNodes[id] = systemNode{name: f.number(), class: f.number(), parent: f.number()}
	case locationGroupDefinition:
		id, _ := f.number(), f.number() // its name
		g := locationGroup{kind: f.byte(), node: f.number(), creator: undefined}
		if len(f.data) > 0 { // since OTF2 3.0
			g.creator = f.number()
		}
		d.locationGroups[id] = g
	case locationDefinition:
		l := location{id: f.number(), name: f.number(), kind: f.byte(), events: f.number(), group: f.number()}
		d.locations[l.id] = l
	case regionDefinition:
		id := f.number()
		d.regionsByID[id] = readRegion(f)
	case groupDefinition:
		id, g := f.number(), readGroup(f)
		if d.groups[id] = g; g.kind == commLocations && d.worlds[g.paradigm] == nil { // EZTrace gives its id to the next group too
			d.worlds[g.paradigm] = g.members
		}
	case metricMemberDefinition:
		id := f.number()
		d.members[id] = readMetricMember(f)
	case metricClassDefinition:
		id := f.number()
		d.classes[id] = metricClass{members: f.numbers(uint64(f.byte())), occurrence: f.byte()}
	case metricInstanceDefinition:
		id := f.number()
		d.instances[id] = f.number()
	case commDefinition:
		id, _ := f.number(), f.number() // its name
		d.comms[id] = f.numbers(1)
	case interCommDefinition:
		id, _ := f.number(), f.number()
		d.comms[id] = f.numbers(2)
	case windowDefinition:
		id, _ := f.number(), f.number()
		d.windows[id] = f.number()
	case callingContextDefinition:
		id, region, _ := f.number(), f.number(), f.number() // its source line
		d.contexts[id] = callingContext{region, f.number()}
	}
}

func readRegion(f *fields) region {
	r := region{name: f.number()}
	f.number() // the description
	f.byte()   // the type, which the role and the paradigm replaced in OTF2 1.1
	r.file, r.line, r.endLine = f.number(), f.number(), f.number()
	if len(f.data) > 0 {
		f.number() // the mangled name
	}
	if len(f.data) > 0 {
		r.role, r.paradigm = f.byte(), f.byte()
	}
	return r
}

func readGroup(f *fields) group {
	f.number() // the name
	oldKind := f.byte()
	g := group{members: f.numbers(f.number())}
	if len(f.data) > 0 {
		g.kind, g.paradigm, g.flags = f.byte(), f.byte(), f.number()
	} else { // before OTF2 1.2, only MPI had communicators
		g.kind, g.paradigm = map[byte]byte{4: commGroup, 5: commSelf, 6: commLocations}[oldKind], mpiParadigm
	}
	return g
}

func readMetricMember(f *fields) metricMember {
	m := metricMember{name: f.number(), description: f.number()}
	f.byte() // its source, such as PAPI
	m.mode = f.byte()
	f.byte() // the type of its values, which each event states again
	m.base, m.exponent, m.unit = f.byte(), int64(f.number()), f.number()
	return m
}
