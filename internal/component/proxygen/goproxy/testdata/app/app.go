// Package app does not compile until its proxies are written.
package app

import "time"

type Solver interface {
	Solve(rows int, limit time.Duration, label string, more ...int) (int, error)
	Crash()
	Skipped() error
}

type iterator interface {
	next() bool
	meters() int
}

var (
	_ = NewSolverProxy
	_ = newIteratorProxy
)

// These would clash with imports.
var io, lib int
