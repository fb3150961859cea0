package paraver

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// A trace is reduced with one stack a thread, so memory follows its call paths and not its length.

const (
	maxDepth    = 10_000
	maxCounters = 1024

	firstCounter, lastCounter = 42000000, 42999999
	// lineTwin is how much greater the type is that gives a function's source line.
	lineTwin = 100
)

// regionGroups are the event types by which Extrae enters and leaves regions.
var regionGroups = map[uint64]string{
	50000001: "MPI", 50000002: "MPI", 50000003: "MPI", 50000004: "MPI", 50000005: "MPI",
	60000018: "OpenMP", 60000023: "OpenMP", 60000019: "USER", 60000020: "PTHREAD",
}

type event struct{ kind, value uint64 }

// An edge leads from a path into a region. It has no padding, so that it hashes in one step.
type edge struct {
	parent uint64
	event
}

// A role is what the events of one type do.
type role struct {
	kind    uint64
	counter int // its index plus 1, or 0
	region  bool
}

type reducer struct {
	trial      *trial.Trial
	header     header
	names      dictionary
	extraTypes []uint

	labels   map[string][]string // of the .row file, by level
	threads  []*thread           // in the header's order; nil until a record names it
	roles    [1021]role          // a cache by type, since most of a trace is events; a prime spreads them
	counters []uint64            // types
	regions  map[event]trial.ID
	paths    map[edge]trial.ID
	located  map[trial.ID]bool // the paths whose source line has been looked up
	visits   visits
	others   []event  // scratch
	root     trial.ID // a path
	latest   uint64

	recording *recording // nil in the first reading
}

type thread struct {
	*trial.Thread
	now   uint64 // up to when its time has been charged
	stack []frame
	cellTable
	states   map[uint64]*eventStats
	recent   [4]recentState // a cache of states
	messages eventStats
	weight   int    // about how much room its track would take, in spans
	track    *track // nil unless it is being recorded
}

type recentState struct {
	state   uint64
	lengths *eventStats
}

// A frame has what its call has spent so far.
type frame struct {
	event
	cell
}

type eventStats struct{ count, low, high, sum, sumSqr float64 }

func (t *eventStats) add(value float64) {
	if t.count == 0 || value < t.low {
		t.low = value
	}
	t.count, t.high, t.sum, t.sumSqr = t.count+1, max(t.high, value), t.sum+value, t.sumSqr+value*value
}

func newReducer(extraTypes []uint) *reducer {
	t := trial.New()
	t.Shape = trial.FullTree
	return &reducer{trial: t, extraTypes: extraTypes, regions: map[event]trial.ID{}, paths: map[edge]trial.ID{}, located: map[trial.ID]bool{}, root: t.AddPath(trial.None, addRoot(t))}
}

func (r *reducer) seconds(ticks uint64) float64 { return float64(ticks) / r.header.perSecond }

func (r *reducer) add(fields []uint64) error {
	th := r.thread(fields[2], fields[3], fields[4])
	if th == nil {
		return fmt.Errorf("the header has no thread %d.%d.%d", fields[2], fields[3], fields[4])
	}
	var err error
	switch time := fields[timeField]; fields[0] {
	case stateRecord:
		err = th.addState(fields[7], time, fields[6])
	case eventRecord:
		err = r.addEvents(th, time, fields[timeField+1:])
	case messageRecord:
		th.messages.add(float64(int64(fields[13])))
		th.weight += messageWeight
	}
	if th.weight++; r.recording != nil && err == nil {
		r.record(th, fields)
	}
	return err
}

func (th *thread) addState(state, begin, end uint64) error {
	if end < begin {
		return fmt.Errorf("a state ends at %d, before it begins", end)
	}
	recent := &th.recent[state%uint64(len(th.recent))]
	if recent.lengths == nil || recent.state != state {
		if th.states == nil {
			th.states = map[uint64]*eventStats{}
		}
		if th.states[state] == nil {
			th.states[state] = &eventStats{}
		}
		*recent = recentState{state, th.states[state]}
	}
	recent.lengths.add(float64(end - begin))
	return nil
}

// addEvents charges counters to the region that was innermost before the record,
// since they are the increase up to it.
func (r *reducer) addEvents(th *thread, time uint64, pairs []uint64) error {
	before := th.top()
	r.others = r.others[:0]
	for ; len(pairs) > 1; pairs = pairs[2:] {
		e := event{pairs[0], pairs[1]}
		if role := r.role(e.kind); role.counter == 0 {
			r.others = append(r.others, e)
		} else if role.counter > maxCounters {
			return fmt.Errorf("the counters are over the limit of %d", maxCounters)
		} else {
			before.count(role.counter-1, float64(e.value))
		}
	}
	for _, e := range r.others {
		if r.role(e.kind).region {
			if err := r.switchRegion(th, time, e); err != nil {
				return err
			}
			if th.track != nil && (e.value != 0 || th.top().path != th.track.Paths[len(th.track.Paths)-1]) {
				th.track.step(time, th.top().path)
			}
		} else if e.kind == th.top().kind+lineTwin {
			r.locate(th.top().path, e)
		}
	}
	return nil
}

func (r *reducer) role(kind uint64) *role {
	cached := &r.roles[kind%uint64(len(r.roles))]
	if cached.kind != kind {
		*cached = r.roleOf(kind)
	}
	return cached
}

func (r *reducer) roleOf(kind uint64) role {
	if kind < firstCounter || kind > lastCounter {
		return role{kind: kind, region: regionGroups[kind] != "" || slices.Contains(r.extraTypes, uint(kind))}
	}
	if !slices.Contains(r.counters, kind) {
		r.counters = append(r.counters, kind)
	}
	return role{kind: kind, counter: slices.Index(r.counters, kind) + 1}
}

func (th *thread) top() *frame { return &th.stack[len(th.stack)-1] }

func (th *thread) charge(time uint64) {
	th.top().ticks += time - th.now
	th.now = time
}

// switchRegion enters a region or, for the value 0, leaves the innermost of its type.
func (r *reducer) switchRegion(th *thread, time uint64, e event) error {
	if time < th.now {
		return fmt.Errorf("time goes back from %d to %d: the trace is not sorted", th.now, time)
	}
	th.charge(time)
	if e.value != 0 {
		if len(th.stack) > maxDepth {
			return fmt.Errorf("regions are nested over the limit of %d deep: events of type %d are not ended by a 0", maxDepth, e.kind)
		}
		th.push(e, r.child(th.top().path, e))
		return nil
	}
	for i := len(th.stack) - 1; i > 0; i-- { // a trace that was cut from a longer one may have none
		if th.stack[i].kind == e.kind {
			r.visits.endFrom(th, i)
			for ; i < len(th.stack)-1; i++ { // what it held goes on without it
				held := th.stack[i+1].event
				th.stack[i].event, th.stack[i].path = held, r.child(th.stack[i-1].path, held)
			}
			th.stack = th.stack[:i]
			break
		}
	}
	return nil
}

// push reuses a frame's room for counters.
func (th *thread) push(e event, path trial.ID) {
	th.stack = slices.Grow(th.stack, 1)[:len(th.stack)+1]
	f := th.top()
	f.event, f.path, f.calls = e, path, 1
}

func (r *reducer) child(parent trial.ID, e event) trial.ID {
	to := edge{uint64(parent), e}
	path, known := r.paths[to]
	if !known {
		path = r.trial.AddPath(parent, r.region(e))
		r.paths[to] = path
	}
	return path
}

func (r *reducer) region(e event) trial.ID {
	id, known := r.regions[e]
	if !known {
		id = r.trial.AddRegion(r.names.value(e))
		if region := r.trial.Region(id); regionGroups[e.kind] != "" && region.Groups == nil {
			region.Groups = []string{regionGroups[e.kind]}
		}
		r.regions[e] = id
	}
	return id
}

// sourceLine is the name of a line twin's value: "92 (pixel.h, libpixel.so)".
var sourceLine = lazyregexp.New(`^([1-9]\d*) \(([^,)]+)(?:, ([^)]+))?\)`)

func (r *reducer) locate(path trial.ID, line event) {
	if r.located[path] {
		return
	}
	r.located[path] = true
	label := r.names.types[line.kind].values[line.value]
	region := r.trial.Region(r.trial.Path(path).Region)
	if match := sourceLine.FindStringSubmatch(label); match != nil && region.File == "" {
		region.File, region.Module = match[2], match[3]
		region.Line, _ = strconv.Atoi(match[1]) // digits
	}
}
