// Heat lets a hot spot spread over a plate, on four goroutines. The plate is
// split unevenly on purpose, so that its profile has something to show.
package main

import (
	"fmt"
	"math"
	"sync"

	"github.com/stint/stint"
)

const size, steps = 1024, 150

// bands are the rows at which the workers' shares of the plate begin and end.
var bands = [...]int{1, 128, 256, 384, size - 1}

var (
	relaxTimer    = stint.NewTimer("relax")
	residualTimer = stint.NewTimer("residual")
	waitTimer     = stint.NewTimer("wait for neighbours")
	residuals     = stint.NewEvent("residual")
)

type plate [size][size]float64

func main() {
	defer stint.Close()
	stint.SetMetadata("plate", fmt.Sprintf("%d x %d", size, size))

	old, next := heated(), new(plate)
	var workers sync.WaitGroup
	meeting := newBarrier(len(bands) - 1)
	for i := 1; i < len(bands)-1; i++ {
		workers.Go(func() { work(old, next, bands[i], bands[i+1], meeting) })
	}
	work(old, next, bands[0], bands[1], meeting)
	workers.Wait()
	fmt.Printf("after %d steps the centre is at %.2f degrees\n", steps, old[size/2][size/2])
}

func heated() *plate {
	defer stint.Start("set up").Stop()
	p := new(plate)
	for y := size/2 - 8; y < size/2+8; y++ {
		for x := size/2 - 8; x < size/2+8; x++ {
			p[y][x] = 100
		}
	}
	return p
}

func work(old, next *plate, from, to int, meeting *barrier) {
	defer stint.Start("solve").Stop()
	for step := range steps {
		relax(old, next, from, to)
		if step%10 == 0 {
			residuals.Trigger(residual(old, next, from, to))
		}
		meeting.wait()
		old, next = next, old
	}
}

func relax(old, next *plate, from, to int) {
	defer relaxTimer.Started().Stop()
	for y := from; y < to; y++ {
		for x := 1; x < size-1; x++ {
			next[y][x] = (old[y-1][x] + old[y+1][x] + old[y][x-1] + old[y][x+1]) / 4
		}
	}
}

func residual(old, next *plate, from, to int) float64 {
	defer residualTimer.Started().Stop()
	var largest float64
	for y := from; y < to; y++ {
		for x := range size {
			largest = max(largest, math.Abs(next[y][x]-old[y][x]))
		}
	}
	return largest
}

type barrier struct {
	sync.Mutex
	parties, waiting int
	release          chan struct{}
}

func newBarrier(parties int) *barrier {
	return &barrier{parties: parties, release: make(chan struct{})}
}

func (b *barrier) wait() {
	defer waitTimer.Started().Stop()
	b.Lock()
	release := b.release
	if b.waiting++; b.waiting == b.parties {
		b.waiting, b.release = 0, make(chan struct{})
		close(release)
	}
	b.Unlock()
	<-release
}
