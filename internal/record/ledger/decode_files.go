package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/wellknown"
)

const (
	// A file use is laid out as a node, and hangs from a leaf. Its id is the name's, shifted by classBits, and a class of size.
	kindFileUse  = 82
	kindFileName = 83 // text
)

var numbers = lazyregexp.New(`[\d*]+`)

// addFiles gives each call path its bytes, and each thread its calls by file and size.
func (d *decoder) addFiles() {
	var uses []*node
	for i, n := range each[node](d.Image, kindFileUse) {
		if n.Calls > 0 && d.parent(int(i)) != nil {
			uses = append(uses, n)
		}
	}
	names := d.fileNames(uses)
	for _, n := range uses {
		leaf, caller := d.tallies[n.Parent], as[node](&d.cells[n.Parent])
		if n.Sent > 0 {
			d.addBytes(leaf, wellknown.WrittenMetric, n.Sent)
		}
		if n.Received > 0 {
			d.addBytes(leaf, wellknown.ReadMetric, n.Received)
		}
		if site := d.stacks.sites[n.Parent]; site != nil {
			site.timed += n.Calls // the others found room in a buffer
		}
		class := classOfSize(d.timer(caller.ID).name, n.ID)
		class.File = names[n.ID>>classBits]
		class.Add(d.t, leaf.thread, float64(n.Calls), d.seconds(n.Span/2), float64(n.Sent+n.Received))
		if d.t.PathAttributes(leaf.path) == nil {
			d.noteLine(leaf.path, wellknown.CalledAtKey, caller.Parent)
		}
	}
}

// fileNames keeps the names of the files that took longest. The others lose their numbers, and if they are still many, their names.
func (d *decoder) fileNames(uses []*node) map[uint32]string {
	const exact, patterns = 16, 16
	written, names := map[uint32]string{}, map[uint32]string{}
	for head, fields := range d.texts(kindFileName) {
		written[head.ID] = strings.ToValidUTF8(fields[0], "�")
	}
	for _, n := range uses {
		names[n.ID>>classBits] = cmp.Or(written[n.ID>>classBits], wellknown.OtherFiles)
	}
	keep := func(count int, rename func(string) string) {
		spans := map[string]uint64{}
		for _, n := range uses {
			spans[names[n.ID>>classBits]] += n.Span
		}
		longest := slices.SortedFunc(maps.Keys(spans), func(a, b string) int { return cmp.Or(cmp.Compare(spans[b], spans[a]), cmp.Compare(a, b)) })
		for id, name := range names {
			if !slices.Contains(longest[:min(count, len(longest))], name) {
				names[id] = rename(name)
			}
		}
	}
	keep(exact, func(name string) string { return numbers.ReplaceAllString(name, "*") })
	keep(exact+patterns, func(string) string { return wellknown.OtherFiles })
	return names
}
