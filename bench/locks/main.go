// Locks measures what the source waits adds to a call of the C library, with everything on.
// One program with two threads makes each call through stint and past it, in turns.
package main

import "github.com/stint/stint/bench/internal/measure"

func main() {
	measure.Calls(measure.InCheckout("bench", "locks", "testdata", "locks.c"), "-pthread", "-ldl")
}
