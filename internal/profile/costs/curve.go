package costs

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// A Curve is the cost of one method against one of its arguments.
type Curve struct {
	Method, Argument string
	Points           []Point
}

// A Point summarises the calls whose argument fell into one bin, in seconds.
type Point struct {
	Bin
	trial.Samples
}

// Tidy sorts the points. If there are ranges, or more values than one process
// keeps beside zero and NaN, it puts all into ranges, so that no two points overlap.
func (c *Curve) Tidy() {
	if len(c.Points) > ExactBins+2 || slices.ContainsFunc(c.Points, Point.IsRange) {
		ranges := map[int]Point{}
		for _, p := range c.Points {
			value := p.middle()
			ranges[RangeIndex(value)] = Point{RangeOf(value), ranges[RangeIndex(value)].Merge(p.Samples)}
		}
		c.Points = slices.AppendSeq(c.Points[:0], maps.Values(ranges))
	}
	slices.SortFunc(c.Points, func(a, b Point) int { return cmp.Or(cmp.Compare(a.Low, b.Low), cmp.Compare(a.High, b.High)) })
}

func (b Bin) middle() float64 { return b.Low/2 + b.High/2 }

// A Trend is the kind of answer that a curve gives.
type Trend int

// The trends.
const (
	Unknown Trend = iota // there are no two positive values to compare
	Flat
	Erratic
	Power // the cost goes as the argument raised to an exponent
)

// Growth says how the cost of a tidy curve changes with its argument.
//
// The exponent is the median slope between all pairs of points, in logarithms,
// which one disturbed point does not move. It comes from the larger half of the
// values, where a call's fixed cost hides the least.
func (c *Curve) Growth() (trend Trend, exponent float64) {
	const (
		minPoints  = 3
		minChange  = 1.5 // a smaller factor is within the noise of a busy machine
		minInTrend = 0.75
	)
	points := slices.DeleteFunc(slices.Clone(c.Points), func(p Point) bool {
		return !(p.Low > 0 && p.Mean > 0) || math.IsInf(p.High, 0)
	})
	if len(points) > minPoints {
		points = points[min(len(points)/2, len(points)-minPoints):]
	}
	var slopes []float64
	cheapest, dearest := math.Inf(1), 0.0
	for i, a := range points {
		cheapest, dearest = min(cheapest, a.Mean), max(dearest, a.Mean)
		for _, b := range points[i+1:] {
			if step := math.Log(b.middle() / a.middle()); step > 0 {
				slopes = append(slopes, math.Log(b.Mean/a.Mean)/step)
			}
		}
	}
	if len(slopes) == 0 {
		return Unknown, 0
	}
	slices.Sort(slopes)
	exponent = (slopes[len(slopes)/2] + slopes[(len(slopes)-1)/2]) / 2
	inTrend := 0.0
	for _, slope := range slopes {
		if slope*exponent > 0 {
			inTrend += 1 / float64(len(slopes))
		}
	}
	span := points[len(points)-1].middle() / points[0].middle()
	switch {
	case inTrend >= minInTrend && math.Pow(span, math.Abs(exponent)) >= minChange:
		return Power, exponent
	case dearest < minChange*cheapest:
		return Flat, 0
	}
	return Erratic, 0
}

// Shadows reports whether two arguments split the calls in the same way. They
// then changed together, and the costs cannot show which of them matters.
func (c *Curve) Shadows(other *Curve) bool {
	sorted := func(c *Curve) []Point {
		return slices.SortedFunc(slices.Values(c.Points), func(a, b Point) int { return cmp.Compare(a.Max, b.Max) })
	}
	return len(c.Points) > 1 && slices.EqualFunc(sorted(c), sorted(other), func(a, b Point) bool {
		return a.Count == b.Count && a.Min == b.Min && a.Max == b.Max
	})
}
