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

// A collective is known by its place among those of its communicator.
type collective struct {
	communicator uint64
	number       int
}

// A track is what a reducer that records keeps of one thread. Its times are ticks.
type track struct {
	trial.Trace
	states   []interval
	messages []messageEnd // a record comes at the time of its send, so they get their steps at the end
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
func (r *reducer) record(th *thread, fields []uint64) error {
	if r.held += 2; r.held > traces.MaxSteps {
		return traces.ErrTooManySteps
	}
	switch fields[0] {
	case stateRecord:
		if len(r.regions) == 0 {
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
		th.track.messages = append(th.track.messages, messageEnd{fields[timeField], fields[timeField], e})
		e.Kind, e.Peer = trial.ReceiveOperation, int32(th.ID.Node)
		other.track.messages = append(other.track.messages, messageEnd{fields[logicalReceive], fields[physicalReceive], e})
	}
	return nil
}

func (r *reducer) recordCollective(th *thread, application uint64) {
	if !slices.ContainsFunc(r.others, func(e event) bool { return e.kind == collectiveType && e.value != 0 }) {
		return
	}
	exchange := trial.Exchange{
		Kind: trial.CollectiveOperation, Communicator: application << 32, Peer: trial.Any,
		Step: int32(len(th.track.Times) - 1), Posts: true, Completes: true,
	}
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
	th.track.Exchanges = append(th.track.Exchanges, exchange)
}

// traces ends the reading of a reducer that records, in place of finish.
func (r *reducer) traces() map[trial.ThreadID]*trial.Trace {
	statesAreRegions := len(r.regions) == 0
	r.addSilentThreads()
	threads := slices.DeleteFunc(r.threads, func(th *thread) bool { return th == nil })
	roots := map[collective]int32{}
	for _, th := range threads {
		if statesAreRegions {
			r.addStateCells(th) // which numbers their paths as finish does
			r.stepThroughStates(th.track)
		}
		th.track.step(max(uint64(th.track.Times[len(th.track.Times)-1]), r.header.end), trial.None)
		th.track.eachCollective(func(c collective, e *trial.Exchange) {
			if e.Peer >= 0 {
				roots[c] = e.Peer
			}
		})
	}
	classes, all := classify.Regions(r.trial), map[trial.ThreadID]*trial.Trace{}
	for _, th := range threads {
		k := th.track
		k.eachCollective(func(c collective, e *trial.Exchange) {
			if root, known := roots[c]; known {
				e.Peer = root
			}
		})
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

func (k *track) eachCollective(visit func(collective, *trial.Exchange)) {
	counts := map[uint64]int{}
	for i := range k.Exchanges {
		e := &k.Exchanges[i]
		counts[e.Communicator]++
		visit(collective{e.Communicator, counts[e.Communicator]}, e)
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
