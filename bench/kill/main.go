//go:build linux

// Kill ends measured programs, their launchers and their collectors at random
// moments, and counts the runs that do not open or that lack a finished call.
// Run it from the top of the checkout.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"sync"
	"sync/atomic"

	"github.com/stint/stint/bench/internal/measure"
)

func main() {
	rounds := flag.Uint64("rounds", 1000, "how many runs to kill")
	first := flag.Uint64("seed", 0, "the seed of the first round; each further one has the next")
	parallel := flag.Int("parallel", 4, "rounds at a time")
	flag.Parse()
	dir := measure.Must(os.MkdirTemp("", "stint-kill"))
	measure.Check(build(dir))

	var next, lost atomic.Uint64
	var workers sync.WaitGroup
	for range *parallel {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < *rounds; i = next.Add(1) - 1 {
				r := newRound(dir, *first+i)
				if err := r.play(); err != nil {
					log.Printf("%v: %v; see %s", r, err, r.dir)
					lost.Add(1)
				}
			}
		})
	}
	workers.Wait()
	measure.Row("killed runs that open and have every finished call", fmt.Sprint(*rounds-lost.Load()), fmt.Sprint("of ", *rounds))
	if lost.Load() > 0 {
		os.Exit(1)
	}
	measure.Check(os.RemoveAll(dir))
}
