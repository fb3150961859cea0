package ledger

import (
	"slices"
	"sync"

	"github.com/stint/stint/trial"
)

// This file ends a worker's last barrier with its region in the timeline and the trace, as moveToIdle does in the profile.

// moveToIdle follows the timed changes of a bin.
func (r *timelineReader) moveToIdle() {
	for member, seconds := range r.inRegions {
		if tail, waits := r.tails[member]; waits {
			idle := min(max(seconds-tail.joined*r.inRegions[tail.opener], 0), max(r.own[tail.barrier], 0))
			r.own[tail.barrier] -= idle
			r.add(r.tallies[member].thread, trial.Share{Path: tail.idle, Seconds: float32(idle)})
		}
	}
	clear(r.inRegions)
}

// A teamTrace finds in the openers' traces when their regions ended.
type teamTrace struct {
	tails map[uint32]tail // by the barrier's cell
	ends  func() map[uint32][]uint64
}

func (d *decoder) teamTrace(p *processTrace) teamTrace {
	tails, outside, openers := map[uint32]tail{}, map[uint32]uint32{}, map[*trial.Thread]bool{}
	for _, t := range d.tails {
		tails[t.barrier], outside[t.opener], openers[d.tallies[t.opener].thread] = t, as[node](&d.cells[t.opener]).Parent, true
	}
	return teamTrace{tails, sync.OnceValue(func() map[uint32][]uint64 {
		ends := map[uint32][]uint64{}
		for th := range openers {
			var last uint32
			pieces, _ := p.piecesOf(th) // reading the opener's own trace reports what is wrong with it
			_ = eachRecord(p.file, pieces, func(r *traceRecord) {
				if parent, isRegion := outside[last]; isRegion && r.cell == parent {
					ends[last] = append(ends[last], r.at)
				}
				if place := p.placeOf(r.cell); place.thread != nil && !place.isSample {
					last = r.cell
				}
			})
		}
		return ends
	})}
}

// goesIdle is asked before each record, and at the end. If it is true, that record only leaves a barrier which had ended before.
func (r *traceReader) goesIdle(now uint64) bool {
	tail, waits := r.teams.tails[r.cell]
	if !waits {
		return false
	}
	ends := r.teams.ends()[tail.opener]
	next, _ := slices.BinarySearch(ends, r.last)
	if r.cell = 0; next == len(ends) || ends[next] >= now {
		return false
	}
	r.step(ends[next], tail.idle)
	return true
}
