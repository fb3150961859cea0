package ledger

import (
	"encoding/binary"
	"slices"
)

// A process's timeline is a series of readings of its ledger, which the collector takes from outside.
// They lie in a file beside the ledger, and whoever packs that adds them to its copy.
const (
	// TimelineExtension follows the name of a ledger in that of its readings.
	TimelineExtension = ".timeline"

	kindReadings = 56 // text: the next bytes of the readings
	kindRecorded = 57

	// unitBits is how many low bits a reading drops from ticks and nanoseconds.
	unitBits = 10
)

// recordedSpan is the part of the readings that [Image.Clip] has left.
type recordedSpan struct {
	Kind        uint32
	From, Until uint64
	_           [5]uint64
}

// A reading says how much each total has grown since the one before.
type reading struct {
	at      uint64
	changes []change // in the order of the totals
}

// A change is negative where the program has purged its measurements.
type change struct {
	total  uint32 // twice the number of a cell for its time, and one more for its calls
	amount int64
}

func (c change) cell() uint32 { return c.total / 2 }

func (r reading) appendTo(data []byte) []byte {
	body, last := binary.AppendUvarint(nil, r.at), uint32(0)
	for _, c := range r.changes {
		body, last = binary.AppendVarint(binary.AppendUvarint(body, uint64(c.total-last)), c.amount), c.total
	}
	return append(binary.LittleEndian.AppendUint32(data, uint32(len(body))), body...)
}

// decodeReadings stops at the first that is cut short or out of order, or that names a cell past the last.
func decodeReadings(data []byte, cells int) (readings []reading) {
	for len(data) > 4 && uint64(binary.LittleEndian.Uint32(data)) <= uint64(len(data)-4) {
		body := data[4:][:binary.LittleEndian.Uint32(data)]
		data = data[4+len(body):]
		at, size := binary.Uvarint(body)
		if size <= 0 || len(readings) > 0 && at <= readings[len(readings)-1].at {
			return readings
		}
		r, total := reading{at: at, changes: make([]change, 0, len(body)/3)}, uint64(0)
		for body = body[size:]; len(body) > 0; {
			step, first := binary.Uvarint(body)
			amount, second := binary.Varint(body[max(first, 0):])
			if total += step; first <= 0 || second <= 0 || step == 0 || max(step, total)/2 >= uint64(cells) {
				return readings
			}
			r.changes, body = append(r.changes, change{uint32(total), amount}), body[first+second:]
		}
		readings = append(readings, r)
	}
	return readings
}

// after returns the reading as it would be had the one before it not been taken.
func (r reading) after(dropped reading) reading {
	merged, earlier := reading{at: r.at}, dropped.changes
	for _, c := range r.changes {
		for ; len(earlier) > 0 && earlier[0].total < c.total; earlier = earlier[1:] {
			merged.changes = append(merged.changes, earlier[0])
		}
		if len(earlier) > 0 && earlier[0].total == c.total {
			c.amount, earlier = c.amount+earlier[0].amount, earlier[1:]
		}
		merged.changes = append(merged.changes, c)
	}
	merged.changes = append(merged.changes, earlier...)
	return merged
}

// thinned keeps the last reading of each of so many equal parts of the time since a start.
func thinned(readings []reading, start uint64, parts int) (kept []reading) {
	width := less(readings[len(readings)-1].at, start)/uint64(parts) + 1
	for _, r := range readings {
		if last := len(kept) - 1; last >= 0 && less(kept[last].at, start)/width == less(r.at, start)/width {
			kept[last] = r.after(kept[last])
		} else {
			kept = append(kept, r)
		}
	}
	return kept
}

// A gauge takes the readings of one ledger.
type gauge struct {
	totals  []int64  // as of the last reading
	watched []uint32 // the cells that hold a time, or may yet
	threads int
}

func newGauge(earlier []reading, cells int) *gauge {
	g := &gauge{}
	g.admit(cells)
	for _, r := range earlier {
		for _, c := range r.changes {
			g.totals[c.total] += c.amount
		}
	}
	return g
}

func (g *gauge) admit(cells int) {
	for cell := len(g.totals) / 2; cell < cells; cell++ {
		if g.totals = append(g.totals, 0, 0); cell >= headerCells {
			g.watched = append(g.watched, uint32(cell))
		}
	}
}

// read takes cells that may be in use. It needs one word of each, so it sees none half written.
//
//go:norace
func (g *gauge) read(cells []cell, now uint64) reading {
	g.admit(len(cells))
	r, watched := reading{at: now}, g.watched[:0]
	var lanes, sampled int
	note := func(total uint32, value uint64) {
		// A small fall is no purge: the last reading met a call just as it began.
		if grown := int64(value) - g.totals[total]; grown > 0 || grown < -g.totals[total]/2 {
			r.changes, g.totals[total] = append(r.changes, change{total, grown}), int64(value)
		}
	}
	for _, i := range g.watched {
		switch n := as[node](&cells[i]); n.Kind {
		case 0:
		case kindThread, kindNode, kindLeaf:
			still := node{Span: n.Span}
			note(2*i, still.ticksUntil(max(now, n.Started))>>unitBits)
			if note(2*i+1, n.Calls); n.Kind == kindThread {
				lanes++
			}
		case kindFrame, kindCall:
			note(2*i, as[frame](&cells[i]).Ready>>unitBits)
		case kindSampledThread:
			sampled++
		default:
			continue
		}
		watched = append(watched, i)
	}
	g.watched, g.threads = watched, max(lanes, sampled, 1)
	return r
}

// unpaused returns the cells with only what was recorded outside the program's pauses.
func (im Image) unpaused() []cell {
	if im.header().FirstPause == 0 {
		return im.cells
	}
	return im.totalsNow().cells
}

// WithTimeline returns the image with the readings from a file, which must have been read before it, and with itself as the last.
func (im Image) WithTimeline(file []byte) Image {
	if im.hasTimeline() {
		return im
	}
	end, readings := im.lastAlive(), decodeReadings(file, len(im.cells))
	// The last bin is to be no sliver, whose few samples would say little.
	for n := len(readings); n > 0 && (readings[n-1].at >= end || n > 1 && end-readings[n-1].at < (readings[n-1].at-readings[n-2].at)/4); n-- {
		readings = readings[:n-1]
	}
	n := &naming{Image: Image{cells: slices.Clip(im.cells)}}
	n.replaceReadings(append(readings, newGauge(readings, len(im.cells)).read(im.unpaused(), end)))
	return n.finish(im)
}

func (n *naming) replaceReadings(readings []reading) {
	for head := range n.rawTexts(kindReadings) {
		head.Kind = 0
	}
	var data []byte
	for _, r := range readings {
		data = r.appendTo(data)
	}
	for piece := range slices.Chunk(data, maxText) {
		n.appendRaw(kindReadings, 0, string(piece))
	}
}

func (im Image) hasTimeline() bool {
	for range im.rawTexts(kindReadings) {
		return true
	}
	return false
}

func (im Image) readings() []reading {
	var data []byte
	for _, content := range im.rawTexts(kindReadings) {
		data = append(data, content...)
	}
	return decodeReadings(data, len(im.cells))
}
