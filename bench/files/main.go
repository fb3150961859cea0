// Files measures what the sources files and heap add to a call of the C library, with everything on.
// One program makes each call through stint and past it, in turns, in the folder for temporary files.
package main

import "github.com/stint/stint/bench/internal/measure"

func main() {
	measure.Calls(measure.InCheckout("bench", "files", "testdata", "calls.c"), "-fno-builtin")
}
