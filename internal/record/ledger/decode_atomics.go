package ledger

import "github.com/stint/stint/internal/profile/wellknown"

// addAtomics makes the metric only where it matters, since nearly every threaded program has a few.
func (d *decoder) addAtomics() {
	type line struct {
		*call
		file   string
		number int
	}
	var total, all uint64
	for _, a := range d.stacks.atomics {
		total += a.cpu
	}
	for _, t := range d.stacks.trunks {
		all += t.all
	}
	if total < max(all/20, briefThread) {
		return
	}
	byLine, most := map[line]uint64{}, map[*call]uint64{}
	for _, a := range d.stacks.atomics {
		g, placed := d.grafts[a.trunk]
		if !placed {
			continue
		}
		d.blameColumn(wellknown.AtomicMetric).Add(g.thread, d.pathOf(a.call), g.scale*float64(a.cpu))
		if a.source == nil {
			continue
		}
		at := line{a.call, a.source.File, a.source.Line}
		if byLine[at] += a.cpu; byLine[at] > most[a.call] {
			most[a.call] = byLine[at]
			d.setLine(a.path, wellknown.AtomicAtKey, at.file, at.number)
		}
	}
}
