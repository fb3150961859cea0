package stint_test

import (
	"sync"
	"testing"

	"github.com/stint/stint"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/record/goroutine"
	"github.com/stint/stint/trial"
)

func findsGoroutinesCheaply() bool { return goroutine.Locate() != 0 }

// many scales a number of goroutines down to what the race detector and the portable build bear.
func many(full int) int {
	if raceEnabled || !findsGoroutinesCheaply() {
		return full / 25
	}
	return full
}

func TestAMillionShortGoroutines(t *testing.T) {
	const atOnce = 500
	total := many(1_000_000)
	profile := measure(t, func() {
		for range total / atOnce {
			var batch sync.WaitGroup
			for range atOnce {
				batch.Go(func() { within("request", func() { tick("parse") }) })
			}
			batch.Wait()
		}
	}).warned(t).profile(t)

	formattest.Check(t, profile, calls(float64(total), "request"), calls(float64(total), "request", "parse"))
	if threads := len(profile.Threads()); threads > 512 {
		t.Errorf("%d threads", threads)
	}
}

func TestAHundredThousandInsideTimers(t *testing.T) {
	total := many(100_000)
	profile := measure(t, func() {
		var inside, done sync.WaitGroup
		inside.Add(total)
		for range total {
			done.Go(func() {
				within("hold", func() {
					inside.Done()
					inside.Wait()
					tick("release")
				})
			})
		}
		done.Wait()
	}).warned(t).profile(t)

	formattest.Check(t, profile, calls(float64(total), "hold"), calls(float64(total), "hold", "release"))
}

func TestALanePassesBetweenGoroutines(t *testing.T) {
	profile := measure(t, func() {
		task, stage, size := stint.NewTimer("task"), stint.NewTimer("stage"), stint.NewEvent("size")
		for range 3 {
			lane := stint.NewLane()
			lane.Start(task)
			var worker sync.WaitGroup
			worker.Go(func() {
				lane.Start(stage)
				lane.Trigger(size, 8)
				lane.Stop(stage)
			})
			worker.Wait()
			lane.Stop(task)
			lane.Close()
		}
	}).warned(t).profile(t)

	formattest.Check(t, profile, calls(3, "task", "stage"), formattest.Fact{View: trial.User, Row: "size", Kind: trial.NumEvents, Value: 3})
	if threads := len(profile.Threads()); threads != 2 {
		t.Errorf("%d threads, want the main one and one reused lane", threads)
	}
}

func TestEverythingAtOnce(t *testing.T) {
	const workers, rounds = 8, 2000
	profile := measure(t, func() {
		var all sync.WaitGroup
		for range workers {
			all.Go(func() {
				for range rounds {
					within("work", func() {
						stint.NewEvent("size").Trigger(1)
						stint.NewTimer("maybe", stint.WithGroup("FLICKER")).Started().Stop()
					})
				}
			})
		}
		all.Go(func() {
			var seen int64
			for range 50 {
				stint.DisableGroup("FLICKER")
				now := stint.Query("work")[0]
				if now.Calls < seen || now.Exclusive[0] < 0 {
					t.Errorf("after %d calls came %+v", seen, now)
				}
				seen = now.Calls
				stint.EnableGroup("FLICKER")
			}
		})
		all.Wait()
	}).warned(t).profile(t)

	formattest.Check(t, profile, calls(workers*rounds, "work"), formattest.Fact{View: trial.User, Row: "size", Kind: trial.NumEvents, Value: workers * rounds})
}
