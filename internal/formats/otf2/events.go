package otf2

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
)

// The kinds of event that stint needs.
const (
	timestamp = 5 // of the events that follow

	enterEvent              = 12
	leaveEvent              = 13
	sendEvent               = 14
	isendEvent              = 15
	isendCompleteEvent      = 16
	irecvRequestEvent       = 17
	recvEvent               = 18
	irecvEvent              = 19
	requestCancelledEvent   = 21
	collectiveBeginEvent    = 22
	collectiveEndEvent      = 23
	metricEvent             = 31
	putEvent                = 46
	getEvent                = 47
	contextEnterEvent       = 66
	contextLeaveEvent       = 67
	contextSampleEvent      = 68
	programBeginEvent       = 83
	collectiveRequestEvent  = 85
	collectiveCompleteEvent = 86
)

// lacksLength marks the events of OTF2 1.0 that are one number: besides enter and
// leave, those of MPI's requests and of OpenMP's forks and tasks.
var lacksLength = [256]bool{enterEvent: true, leaveEvent: true, 16: true, 17: true, 20: true, 21: true, 24: true, 28: true, 29: true, 30: true}

// A decoder turns one location's records into the events of package trace.
type decoder struct {
	*archive
	local
	handler  trace.Handler
	recorder *trace.Recorder // the handler, if it is one
	rank     int

	time     int64
	program  string
	readings []reading // by counter

	stack, wanted []trace.Region // of calling contexts
}

// decode gives a handler the events of a location, up to any damage. It returns the program's name, if they state it.
func (a *archive) decode(l location, events *formats.File, handler trace.Handler) (program string, err error) {
	d := &decoder{archive: a, handler: handler, rank: a.ranks[l.id]}
	d.recorder, _ = handler.(*trace.Recorder)
	if file, found := a.find(fmt.Sprintf("/%d.def", l.id)); found {
		if err := d.readLocal(file, a.definitionChunk); err != nil {
			return "", err
		}
	}
	err = eachRecord(events, a.eventChunk, d.event)
	if errors.Is(err, fs.ErrNotExist) {
		if err = nil; l.events > 0 {
			err = events.Errorf("the file is missing")
		}
	}
	d.leaveTo(0) // no event ends the last sample
	return d.program, err
}

func (d *decoder) event(kind byte, chunk *fields) error {
	switch {
	case kind == timestamp:
		time := chunk.full()
		if !chunk.broken {
			d.time = d.correct(time)
			d.handler.Alive(d.time)
		}
		return chunk.check()
	case lacksLength[kind]:
		id := chunk.number()
		if chunk.broken || kind != enterEvent && kind != leaveEvent {
			if d.recorder != nil && !chunk.broken {
				d.request(kind, id)
			}
			return chunk.check()
		}
		region, err := d.region(d.global(regionMapping, id))
		if err != nil {
			return err
		}
		if kind == enterEvent {
			return d.handler.Enter(d.time, region)
		}
		d.handler.Leave(d.time, region)
		return nil
	}
	f := chunk.record()
	if f.broken {
		return errRecord
	}
	if d.recorder != nil && isExchange[kind] {
		d.exchange(kind, &f)
		return f.check()
	}
	switch kind {
	case metricEvent:
		return d.metric(&f)
	case contextEnterEvent, contextLeaveEvent, contextSampleEvent:
		return d.callingContext(kind, &f)
	case sendEvent, isendEvent:
		d.message(trace.Send, &f)
	case recvEvent, irecvEvent:
		d.message(trace.Receive, &f)
	case putEvent:
		d.oneSided(trace.Send, &f)
	case getEvent:
		d.oneSided(trace.Get, &f)
	case collectiveEndEvent, collectiveCompleteEvent:
		d.collective(&f)
	case programBeginEvent:
		d.program = d.strings[d.global(stringMapping, f.number())]
	}
	return f.check()
}

func (d *decoder) region(id uint64) (trace.Region, error) {
	if id < uint64(len(d.firstRegions)) {
		return d.firstRegions[id], nil
	}
	region, defined := d.regions[id]
	if !defined {
		return 0, fmt.Errorf("the region %d is not defined", id)
	}
	return region, nil
}

func (d *decoder) message(kind trace.MessageKind, f *fields) {
	peer, comm, _, bytes := f.number(), f.number(), f.number(), f.number() // the third is the tag
	d.emit(f, kind, d.peers[d.global(commMapping, comm)].peer(d.rank, peer), bytes)
}

func (d *decoder) oneSided(kind trace.MessageKind, f *fields) {
	window, peer, bytes := f.number(), f.number(), f.number()
	var comm communicator
	if id, defined := d.windows[d.global(windowMapping, window)]; defined {
		comm = d.peers[id]
	}
	d.emit(f, kind, comm.peer(d.rank, peer), bytes)
}

func (d *decoder) collective(f *fields) {
	_, _, _ = f.byte(), f.number(), f.number() // the operation, the communicator and the root
	sent, received := f.number(), f.number()
	d.emit(f, trace.CollectiveSend, trace.NoPeer, sent)
	d.emit(f, trace.CollectiveReceive, trace.NoPeer, received)
}

func (d *decoder) emit(f *fields, kind trace.MessageKind, peer int, bytes uint64) {
	if !f.broken && bytes != undefined {
		d.handler.Message(d.time, trace.Message{Kind: kind, Peer: peer, Bytes: bytes})
	}
}
