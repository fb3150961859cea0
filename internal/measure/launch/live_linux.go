package launch

import (
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// A pace is how often the time series gets a reading: after some time at least, and so seldom
// that reading takes no more than one part in so many of a core.
type pace struct {
	pause      time.Duration
	restFactor time.Duration
}

var usualPace, livePace = pace{time.Second, 500}, pace{250 * time.Millisecond, 100}

func (s *session) keepTimeSeries(ended <-chan struct{}) {
	const longestPause = 30 * time.Second
	p := usualPace
	if s.Live != nil {
		p = livePace
	}
	for pause := p.pause; sleep(pause, ended); {
		cost := cpuTimeOf(func() { _ = s.member.TakeReading() }) // the next reading makes up for a lost one
		pause = min(max(p.pause, p.restFactor*cost), longestPause)
	}
}

// cpuTimeOf is not misled by a busy node, nor by this process's other work.
func cpuTimeOf(work func()) time.Duration {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &before) // only a bad clock fails
	work()
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &after)
	return time.Duration(after.Nano() - before.Nano())
}

var firstParent = os.Getppid()

// goLive starts the page, if that falls to this `stint run`, and holds the command for as long as it asks.
// A signal ends the wait, and is left for the caller to find. So does a launcher's death, which no rank would outlive.
func (s *session) goLive(relay *relay) {
	if s.Live == nil || s.RankOf != "" || s.place.rank > 0 {
		return
	}
	var ready <-chan struct{}
	ready, s.stopLive = s.Live(s.absolute)
	for ready != nil && len(relay.signals) == 0 && sleep(roundTime, ready) {
		if s.place.rank == 0 && os.Getppid() != firstParent {
			relay.signals <- unix.SIGHUP
		}
	}
}
