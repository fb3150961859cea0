package ledger

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// The cells from which the pending operations of MPI are worked out.
const (
	kindContext = 35
	kindChannel = 36
	kindAwaited = 37
)

// A context is one communicator of one process. Its identity and its members are the same on each of its ranks, and no other has both.
type context struct {
	Kind, Self   uint32
	Identity     uint64
	Communicator uint32 // 0 until it is used
	Collectives  uint32 // that this rank has entered
	Wildcards    uint16 // the receives from any rank or with any tag that have not completed
	Uncounted    uint16 // some of its messages are in no channel
	WildcardTag  int32  // of all those receives, or any
	Latest       [4]entered
}

// An entered is a collective. It lies in its context at its number, modulo the room there.
type entered struct {
	Node uint32
	Root int32
}

// tagClasses is a prime, so that round tags fall into different classes.
const tagClasses = 23

// A channel counts the sends to one rank, or the receives from it, by class of tag. The counts wrap around.
type channel struct {
	Kind, Context uint32
	Peer          int32 // in the communicator
	Tag           int32 // the latest
	Receives      uint16
	Counts        [tagClasses]uint16
}

// An awaited is what one thread's latest blocking call waits for. Its operations go on in the next cells, which have no kind.
type awaited struct {
	Kind, Node, Count uint32
	NeedsOne          uint32 // the call returns when any one of them completes
	Operations        [3]operation
}

const awaitedCells = 22

type operation struct {
	Context uint32
	Peer    int32  // in the communicator, or any
	Tag     int32  // or any; of a collective, its number
	Kind    uint16 // a trial.OperationKind
	Number  uint16 // of a send or a receive, in its channel's class
}

// addPending gives a halt what the call of a node waits for. Whether the partners are there is known only when all ranks have been read.
func (d *decoder) addPending(h *trial.Halt, node uint32) {
	m := d.place.Matching
	switch {
	case m == nil:
		return
	case d.classOf(node).Call == "MPI_Finalize":
		h.Pending = []trial.Operation{{Kind: trial.FinalizeOperation}}
		return
	}
	w := waiter{halt: h, rank: d.place.Node}
	for first, a := range each[awaited](d.Image, kindAwaited) {
		if a.Node != node || int(first)+awaitedCells > len(d.cells) {
			continue
		}
		const inCell = len(a.Operations)
		for i := range min(int(a.Count), inCell*awaitedCells) {
			w.operations = append(w.operations, d.pendingOperation(as[awaited](&d.cells[int(first)+i/inCell]).Operations[i%inCell]))
		}
		w.needsOne = a.NeedsOne != 0
	}
	if h.State == trial.StatePolling {
		w.operations = append(w.operations, d.outstanding()...)
	}
	m.waiters = append(m.waiters, w)
}

func (d *decoder) pendingOperation(op operation) (p pendingOperation) {
	own := d.contexts[op.Context]
	if own == nil {
		return p
	}
	p = pendingOperation{trial.Operation{Kind: trial.OperationKind(op.Kind), Peer: trial.Any, Tag: max(int(op.Tag), trial.Any)}, own.shared, 0}
	switch p.Kind {
	case trial.CollectiveOperation:
		p.Tag, p.Number = trial.Any, int(op.Tag)
		return p
	case trial.SendOperation, trial.ReceiveOperation:
		if op.Peer < 0 {
			return p
		}
		if c := own.channels[channelKey{op.Peer, p.Kind == trial.ReceiveOperation}]; op.Tag >= 0 && c != nil {
			p.later = int16(c.Counts[op.Tag%tagClasses] - op.Number)
		} else if op.Tag >= 0 {
			p.later = -int16(op.Number)
		}
		if p.Peer = own.peers.at(int(op.Peer)); p.Peer >= 0 {
			return p
		}
	}
	return pendingOperation{}
}

// outstanding returns all that a poll may be asking for, since polls record nothing: the latest of each kind of operation.
func (d *decoder) outstanding() (all []pendingOperation) {
	add := func(op operation) {
		if p := d.pendingOperation(op); p.context != nil {
			all = append(all, p)
		}
	}
	for cell, c := range each[context](d.Image, kindContext) {
		if c.Wildcards > 0 {
			add(operation{Context: cell, Kind: uint16(trial.ReceiveOperation), Peer: trial.Any, Tag: c.WildcardTag})
		}
		if call := d.classOf(c.Latest[c.Collectives%uint32(len(c.Latest))].Node).Call; strings.HasPrefix(call, "MPI_I") {
			add(operation{Context: cell, Kind: uint16(trial.CollectiveOperation), Tag: int32(c.Collectives)})
		}
	}
	for _, c := range each[channel](d.Image, kindChannel) {
		if kind := map[uint16]trial.OperationKind{0: trial.SendOperation, 1: trial.ReceiveOperation}[c.Receives]; c.Tag >= 0 {
			add(operation{c.Context, c.Peer, c.Tag, uint16(kind), c.Counts[c.Tag%tagClasses]})
		}
	}
	return all
}

// An ownContext is a context as its process knows it.
type ownContext struct {
	shared   *sharedContext
	peers    group
	channels map[channelKey]*channel
}

type channelKey struct {
	peer     int32
	receives bool
}

// addContexts tells the matching what this rank has sent, received and entered.
func (d *decoder) addContexts() {
	m, rank := d.place.Matching, d.place.Node
	if m == nil || d.process.Ranks == 0 || d.process.StandIn {
		return
	}
	m.ranks, d.contexts = append(m.ranks, rank), map[uint32]*ownContext{}
	described := d.communicators()
	for cell, c := range each[context](d.Image, kindContext) {
		members := described[c.Communicator]
		if members.local == nil {
			continue
		}
		own := &ownContext{m.context(c.Identity, members), members.peers(), map[channelKey]*channel{}}
		d.contexts[cell] = own
		if c.Wildcards > 0 {
			own.shared.wildcards[rank] = int(c.WildcardTag)
		}
		if c.Uncounted != 0 {
			own.shared.uncounted[rank] = true
		}
		d.addCollectives(c, own.shared, members)
	}
	for _, c := range each[channel](d.Image, kindChannel) {
		if own := d.contexts[c.Context]; own != nil {
			own.channels[channelKey{c.Peer, c.Receives != 0}] = c
			m.count(own.shared, rank, own.peers.at(int(c.Peer)), c)
		}
	}
}

func (d *decoder) addCollectives(c *context, shared *sharedContext, members communicator) {
	for number := c.Collectives; number > 0 && c.Collectives-number < uint32(len(c.Latest)); number-- {
		call := c.Latest[number%uint32(len(c.Latest))]
		key := collectiveKey{int(number), d.classOf(call.Node).Call, trial.Any}
		if call.Root >= 0 && members.remote == nil { // between two groups, the ranks name the root in different ways
			key.root = members.local.at(int(call.Root))
		}
		if shared.collectives[key] == nil {
			shared.collectives[key] = &collective{}
		}
		each := shared.collectives[key]
		if each.ranks = append(each.ranks, d.place.Node); each.stack == nil && key.call != "" && d.process.Halted() && len(d.stacks.sites) > 0 {
			each.stack = d.callStack(call.Node)
		}
	}
}

// at returns the rank in the run of one of the group's, or -1.
func (g group) at(index int) int {
	for _, s := range g {
		if index >= 0 && index < s.count {
			return s.first + index*s.step
		}
		index -= s.count
	}
	return -1
}

// key is the same on both sides of an intercommunicator.
func (c communicator) key() string {
	sides := []string{fmt.Sprint([]stride(c.local)), fmt.Sprint([]stride(c.remote))}
	slices.Sort(sides)
	return strings.Join(sides, "|")
}
