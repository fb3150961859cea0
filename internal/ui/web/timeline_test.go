package web

import (
	"math"
	"net/url"
	"testing"
	"time"

	"github.com/stint/stint/internal/testenv/waitstest"
	"github.com/stint/stint/trial"
)

func pictureOf(t *testing.T, run *trial.Trial, parameters string) *timelinePicture {
	t.Helper()
	values, _ := url.ParseQuery(parameters)
	answer, err := New([]Run{{Trial: run}}, Options{}).answer("timeline", query{values})
	if err != nil {
		t.Fatal(err)
	}
	return answer.(*timelinePicture)
}

// share returns how much of a row has a shade.
func (p *timelinePicture) share(row int, name string) (share float64) {
	lines := len(p.Lines) / len(p.First)
	for _, runs := range p.Lines[row*lines:][:lines] {
		for i := 0; i < len(runs); i += 2 {
			if runs[i] >= 0 && p.Shades[runs[i]].Name == name {
				share += float64(runs[i+1]) / float64(p.Columns*lines)
			}
		}
	}
	return share
}

// In each of 1,000 steps of 4 ms, rank 1 waits 3 ms for a message of rank 0's.
func pipeline(t *testing.T, ranks int) *trial.Trial {
	j := waitstest.Traced(ranks)
	for range 1000 {
		j.Work(0, "produce", 4*time.Millisecond)
		j.Work(1, "consume", time.Millisecond)
		j.Send(0, 1, 0)
	}
	j.Finalize()
	if err := j.Replay(); err != nil {
		t.Fatal(err)
	}
	return j.Trial
}

func TestTimelineHasTheTrueShares(t *testing.T) {
	run := pipeline(t, 2)
	// A column of the second is exactly one step.
	for _, parameters := range []string{"", "span=0:2&bins=500"} {
		p, waiting := pictureOf(t, run, parameters), pictureOf(t, run, parameters+"&shade=waiting")
		if p.share(0, "produce") < 0.97 || math.Abs(p.share(1, "consume")-0.25) > 0.03 || math.Abs(waiting.share(1, "waiting")-0.75) > 0.03 {
			t.Errorf("%q: shares of %g, %g and %g", parameters, p.share(0, "produce"), p.share(1, "consume"), waiting.share(1, "waiting"))
		}
		if !p.Crowded || len(p.Arrows) > 0 {
			t.Errorf("%q: %d arrows", parameters, len(p.Arrows))
		}
	}
	p := pictureOf(t, run, "span=1.002:1.042")
	if len(p.Arrows) < 9 || len(p.Arrows) > 11 || p.Arrows[0].Rows != [2]int{0, 1} || p.Arrows[0].Times[0] > p.Arrows[0].Times[1] {
		t.Errorf("ten steps have %+v", p.Arrows)
	}
}

func TestTimelineOfManyRanksIsNoLarger(t *testing.T) {
	if p := pictureOf(t, pipeline(t, 5000), "bins=5000"); len(p.Lines) > maxLines || p.Columns > maxColumns || p.Count != 5000 {
		t.Errorf("%d lines of %d columns for %d ranks", len(p.Lines), p.Columns, p.Count)
	}
}
