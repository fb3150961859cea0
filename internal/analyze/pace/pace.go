// Package pace finds where the steps of a run come to take longer, and in what.
//
// A thread is always doing something, so only a call that recurs tells how far the work has come.
// Each such call is a beat. Since any one may become rarer for reasons of its own, the median one counts.
package pace

import (
	"cmp"
	"math"
	"slices"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

const (
	minFactor = 1.3 // a noisy machine causes less
	minLoss   = 0.1 // of the run
	minCalls  = 8   // on each side of the change
	minBins   = 4
)

// A Slowdown is the moment from which a run's steps take longer.
type Slowdown struct {
	Before, After timeline.Span
	Beat          trial.ID   // the region whose calls count the steps
	Steps         [2]float64 // before and after
	// Region is where the time of a step has grown most, on Thread. It takes Costs a step there, before and after.
	Region trial.ID
	Thread *trial.Thread
	Costs  [2]float64
	Alone  bool // on most ranks it has grown far less
}

// Pace returns the seconds that a step takes, before and after.
func (s *Slowdown) Pace() [2]float64 {
	return [2]float64{s.Before.Length() / s.Steps[0], s.After.Length() / s.Steps[1]}
}

func (s *Slowdown) factor() float64 {
	if s.Steps[0] == 0 {
		return 1
	}
	return s.Pace()[1] / s.Pace()[0]
}

// Find returns nil for a run that keeps its pace, or that shows none.
func Find(b *breakdown.Breakdown) (*Slowdown, error) {
	t := b.Trial
	if !timeline.Has(t) || len(b.Ranks) == 0 || b.Unrelated(b.Ranks[0]) {
		return nil, nil
	}
	line, err := timeline.Of(t, b.Ranks[0].Thread)
	if err != nil {
		return nil, err
	}
	var changes []Slowdown
	for _, beat := range beatsOf(b, line) {
		changes = append(changes, beat.change(line))
	}
	if len(changes) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(changes, func(x, y Slowdown) int { return cmp.Compare(x.factor(), y.factor()) })
	s := &changes[(len(changes)-1)/2]
	if s.factor() < minFactor || s.After.Length()*(1-1/s.factor()) < minLoss*timeline.Extent(line).Length() {
		return nil, nil
	}
	if paused, err := isPaused(t, b.Ranks[0].Thread, timeline.Span{From: s.Before.From, Until: s.After.Until}); paused || err != nil {
		return nil, err
	}
	return s, s.blame(b)
}

// isPaused reports whether the program left a part of a span unrecorded, which would pass for slow steps.
func isPaused(t *trial.Trial, th *trial.Thread, span timeline.Span) (bool, error) {
	if all, _ := recorded.Of(t); !all.Paused {
		return false, nil
	}
	parts, err := timeline.Parts(t, []*trial.Thread{th}, span)
	const whole = 0.95
	return err == nil && parts[0].Total() < whole*span.Length(), err
}

// A beat is the calls of one path in each of a stretch of bins.
type beat struct {
	region trial.ID
	first  int
	calls  []float64
}

// beatsOf returns those that last for about as long as any does, and for most of the run.
func beatsOf(b *breakdown.Breakdown, line *trial.Timeline) []beat {
	var beats []beat
	places := map[trial.ID]int{}
	for _, s := range line.Shares {
		region := b.Trial.Path(s.Path).Region
		if s.Calls == 0 || !canBeat(b.Classes[region]) {
			continue
		}
		if _, known := places[s.Path]; !known {
			places[s.Path], beats = len(beats), append(beats, beat{region: region, first: int(s.Bin)})
		}
		own := &beats[places[s.Path]]
		own.calls = append(own.calls, make([]float64, int(s.Bin)+1-own.first-len(own.calls))...)
		own.calls[len(own.calls)-1] += float64(s.Calls)
	}
	beats = slices.DeleteFunc(beats, func(own beat) bool { return sum(own.calls) < 2*minCalls || len(own.calls) < 2*minBins+2 })
	needed := timeline.Extent(line).Length() / 2
	for i := range beats {
		own := &beats[i]
		own.first, own.calls = own.first+1, own.calls[1:len(own.calls)-1] // it fills only a part of the outer two
		needed = max(needed, 0.8*own.span(line, 0, len(own.calls)).Length())
	}
	return slices.DeleteFunc(beats, func(own beat) bool { return own.span(line, 0, len(own.calls)).Length() < needed })
}

// canBeat leaves out calls such as polls and locks, whose number follows the waiting rather than the work.
func canBeat(c trial.Class) bool {
	if c.IsMPI() {
		return !classify.Polls(c)
	}
	return c.Activity == trial.Computing
}

func (own beat) span(line *trial.Timeline, from, until int) timeline.Span {
	return timeline.Span{From: line.Edges[own.first+from], Until: line.Edges[own.first+until]}
}

// change cuts the beat where two rates explain it best, as if its calls came at random.
func (own beat) change(line *trial.Timeline) (best Slowdown) {
	bins, all, likeliest, bestCut := len(own.calls), sum(own.calls), math.Inf(-1), 0
	for cut := minBins; cut <= bins-minBins; cut++ {
		s := Slowdown{Before: own.span(line, 0, cut), After: own.span(line, cut, bins), Beat: own.region}
		s.Steps = [2]float64{sum(own.calls[:cut]), all - sum(own.calls[:cut])}
		if min(s.Steps[0], s.Steps[1]) < minCalls || s.Before.Length() < s.After.Length()/9 {
			continue
		}
		if likelihood := -s.Steps[0]*math.Log(s.Pace()[0]) - s.Steps[1]*math.Log(s.Pace()[1]); likelihood > likeliest {
			likeliest, best, bestCut = likelihood, s, cut
		}
	}
	if bestCut == 0 || !own.staysSlower(line, bestCut, best.Pace()[0]) {
		return Slowdown{}
	}
	return best
}

// staysSlower asks that of both halves of the calls from some bin on, since one stall is no change of pace.
func (own beat) staysSlower(line *trial.Timeline, first int, pace float64) bool {
	middle := first
	for half := sum(own.calls[first:]) / 2; half > 0 && middle < len(own.calls)-1; middle++ {
		half -= own.calls[middle]
	}
	isSlower := func(from, until int) bool {
		return own.span(line, from, until).Length() >= math.Sqrt(minFactor)*pace*sum(own.calls[from:until])
	}
	return isSlower(first, middle) && isSlower(middle, len(own.calls))
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}
