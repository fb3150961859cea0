// Gosplit is split.c in Go. With an argument, it has a timer too.
package main

import (
	"os"
	"syscall"

	"github.com/stint/stint"
)

// spin has no frame, so frame pointers alone would skip its caller.
//
//go:noinline
func spin(x uint64) uint64 {
	for range 1_000_000 {
		x = x*x + 1
	}
	return x
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

//go:noinline
func work() {
	for until := cpuSeconds() + 0.1; cpuSeconds() < until; {
		spin(3)
	}
}

//go:noinline
func thrice() { work(); work(); work() }

//go:noinline
func once() { work() }

func main() {
	if len(os.Args) > 1 {
		defer stint.NewTimer("all").Started().Stop()
	}
	thrice()
	once()
}
