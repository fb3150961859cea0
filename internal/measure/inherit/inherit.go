// Package inherit starts a command as if stint's parent had: with the ignored signals,
// signal mask, limits and descriptors that stint itself was given.
//
// The Go runtime changes all of these before main runs, and os/exec cannot put them back.
package inherit

// A State is what the Go runtime changes. Its masks have bit N-1 for signal N.
type State struct {
	Ignored, Blocked uint64
	Closed           [3]bool // the standard descriptors, on which the runtime opens /dev/null
	Files, Tasks     uint64  // the soft limits of `ulimit -n` and `ulimit -u`
}

// Original is the state in which this process was started. It is exact only
// in a program that imports package early, and otherwise what can still be told.
var Original = current()
