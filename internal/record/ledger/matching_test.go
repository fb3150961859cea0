package ledger

import (
	"testing"

	"github.com/stint/stint/trial"
)

// counts are the sends or the receives that a rank has begun with the other of two, by tag.
type counts map[int32]uint16

// waitingImage is one of two ranks, which is in a call that waits for some operations.
func waitingImage(tb testing.TB, rank int, sent, received counts, needsOne bool, operations ...operation) Image {
	tb.Helper()
	w, _ := NewWriter("", rank) // plain memory does not fail
	w.header.Ranks = 2
	next := func(n int) (*cell, uint32) {
		cells, number, err := w.allocate(n)
		if err != nil {
			tb.Fatal(err)
		}
		return &cells[0], number
	}
	if w.NameTimer(1, "MPI_Waitall()", "MPI", false) != nil || w.writeText(kindCommunicator, 1, 0, "MPI_COMM_WORLD", "0:2:1") != nil {
		tb.Fatal("no room")
	}
	c, root := next(1)
	*as[node](c) = node{Kind: kindThread, Self: root, Calls: 1}
	c, call := next(1)
	*as[node](c) = node{Kind: kindNode, ID: 1, Parent: root, Self: call, Calls: 1, Span: 1 - 2*w.header.Started, Started: w.header.Started}
	c, world := next(1)
	*as[context](c) = context{Kind: kindContext, Self: world, Identity: 1, Communicator: 1}
	for receives, byTag := range []counts{sent, received} {
		c, _ = next(1)
		own := as[channel](c)
		*own = channel{Kind: kindChannel, Context: world, Peer: int32(1 - rank), Receives: uint16(receives)}
		for tag, count := range byTag {
			own.Tag, own.Counts[tag%tagClasses] = tag, count
		}
	}
	c, _ = next(awaitedCells)
	*as[awaited](c) = awaited{Kind: kindAwaited, Node: call, Count: uint32(len(operations)), NeedsOne: map[bool]uint32{true: 1}[needsOne]}
	for i, op := range operations {
		op.Context = world
		as[awaited](c).Operations[i] = op
	}
	return copyImage(w.segments...)
}

func TestAnOperationIsMatchedByItsPlaceInTheCount(t *testing.T) {
	receive := func(tag int32, number uint16) operation {
		return operation{Peer: 1, Tag: tag, Kind: uint16(trial.ReceiveOperation), Number: number}
	}
	send := operation{Peer: 1, Tag: 7, Kind: uint16(trial.SendOperation), Number: 3}
	for name, c := range map[string]struct {
		own, peers counts // receives and sends or, for a send, the reverse
		needsOne   bool
		operations []operation
		want       string // a letter for each: matched, unmatched, or unmatched with a stray message
	}{
		"under way":                      {counts{7: 3}, counts{7: 3}, false, []operation{receive(7, 3)}, "m"},
		"not sent":                       {counts{7: 3}, counts{7: 2}, false, []operation{receive(7, 3)}, "u"},
		"the first of two":               {counts{7: 4}, counts{7: 3}, false, []operation{receive(7, 3), receive(7, 4)}, "mu"},
		"one is enough":                  {counts{7: 4}, counts{7: 3}, true, []operation{receive(7, 4), receive(7, 3)}, "m"},
		"the count has wrapped":          {counts{7: 0}, counts{7: 65535}, false, []operation{receive(7, 65535), receive(7, 0)}, "mu"},
		"another tag":                    {counts{7: 1}, counts{8: 1}, false, []operation{receive(7, 1)}, "s"},
		"any tag":                        {counts{}, counts{8: 1}, false, []operation{receive(trial.Any, 0)}, "m"},
		"any tag, and all were received": {counts{8: 1}, counts{8: 1}, false, []operation{receive(trial.Any, 0)}, "u"},
		"a send that is being received":  {counts{7: 3}, counts{7: 3}, false, []operation{send}, "m"},
		"a send that is not":             {counts{7: 3}, counts{7: 2}, false, []operation{send}, "u"},
	} {
		images := []Image{waitingImage(t, 0, nil, c.own, c.needsOne, c.operations...), waitingImage(t, 1, c.peers, nil, false)}
		if c.operations[0] == send {
			images = []Image{waitingImage(t, 0, c.own, nil, false, send), waitingImage(t, 1, nil, c.peers, false)}
		}
		run, matching := trial.New(), new(Matching)
		for rank, image := range images {
			image.AddTo(run, Placement{Node: rank, Matching: matching})
		}
		matching.Finish()
		got := ""
		for _, op := range run.Threads()[0].Halt.Pending {
			switch {
			case op.Matched:
				got += "m"
			case op.Stray != nil && op.Stray.Tag == 8 && op.Stray.Peer == 1:
				got += "s"
			default:
				got += "u"
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
