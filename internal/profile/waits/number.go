package waits

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// Mix adds numbers to the hash that becomes an operation's Match.
func Mix(hash uint64, values ...int) uint64 {
	for _, value := range values {
		hash = (hash ^ hash>>32 ^ uint64(value)) * 0x9e3779b97f4a7c15
	}
	return hash
}

// CollectiveRole returns the role of an MPI call's root if it has one, and otherwise that of all members.
func CollectiveRole(call string) Role {
	// Members that exchange nothing with each other need not wait for each other.
	isSparse := strings.Contains(call, "eighbor") || strings.Contains(call, "toallv") || strings.Contains(call, "toallw")
	switch kind := classify.ByName(call).Role; {
	case kind == trial.RoleBarrier, kind == trial.RoleAllToAll && !isSparse:
		return All
	case kind == trial.RoleOneToAll:
		return Source
	case kind == trial.RoleAllToOne:
		return Sink
	}
	return Any
}

// A numberedTrace has an operation for each exchange.
type numberedTrace struct {
	*trial.Trace
	thread     *trial.Thread
	operations []Operation
	completion []int32 // of each exchange that only posts, or 0
}

// A channel is what MPI keeps in order: the messages with one sender, receiver, communicator and tag, or a communicator's collectives.
type channel struct {
	sent, received int
	fewest, most   int // collectives of a rank
}

// channels are by their hash.
type channels map[uint64]*channel

func (c channels) at(key uint64) *channel {
	found := c[key]
	if found == nil {
		found = &channel{}
		c[key] = found
	}
	return found
}

func (c channels) merge(rank channels) {
	for key, own := range rank {
		all := c.at(key)
		*all = channel{all.sent + own.sent, all.received + own.received, min(cmp.Or(all.fewest, own.most), own.most), max(all.most, own.most)}
	}
}

// agree reports whether nearly all operations have the right partners. A message may well stay unreceived at the end.
func (c channels) agree() bool {
	all, doubtful := 0, 0
	for _, own := range c {
		if all += own.received + own.most; own.received > own.sent || own.fewest < own.most {
			doubtful += own.received + own.most
		}
	}
	return doubtful <= all/100
}

// A Matcher gives both ends of each exchange in a trial's traces the same Match.
type Matcher struct{ calls mpiCalls }

// NewMatcher returns one for a trial.
func NewMatcher(t *trial.Trial) *Matcher { return &Matcher{describeCalls(t)} }

// Match takes all traces of one rank, and returns an operation for each exchange of each.
// One whose partner is not known neither posts nor completes.
func (m *Matcher) Match(rank int, traces []*trial.Trace) (operations [][]Operation) {
	numbered := make([]*numberedTrace, len(traces))
	for i, trace := range traces {
		numbered[i] = &numberedTrace{Trace: trace}
	}
	numberExchanges(rank, numbered, m.calls)
	for _, n := range numbered {
		operations = append(operations, n.operations)
	}
	return operations
}

// numberExchanges counts a rank's exchanges within their channels, in the order in which its threads posted them.
func numberExchanges(rank int, traces []*numberedTrace, calls mpiCalls) channels {
	type place struct{ trace, exchange int32 }
	var order []place
	for t, n := range traces {
		n.pairRequests()
		order = slices.Grow(order, len(n.Exchanges))
		for i := range n.Exchanges {
			if !n.operations[i].Completes {
				order = append(order, place{int32(t), int32(i)})
			}
		}
	}
	if len(traces) > 1 {
		time := func(p place) int64 { return traces[p.trace].Times[traces[p.trace].Exchanges[p.exchange].Step] }
		slices.SortStableFunc(order, func(a, b place) int { return cmp.Compare(time(a), time(b)) })
	}
	counted := channels{}
	for _, p := range order {
		traces[p.trace].number(rank, int(p.exchange), counted, calls)
	}
	return counted
}

// pairRequests marks the operations that their posts will settle.
func (n *numberedTrace) pairRequests() {
	n.operations, n.completion = make([]Operation, len(n.Exchanges)), make([]int32, len(n.Exchanges))
	pending := map[uint32]int{}
	for i := range n.Exchanges {
		switch e := &n.Exchanges[i]; {
		case e.Posts == e.Completes:
		case e.Posts:
			pending[e.Request] = i
		default:
			if post, open := pending[e.Request]; open {
				n.completion[post], n.operations[i].Completes = int32(i), true
				delete(pending, e.Request)
			}
		}
	}
}

// number settles the operation of an exchange that posts or probes, and that of its completion.
func (n *numberedTrace) number(rank, at int, counted channels, calls mpiCalls) {
	e, completion := n.Exchanges[at], n.completion[at]
	if !e.Posts && e.Request != 0 { // another thread has posted it, and has counted all but a receive
		if e.Posts = true; e.Kind != trial.ReceiveOperation {
			return
		}
	}
	if completion > 0 {
		n.operations[completion] = Operation{}
	}
	if e.Kind == trial.ReceiveOperation && completion > 0 { // only that knows what a wildcard has caught
		e.Peer, e.Tag = n.Exchanges[completion].Peer, n.Exchanges[completion].Tag
	}
	op, key, peer := Operation{Posts: e.Posts, Completes: e.Completes}, Mix(1, int(e.Communicator>>32), int(uint32(e.Communicator))), int(e.Peer)
	var count *int
	switch {
	case e.Kind == trial.CollectiveOperation:
		key, op.Role = Mix(key, -1), calls.of(n.Paths[e.Step]).role
		if count = &counted.at(key).most; op.Role == Source || op.Role == Sink {
			if peer < 0 {
				op.Role = Any
			} else if peer != rank {
				op.Role = Leaf
			}
		} else if op.Role != All {
			op.Role = Any
		}
	case peer < 0:
		return
	case e.Kind == trial.SendOperation:
		key, op.Role = Mix(key, rank, peer, int(e.Tag)), Send
		count = &counted.at(key).sent
	case e.Kind == trial.ReceiveOperation && (e.Completes || completion > 0):
		key, op.Role = Mix(key, peer, rank, int(e.Tag)), Receive
		count = &counted.at(key).received
	default:
		return
	}
	if op.Match = Mix(key, *count); e.Posts {
		*count++
	}
	if n.operations[at] = op; completion > 0 {
		op.Posts, op.Completes = false, true
		n.operations[completion] = op
	}
}
