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
		window := min(4*runtime.GOMAXPROCS(0), most, len(items)) + 1
		results, todo := make([]chan R, window), make(chan int, window)
		for i := range results {
			results[i] = make(chan R, 1)
		}
		var workers sync.WaitGroup
		defer workers.Wait() // after a break, the caller may change what the work reads
		defer close(todo)
		for range min(window, len(items)) {
			workers.Go(func() {
				for i := range todo {
					results[i%window] <- work(items[i])
				}
			})
		}
		for next, taken := 0, 0; taken < len(items); taken++ {
			for ; next < min(taken+window, len(items)); next++ {
				todo <- next
			}
			if !yield(<-results[taken%window]) {
				return
			}
		}
	}
}
