// Goroutines measures the memory of a program that times a million short goroutines, 500 at a time.
package main

import (
	"log"
	"sync"
	"syscall"

	"github.com/stint/stint"
	"github.com/stint/stint/bench/internal/measure"
)

const total, atOnce = 1_000_000, 500

func main() {
	request, parse := stint.NewTimer("request"), stint.NewTimer("parse")
	for range total / atOnce {
		var inside, done sync.WaitGroup
		inside.Add(atOnce)
		for range atOnce {
			done.Go(func() {
				defer request.Started().Stop()
				inside.Done()
				inside.Wait()
				parse.Started().Stop()
			})
		}
		done.Wait()
	}
	if calls := stint.Query("parse")[0].Calls; calls != total {
		log.Fatalf("%d calls were recorded, of %d", calls, total)
	}
	var usage syscall.Rusage
	measure.Check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	measure.Memory("a million goroutines in timers, 500 at a time", usage.Maxrss<<10)
}
