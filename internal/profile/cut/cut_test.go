package cut_test

import (
	"math"
	"testing"
	"time"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/cut"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/waitstest"
	"github.com/stint/stint/trial"
)

// tenSeconds returns a run of one rank that only works.
func tenSeconds(t *testing.T) *waitstest.Job {
	t.Helper()
	j := waitstest.Traced(1)
	for range 10 {
		j.Work(0, "solve", time.Second)
	}
	j.Finalize()
	if err := j.Replay(); err != nil {
		t.Fatal(err)
	}
	return j
}

func out(t *testing.T, j *waitstest.Job, from, until float64) *trial.Trial {
	t.Helper()
	part, err := cut.Out(j.Trial, timeline.Span{From: from, Until: until})
	if err != nil {
		t.Fatal(err)
	}
	return part
}

func TestTheWholeRunsWaitForACoreIsNotTheSpans(t *testing.T) {
	j := tenSeconds(t)
	j.Threads()[0].SetMetadata(wellknown.CoreWaitTimeKey, "2")
	part := out(t, j, 1, 3)
	b, err := breakdown.Open(part, part.TimeMetric())
	if err != nil || b.MeanCoreWait() != 0 {
		t.Errorf("got %g s, %v", b.MeanCoreWait(), err)
	}
}

func TestASpanIsAsLongAsWhatWasRecordedOfIt(t *testing.T) {
	j := tenSeconds(t)
	j.Pause(0, 2*time.Second, 5*time.Second)
	if got, _ := recorded.Of(out(t, j, 1, 7)); math.Abs(got.Length-3) > 1e-3 {
		t.Errorf("got %+v", got)
	}
}

func TestASpanKeepsItsNumberInTheStoreAndItsCallSites(t *testing.T) {
	j := tenSeconds(t)
	j.ID = 7
	j.SetPathAttributes(0, map[string]string{wellknown.CalledAtKey: "a.c:3"})
	if part := out(t, j, 1, 3); part.ID != 7 || part.PathAttributes(0)[wellknown.CalledAtKey] != "a.c:3" {
		t.Errorf("got %d and %v", part.ID, part.PathAttributes(0))
	}
}
