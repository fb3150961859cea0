package paraver

import (
	"cmp"
	"slices"
	"sort"

	traces "github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// The types of event by which Extrae describes a collective, in the record that enters it.
const (
	collectiveType   = 50000002
	sentType         = 50100001
	rootType         = 50100003 // which only the root has
	communicatorType = 50100004
)

// A recording is a second reading of a trace, which keeps the events of some threads.
type recording struct {
	threads map[trial.ThreadID]bool
	counts  map[membership]int // of collectives so far
	roots   map[collective]int32
}

type membership struct {
	thread       *thread
	communicator uint64
}

// A collective is known by its place among those of its communicator.
type collective struct {
	communicator uint64
	number       int
}

// A track is what a recording keeps of one thread. Its times are ticks.
type track struct {
	trial.Trace
	collectives []collective // for each of the exchanges, until the messages are among them
	states      []interval
	messages    []messageEnd // a record comes at the time of its send, so they get their steps at the end
}

type interval struct{ begin, end, state uint64 }

type messageEnd struct {
	posted, completed uint64
	trial.Exchange
}

func (k *track) step(time uint64, path trial.ID) {
	k.Times, k.Paths = append(k.Times, int64(min(time, 1<<62))), append(k.Paths, path)
}

// record follows a record that the reducer has taken.
func (r *reducer) record(th *thread, fields []uint64) {
	switch fields[0] {
	case stateRecord:
		if len(r.regions) == 0 && th.track != nil {
			th.track.states = append(th.track.states, interval{fields[timeField], fields[timeField+1], fields[7]})
		}
	case eventRecord:
		r.recordCollective(th, fields[2])
	case messageRecord:
		const receiver, logicalReceive, physicalReceive, size, tag = 8, 11, 12, 13, 14
		other := r.thread(fields[receiver], fields[receiver+1], fields[receiver+2])
		if other == nil {
			break
		}
		e := trial.Exchange{Kind: trial.SendOperation, Peer: int32(other.ID.Node), Bytes: uint64(max(int64(fields[size]), 0)), Tag: int32(fields[tag])}
		th.track.add(messageEnd{fields[timeField], fields[timeField], e})
		e.Kind, e.Peer = trial.ReceiveOperation, int32(th.ID.Node)
		other.track.add(messageEnd{fields[logicalReceive], fields[physicalReceive], e})
	}
}

func (k *track) add(m messageEnd) {
	if k != nil {
		k.messages = append(k.messages, m)
	}
}

func (r *reducer) recordCollective(th *thread, application uint64) {
	if !slices.ContainsFunc(r.others, func(e event) bool { return e.kind == collectiveType && e.value != 0 }) {
		return
	}
	exchange := trial.Exchange{Kind: trial.CollectiveOperation, Communicator: application << 32, Peer: trial.Any, Posts: true, Completes: true}
	for _, e := range r.others {
		switch {
		case e.kind == sentType:
			exchange.Bytes = e.value
		case e.kind == rootType && e.value != 0:
			exchange.Peer = int32(th.ID.Node)
		case e.kind == communicatorType:
			exchange.Communicator += e.value
		}
	}
	member := membership{th, exchange.Communicator}
	r.recording.counts[member]++
	c := collective{exchange.Communicator, r.recording.counts[member]}
	if exchange.Peer >= 0 {
		r.recording.roots[c] = exchange.Peer
	}
	if k := th.track; k != nil {
		exchange.Step = int32(len(k.Times) - 1)
		k.Exchanges, k.collectives = append(k.Exchanges, exchange), append(k.collectives, c)
	}
}

// traces ends the reading of a reducer that records, in place of finish.
func (r *reducer) traces() map[trial.ThreadID]*trial.Trace {
	statesAreRegions := len(r.regions) == 0
	r.addSilentThreads()
	threads := slices.DeleteFunc(r.threads, func(th *thread) bool { return th == nil })
	for i := 0; statesAreRegions && i < len(threads); i++ {
		r.addStateCells(threads[i]) // which numbers their paths as finish does
	}
	classes, all := classify.Regions(r.trial), map[trial.ThreadID]*trial.Trace{}
	for _, th := range threads {
		k := th.track
		if k == nil {
			continue
		}
		if statesAreRegions {
			r.stepThroughStates(k)
		}
		k.step(max(uint64(k.Times[len(k.Times)-1]), r.header.end), trial.None)
		for i, c := range k.collectives {
			if root, known := r.recording.roots[c]; known {
				k.Exchanges[i].Peer = root
			}
		}
		k.placeMessages(func(path trial.ID) bool { return path != trial.None && classes[r.trial.Path(path).Region].IsMPI() })
		for i, time := range k.Times {
			k.Times[i] = traces.Nanoseconds(float64(time), r.header.perSecond)
		}
		all[th.ID], th.track = &trial.Trace{Times: k.Times, Paths: k.Paths, Exchanges: k.Exchanges}, nil
	}
	return all
}

func (r *reducer) stepThroughStates(k *track) {
	slices.SortStableFunc(k.states, func(a, b interval) int { return cmp.Compare(a.begin, b.begin) })
	now := uint64(0)
	for _, s := range k.states {
		k.step(max(s.begin, now), r.statePath(s.state))
		now = max(s.end, now)
		k.step(now, r.root)
	}
}

// placeMessages finds the calls of each message. Extrae stamps a post with its call's begin, and an arrival with its end.
func (k *track) placeMessages(inMPI func(trial.ID) bool) {
	const maxTies = 8
	stepAt := func(time uint64, earliest bool) int32 {
		last := max(sort.Search(len(k.Times)-1, func(i int) bool { return uint64(k.Times[i]) > time })-1, 0)
		found := -1
		for i := last; i >= max(last-maxTies, 0) && uint64(k.Times[i+1]) >= time; i-- {
			if inMPI(k.Paths[i]) && (earliest || found < 0) {
				found = i
			}
		}
		if found < 0 {
			found = last
		}
		return int32(found)
	}
	for i, m := range k.messages {
		e, end := m.Exchange, stepAt(m.completed, m.Kind == trial.ReceiveOperation)
		if e.Step, e.Posts = stepAt(m.posted, false), true; e.Step < end {
			e.Request = uint32(i + 1)
			k.Exchanges = append(k.Exchanges, e)
			e.Posts = false
		}
		e.Step, e.Completes = end, true
		k.Exchanges = append(k.Exchanges, e)
	}
	slices.SortStableFunc(k.Exchanges, func(a, b trial.Exchange) int { return cmp.Compare(a.Step, b.Step) })
}
