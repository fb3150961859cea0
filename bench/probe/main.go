// Probe measures a timer's start and stop, in C and in Go, over two reads of the
// CPU's counter. Eight sibling timers take turns under one parent.
// If GPTL_PREFIX or TAU_PREFIX names an installation, that is measured too.
package main

import (
	"fmt"
	"runtime"
	"strconv"
	"sync"

	"github.com/stint/stint"
	"github.com/stint/stint/bench/internal/measure"
	"github.com/stint/stint/internal/record/ledger"
)

// Many short rounds, so that the median is one that nothing interrupted.
const rounds, pairs = 501, 50_000

var (
	parent   = stint.NewTimer("parent")
	siblings [8]*stint.Timer
)

func main() {
	for i := range siblings {
		siblings[i] = stint.NewTimer(strconv.Itoa(i))
	}
	compareInC()
	compare("Go Start and Stop, over two counter reads", implicit, floor)
	compare(fmt.Sprintf("the same on all %d cores at once", runtime.NumCPU()), onAllCores(implicit), onAllCores(floor))
	compare("the same in an explicit Lane", explicit, floor)
}

func compare(what string, subject, floor func()) {
	subjectTime, floorTime := measure.Pair(rounds, measure.Timed(subject), measure.Timed(floor))
	measure.Ratio(what, subjectTime, floorTime, pairs)
}

func implicit() {
	defer parent.Started().Stop()
	for i := range pairs {
		timer := siblings[i&7]
		timer.Start()
		timer.Stop()
	}
}

func explicit() {
	lane := stint.NewLane()
	defer lane.Close()
	lane.Start(parent)
	defer lane.Stop(parent)
	for i := range pairs {
		timer := siblings[i&7]
		lane.Start(timer)
		lane.Stop(timer)
	}
}

func floor() {
	for range pairs {
		ledger.Counter()
		ledger.Counter()
	}
}

func onAllCores(work func()) func() {
	return func() {
		var all sync.WaitGroup
		for range runtime.NumCPU() {
			all.Go(work)
		}
		all.Wait()
	}
}
