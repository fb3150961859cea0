// Package events turns a thread's trace, or else its timeline, into the calls that other tools expect.
package events

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

// A Source gives the steps of a trial's threads. Several goroutines may use it at once.
type Source struct {
	trial  *trial.Trial
	depths []int32        // by path; a root has 0
	places func() []int32 // by path, in a walk of the tree that has callers first
}

// NewSource fails with timeline.ErrNone.
func NewSource(t *trial.Trial) (*Source, error) {
	if !timeline.Has(t) {
		return nil, timeline.ErrNone
	}
	s := &Source{trial: t, depths: make([]int32, t.Len(trial.Tree)), places: sync.OnceValue(func() []int32 { return preorder(t) })}
	for id := range s.depths {
		if parent := t.Path(trial.ID(id)).Parent; parent != trial.None {
			s.depths[id] = s.depths[parent] + 1
		}
	}
	return s, nil
}

func preorder(t *trial.Trial) []int32 {
	children, pending := t.Children()
	places := make([]int32, len(children))
	slices.Reverse(pending)
	for place := int32(0); len(pending) > 0; place++ {
		id := pending[len(pending)-1]
		slices.Reverse(children[id])
		places[id], pending = place, append(pending[:len(pending)-1], children[id]...)
	}
	return places
}

// Steps returns a thread's trace. Where it has none, they are laid out from its timeline, and their order within a bin is made up.
func (s *Source) Steps(th *trial.Thread) (trace *trial.Trace, laidOut bool, err error) {
	if trace, err = s.trial.Trace(th); err != nil || len(trace.Times) > 0 {
		return trace, false, err
	}
	line, err := s.trial.Timeline(th)
	if err != nil || len(line.Shares) == 0 {
		return trace, false, err
	}
	return s.layOut(line), true, nil
}

// layOut puts the shares of each bin side by side, in the order of the call tree.
func (s *Source) layOut(line *trial.Timeline) *trial.Trace {
	places, shares, trace := s.places(), slices.Clone(line.Shares), &trial.Trace{}
	slices.SortFunc(shares, func(a, b trial.Share) int {
		return cmp.Or(cmp.Compare(a.Bin, b.Bin), cmp.Compare(places[a.Path], places[b.Path]))
	})
	step := func(seconds float64, path trial.ID) {
		time, last := int64(max(math.Round(seconds*1e9), 0)), len(trace.Times)-1
		if last >= 0 && time <= trace.Times[last] {
			trace.Paths[last] = path
		} else {
			trace.Times, trace.Paths = append(trace.Times, time), append(trace.Paths, path)
		}
	}
	for len(shares) > 0 {
		bin, count, total := shares[0].Bin, 0, 0.0
		for ; count < len(shares) && shares[count].Bin == bin; count++ {
			total += float64(shares[count].Seconds)
		}
		// Merged threads have more time than their bin, and rounding must not leave gaps that end every call.
		const full = 1 - 1e-5
		now, end, scale := line.Edges[bin], line.Edges[bin+1], 1.0
		fills := total > 0 && total >= full*(end-now)
		if fills {
			scale = (end - now) / total
		}
		for _, share := range shares[:count] {
			step(now, share.Path)
			now += scale * float64(share.Seconds)
		}
		if fills {
			now = end
		}
		step(now, trial.None)
		shares = shares[count:]
	}
	return trace
}

// A Visitor takes the events of one thread in their order.
type Visitor struct {
	Enter, Leave func(time int64, path trial.ID)
	// Step, if set, follows the leaves and enters by which a step begins.
	Step func(step int)
}

// Walk gives a visitor the enters and leaves that lead from each step to the next.
func (s *Source) Walk(trace *trial.Trace, v Visitor) {
	var stack, entered []trial.ID
	for step, path := range trace.Paths {
		for entered = entered[:0]; path != trial.None && (int(s.depths[path]) >= len(stack) || stack[s.depths[path]] != path); path = s.trial.Path(path).Parent {
			entered = append(entered, path)
		}
		for ; len(stack) > 0 && stack[len(stack)-1] != path; stack = stack[:len(stack)-1] {
			v.Leave(trace.Times[step], stack[len(stack)-1])
		}
		for _, path := range slices.Backward(entered) {
			stack = append(stack, path)
			v.Enter(trace.Times[step], path)
		}
		if v.Step != nil {
			v.Step(step)
		}
	}
}

// A Call is one stay in a path, with all that it calls.
type Call struct {
	Begin, End int64
	Inner      int64 // the time of its callees
	Path       trial.ID
	Depth      int32
}

// Calls returns those of a trace in the order in which they begin, so callers come first.
func (s *Source) Calls(trace *trial.Trace) []Call {
	calls := make([]Call, 0, len(trace.Times)/2)
	var open []int
	s.Walk(trace, Visitor{
		Enter: func(time int64, path trial.ID) {
			calls, open = append(calls, Call{Begin: time, End: time, Path: path, Depth: int32(len(open))}), append(open, len(calls))
		},
		Leave: func(time int64, _ trial.ID) {
			c := &calls[open[len(open)-1]]
			if c.End, open = time, open[:len(open)-1]; len(open) > 0 {
				calls[open[len(open)-1]].Inner += c.End - c.Begin
			}
		},
	})
	return calls
}

// StepEnd returns when a step ends.
func StepEnd(trace *trial.Trace, step int32) int64 {
	return trace.Times[min(int(step)+1, len(trace.Times)-1)]
}
