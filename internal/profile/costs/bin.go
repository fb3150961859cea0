// Package costs is MasterMind's bookkeeping: a method's cost by the value of each
// numeric argument. The costs are user events, in seconds, so that they reach
// every profile by the usual way:
//
//	Cost of Proxy.Solve [ count = 1000 ]
//	Cost of Proxy.Solve [ count = 1024 to 2048 ]
//
// libstint/include/stint_proxy.h makes the same names for C++.
package costs

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// An argument's first ExactBins values get a bin each. The others share bins
// that reach from one power of two to the next, so there are never more than
// ExactBins + Ranges.
const (
	ExactBins = 32
	Ranges    = 2*sizes + 2 // of each sign, then zero and NaN

	// Sizes below 2^lowest share a range, as do those from 2^highest on.
	lowest, highest = -40, 64
	sizes           = highest - lowest + 2
)

// A Bin holds one value, or those from Low to High without the end that is farther from zero.
type Bin struct{ Low, High float64 }

// RangeIndex numbers the range that holds a value, from 0 to Ranges-1.
func RangeIndex(value float64) int {
	switch {
	case value == 0:
		return 2 * sizes
	case math.IsNaN(value):
		return 2*sizes + 1
	case value < 0:
		return sizes + RangeIndex(-value)
	}
	return min(max(math.Ilogb(value), lowest-1), highest) - (lowest - 1)
}

// RangeOf returns the range that holds a value.
func RangeOf(value float64) Bin {
	switch {
	case value == 0:
		return Bin{}
	case math.IsNaN(value):
		return Bin{value, value}
	case value < 0:
		mirrored := RangeOf(-value)
		return Bin{0 - mirrored.High, 0 - mirrored.Low} // unlike -x, 0-x gives no negative zero
	}
	switch exponent := math.Ilogb(value); {
	case exponent < lowest:
		return Bin{0, math.Ldexp(1, lowest)}
	case exponent >= highest:
		return Bin{math.Ldexp(1, highest), math.Inf(1)}
	default:
		return Bin{math.Ldexp(1, exponent), math.Ldexp(1, exponent+1)}
	}
}

// IsRange tells a range from a single value.
func (b Bin) IsRange() bool { return b.Low < b.High }

func (b Bin) String() string {
	if b.IsRange() {
		return fmt.Sprintf("%.15g to %.15g", b.Low, b.High)
	}
	return fmt.Sprintf("%.15g", b.Low)
}

// EventName names the user event of one bin.
func EventName(method, argument string, bin Bin) string {
	return fmt.Sprintf("Cost of %s [ %s = %s ]", method, argument, bin)
}

// ParseEventName undoes [EventName], and reports whether the name is one of its.
func ParseEventName(name string) (method, argument string, bin Bin, ok bool) {
	inner, isCost := strings.CutPrefix(name, "Cost of ")
	inner, isClosed := strings.CutSuffix(inner, " ]")
	open := strings.LastIndex(inner, " [ ")
	if !isCost || !isClosed || open < 0 {
		return "", "", Bin{}, false
	}
	argument, low, _ := strings.Cut(inner[open+len(" [ "):], " = ")
	low, high, _ := strings.Cut(low, " to ")
	var lowErr, highErr error
	bin.Low, lowErr = strconv.ParseFloat(low, 64)
	bin.High, highErr = strconv.ParseFloat(cmp.Or(high, low), 64)
	return inner[:open], argument, bin, lowErr == nil && highErr == nil
}
