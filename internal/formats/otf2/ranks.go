package otf2

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stint/stint/internal/formats/trace"
)

const (
	streamLocation, metricLocation = 2, 3
	acceleratorGroup               = 2 // of locations

	commLocations = 4 // the location of each rank of a paradigm
	commGroup     = 5 // places in that list
	commSelf      = 6
	globalMembers = 1 // a flag: events name their peers by those places
)

// A thread is a location at its place in the run.
type thread struct {
	trace.Thread
	location location
	order    int // within its rank
}

// placeLocations numbers the ranks as MPI or OpenSHMEM did, and any other processes after them.
func (a *archive) placeLocations() (threads []thread) {
	world := a.worlds[mpiParadigm]
	if len(world) == 0 {
		world = a.worlds[shmemParadigm]
	}
	a.ranks = map[uint64]int{}
	byGroup, next := map[uint64]int{}, len(world)
	for rank, id := range slices.Backward(world) {
		if l, defined := a.locations[id]; defined {
			a.ranks[id], byGroup[l.group] = rank, rank
		}
	}
	locations := slices.SortedFunc(maps.Values(a.locations), func(x, y location) int {
		return cmp.Or(cmp.Compare(x.group, y.group), cmp.Compare(x.id, y.id))
	})
	for _, l := range locations {
		if l.kind == metricLocation {
			continue
		}
		process, g := l.group, a.locationGroups[l.group]
		th := thread{Thread: trace.Thread{Label: a.strings[l.name], Stream: l.kind == streamLocation || g.kind == acceleratorGroup}, location: l}
		if g.kind == acceleratorGroup && g.creator != undefined {
			process = g.creator
		}
		rank, listed := a.ranks[l.id]
		if _, known := byGroup[process]; !known && (g.kind != acceleratorGroup || g.creator != undefined) {
			byGroup[process], next = next, next+1
		}
		if !listed {
			rank, th.order = byGroup[process], 1 // a GPU that names no process goes to rank 0
		}
		if th.Stream {
			th.order = 2
		}
		th.Rank, th.Host, th.Rooted = rank, a.hostOf(a.locationGroups[process].node), !th.Stream && a.creator != ownCreator
		a.ranks[l.id], threads = rank, append(threads, th)
	}
	slices.SortStableFunc(threads, func(x, y thread) int { return cmp.Or(cmp.Compare(x.Rank, y.Rank), cmp.Compare(x.order, y.order)) })
	return threads
}

// hostOf climbs the system tree from a process, which may hang under a socket.
func (a *archive) hostOf(id uint64) string {
	const maxLevels = 32
	for range maxLevels {
		node, defined := a.systemNodes[id]
		if !defined {
			break
		}
		if a.strings[node.class] == "node" {
			return a.strings[node.name]
		}
		id = node.parent
	}
	return ""
}

// A communicator has one side, or two if it is an intercommunicator.
type communicator []*side

// A side turns the ranks that events name into those of the run.
type side struct {
	self    bool
	ranks   []int
	members map[int]bool // only for the first side of an intercommunicator
}

func (a *archive) resolveCommunicators() {
	worlds, sides := map[byte][]int{}, map[uint64]*side{}
	for paradigm, locations := range a.worlds {
		for _, id := range locations {
			rank, known := a.ranks[id]
			if !known {
				rank = trace.NoPeer
			}
			worlds[paradigm] = append(worlds[paradigm], rank)
		}
	}
	membersOf := func(g group) []int {
		if g.kind == commLocations {
			return worlds[g.paradigm]
		}
		ranks := make([]int, len(g.members))
		for i, place := range g.members {
			ranks[i] = rankAt(worlds[g.paradigm], place)
		}
		return ranks
	}
	a.peers = map[uint64]communicator{}
	for id, groups := range a.comms {
		for _, number := range groups {
			if g := a.groups[number]; sides[number] == nil && g.flags&globalMembers != 0 {
				sides[number] = &side{self: g.kind == commSelf, ranks: worlds[g.paradigm]}
			} else if sides[number] == nil {
				sides[number] = &side{self: g.kind == commSelf, ranks: membersOf(g)}
			}
			a.peers[id] = append(a.peers[id], sides[number])
		}
		if len(groups) == 2 && sides[groups[0]].members == nil {
			first := sides[groups[0]]
			first.members = map[int]bool{}
			for _, rank := range membersOf(a.groups[groups[0]]) {
				first.members[rank] = true
			}
		}
	}
}

func rankAt(ranks []int, place uint64) int {
	if place >= uint64(len(ranks)) {
		return trace.NoPeer
	}
	return ranks[place]
}

// peer returns the rank of the run that one rank means by a rank of the communicator.
func (c communicator) peer(own int, named uint64) int {
	switch {
	case len(c) == 0:
		return trace.NoPeer
	case len(c) == 2 && c[0].members[own]:
		return rankAt(c[1].ranks, named)
	case c[0].self:
		return own
	}
	return rankAt(c[0].ranks, named)
}
