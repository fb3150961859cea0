package ledger

import (
	"math"
	"sync"
	"time"
)

// An instant is one moment on both clocks.
type instant struct {
	counter uint64
	time    time.Time
}

// birth stands for the start of the process, and is the base of every calibration.
var birth = readInstant()

// UsesCounter reports whether ticks come from the CPU's counter. Otherwise they come from Monotonic.
var UsesCounter = sync.OnceValue(func() bool { return hasCounter && kernelTrustsCounter() })

// Now returns the time in the ticks of this process's ledger.
func Now() uint64 {
	if UsesCounter() {
		return Counter()
	}
	return Monotonic()
}

// Monotonic returns CLOCK_MONOTONIC in nanoseconds.
func Monotonic() uint64 { return monotonicAtBirth + uint64(time.Since(birth.time)) }

// readInstant keeps the tightest of a few tries, as any one may be interrupted.
func readInstant() instant {
	var best instant
	tightest := ^uint64(0)
	for range 4 {
		before, now, after := Counter(), time.Now(), Counter()
		if gap := after - before; gap < tightest {
			best, tightest = instant{before + gap/2, now}, gap
		}
	}
	return best
}

// secondsPerTick calibrates a clock over the life of this process so far.
func secondsPerTick(clock uint32) float64 {
	if clock != clockCounter {
		return 1e-9
	}
	const shortestBase = 100 * time.Microsecond
	now := readInstant()
	for tries := 0; now.time.Sub(birth.time) < shortestBase && tries < 1000; tries++ {
		now = readInstant()
	}
	return now.time.Sub(birth.time).Seconds() / float64(now.counter-birth.counter)
}

func (h *header) rate() float64 { return math.Float64frombits(h.SecondsPerTick) }

func readClock(clock uint32) uint64 {
	if clock == clockCounter {
		return Counter()
	}
	return Monotonic()
}

// clockCost returns the picoseconds that reading a clock takes here, from the least of a few tries.
func clockCost(clock uint32) uint64 {
	const reads = 128
	least := time.Hour
	for range 4 {
		began := time.Now()
		for range reads {
			readClock(clock)
		}
		least = min(least, time.Since(began))
	}
	return max(uint64(least)*1000/reads, 1)
}
