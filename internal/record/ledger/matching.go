package ledger

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stint/stint/trial"
)

// A Matching sets each rank's sends against its peers' receives, and so finds the pending operations
// that lack a partner. Its zero value is ready. It keeps only what does not cancel out.
type Matching struct {
	ranks    []int
	contexts map[contextKey]*sharedContext
	balances map[route]*balance
	waiters  []waiter
}

type contextKey struct {
	identity uint64
	members  string
}

// A sharedContext is a context as all its ranks together know it.
type sharedContext struct {
	communicator
	order       int
	collectives map[collectiveKey]*collective
	wildcards   map[int]int // the tag for which a rank has some posted
	uncounted   map[int]bool
	inTrial     *trial.Communicator
}

type collectiveKey struct {
	number int
	call   string
	root   int
}

type collective struct {
	ranks []int
	stack *trial.Frame
}

type route struct {
	context  *sharedContext
	from, to int
}

// A balance is the sends on a route less the receives, by class of tag.
type balance struct {
	surplus [tagClasses]int16
	tag     int32 // of the latest send
}

type waiter struct {
	halt       *trial.Halt
	rank       int
	operations []pendingOperation
	needsOne   bool
}

type pendingOperation struct {
	trial.Operation
	context *sharedContext // nil if the operation is not known
	later   int16          // how many more its rank has posted in the same class
}

func (m *Matching) context(identity uint64, members communicator) *sharedContext {
	if m.contexts == nil {
		m.contexts, m.balances = map[contextKey]*sharedContext{}, map[route]*balance{}
	}
	key := contextKey{identity, members.key()}
	if m.contexts[key] == nil {
		m.contexts[key] = &sharedContext{
			communicator: members, order: len(m.contexts), collectives: map[collectiveKey]*collective{}, wildcards: map[int]int{}, uncounted: map[int]bool{},
		}
	}
	return m.contexts[key]
}

func (m *Matching) count(context *sharedContext, rank, peer int, c *channel) {
	r, sign := route{context, rank, peer}, int16(1)
	if c.Receives != 0 {
		r, sign = route{context, peer, rank}, -1
	}
	b := m.balances[r]
	if b == nil {
		b = &balance{}
		m.balances[r] = b
	}
	if c.Receives == 0 {
		b.tag = c.Tag
	}
	for class, count := range c.Counts {
		b.surplus[class] += sign * int16(count)
	}
	if b.surplus == [tagClasses]int16{} {
		delete(m.balances, r)
	}
}

// Finish gives the halts their pending operations, once every process has been added.
func (m *Matching) Finish() {
	if len(m.waiters) == 0 {
		return
	}
	slices.Sort(m.ranks)
	unreceived := map[int][]route{} // by receiver
	for r, b := range m.balances {
		if slices.Max(b.surplus[:]) > 0 && m.isCounted(r.context, r.from) {
			unreceived[r.to] = append(unreceived[r.to], r)
		}
	}
	for _, w := range m.waiters {
		routes := unreceived[w.rank]
		slices.SortFunc(routes, func(a, b route) int { return cmp.Or(a.context.order-b.context.order, a.from-b.from) })
		for _, p := range w.operations {
			op := m.match(w.rank, p, routes)
			if w.halt.State == trial.StatePolling && op.Matched {
				continue // it has long completed
			}
			if w.needsOne && op.Matched {
				w.halt.Pending = []trial.Operation{op}
				break
			}
			w.halt.Pending = append(w.halt.Pending, op)
		}
	}
}

func (m *Matching) isCounted(context *sharedContext, rank int) bool {
	_, found := slices.BinarySearch(m.ranks, rank)
	return found && !context.uncounted[rank]
}

// match takes an operation for matched wherever the counts cannot tell, so that no healthy job is called deadlocked.
func (m *Matching) match(rank int, p pendingOperation, unreceived []route) trial.Operation {
	op := p.Operation
	if p.context == nil {
		return op
	}
	op.Communicator = p.context.describe()
	surplus := func(from, to int) int16 {
		if b := m.balances[route{p.context, from, to}]; b != nil {
			return b.surplus[op.Tag%tagClasses]
		}
		return 0
	}
	switch {
	case op.Kind == trial.CollectiveOperation:
	case p.context.uncounted[rank], op.Peer == trial.Any && len(p.context.uncounted) > 0, p.context.uncounted[op.Peer]:
		op.Matched = true
	case op.Kind == trial.SendOperation:
		tag, hasWildcards := p.context.wildcards[op.Peer]
		op.Matched = op.Tag < 0 || surplus(rank, op.Peer) <= p.later || hasWildcards && (tag < 0 || tag == op.Tag)
	case op.Peer != trial.Any && op.Tag != trial.Any:
		op.Matched = -surplus(op.Peer, rank) <= p.later
	default:
		op.Matched = slices.ContainsFunc(unreceived, func(r route) bool {
			return r.context == p.context && (op.Peer == trial.Any || op.Peer == r.from) && (op.Tag == trial.Any || surplus(r.from, rank) > 0)
		})
	}
	if op.Kind == trial.ReceiveOperation && !op.Matched {
		op.Stray = m.stray(op, p.context, unreceived)
	}
	return op
}

// stray finds a message that differs from a receive only in its tag, or only in its communicator.
func (m *Matching) stray(op trial.Operation, context *sharedContext, unreceived []route) *trial.Operation {
	for _, r := range unreceived {
		b := m.balances[r]
		if op.Peer != trial.Any && op.Peer != r.from || r.context != context && (op.Tag == trial.Any || b.surplus[op.Tag%tagClasses] <= 0) {
			continue
		}
		send := &trial.Operation{Kind: trial.SendOperation, Communicator: r.context.describe(), Peer: r.from, Tag: trial.Any}
		if b.tag >= 0 && b.surplus[b.tag%tagClasses] > 0 {
			send.Tag = int(b.tag)
		}
		return send
	}
	return nil
}

func (c *sharedContext) describe() *trial.Communicator {
	if c.inTrial != nil {
		return c.inTrial
	}
	const maxMembers = 1 << 24 // against a damaged ledger
	var members []int
	for _, s := range slices.Concat(c.local, c.remote) {
		for i := range min(s.count, maxMembers-len(members)) {
			members = append(members, s.first+i*s.step)
		}
	}
	c.inTrial = &trial.Communicator{Name: c.String(), Ranks: rangesOf(members)}
	if c.name == "" {
		c.inTrial.Name = "a communicator of " + c.inTrial.Name
	}
	for _, key := range slices.SortedFunc(maps.Keys(c.collectives), func(a, b collectiveKey) int {
		return cmp.Or(a.number-b.number, cmp.Compare(a.call, b.call), a.root-b.root)
	}) {
		each := c.collectives[key]
		c.inTrial.Collectives = append(c.inTrial.Collectives, trial.Collective{Number: key.number, Call: key.call, Root: key.root, Ranks: rangesOf(each.ranks), Stack: each.stack})
	}
	return c.inTrial
}

func rangesOf(ranks []int) (ranges []trial.RankRange) {
	slices.Sort(ranks)
	for _, rank := range ranks {
		if n := len(ranges); n > 0 && rank <= ranges[n-1].Last+1 {
			ranges[n-1].Last = rank
		} else {
			ranges = append(ranges, trial.RankRange{First: rank, Last: rank})
		}
	}
	return ranges
}
