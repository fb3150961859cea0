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
	root     trial.ID // a path
	latest   uint64
}

type thread struct {
	*trial.Thread
	now      uint64 // up to when its time has been charged
	stack    []frame
	cells    []*cell // the root's first
	states   map[uint64]*eventStats
	messages eventStats
}

// A cell is what a thread spent in one call path, apart from those below it.
type cell struct {
	path         trial.ID
	ticks, calls uint64
	counters     []reading
	children     map[event]*cell
}

type reading struct {
	sum   float64 // garbage near 2^63 occurs, and must not wrap around
	taken bool
}

type frame struct {
	event
	*cell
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
	return &reducer{trial: t, extraTypes: extraTypes, regions: map[event]trial.ID{}, root: t.AddPath(trial.None, addRoot(t))}
}

func (r *reducer) seconds(ticks uint64) float64 { return float64(ticks) / r.header.perSecond }

func (r *reducer) add(fields []uint64) error {
	th := r.thread(fields[2], fields[3], fields[4])
	if th == nil {
		return fmt.Errorf("the header has no thread %d.%d.%d", fields[2], fields[3], fields[4])
	}
	r.latest = max(r.latest, lastTime(fields))
	switch time := fields[timeField]; fields[0] {
	case stateRecord:
		return th.addState(fields[7], time, fields[6])
	case eventRecord:
		return r.addEvents(th, time, fields[timeField+1:])
	case messageRecord:
		th.messages.add(float64(int64(fields[13])))
	}
	return nil
}

func (th *thread) addState(state, begin, end uint64) error {
	if end < begin {
		return fmt.Errorf("a state ends at %d, before it begins", end)
	}
	lengths := th.states[state]
	if lengths == nil {
		if lengths = (&eventStats{}); th.states == nil {
			th.states = map[uint64]*eventStats{}
		}
		th.states[state] = lengths
	}
	lengths.add(float64(end - begin))
	return nil
}

// addEvents charges counters to the region that was innermost before the record,
// since they are the increase up to it.
func (r *reducer) addEvents(th *thread, time uint64, pairs []uint64) error {
	before := th.top().cell
	for ; len(pairs) > 1; pairs = pairs[2:] {
		e := event{pairs[0], pairs[1]}
		role := &r.roles[e.kind%uint64(len(r.roles))]
		if role.kind != e.kind {
			if *role = r.roleOf(e.kind); len(r.counters) > maxCounters {
				return fmt.Errorf("the counters are over the limit of %d", maxCounters)
			}
		}
		switch {
		case role.counter > 0:
			before.count(role.counter-1, float64(e.value))
		case role.region:
			if err := r.switchRegion(th, time, e); err != nil {
				return err
			}
		case e.kind == th.top().kind+lineTwin && th.top().calls == 1:
			r.locate(th.top().path, r.names.types[e.kind].values[e.value])
		}
	}
	return nil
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

func (c *cell) count(counter int, increase float64) {
	for counter >= len(c.counters) {
		c.counters = append(c.counters, reading{})
	}
	c.counters[counter] = reading{c.counters[counter].sum + increase, true}
}

func (th *thread) top() frame { return th.stack[len(th.stack)-1] }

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
		th.stack = append(th.stack, frame{e, r.child(th, th.top().cell, e)})
		th.top().calls++
		return nil
	}
	for i := len(th.stack) - 1; i > 0; i-- { // a trace that was cut from a longer one may have none
		if th.stack[i].kind == e.kind {
			for th.stack = slices.Delete(th.stack, i, i+1); i < len(th.stack); i++ { // what it held goes on without it
				th.stack[i].cell = r.child(th, th.stack[i-1].cell, th.stack[i].event)
			}
			break
		}
	}
	return nil
}

func (r *reducer) child(th *thread, parent *cell, e event) *cell {
	c := parent.children[e]
	if c == nil {
		if c = (&cell{path: r.trial.AddPath(parent.path, r.region(e))}); parent.children == nil {
			parent.children = map[event]*cell{}
		}
		parent.children[e], th.cells = c, append(th.cells, c)
	}
	return c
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

func (r *reducer) locate(path trial.ID, label string) {
	region := r.trial.Region(r.trial.Path(path).Region)
	if match := sourceLine.FindStringSubmatch(label); match != nil && region.File == "" {
		region.File, region.Module = match[2], match[3]
		region.Line, _ = strconv.Atoi(match[1]) // digits
	}
}
