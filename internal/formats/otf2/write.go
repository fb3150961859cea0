package otf2

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/events"
	"github.com/stint/stint/trial"
)

// Writer writes an archive of OTF2 3.0, with a location for each thread.
var Writer = formats.Writer{Name: Reader.Name, Foreign: true, InTime: true, Folder: writeArchive}

const (
	// ownCreator marks an archive whose threads have their roots already.
	ownCreator  = "stint"
	archiveName = "traces"
	leastChunk  = 256 << 10
)

type writer struct {
	trial   *trial.Trial
	source  *events.Source
	classes []trial.Class
	byPath  []byte // the collective operation of each
	stem    string
	buffer  []byte

	ranks  map[int32]uint64 // the place of each in the archive's world
	comms  map[uint64]*writtenComm
	counts []uint64 // of each thread's events
	end    int64

	laidOut, strays bool
}

// A writtenComm has the ranks that use it as its members, and its events name their peers by ranks of the world.
type writtenComm struct {
	id      uint64
	members []uint64
}

func writeArchive(dir string, t *trial.Trial, metrics []*trial.Metric) ([]string, error) {
	source, err := events.NewSource(t)
	if err != nil {
		return nil, err
	}
	w := &writer{
		trial: t, source: source, classes: classify.Regions(t), stem: filepath.Join(dir, archiveName), buffer: make([]byte, leastChunk),
		ranks: map[int32]uint64{}, comms: map[uint64]*writtenComm{},
	}
	w.byPath = operationsByPath(t, w.classes)
	renumbered := false
	for _, th := range t.Threads() {
		if _, known := w.ranks[int32(th.ID.Node)]; !known {
			renumbered = renumbered || th.ID.Node != len(w.ranks)
			w.ranks[int32(th.ID.Node)] = uint64(len(w.ranks))
		}
	}
	if err := os.Mkdir(w.stem, 0o777); err != nil {
		return nil, err
	}
	for location, th := range t.Threads() {
		if err := w.writeLocation(location, th); err != nil {
			return nil, err
		}
	}
	// A record cannot span chunks, and the longest are a name and the list of all ranks.
	definitionChunk := min(leastChunk*(1+len(w.ranks)/16384), maxChunk)
	definitions, err := w.writeDefinitions(definitionChunk)
	if err != nil {
		return nil, err
	}
	losses := trace.Losses(t, metrics, w.laidOut)
	if renumbered {
		losses = append(losses, "the ranks are numbered anew, from 0")
	}
	if w.strays {
		losses = append(losses, "messages to and from ranks that the profile lacks are left out")
	}
	return losses, w.writeAnchor(definitionChunk, definitions)
}

func (w *writer) writeAnchor(definitionChunk int, definitions uint64) error {
	const anchorVersion = 3
	order := binary.LittleEndian
	content := append([]byte{chunkHeader, littleEndian}, magic...)
	content = append(content, anchorVersion, newestTraceFormat, 3, 0, 0) // as by the library 3.0.0
	content = order.AppendUint64(order.AppendUint64(content, leastChunk), uint64(definitionChunk))
	content = order.AppendUint64(order.AppendUint64(append(content, posixSubstrate, uncompressed), uint64(len(w.counts))), definitions)
	content = append(content, "\x00"+ownCreator+"\x00"+plainText(w.trial.Name)+"\x00"...) // the machine, the creator and the description
	content = order.AppendUint64(order.AppendUint32(content, 0), rand.Uint64())           // no properties, and the trace's id
	content = append(order.AppendUint64(content, 0), endOfFile, endOfBuffer, 0)           // no snapshots or thumbnails
	return os.WriteFile(w.stem+".otf2", content, 0o666)
}

func (w *writer) writeLocation(location int, th *trial.Thread) error {
	steps, laidOut, err := w.source.Steps(th)
	if err != nil {
		return err
	}
	path := filepath.Join(w.stem, fmt.Sprint(location))
	e := &encoder{writer: w, chunkWriter: createChunks(path+".evt", w.buffer), steps: steps, rank: w.ranks[int32(th.ID.Node)], operations: map[uint32]byte{}}
	w.source.Walk(steps, events.Visitor{
		Enter: func(time int64, path trial.ID) { e.write(time, enterEvent, uint64(w.trial.Path(path).Region)) },
		Leave: func(time int64, path trial.ID) { e.write(time, leaveEvent, uint64(w.trial.Path(path).Region)) },
		Step:  e.writeExchanges,
	})
	w.counts, w.end, w.laidOut = append(w.counts, e.events), max(w.end, e.time), w.laidOut || laidOut
	return errors.Join(e.close(), createChunks(path+".def", w.buffer).close())
}

// An encoder writes the events of one location.
type encoder struct {
	*writer
	*chunkWriter
	steps      *trial.Trace
	rank       uint64
	next       int             // the first exchange that is not written
	operations map[uint32]byte // of the collectives that are posted, by request
	fields     record
}

func (e *encoder) write(time int64, kind byte, numbers ...uint64) {
	e.fields = e.fields[:0].numbers(numbers...)
	e.event(time, kind, e.fields)
}

// writeExchanges puts what a step posts at its begin, and what it completes at its end.
func (e *encoder) writeExchanges(step int) {
	first := e.next
	for e.next < len(e.steps.Exchanges) && int(e.steps.Exchanges[e.next].Step) == step {
		e.next++
	}
	own := e.steps.Exchanges[first:e.next]
	for _, x := range own {
		if x.Posts {
			e.post(e.steps.Times[step], x)
		}
	}
	for _, x := range own {
		if x.Completes && (x.Posts || x.Request != 0) { // OTF2 has no record for a probe
			e.complete(events.StepEnd(e.steps, x.Step), x)
		}
	}
}

func (e *encoder) post(time int64, x trial.Exchange) {
	peer, known := e.ranks[x.Peer]
	switch request := uint64(x.Request); {
	case x.Kind == trial.CollectiveOperation && x.Completes:
		e.write(time, collectiveBeginEvent)
	case x.Kind == trial.CollectiveOperation:
		e.operations[x.Request] = e.operation(x)
		e.write(time, collectiveRequestEvent, request)
	case x.Kind == trial.ReceiveOperation && !x.Completes && (known || x.Peer < 0):
		e.write(time, irecvRequestEvent, request)
	case x.Kind != trial.SendOperation || !known:
	case x.Completes:
		e.write(time, sendEvent, peer, e.comm(x), uint64(uint32(x.Tag)), x.Bytes)
	default:
		e.write(time, isendEvent, peer, e.comm(x), uint64(uint32(x.Tag)), x.Bytes, request)
	}
}

func (e *encoder) complete(time int64, x trial.Exchange) {
	peer, known := e.ranks[x.Peer]
	switch request := uint64(x.Request); {
	case x.Kind == trial.CollectiveOperation:
		if !known {
			peer = undefined
		}
		kind, operation := byte(collectiveEndEvent), e.operation(x)
		if !x.Posts {
			kind, operation = collectiveCompleteEvent, e.operations[x.Request]
			delete(e.operations, x.Request)
		}
		if e.fields = e.fields[:0].bytes(operation).numbers(e.comm(x), peer, x.Bytes, 0); !x.Posts {
			e.fields = e.fields.numbers(request)
		}
		e.event(time, kind, e.fields)
	case !known:
		e.strays = e.strays || x.Peer >= 0
	case x.Kind == trial.SendOperation && !x.Posts:
		e.write(time, isendCompleteEvent, request)
	case x.Kind != trial.ReceiveOperation:
	case x.Posts:
		e.write(time, recvEvent, peer, e.comm(x), uint64(uint32(x.Tag)), x.Bytes)
	default:
		e.write(time, irecvEvent, peer, e.comm(x), uint64(uint32(x.Tag)), x.Bytes, request)
	}
}

func (e *encoder) comm(x trial.Exchange) uint64 {
	c := e.comms[x.Communicator]
	if c == nil {
		c = &writtenComm{id: uint64(len(e.comms))}
		e.comms[x.Communicator] = c
	}
	if len(c.members) == 0 || c.members[len(c.members)-1] != e.rank {
		c.members = append(c.members, e.rank)
	}
	return c.id
}

// collectives are by OTF2's numbers. The next stands for a call that makes a handle, such as a communicator.
var collectives = []string{
	"barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw",
	"allreduce", "reduce", "reduce_scatter", "scan", "exscan", "reduce_scatter_block",
}

func (e *encoder) operation(x trial.Exchange) byte {
	if path := e.steps.Paths[x.Step]; path != trial.None {
		return e.byPath[path]
	}
	return byte(len(collectives))
}

// operationsByPath goes by the MPI call that each lies in.
func operationsByPath(t *trial.Trial, classes []trial.Class) (byPath []byte) {
	operations := make([]byte, len(classes))
	for region, class := range classes {
		name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(class.Call), "mpi_"), "i"), "neighbor_")
		if found := slices.Index(collectives, strings.TrimSuffix(name, "_c")); found >= 0 {
			operations[region] = byte(found)
		} else {
			operations[region] = byte(len(collectives))
		}
	}
	for _, owner := range classify.Owners(t, classes) {
		byPath = append(byPath, operations[t.Path(owner).Region])
	}
	return byPath
}
