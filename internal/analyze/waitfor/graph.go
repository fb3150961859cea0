package waitfor

import (
	"iter"
	"slices"
	"sort"

	"github.com/stint/stint/trial"
)

// A node of the wait-for graph is a rank, or a set of ranks. Sets keep the graph linear: all who wait
// in one collective have one edge to the set of those who have not entered it.
//
// A node can go on if any one that it waits for can. Of the requests in an MPI_Waitall, we do not
// see which have completed, so asking for all would find deadlocks where there are none.
type node struct {
	rank     *rank // nil in a set
	edges    []edge
	waiters  []*node
	released bool
}

// An edge of a rank has the thread and the operation that it comes from.
type edge struct {
	to     *node
	thread *trial.Thread
	op     *trial.Operation
}

type graph struct {
	ranks    []*rank // in order
	byNumber map[int]*rank
	anyone   *node
	members  map[*trial.Communicator]*node
	absent   map[*trial.Communicator]*absentees
}

// absentees are the ranks of a communicator that have not entered a collective. sets[i]
// has those that have entered at most counts[i], by way of sets[i-1].
type absentees struct {
	counts []int
	sets   []*node
}

func newGraph(ranks []*rank) *graph {
	g := &graph{ranks: ranks, byNumber: map[int]*rank{}, anyone: &node{}, members: map[*trial.Communicator]*node{}, absent: map[*trial.Communicator]*absentees{}}
	for _, r := range ranks {
		r.rank, g.byNumber[r.number] = r, r
		g.anyone.link(edge{to: &r.node})
	}
	for _, r := range ranks {
		for _, th := range r.waiting {
			g.addEdges(r, th)
		}
	}
	return g
}

func (n *node) link(e edge) {
	n.edges = append(n.edges, e)
	e.to.waiters = append(e.to.waiters, n)
}

var unknownOperation = trial.Operation{Kind: trial.OtherOperation}

func (g *graph) addEdges(r *rank, th *trial.Thread) {
	before := len(r.edges)
	for i := range th.Halt.Pending {
		if to := g.awaitedBy(&th.Halt.Pending[i]); to != nil {
			r.link(edge{to, th, &th.Halt.Pending[i]})
		}
	}
	switch polls := th.Halt.State == trial.StatePolling; {
	case len(r.edges) == before && (polls || len(th.Halt.Pending) > 0):
		r.status = moving // its partners are there, so the call is merely slow
	case len(r.edges) == before || polls: // a loop may poll for more than we know of
		r.link(edge{g.anyone, th, &unknownOperation})
	}
}

// awaitedBy returns nil if the operation has all its partners.
func (g *graph) awaitedBy(op *trial.Operation) *node {
	switch {
	case op.Matched:
		return nil
	case op.Kind == trial.OtherOperation, op.Kind == trial.FinalizeOperation, op.Communicator == nil:
		return g.anyone
	case op.Kind == trial.CollectiveOperation && conflictOf(op) == nil:
		return g.absentFrom(op.Communicator, op.Number)
	case op.Kind == trial.CollectiveOperation:
		return &node{} // nobody can end it
	case op.Peer == trial.Any:
		return g.membersOf(op.Communicator)
	case g.byNumber[op.Peer] == nil:
		return unseen()
	}
	return &g.byNumber[op.Peer].node
}

// unseen stands for ranks that the trial lacks, which may be doing anything.
func unseen() *node { return &node{released: true} }

// known yields the ranks in some ranges that the trial has.
func (g *graph) known(ranges []trial.RankRange) iter.Seq[*rank] {
	return func(yield func(*rank) bool) {
		for _, span := range ranges {
			first := sort.Search(len(g.ranks), func(i int) bool { return g.ranks[i].number >= span.First })
			for _, r := range g.ranks[first:] {
				if r.number > span.Last {
					break
				}
				if !yield(r) {
					return
				}
			}
		}
	}
}

func size(ranges []trial.RankRange) (n int) {
	for _, span := range ranges {
		n += span.Last - span.First + 1
	}
	return n
}

func (g *graph) membersOf(c *trial.Communicator) *node {
	set := g.members[c]
	if set == nil {
		set = &node{}
		for r := range g.known(c.Ranks) {
			set.link(edge{to: &r.node})
		}
		set.released, g.members[c] = len(set.edges) < size(c.Ranks), set
	}
	return set
}

func (g *graph) absentFrom(c *trial.Communicator, number int) *node {
	if g.absent[c] == nil {
		g.absent[c] = g.newAbsentees(c)
	}
	a := g.absent[c]
	if behind, _ := slices.BinarySearch(a.counts, number); behind > 0 {
		return a.sets[behind-1]
	}
	return nil
}

func (g *graph) newAbsentees(c *trial.Communicator) *absentees {
	entered := map[*rank]int{}
	for _, each := range c.Collectives {
		for r := range g.known(each.Ranks) {
			entered[r] = max(entered[r], each.Number)
		}
	}
	a, members := &absentees{}, slices.Collect(g.known(c.Ranks))
	if len(members) < size(c.Ranks) {
		a.counts, a.sets = []int{-1}, []*node{unseen()}
	}
	slices.SortStableFunc(members, func(x, y *rank) int { return entered[x] - entered[y] })
	for _, r := range members {
		if n := len(a.sets); n == 0 || a.counts[n-1] != entered[r] {
			a.counts, a.sets = append(a.counts, entered[r]), append(a.sets, &node{})
			if n > 0 {
				a.sets[n].link(edge{to: a.sets[n-1]})
			}
		}
		a.sets[len(a.sets)-1].link(edge{to: &r.node})
	}
	return a
}

// conflictOf returns the calls that ranks have made as one and the same collective, if they differ.
func conflictOf(op *trial.Operation) []trial.Collective {
	if op.Kind != trial.CollectiveOperation || op.Communicator == nil {
		return nil
	}
	all := op.Communicator.Collectives
	const enough = 16 // each rank may have named another root
	var calls []trial.Collective
	for _, c := range all[sort.Search(len(all), func(i int) bool { return all[i].Number >= op.Number }):] {
		if c.Number != op.Number || len(calls) == enough {
			break
		}
		if c.Call != "" {
			calls = append(calls, c)
		}
	}
	if len(calls) < 2 {
		return nil
	}
	return calls
}

// release marks all that can go on. A rank that has left MPI sends nothing more, and so releases nobody.
func (g *graph) release() {
	var queue []*node
	g.walk(func(n *node) {
		if n.released = n.released || n.rank != nil && n.rank.status <= moving; n.released {
			queue = append(queue, n)
		}
	}, g.anyone)
	for ; len(queue) > 0; queue = queue[1:] {
		if r := queue[0].rank; r != nil && r.status == finalizing {
			continue
		}
		for _, waiter := range queue[0].waiters {
			if !waiter.released {
				waiter.released, queue = true, append(queue, waiter)
			}
		}
	}
}

// walk visits once each node that can be reached from some others.
func (g *graph) walk(visit func(*node), from ...*node) {
	g.walkIf(func(n *node) bool { visit(n); return true }, from...)
}

// walkIf goes on from a node only if visit says so.
func (g *graph) walkIf(visit func(*node) bool, from ...*node) {
	seen := make(map[*node]bool, len(g.ranks))
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !seen[n] {
			if seen[n] = true; visit(n) {
				for _, e := range n.edges {
					queue = append(queue, e.to)
				}
			}
		}
	}
}
