package otf2

import "github.com/stint/stint/trial"

// selfCommunicators are numbered apart, since all ranks give theirs one id.
const selfCommunicators = 1 << 62

var isExchange = [256]bool{
	sendEvent: true, isendEvent: true, recvEvent: true, irecvEvent: true,
	collectiveEndEvent: true, collectiveRequestEvent: true, collectiveCompleteEvent: true,
}

// request takes the events that name only a request.
func (d *decoder) request(kind byte, id uint64) {
	switch kind {
	case irecvRequestEvent, collectiveRequestEvent:
		d.recorder.Post(id, trial.Exchange{Peer: trial.Any})
	case isendCompleteEvent:
		d.recorder.Complete(id, trial.Exchange{})
	case requestCancelledEvent:
		d.recorder.Cancel(id)
	}
}

// exchange takes the events of isExchange, in place of what a profile makes of them.
func (d *decoder) exchange(kind byte, f *fields) {
	var e trial.Exchange
	var peer, comm uint64
	switch kind {
	case collectiveRequestEvent:
		if rest := *f; len(rest.data) > 0 {
			d.request(kind, rest.number())
		}
		return
	case collectiveEndEvent, collectiveCompleteEvent:
		f.byte() // the operation, which the call's name tells too
		e.Kind, comm, peer, e.Bytes = trial.CollectiveOperation, f.number(), f.number(), f.number()
		f.number() // the bytes received
	case sendEvent, isendEvent, recvEvent, irecvEvent:
		e.Kind, peer, comm, e.Tag, e.Bytes = trial.SendOperation, f.number(), f.number(), int32(f.number()), f.number()
		if kind == recvEvent || kind == irecvEvent {
			e.Kind = trial.ReceiveOperation
		}
	}
	e.Communicator = d.global(commMapping, comm)
	sides := d.peers[e.Communicator]
	if e.Peer = int32(sides.peer(d.rank, peer)); len(sides) == 1 && sides[0].self {
		e.Communicator = selfCommunicators + uint64(d.rank)
	}
	if e.Bytes == undefined {
		e.Bytes = 0
	}
	rest := *f // the first reading has not looked at these fields, so they must not fail the second
	switch {
	case f.broken:
	case kind == isendEvent:
		d.recorder.Post(rest.number(), e)
	case kind == irecvEvent, kind == collectiveCompleteEvent:
		d.recorder.Complete(rest.number(), e)
	default:
		d.recorder.Exchange(e)
	}
}
