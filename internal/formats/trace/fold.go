package trace

import (
	"fmt"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// MaxDepth bounds the nesting of calls.
const MaxDepth = 10_000

// ErrTooDeep is the error for calls that are nested deeper than MaxDepth.
var ErrTooDeep = fmt.Errorf("calls are nested %w of %d deep", formats.ErrOverLimit, MaxDepth)

// A Fold adds up one thread's events, so its memory follows the call paths and not the
// length of the trace. It shares nothing, so threads can be folded at the same time.
type Fold struct {
	nodes    []node // parents first; the first stands for the time outside all calls
	children map[edge]int32
	stack    []frame

	first, last int64
	started     bool
	counted     []bool // by column: whether the thread has it at all
	sizes       map[route]*statistics
	samples     map[string]*statistics

	messages  int
	unmatched int // leaves without their enter, and the reverse
	backwards int // calls that end before they start
}

// The columns of a node's values. The counters follow them.
const (
	sentColumn = iota
	receivedColumn
	firstCounter
)

type edge struct {
	parent int32
	region Region
}

type node struct {
	edge
	calls, ticks float64 // ticks are inclusive
	values       []float64
}

type frame struct {
	node  int32
	start int64
}

// A route is 8 bytes, which a map hashes fastest.
type route struct{ kind, peer int32 }

// NewFold returns the fold of a thread that has done nothing yet.
func NewFold() *Fold {
	return &Fold{nodes: []node{{calls: 1}}, stack: []frame{{}}, children: map[edge]int32{}}
}

// Empty reports whether the thread has made no call.
func (f *Fold) Empty() bool { return len(f.nodes) == 1 }

// Alive implements [Handler].
func (f *Fold) Alive(time int64) {
	if !f.started {
		f.first, f.last, f.started = time, time, true
	}
	f.first, f.last = min(f.first, time), max(f.last, time)
}

func (f *Fold) top() int32 { return f.stack[len(f.stack)-1].node }

func (f *Fold) child(region Region) int32 {
	e := edge{f.top(), region}
	id, known := f.children[e]
	if !known {
		id = int32(len(f.nodes))
		f.children[e], f.nodes = id, append(f.nodes, node{edge: e})
	}
	return id
}

// Enter implements [Handler].
func (f *Fold) Enter(time int64, region Region) error {
	if len(f.stack) > MaxDepth {
		return ErrTooDeep
	}
	f.Alive(time)
	id := f.child(region)
	f.nodes[id].calls++
	f.stack = append(f.stack, frame{id, time})
	return nil
}

// Leave implements [Handler]. It also ends the calls that the region still has open.
func (f *Fold) Leave(time int64, region Region) {
	f.Alive(time)
	depth := len(f.stack) - 1
	for depth > 0 && region != Innermost && f.nodes[f.stack[depth].node].region != region {
		depth--
	}
	if depth == 0 {
		f.unmatched++
		return
	}
	f.unmatched += len(f.stack) - 1 - depth
	f.unwind(time, depth)
}

func (f *Fold) unwind(time int64, depth int) {
	for _, open := range f.stack[depth:] {
		if f.nodes[open.node].ticks += ticksBetween(open.start, time); time < open.start {
			f.backwards++
		}
	}
	f.stack = f.stack[:depth]
}

func ticksBetween(start, end int64) float64 {
	if end <= start {
		return 0
	}
	return float64(uint64(end - start))
}

// AddCalls is for a source that has already added up a region's calls.
func (f *Fold) AddCalls(region Region, calls, ticks float64) {
	n := &f.nodes[f.child(region)]
	n.calls, n.ticks = n.calls+calls, n.ticks+ticks
}

// Message implements [Handler].
func (f *Fold) Message(_ int64, m Message) {
	f.messages++
	column := receivedColumn
	if m.Kind == Send || m.Kind == CollectiveSend {
		column = sentColumn
	}
	f.add(column, float64(m.Bytes))
	if m.Kind == Receive { // the sender's record gives the route
		m.Peer = NoPeer
	}
	if m.Kind != CollectiveSend && m.Kind != CollectiveReceive {
		statisticsOf(&f.sizes, route{int32(m.Kind), int32(m.Peer)}).add(float64(m.Bytes))
	}
}

// Count implements [Handler]. The increase belongs to the call that was innermost up to the reading.
func (f *Fold) Count(_ int64, counter int, increase float64) { f.add(firstCounter+counter, increase) }

func (f *Fold) add(column int, value float64) {
	n := &f.nodes[f.top()]
	if column >= len(n.values) {
		n.values = append(n.values, make([]float64, column+1-len(n.values))...)
		f.counted = append(f.counted, make([]bool, max(column+1-len(f.counted), 0))...)
	}
	n.values[column] += value
	f.counted[column] = true
}

// Sample implements [Handler].
func (f *Fold) Sample(_ int64, event string, value float64) {
	statisticsOf(&f.samples, event).add(value)
}

type statistics struct{ count, low, high, sum, sumSqr float64 }

func statisticsOf[K comparable](all *map[K]*statistics, key K) *statistics {
	s := (*all)[key]
	if s == nil {
		if *all == nil {
			*all = map[K]*statistics{}
		}
		s = &statistics{}
		(*all)[key] = s
	}
	return s
}

func (s *statistics) add(value float64) {
	if s.count == 0 {
		s.low, s.high = value, value
	}
	*s = statistics{s.count + 1, min(s.low, value), max(s.high, value), s.sum + value, s.sumSqr + value*value}
}

func (s *statistics) samples() trial.Samples {
	return trial.Samples{Count: s.count, Min: s.low, Max: s.high, Mean: s.sum / s.count, SumSqr: s.sumSqr}
}
