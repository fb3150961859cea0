package ledger

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// sitedImage has lanes in which a timer that runs from line 2 to 8 of f1 has taken 1 s, 2 s and so on.
func sitedImage(tb testing.TB, lanes int) Image {
	w, _ := newLedger(tb, 1)
	must(tb, w.NoteSite(1, TimerSite{StartSite, []Place{{Function: "f1", Line: 2}}}), w.NoteSite(1, TimerSite{StopSite, []Place{{Function: "f1", Line: 8}}}))
	for i := range lanes {
		var lane Lane
		must(tb, w.Open(&lane), lane.Start(1))
		lane.TryStop(1, lane.top.Started+uint64(float64(i+1)/w.header.rate()))
	}
	w.Stacks().Add(Stack{Sites: sitesAt(21, 15), Whole: true, CPU: time.Millisecond})
	return w.Image()
}

func TestSamplesAreDealtToLanesByTheirTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, stacks := range []int{1, 10, 3000} {
		w, _ := newLedger(t, 0)
		out := w.Stacks()
		for range 3000 {
			out.Add(Stack{Sites: sitesAt(100+uint64(random.IntN(stacks)), 21, 15), Whole: true, CPU: time.Millisecond})
		}
		for range 100 {
			out.Add(Stack{Sites: sitesAt(21, 19), Whole: true, CPU: time.Millisecond})
		}
		own := sitedImage(t, 3)
		own.cells = own.cells[:firstOfKind(own, kindSampledThread)]
		joined, placed := own.WithSamples(w.Image().WithNames(byAddress))
		profile := decode(t, joined)
		for lane, want := range []float64{1: 0.5, 2: 1, 3: 1.5, 4: 0.1} {
			if got, _ := profile.Inclusive(trial.ThreadID{Thread: lane}, "f2", wellknown.TimeMetric); !placed || math.Abs(got-want) > 0.03 {
				t.Errorf("with %d stacks, thread %d has %g s, want %g", stacks, lane, got, want)
			}
		}
	}
}

func firstOfKind(im Image, kind byte) uint32 {
	for cell := range each[node](im, kind) {
		return cell
	}
	return 0
}

func TestSamplesStayAsideWithoutSites(t *testing.T) {
	timers, err := ParseImage(smallImage(t))
	must(t, err)
	if _, placed := timers.WithSamples(sampledImage(t)); placed {
		t.Error("samples were placed among timers whose lines are unknown")
	}
	profile := trial.New()
	sampledImage(t).AddSamplesAside(profile, Placement{})
	if got, _ := profile.Exclusive(trial.ThreadID{}, "program => f1 => f2", sampled.AsideMetric); got != time.Hour.Seconds() {
		t.Errorf("f2 has %g s", got)
	}
}
