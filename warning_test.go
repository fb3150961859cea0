package stint_test

import (
	"os"
	"sync"
	"testing"

	"github.com/stint/stint"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

func TestOverlappingTimersStopTogether(t *testing.T) {
	profile := measure(t, func() {
		for range 2 {
			a, b := stint.Start("a"), stint.Start("b")
			a.Stop()
			tick("next")
			b.Stop()
		}
	}).warned(t, `"b" was still open`).profile(t)
	formattest.Check(t, profile, calls(2, "a", "b"), calls(2, "next"))
}

func TestAStopWithoutAStartIsIgnored(t *testing.T) {
	profile := measure(t, func() {
		stray := stint.NewTimer("stray")
		stray.Stop()
		within("a", func() { stray.Stop(); tick("b") })
	}).warned(t, `"stray" was stopped without being started`).profile(t)
	formattest.Check(t, profile, calls(1, "a", "b"))
}

func TestAGoroutineThatEndsInsideATimerLeavesItToNoOther(t *testing.T) {
	if !findsGoroutinesCheaply() {
		t.Skip("the portable build cannot tell that a goroutine has ended")
	}
	const total = 2000
	profile := measure(t, func() {
		for range total {
			var one sync.WaitGroup
			one.Go(func() { stint.Start("leaked") })
			one.Wait()
			one.Go(func() { tick("clean") })
			one.Wait()
		}
	}).warned(t, `"leaked" was still open when its goroutine ended`).profile(t)
	formattest.Check(t, profile, calls(total, "leaked"), calls(total, "clean"))
}

func TestALaneClosedInsideATimer(t *testing.T) {
	profile := measure(t, func() {
		for range 2 {
			lane := stint.NewLane()
			lane.Start(stint.NewTimer("task"))
			lane.Close()
		}
	}).warned(t, `"task" was still open when its lane was closed`).profile(t)
	formattest.Check(t, profile, calls(2, "task"))
}

func TestVeryDeepRecursionKeepsItsCalls(t *testing.T) {
	const depth = 100_000
	profile := measure(t, func() {
		timer := stint.NewTimer("recurse")
		for range depth {
			timer.Start()
		}
		for range depth {
			timer.Stop()
		}
		tick("after")
	}).warned(t, "nested more than 1024 deep").profile(t)
	formattest.Check(t, profile, formattest.Fact{Row: "recurse", Kind: trial.Calls, Value: depth}, calls(1, "after"))
}

func TestAnUnwritableFolder(t *testing.T) {
	measure(t, func() { tick("a") }, "PROFILEDIR="+os.DevNull+"/profiles").warned(t, "cannot write the profile")
}

func TestAMissingLedgerFolderFallsBackToFiles(t *testing.T) {
	profile := measure(t, func() { tick("a") }, "STINT_LEDGER_DIR=missing/dir").warned(t, "cannot keep a ledger in missing").profile(t)
	formattest.Check(t, profile, calls(1, "a"))
}
