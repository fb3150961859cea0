package launch

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/measure/perfsample"
)

const (
	// roundTime is how closely the moment of death is known if the collector dies too.
	// Each round takes a core from some rank, so they slow down while no process starts.
	roundTime, quietRoundTime = 50 * time.Millisecond, 500 * time.Millisecond
	// earlyCheckpoint follows the start of a process. The pauses then triple up to the user's interval.
	earlyCheckpoint = time.Second
	// restFactor keeps checkpoints to a small share of one core, however large they are.
	restFactor = 20
	// fewestRounds keeps a round, and so a bin of the timeline, to a small share of the time since a process started.
	fewestRounds = 64
)

// A pace is how often the time series gets a reading: after some time at least, and so seldom
// that reading takes no more than one part in so many of a core.
type pace struct {
	pause      time.Duration
	restFactor time.Duration
}

var usualPace, livePace = pace{time.Second, 500}, pace{250 * time.Millisecond, 100}

// collect waits to become the node's collector, and is that until the command has ended.
func (s *session) collect(ended <-chan struct{}) {
	if s.member.BecomeCollector() != nil {
		return
	}
	news := make(chan struct{}, 1)
	go s.keepCheckpoints(ended, news) // apart, so that a slow file system does not hold up the stamps
	series := usualPace
	if s.Live != nil {
		series = livePace
	}
	lastNews, seriesDue := time.Now(), time.Now().Add(series.pause)
	// The first rounds are quick, for the sake of short programs.
	for pause := roundTime / 8; sleep(min(pause, time.Until(seriesDue)), ended); {
		now := time.Now()
		if s.watch.round() {
			lastNews = now
			poke(news)
		}
		if now.Add(pause / 4).After(seriesDue) { // a little early saves a round
			const longestPause = 30 * time.Second
			seriesDue = now.Add(min(max(series.pause, series.restFactor*cpuTimeOf(s.watch.addToSeries)), longestPause))
		}
		pause = min(2*pause, max(roundTime, now.Sub(lastNews)/fewestRounds), quietRoundTime)
	}
}

// keepEdges begins and ends the recorded span. Each `stint run` of a node waits for that, as any may leave early.
func (s *session) keepEdges(ended <-chan struct{}) {
	for {
		next, more := s.member.SaveEdges(func() { perfsample.Flush(s.member.Dir()) })
		if !more || !sleep(next, ended) {
			return
		}
	}
}

func (s *session) keepCheckpoints(ended, news <-chan struct{}) {
	early := min(earlyCheckpoint, s.Checkpoint)
	pause, due := early, time.Now().Add(early)
	var rested time.Time
	for {
		select {
		case <-ended:
			return
		case <-news:
			if pause = early; time.Until(due) > early {
				due = time.Now().Add(early)
			}
			continue
		case <-s.urgent:
		case <-time.After(max(time.Until(due), time.Until(rested))):
		}
		began := time.Now()
		s.checkpoint(true)
		pause = min(3*pause, s.Checkpoint)
		due, rested = time.Now().Add(pause), time.Now().Add(min(restFactor*time.Since(began), s.Checkpoint))
	}
}

// sleep reports whether the time passed before ended was closed.
func sleep(d time.Duration, ended <-chan struct{}) bool {
	select {
	case <-ended:
		return false
	case <-time.After(d):
		return true
	}
}

func poke(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// await polls until done or for as long as its patience lasts.
func await(patience time.Duration, done func() bool) {
	deadline := time.Now().Add(patience)
	for pause := time.Millisecond; !done() && time.Now().Before(deadline); pause *= 2 {
		time.Sleep(min(pause, time.Until(deadline)))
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
