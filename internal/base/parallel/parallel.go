// Package parallel spreads independent pieces of work over all cores.
package parallel

import (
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
