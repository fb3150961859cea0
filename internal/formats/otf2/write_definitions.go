package otf2

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const (
	threadLocation = 1
	processGroup   = 1
	userParadigm   = 1
	maxText        = 64 << 10
)

// A definer writes the global definitions, each string before its first use.
type definer struct {
	*writer
	file    *chunkWriter
	strings map[string]uint64
	count   uint64
}

func (w *writer) writeDefinitions(chunkSize int) (count uint64, err error) {
	d := &definer{writer: w, file: createChunks(w.stem+".def", make([]byte, chunkSize)), strings: map[string]uint64{}}
	d.define(clockDefinition, record{}.numbers(1e9, 0, uint64(w.end), undefined))
	world := d.defineLocations()
	for id := range trial.ID(len(w.classes)) {
		d.defineRegion(id)
	}
	d.defineGroup(0, commLocations, 0, world)
	comms := slices.SortedFunc(maps.Values(w.comms), func(a, b *writtenComm) int { return cmp.Compare(a.id, b.id) })
	for _, c := range comms {
		d.defineGroup(1+c.id, commGroup, globalMembers, c.members)
	}
	for _, c := range comms {
		d.define(commDefinition, record{}.numbers(c.id, d.text(fmt.Sprint("communicator ", c.id)), 1+c.id, undefined, 0))
	}
	return d.count, d.file.close()
}

func (d *definer) define(kind byte, fields record) {
	d.file.define(kind, fields)
	d.count++
}

// plainText is for strings that end at a zero byte.
func plainText(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text[:min(len(text), maxText)], "\x00", " "), "?")
}

func (d *definer) text(text string) uint64 {
	id, known := d.strings[text]
	if !known {
		id = uint64(len(d.strings))
		d.strings[text] = id
		d.define(stringDefinition, append(record{}.numbers(id), plainText(text)+"\x00"...))
	}
	return id
}

// defineLocations returns the first of each rank.
func (d *definer) defineLocations() (world []uint64) {
	d.text("") // the first string is empty by custom
	d.define(systemNodeDefinition, record{}.numbers(0, d.text("machine"), d.text("machine"), undefined))
	threads, nodes := d.trial.Threads(), map[string]uint64{"": 0}
	for _, th := range threads {
		if _, known := nodes[th.Host]; !known {
			nodes[th.Host] = uint64(len(nodes))
			d.define(systemNodeDefinition, record{}.numbers(nodes[th.Host], d.text(th.Host), d.text("node"), 0))
		}
	}
	for location, th := range threads {
		if rank := d.ranks[int32(th.ID.Node)]; rank == uint64(len(world)) {
			world = append(world, uint64(location))
			d.define(locationGroupDefinition, record{}.numbers(rank, d.text(fmt.Sprint("MPI Rank ", th.ID.Node))).bytes(processGroup).numbers(nodes[th.Host], undefined))
		}
	}
	for location, th := range threads {
		name, kind := cmp.Or(th.Metadata[wellknown.LabelKey], "thread "+th.ID.String()), byte(threadLocation)
		if th.Kind == trial.GPUStream {
			kind = streamLocation
		}
		d.define(locationDefinition, record{}.numbers(uint64(location), d.text(name)).bytes(kind).numbers(d.counts[location], d.ranks[int32(th.ID.Node)]))
	}
	return world
}

func (d *definer) defineRegion(id trial.ID) {
	region, class := d.trial.Region(id), d.classes[id]
	paradigm, role := slices.Index(paradigms, class.Paradigm), max(slices.Index(roles, class.Role), 1)
	if classify.IsSampled(region) {
		paradigm = samplingParadigm
	} else if paradigm <= 0 {
		paradigm = userParadigm
	}
	name, file := d.text(region.Name), uint64(undefined)
	if region.File != "" {
		file = d.text(region.File)
	}
	const oldKind, flags = 0, 0 // the role and the paradigm have replaced that kind
	d.define(regionDefinition, record{}.numbers(uint64(id), name, d.text("")).bytes(oldKind).
		numbers(file, uint64(max(region.Line, 0)), uint64(max(region.EndLine, 0)), name).bytes(byte(role), byte(paradigm)).numbers(flags))
}

func (d *definer) defineGroup(id uint64, kind byte, flags uint64, members []uint64) {
	oldKind := map[byte]byte{commGroup: 4, commLocations: 6}[kind]
	d.define(groupDefinition, record{}.numbers(id, d.text("")).bytes(oldKind).numbers(uint64(len(members))).numbers(members...).bytes(kind, mpiParadigm).numbers(flags))
}
