package waits

import (
	"cmp"
	"math/bits"
	"slices"
	"sort"
)

// A kind is one way to wait.
type kind uint8

const (
	lateSender kind = iota
	lateReceiver
	atCollective
	kinds
)

// A group is one message or collective. Its fields are steps, or none where the window lacks them.
type group struct {
	source, sink int32 // that post the send and the receive; of a collective, source is its root
	drain        int32 // that completes the receive
	first, count int32 // in the window's members

	sorted bool  // the members are in the order in which they began
	next   int32 // the first member that the replay has not reached
	ideal  int64 // when the last of those before it came
}

// A part is a step's completion of a group.
type part struct {
	group int32
	role  Role
}

// A groupTable finds a group by its Match. In a large window each search misses the cache, here once and in a map several times.
type groupTable []struct {
	high, low uint32
	group     int32 // plus 1
}

func (t *groupTable) reset(operations int) {
	size := operations + operations/4 + 1
	*t = slices.Grow((*t)[:0], size)[:size]
	clear(*t)
}

// find gives a Match that is new the next group.
func (t groupTable) find(match uint64, next int32) int32 {
	at, _ := bits.Mul64(Mix(match, 0), uint64(len(t)))
	for ; ; at++ {
		if at == uint64(len(t)) {
			at = 0
		}
		slot := &t[at]
		if slot.group == 0 {
			slot.high, slot.low, slot.group = uint32(match>>32), uint32(match), next+1
		}
		if slot.high == uint32(match>>32) && slot.low == uint32(match) {
			return slot.group - 1
		}
	}
}

func (w *window) match() {
	type membership struct{ group, step int32 }
	var posted []membership
	for i := range w.steps {
		s, at := &w.steps[i], int32(i)
		for _, op := range w.threads[s.thread].operationsOf(int(s.call)) {
			id := w.byMatch.find(op.Match, int32(len(w.groups)))
			if int(id) == len(w.groups) {
				w.groups = append(w.groups, group{source: none, sink: none, drain: none})
			}
			g := &w.groups[id]
			if op.Completes {
				w.parts = append(w.parts, part{id, op.Role})
			}
			if op.Role == Receive && op.Completes {
				g.drain = at
			}
			switch {
			case !op.Posts:
			case op.Role == Send:
				g.source = at
			case op.Role == Receive:
				g.sink = at
			default:
				g.count, posted = g.count+1, append(posted, membership{id, at})
				if op.Role == Source || op.Role == Sink {
					g.source = at
				}
			}
		}
		s.parts = int32(len(w.parts))
	}
	end := int32(0)
	for i := range w.groups {
		g := &w.groups[i]
		g.first, g.count, end = end, 0, end+g.count
	}
	w.members = slices.Grow(w.members[:0], len(posted))[:len(posted)]
	for _, m := range posted {
		g := &w.groups[m.group]
		w.members[g.first+g.count] = m.step
		g.count++
	}
}

func (w *window) partsOf(at int32) []part {
	if at == 0 {
		return w.parts[:w.steps[0].parts]
	}
	return w.parts[w.steps[at-1].parts:w.steps[at].parts]
}

func (w *window) membersOf(g *group) []int32 { return w.members[g.first : g.first+g.count] }

// findCauses lets each call wait for the last of its partners that came while it lasted.
func (w *window) findCauses() {
	for i := range w.groups {
		if members := w.membersOf(&w.groups[i]); len(members) > 1 {
			last := 0
			for m := range members {
				if w.steps[members[m]].begin > w.steps[members[last]].begin {
					last = m
				}
			}
			members[last], members[len(members)-1] = members[len(members)-1], members[last]
		}
	}
	for i := range w.steps {
		s := &w.steps[i]
		latest, limit := s.begin, s.end+int64(w.error)
		sent := s.begin // when the last message that it receives was sent
		consider := func(partner int32, k kind) {
			switch {
			case partner == none || w.steps[partner].thread == s.thread:
			case partner == s.cause: // in an exchange, the message that has not come is what holds the call up
				s.kind = min(s.kind, k)
			case w.steps[partner].begin > latest && w.steps[partner].begin <= limit:
				latest, s.cause, s.kind = w.steps[partner].begin, partner, k
			}
		}
		for _, p := range w.partsOf(int32(i)) {
			switch g := &w.groups[p.group]; p.role {
			case Receive:
				if consider(g.source, lateSender); g.source != none && w.steps[g.source].begin <= limit {
					sent = max(sent, w.steps[g.source].begin)
				}
			case Send: // most libraries move a large message only once its receiver is inside MPI
				consider(g.sink, lateReceiver)
				consider(g.drain, lateReceiver)
			case Leaf:
				consider(g.source, atCollective)
			default:
				consider(w.lastBefore(g, limit), atCollective)
			}
		}
		// A partner that is late for both halves of an exchange sends first, and waits for the other half a moment later.
		if s.kind == lateReceiver && sent-s.begin > latest-sent {
			s.kind = lateSender
		}
	}
}

// lastBefore returns the member that began last, up to a moment. The last of all already stands at the end.
func (w *window) lastBefore(g *group, moment int64) int32 {
	members := w.membersOf(g)
	count := len(members)
	if count > 0 && w.steps[members[count-1]].begin > moment {
		if !g.sorted {
			slices.SortFunc(members, func(a, b int32) int { return cmp.Compare(w.steps[a].begin, w.steps[b].begin) })
			g.sorted = true
		}
		count = sort.Search(count, func(m int) bool { return w.steps[members[m]].begin > moment })
	}
	if count == 0 {
		return none
	}
	return members[count-1]
}
