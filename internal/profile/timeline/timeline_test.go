package timeline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stint/stint/trial"
)

const root, send, early, late trial.ID = 0, 1, 2, 3

// noisyDraft has a timed call in every bin, and a few samples of one function in the first half and of another in the second.
func noisyDraft(random *rand.Rand, bins int) (*Draft, trial.Row) {
	const width, period = 0.05, 0.01
	d, totals := &Draft{Timeline: trial.Timeline{Edges: []float64{0}}, Estimated: []trial.ID{root}}, make([]float64, 4)
	for bin := range int32(bins) {
		inCall, work, samples := width*random.Float64()*0.7, early+trial.ID(2*int(bin)/bins), 0.0
		for range int(width / period) {
			if random.Float64()*width > inCall {
				samples += period
			}
		}
		d.Edges, d.Alive = append(d.Edges, width*float64(bin+1)), append(d.Alive, width)
		d.Shares = append(d.Shares, trial.Share{Bin: bin, Path: root, Seconds: float32(max(width-inCall-samples, width/100))},
			trial.Share{Bin: bin, Path: send, Seconds: float32(inCall), Calls: 3})
		if samples > 0 {
			d.Shares = append(d.Shares, trial.Share{Bin: bin, Path: work, Seconds: float32(samples)})
		}
		totals[send], totals[work] = totals[send]+inCall, totals[work]+width-inCall
	}
	return d, trial.Row{IDs: []trial.ID{root, send, early, late}, Values: totals}
}

func sumsIn(line *trial.Timeline, span Span) (seconds, calls trial.Row) {
	var sums Sums
	sums.AddTimeline(line, span)
	return sums.Rows()
}

func TestFittedTimelineAgreesWithTheProfileAndTheClock(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		d, totals := noisyDraft(random, 2*(8+random.IntN(60)))
		bins := len(d.Alive)
		for range random.IntN(2) {
			d.Halve(new(Sums))
		}
		line := d.Fit(totals, func(path trial.ID) bool { return path >= early })
		whole := Extent(line)
		seconds, calls := sumsIn(line, whole)
		for i, path := range totals.IDs {
			if got, _ := seconds.At(path); math.Abs(got-totals.Values[i]) > 0.02*whole.Length() {
				t.Fatalf("path %d has %g s of %g, and %g in the profile", path, got, whole.Length(), totals.Values[i])
			}
		}
		if got, _ := calls.At(send); math.Round(got) != float64(3*bins) {
			t.Fatalf("%g calls in %d bins", got, bins)
		}
		for bin := range Bins(line) {
			var sum float64
			inBin, _ := sumsIn(line, Bin(line, bin))
			for _, value := range inBin.Values {
				sum += value
			}
			if math.Abs(sum/Bin(line, bin).Length()-1) > 1e-4 {
				t.Fatalf("bin %d holds %g s of %g", bin, sum, Bin(line, bin).Length())
			}
		}
		if first, _ := sumsIn(line, Span{0, whole.Until / 4}); slices.Contains(first.IDs, late) {
			t.Fatal("the later function is in the first quarter")
		}
	}
}

func TestSleepStaysWhereItWas(t *testing.T) {
	d := &Draft{Timeline: trial.Timeline{Edges: []float64{0}}, Estimated: []trial.ID{root}}
	for bin := range int32(20) {
		d.Edges, d.Alive, d.Shares = append(d.Edges, float64(bin+1)), append(d.Alive, 1), append(d.Shares, trial.Share{Bin: bin, Path: root, Seconds: 1})
		if bin < 10 {
			d.Shares[len(d.Shares)-1].Seconds = 0.01
			d.Shares = append(d.Shares, trial.Share{Bin: bin, Path: early, Seconds: 1})
		}
	}
	line := d.Fit(trial.Row{IDs: []trial.ID{root, early}, Values: []float64{10, 10}}, func(path trial.ID) bool { return path == early })
	if asleep, _ := sumsIn(line, Span{10, 20}); asleep.Values[0] < 9.8 {
		t.Errorf("the second half has %v", asleep)
	}
}

func TestTraceIsCutExactly(t *testing.T) {
	run := trial.New()
	run.Shape = trial.FullTree
	outer := run.AddPath(trial.None, run.AddRegion("outer"))
	inner := run.AddPath(outer, run.AddRegion("inner"))
	th := run.AddThread(trial.ThreadID{})
	trace := &trial.Trace{Times: []int64{0, 1e9, 3e9, 3e9, 4e9, 8e9}, Paths: []trial.ID{outer, inner, outer, inner, outer, trial.None}}
	run.SetTraces(func(*trial.Thread) (*trial.Trace, error) { return trace, nil })
	parts, err := Parts(run, run.Threads(), Span{2, 5})
	if err != nil || !slices.Equal(parts[0].Seconds.Values, []float64{1, 2}) || !slices.Equal(parts[0].Calls.IDs, []trial.ID{inner}) || parts[0].Calls.Values[0] != 1 {
		t.Errorf("got %v, %v", parts, err)
	}
	line, err := Of(run, th)
	if seconds, calls := sumsIn(line, Span{0, 9}); err != nil || !slices.Equal(seconds.Values, []float64{5, 3}) || !slices.Equal(calls.Values, []float64{1, 2}) {
		t.Errorf("its bins have %v and %v: %v", seconds, calls, err)
	}
}

func TestParseSpan(t *testing.T) {
	for text, want := range map[string]Span{"2:5.5": {2, 5.5}, "1m30s:": {90, math.Inf(1)}, ":250ms": {0, 0.25}} {
		if got, err := ParseSpan(text); got != want || err != nil {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "5", "5:2", "2:2", "-1:2", "NaN:3", "inf:", "1:2:3", "soon:"} {
		if got, err := ParseSpan(text); err == nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestStepAfterIsStepAt(t *testing.T) {
	random, trace := rand.New(rand.NewPCG(3, 4)), &trial.Trace{}
	for time := int64(5); len(trace.Times) < 500; time += random.Int64N(3) {
		trace.Times = append(trace.Times, time*1e9)
	}
	for step, moment := -1, 0.0; moment < 700; moment += 20 * math.Pow(random.Float64(), 4) {
		if step = StepAfter(trace, step, moment); step != StepAt(trace, moment) {
			t.Fatalf("at %g: step %d, not %d", moment, step, StepAt(trace, moment))
		}
	}
}
