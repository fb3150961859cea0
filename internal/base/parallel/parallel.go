// Package parallel spreads independent pieces of work over all cores.
package parallel

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// Do calls work for each piece from 0 to pieces-1, and returns when all are done.
func Do(pieces int, work func(piece int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(pieces, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for piece := int(next.Add(1)) - 1; piece < pieces; piece = int(next.Add(1)) - 1 {
				work(piece)
			}
		})
	}
	workers.Wait()
}

// Many is as far as [Ahead] should ever go. The loop is serial, so more would only hold more memory.
const Many = 64

// Ahead yields the result of work on each item, in order, while other cores work on the next few, and on no more than most.
func Ahead[T, R any](items []T, most int, work func(T) R) iter.Seq[R] {
	return func(yield func(R) bool) {
		window := min(4*runtime.GOMAXPROCS(0), most)
		var results []chan R
		for next := 0; next < len(items) || len(results) > 0; results = results[1:] {
			for ; next < len(items) && len(results) <= window; next++ {
				item, done := items[next], make(chan R, 1)
				go func() { done <- work(item) }()
				results = append(results, done)
			}
			if !yield(<-results[0]) {
				return
			}
		}
	}
}
