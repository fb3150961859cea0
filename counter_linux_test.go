package stint_test

import (
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/stint/stint"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// touch causes one page fault for each page.
func touch(t *testing.T, pages int) {
	memory, err := unix.Mmap(-1, 0, pages*os.Getpagesize(), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Error(err)
	}
	_ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE) // it fails where there are no huge pages
	for page := range slices.Chunk(memory, os.Getpagesize()) {
		page[0] = 1
	}
}

func TestAGoroutineGetsNoOthersCounts(t *testing.T) {
	const workers, turns = 6, 20
	profile := measure(t, func() {
		var all sync.WaitGroup
		for worker := range workers {
			all.Go(func() {
				defer stint.Start(strconv.Itoa(worker)).Stop()
				for range turns {
					touch(t, 50*(worker+1))
					runtime.Gosched()
				}
			})
		}
		all.Wait()
	}, "STINT_COUNTERS=page-faults,nonsense").warned(t, "counter nonsense is left out").profile(t)

	column, err := profile.Values(trial.Flat, trial.Exclusive, profile.Metric("page-faults"))
	if err != nil {
		t.Fatal(err)
	}
	for worker := range workers {
		id, _ := profile.FindRegion(strconv.Itoa(worker))
		// The runtime has a few faults of its own.
		if got, _ := column.Total().At(id); got < float64(50*(worker+1)*turns) || got > float64(50*(worker+1)*turns+200) {
			t.Errorf("worker %d had %g page faults, want %d", worker, got, 50*(worker+1)*turns)
		}
	}
}

func TestCountersDoNotExhaustTheThreads(t *testing.T) {
	const total = 1500
	profile := measure(t, func() {
		var inside, done sync.WaitGroup
		inside.Add(total)
		for range total {
			done.Go(func() { within("hold", func() { inside.Done(); inside.Wait() }) })
		}
		done.Wait()
	}, "STINT_COUNTERS=page-faults").warned(t, "some goroutines have no counters").profile(t)
	formattest.Check(t, profile, calls(total, "hold"))
}

func TestOwnCounters(t *testing.T) {
	profile := measure(t, func() {
		flops := stint.NewCounter("flops")
		within("solve", func() {
			flops.Add(5)
			within("dot", func() { flops.Add(100); stint.NewCounter("flops").Add(100) })
		})
		tick("idle")
		lane, apart := stint.NewLane(), stint.NewTimer("apart")
		lane.Start(apart)
		lane.Add(flops, 7)
		lane.Stop(apart)
		if names, data := stint.CounterNames(), stint.Query("solve")[0]; !slices.Equal(names, []string{"TIME", "flops"}) || data.Inclusive[1] != 205 {
			t.Errorf("the query gave %q and %+v", names, data)
		}
	}).warned(t).profile(t)
	formattest.Check(t, profile, formattest.Fact{Row: "solve", Metric: "flops", Kind: trial.Exclusive, Value: 5},
		formattest.Fact{Row: "solve", Metric: "flops", Kind: trial.Inclusive, Value: 205}, formattest.Fact{Row: "idle", Metric: "flops", Kind: trial.Inclusive},
		formattest.Fact{Row: "apart", Metric: "flops", Kind: trial.Exclusive, Value: 7})
}
