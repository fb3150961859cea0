// Proxy measures a call through a generated proxy, in Go and in C++, over the same
// call between a start and a stop written by hand.
package main

import (
	"github.com/stint/stint"
	"github.com/stint/stint/bench/internal/measure"
)

//go:generate stint proxy -c Adder -n plainProxy -o plainproxy.go
//go:generate stint proxy -c Adder -n masterMind -o mastermind.go -m

// An Adder does so little that a call shows what the proxy costs.
type Adder interface {
	Add(n int) (int, error)
}

type sum struct{ total int }

func (s *sum) Add(n int) (int, error) {
	s.total += n
	return s.total, nil
}

// Many short rounds, so that the median is one that nothing interrupted.
const rounds, calls = 1001, 2048

// A MasterMind proxy is slowest once its argument has had more values than it keeps apart.
const values = 1024

var parent, byHand = stint.NewTimer("parent"), stint.NewTimer("by hand")

func main() {
	compare("a call through a Go proxy, over one timed by hand", newPlainProxy(&sum{}))
	compare("the same with MasterMind", newMasterMind(&sum{}))
	compareInCxx()
}

func compare(what string, proxy Adder) {
	defer parent.Started().Stop()
	subject, floor := measure.Pair(rounds, measure.Timed(func() { call(proxy) }), measure.Timed(func() { callTimed(&sum{}) }))
	measure.Ratio(what, subject, floor, calls)
}

//go:noinline
func call(adder Adder) {
	for i := range calls {
		_, _ = adder.Add(i % values)
	}
}

//go:noinline
func callTimed(adder Adder) {
	for i := range calls {
		byHand.Start()
		_, _ = adder.Add(i % values)
		byHand.Stop()
	}
}
