// Package stint measures where a Go program's time goes, by call path.
//
//	var solve = stint.NewTimer("solve")
//
//	func main() {
//		defer stint.Close()
//		defer stint.Start("main").Stop()
//
//		solve.Start()
//		// ...
//		solve.Stop()
//	}
//
// Under `stint run` the measurements go to the run folder, however the program
// ends. Otherwise [Close] writes them as TAU's profile.N.C.T files. Either way,
// `stint report` shows them.
//
// Timers nest within one goroutine. Each goroutine that has a timer open records
// into a lane of its own, which a report shows as a thread; a new goroutine's
// paths begin at the root, not under the timer that was open where it was
// started. A task that passes from goroutine to goroutine can carry a [Lane].
//
// Everything here may be called from any goroutine, except that a Lane is for
// one at a time. Misuse never panics: it gets a defined result and one warning.
package stint
