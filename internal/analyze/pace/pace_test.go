package pace

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/testenv/waitstest"
)

const steps = 400

// find runs four ranks, on which refine takes so many milliseconds in each step.
func find(t *testing.T, refine func(step, rank int) float64) (*Slowdown, *waitstest.Job) {
	t.Helper()
	j, random := waitstest.Traced(4), rand.New(rand.NewPCG(7, 8))
	for step := range steps {
		for rank := range 4 {
			j.Work(rank, "forces", time.Duration(4e6*(0.8+0.4*random.Float64())))
			j.Work(rank, "refine", time.Duration(1e6*refine(step, rank)))
		}
		j.Allreduce()
	}
	j.Finalize()
	if err := j.Replay(); err != nil {
		t.Fatal(err)
	}
	return findIn(t, j), j
}

func findIn(t *testing.T, j *waitstest.Job) *Slowdown {
	t.Helper()
	b, err := breakdown.Open(j.Trial, j.TimeMetric())
	if err != nil {
		t.Fatal(err)
	}
	s, err := Find(b)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOneRankSlowsDown(t *testing.T) {
	s, j := find(t, func(step, rank int) float64 { return map[bool]float64{true: 9, false: 1}[step >= 250 && rank == 2] })
	if s == nil || j.Region(s.Region).Name != "refine" || s.Thread.ID.Node != 2 || !s.Alone {
		t.Fatalf("got %+v", s)
	}
	if math.Abs(s.Steps[0]-250) > 6 || math.Abs(s.Costs[0]/1e-3-1) > 0.1 || math.Abs(s.Costs[1]/9e-3-1) > 0.1 {
		t.Errorf("got %+v", s)
	}
}

func TestAllRanksSlowDownLittleByLittle(t *testing.T) {
	if s, j := find(t, func(step, _ int) float64 { return 12 * float64(step) / steps }); s == nil || j.Region(s.Region).Name != "refine" || s.Alone {
		t.Errorf("got %+v", s)
	}
}

func TestNoSlowdown(t *testing.T) {
	for name, refine := range map[string]func(step, rank int) float64{
		"steady":    func(int, int) float64 { return 1 },
		"speeds up": func(step, _ int) float64 { return 12 * float64(steps-step) / steps },
		"one stall": func(step, _ int) float64 { return map[bool]float64{true: 800, false: 1}[step == 300] },
		"slightly":  func(step, _ int) float64 { return 1 + float64(step)/steps },
	} {
		if s, _ := find(t, refine); s != nil {
			t.Errorf("%s: got %+v", name, s)
		}
	}
}

func TestAPauseIsNoSlowdown(t *testing.T) {
	_, j := find(t, func(int, int) float64 { return 1 })
	for at := 1000 * time.Millisecond; at < 2200*time.Millisecond; at += 200 * time.Millisecond {
		j.Pause(0, at, at+100*time.Millisecond)
	}
	if s := findIn(t, j); s != nil {
		t.Errorf("got %+v", s)
	}
}

func TestASlowdownAfterAPauseIsFound(t *testing.T) {
	_, j := find(t, func(step, _ int) float64 { return map[bool]float64{true: 9, false: 1}[step >= 250] })
	if j.Pause(0, 0, 300*time.Millisecond); findIn(t, j) == nil {
		t.Error("got none")
	}
}
