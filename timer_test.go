package stint_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stint/stint"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

func TestCallPaths(t *testing.T) {
	profile := measure(t, func() {
		for range 3 {
			within("solve", func() { tick("dot"); tick("dot") })
		}
		within("check", func() { tick("dot") })
		stint.NewTimer("integrate", stint.WithType("double (int)"), stint.WithGroup("MATH")).Started().Stop()
		stint.NewPhase("teardown").Started().Stop()
		stint.SetMetadata("mesh", "<64 & up>")
	}).warned(t).profile(t)

	formattest.Check(t, profile, calls(3, "solve"), calls(6, "solve", "dot"), calls(1, "check", "dot"), calls(1, "integrate double (int)"),
		formattest.Fact{Row: "dot", Kind: trial.Calls, Value: 7}, formattest.Fact{Row: "solve", Kind: trial.Subroutines, Value: 6})
	if id, _ := profile.FindRegion("integrate double (int)"); !slices.Equal(profile.Region(id).Groups, []string{"MATH"}) {
		t.Errorf("groups are %q", profile.Region(id).Groups)
	}
	if id, _ := profile.FindRegion("teardown"); !profile.Region(id).Phase {
		t.Error("teardown is no phase")
	}
	if got := profile.Metadata["mesh"]; got != "<64 & up>" {
		t.Errorf("mesh is %q", got)
	}
}

// The bounds are taken around the timers, so they hold however busy the machine is.
func TestTimesAgreeWithTheClock(t *testing.T) {
	measure(t, func() {
		var inner time.Duration
		before := time.Now()
		within("outer", func() {
			time.Sleep(10 * time.Millisecond)
			within("inner", func() {
				began := time.Now()
				time.Sleep(30 * time.Millisecond)
				inner = time.Since(began)
			})
		})
		around := time.Since(before)
		data := stint.Query("outer", "inner")
		outerTime, innerTime := data[0].Inclusive[0], data[1].Inclusive[0]
		if innerTime < 0.99*inner.Seconds() || outerTime < innerTime+0.0099 || outerTime > 1.01*around.Seconds() {
			t.Errorf("timers say %g s within %g s; the clock says %v within %v", innerTime, outerTime, inner, around)
		}
		if math.Abs(data[0].Exclusive[0]-(outerTime-innerTime)) > 1e-9 {
			t.Errorf("exclusive time is %g s of %g s", data[0].Exclusive[0], outerTime)
		}
	}).warned(t)
}

func recurse(depth int) {
	if depth > 0 {
		within("recurse", func() { recurse(depth - 1) })
	}
}

func TestRecursionCountsTheOutermostCallsTime(t *testing.T) {
	profile := measure(t, func() { recurse(3) }).warned(t).profile(t)
	outermost, _ := profile.Inclusive(testThread, ".TAU application => recurse", "TIME")
	formattest.Check(t, profile, calls(1, "recurse", "recurse", "recurse"),
		formattest.Fact{Row: "recurse", Kind: trial.Calls, Value: 3},
		formattest.Fact{Row: "recurse", Kind: trial.Subroutines, Value: 2},
		formattest.Fact{Row: "recurse", Kind: trial.Inclusive, Value: outermost})
}

func TestRenamingAppliesToWhatWasMeasured(t *testing.T) {
	profile := measure(t, func() {
		timer, other := stint.NewTimer(""), stint.NewTimer("")
		timer.Started().Stop()
		timer.Start()
		timer.SetName("step")
		timer.SetType("void ()")
		timer.SetGroup("LOOP")
		timer.Stop()
		if timer == other || timer != stint.NewTimer("step", stint.WithType("void ()"), stint.WithGroup("LOOP")) {
			t.Error("timers are not told apart by name, type and group")
		}
		if got := []string{timer.Name(), timer.Type(), timer.Group()}; !slices.Equal(got, []string{"step", "void ()", "LOOP"}) {
			t.Errorf("the timer calls itself %q", got)
		}
		event := stint.NewEvent("")
		event.Trigger(2)
		event.SetName("size")
		stint.NewEvent("size").Trigger(-4)
	}).warned(t).profile(t)

	formattest.Check(t, profile, calls(2, "step void ()"))
	id, _ := profile.FindUserEvent("size")
	if got, _ := profile.Samples(profile.Thread(testThread), id); got != (trial.Samples{Count: 2, Min: -4, Max: 2, Mean: -1, SumSqr: 20}) {
		t.Errorf("size has %+v", got)
	}
}

func TestTheLatestRuleDecides(t *testing.T) {
	profile := measure(t, func() {
		stint.DisableGroup("IO")
		write := stint.NewTimer("write", stint.WithGroup("IO"))
		use := func(stage string) {
			defer stint.NewTimer(stage, stint.WithGroup(stage)).Started().Stop()
			defer write.Started().Stop()
			tick("format")
		}
		use("by name")
		stint.EnableGroupID(write.GroupID())
		use("by id")
		write.SetGroupID(7)
		stint.DisableGroupID(7)
		use("by own id")
		stint.DisableAll()
		stint.EnableGroup("IO")
		use("all but one")
		stint.EnableAll()
		within("running", stint.DisableAll)
		stint.EnableAll()
		tick("after")
	}).warned(t).profile(t)

	formattest.Check(t, profile, calls(1, "by name", "format"), calls(1, "by id", "write", "format"), calls(1, "by own id", "format"),
		calls(1, "write"), calls(formattest.Absent, "write", "format"), calls(1, "running"), calls(1, "after"))
}

func TestStartAndStopDoNotAllocate(t *testing.T) {
	measure(t, func() {
		timer, event, lane := stint.NewTimer("hot"), stint.NewEvent("size"), stint.NewLane()
		if allocations := testing.AllocsPerRun(100, func() {
			timer.Started().Stop()
			stint.Start("hot").Stop()
			event.Trigger(1)
			lane.Start(timer)
			lane.Stop(timer)
		}); allocations > 0 && findsGoroutinesCheaply() {
			t.Errorf("%g allocations", allocations)
		}
	}).warned(t)
}
