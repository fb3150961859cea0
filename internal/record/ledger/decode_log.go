package ledger

import (
	"hash/fnv"
	"slices"
	"sync"

	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/trial"
)

const (
	kindLogged    = 27
	kindGapSample = 28
)

// The flags of a logged operation.
const (
	loggedPosts     = 1
	loggedCompletes = 2
	loggedLast      = 4 // the calls after it were not logged, for the time being
)

// A logged is one operation in a thread's log, with the call that began or completed it. A thread's lie in order.
type logged struct {
	Kind, Node, Slot, Communicator uint32
	After, Begin, End              uint64 // After is when the call before it ended, or 0
	Identity                       uint64 // of the context
	Peer, Tag                      int32  // as in an operation; the peer of a collective is its root
	Operation, Number              uint16 // the operation is 0 in the thread's last call
	Flags                          uint32
}

// A gapSample is a sample, and the gap between two such calls that it fell in.
type gapSample struct {
	Kind, Frame, Before uint32 // Before is the node of the call that ended the gap, or 0
	_                   uint32
	Ready, Gap          uint64 // nanoseconds; ticks
	_                   [4]uint64
}

// Logs gathers the threads' logs of calls. Its zero value is ready.
type Logs struct {
	byProcess []*[]*waits.Thread
	reading   sync.WaitGroup
	clocks    map[clockKey]*nodeClock
}

// Threads returns the logs in the order in which their processes were added. Until it has
// been called, they are being read on other cores.
func (l *Logs) Threads() (all []*waits.Thread) {
	l.reading.Wait()
	for _, logs := range l.byProcess {
		all = append(all, *logs...)
	}
	return all
}

type clockKey struct {
	node  string
	clock uint32
}

// A nodeClock turns ticks into the time of day. All processes of a node share one, since each has calibrated it a little differently.
type nodeClock struct {
	number  int
	started uint64
	unix    int64
	rate    float64
}

func (c *nodeClock) at(ticks uint64) int64 {
	return c.unix + int64(float64(int64(ticks-c.started))*c.rate*1e9)
}

func (l *Logs) clockOf(node string, h *header) *nodeClock {
	key := clockKey{node, h.Clock}
	if l.clocks == nil {
		l.clocks = map[clockKey]*nodeClock{}
	}
	if l.clocks[key] == nil {
		l.clocks[key] = &nodeClock{len(l.clocks), h.Started, h.StartedUnix, h.rate()}
	}
	return l.clocks[key]
}

// A logReader reads the log of one thread.
type logReader struct {
	*waits.Thread
	last *logged
}

// addLogs must be the last step. It calls done, perhaps later and on another core, when the decoder is no longer in use.
func (d *decoder) addLogs(done func()) {
	all := d.place.Logs
	if all == nil || d.process.Ranks == 0 || d.count(kindLogged) == 0 {
		done()
		return
	}
	logs, clock, matcher := new([]*waits.Thread), all.clockOf(d.place.Host, d.header()), newMatcher(d)
	all.byProcess = append(all.byProcess, logs)
	all.reading.Go(func() {
		defer done()
		*logs = d.readLogs(clock, matcher)
	})
}

// readLogs does not touch the trial, to which other processes are being added.
func (d *decoder) readLogs(clock *nodeClock, matcher *matcher) (logs []*waits.Thread) {
	room := d.count(kindLogged) // mostly one thread has all the records, and growing its lists would take longer than filling them
	readers := map[*trial.Thread]*logReader{}
	for _, r := range each[logged](d.Image, kindLogged) {
		call := d.tallyAt(uint64(r.Node))
		if call == nil || r.Begin > r.End || r.After > r.Begin || r.Begin < d.header().Started || r.End > d.end+d.ticks(60) {
			continue
		}
		log := readers[call.thread]
		if log == nil {
			log = &logReader{Thread: &waits.Thread{Thread: call.thread, Clock: clock.number}}
			log.Calls, log.Operations, room = slices.Grow(log.Calls, room), slices.Grow(log.Operations, room), 0
			readers[call.thread], logs = log, append(logs, log.Thread)
		}
		if d.addCall(log, r, call.path, clock) {
			if op, known := matcher.operation(r); known {
				log.Operations = append(log.Operations, op)
			}
			log.Calls[len(log.Calls)-1].Operations = int32(len(log.Operations))
		}
	}
	for _, log := range readers {
		log.Ended = log.Calls[len(log.Calls)-1].End
		// A thread that was stopped may have been in a call, which is logged only when it ends.
		if log.last.Operation != 0 && d.header().Clipped == 0 && (log.last.Flags&loggedLast != 0 || log.Halt != nil) {
			log.Cut, log.Ended = true, max(clock.at(d.end), log.Ended)
		}
	}
	d.addGapSamples(readers)
	return logs
}

// addCall passes over a record that is out of order, as one is that was being moved.
func (d *decoder) addCall(log *logReader, r *logged, path trial.ID, clock *nodeClock) bool {
	last := log.last
	if last != nil && r.Begin == last.Begin && r.Node == last.Node {
		log.last = r
		return true
	} else if last != nil && r.After < last.End {
		return false
	}
	c := waits.Call{After: clock.at(r.After), Begin: clock.at(r.Begin), End: clock.at(r.End), Path: path, Skipped: last != nil && r.After != last.End}
	if r.Operation == 0 {
		c.End = c.Begin
	}
	if h := d.header(); last == nil {
		if log.Began = c.After; r.After == 0 {
			c.After = c.Begin
			if h.Clipped == 0 && log.Kind == trial.MainThread {
				c.After = min(clock.at(h.ParallelBegan), c.Begin)
			}
			log.Began = c.After
		}
	}
	log.Calls, log.last = append(log.Calls, c), r
	return true
}

func (d *decoder) addGapSamples(readers map[*trial.Thread]*logReader) {
	for _, s := range each[gapSample](d.Image, kindGapSample) {
		next, work := d.tallyAt(uint64(s.Before)), d.stacks.ends[s.Frame]
		if next == nil || work == nil || readers[next.thread] == nil || work.function != nil && work.path == trial.None {
			continue
		}
		log := readers[next.thread]
		log.Samples = append(log.Samples, waits.Sample{Path: work.path, Before: next.path, Gap: int64(d.seconds(s.Gap) * 1e9), Seconds: float64(s.Ready) * 1e-9})
	}
}

// A matcher gives both ends of an operation the same number.
type matcher struct {
	*decoder
	described map[uint32]communicator
	keys      map[uint32]uint64
	calls     map[uint32]string     // by node
	roles     map[uint32]waits.Role // of the collective that each node calls, for its root if it has one
}

func newMatcher(d *decoder) *matcher {
	m := &matcher{d, d.communicators(), map[uint32]uint64{}, map[uint32]string{}, map[uint32]waits.Role{}}
	for cell := range d.placed {
		m.calls[cell] = d.classOf(cell).Call
	}
	for id, c := range m.described {
		key := fnv.New64a()
		key.Write([]byte(c.key()))
		m.keys[id] = key.Sum64()
	}
	return m
}

// identity is the same on all ranks of a context.
func (m *matcher) identity(communicator uint32, context uint64) uint64 {
	return waits.Mix(m.keys[communicator], int(context>>32), int(uint32(context)))
}

func (m *matcher) operation(r *logged) (op waits.Operation, known bool) {
	c := m.described[r.Communicator]
	peers, own := c.peers(), m.place.Node
	op = waits.Operation{Match: m.identity(r.Communicator, r.Identity), Posts: r.Flags&loggedPosts != 0, Completes: r.Flags&loggedCompletes != 0}
	switch peer := peers.at(int(r.Peer)); trial.OperationKind(r.Operation) {
	case trial.SendOperation:
		op.Match, op.Role = waits.Mix(op.Match, own, peer, int(r.Tag%tagClasses), int(r.Number)), waits.Send
		return op, peer >= 0
	case trial.ReceiveOperation:
		op.Match, op.Role = waits.Mix(op.Match, peer, own, int(r.Tag%tagClasses), int(r.Number)), waits.Receive
		return op, peer >= 0 && r.Tag >= 0
	case trial.CollectiveOperation:
		op.Match, op.Role = waits.Mix(op.Match, -1, int(r.Tag)), m.role(r.Node)
		switch {
		case c.remote != nil:
			op.Role = waits.Any
		case peer >= 0 && peer != own:
			op.Role = waits.Leaf
		}
		return op, c.local != nil
	}
	return op, false
}

func (m *matcher) role(node uint32) waits.Role {
	role, known := m.roles[node]
	if !known {
		role = waits.CollectiveRole(m.calls[node])
		m.roles[node] = role
	}
	return role
}
