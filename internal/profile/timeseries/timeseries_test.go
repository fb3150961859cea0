package timeseries

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stint/stint/trial"
)

var (
	start = time.Unix(1_800_000_000, 0)
	flops = Total{Kind: Counted, Name: "flops"}
)

func mark(name string) Total { return Total{Kind: InMark, Name: name} }

func read(node *trial.Readings, seconds float64, rank int, totals map[Total]float64) {
	r := Reading{At: start.Add(time.Duration(seconds * 1e9))}
	for total, value := range totals {
		r.Add(start, rank, total, value)
	}
	Append(node, &r)
}

func draw(ranks func(int) bool, nodes ...*trial.Readings) Plot {
	series := &trial.TimeSeries{Nodes: nodes}
	return Draw(series, Choice{Quantity: Quantities(series)[0], Ranks: ranks})
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-4*max(math.Abs(b), 1) }

func TestALongRunStaysSmallAndExact(t *testing.T) {
	random, node, now := rand.New(rand.NewPCG(1, 1)), &trial.Readings{}, 0.0
	for range 20_000 {
		now += 0.25 + random.Float64()
		read(node, now, 0, map[Total]float64{flops: 3e6 * now, mark("evol"): 0.9 * now, mark("analysis"): 0.1 * now})
		if len(node.Times) > MaxReadings {
			t.Fatalf("%d readings are kept", len(node.Times))
		}
	}
	p := draw(nil, node)
	for i, value := range p.Values {
		if !near(value, 3) || !near(p.Phases[0].Shares[i], 0.9) {
			t.Fatalf("interval %d has %g MFLOP/s and %g in %s", i, value, p.Phases[0].Shares[i], p.Phases[0].Name)
		}
		if length := p.Times[i+1] - p.Times[i]; length > now/50 || i > len(p.Values)-100 && length > 1.25 {
			t.Fatalf("interval %d of %d lasts %g s of %g", i, len(p.Values), length, now)
		}
	}
	if !near(p.Times[len(p.Times)-1], now) {
		t.Errorf("the plot ends at %g, want %g", p.Times[len(p.Times)-1], now)
	}
}

func TestNodesAddUpAsFarAsTheyHaveReported(t *testing.T) {
	here, there := &trial.Readings{Unfinished: true}, &trial.Readings{Unfinished: true}
	for second := 1.0; second <= 10; second++ {
		read(here, second, 0, map[Total]float64{flops: 1e6 * second})
	}
	read(there, 2.5, 1, map[Total]float64{flops: 5e6})
	read(there, 6, 1, map[Total]float64{flops: 12e6})
	p := draw(nil, here, there)
	if want := []float64{3, 3, 3, 3, 3, 3, 1, 1, 1, 1}; !slices.EqualFunc(p.Values, want, near) || !near(p.Whole, 6) || p.Ranks != 2 {
		t.Errorf("all ranks: %+v", p)
	}
	if p := draw(func(rank int) bool { return rank == 0 }, here, there); !near(p.Mean, 1) || !near(p.Whole, 10) {
		t.Errorf("rank 0: %+v", p)
	}
}

func TestFurtherPhasesCountAsOne(t *testing.T) {
	node, totals := &trial.Readings{}, map[Total]float64{flops: 1}
	for i := range 4 * maxNamed {
		totals[mark(fmt.Sprintf("step %03d", i))] = 1
		read(node, float64(i+1), 0, totals)
	}
	phases := draw(nil, node).Phases
	if len(phases) != maxNamed+1 || phases[0].Name != OtherMarks || !near(phases[0].Share, 0.75) {
		t.Errorf("%d phases, of which %s has %g", len(phases), phases[0].Name, phases[0].Share)
	}
}

func TestTheBestMeasureOfProgressComesFirst(t *testing.T) {
	node := &trial.Readings{}
	read(node, 1, 0, map[Total]float64{
		{Kind: InMPI}: 1, {Kind: Counted, Name: "cells"}: 1, flops: 1, {Kind: MachineCounted, Name: "PAPI_FP_OPS"}: 1,
		{Kind: Triggers, Name: "Message size sent to node 7"}: 1,
	})
	var names []string
	for _, q := range Quantities(&trial.TimeSeries{Nodes: []*trial.Readings{node}}) {
		names = append(names, q.Name)
	}
	if want := []string{"MFLOP/s (PAPI_FP_OPS)", "MFLOP/s (flops)", "cells per second", "Share of time in MPI"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func TestAViewersColoursOverrideTheRunsAndTheProgramsOwn(t *testing.T) {
	node := &trial.Readings{}
	read(node, 1, 0, map[Total]float64{flops: 1, {InMark, "a", "#000001"}: 1, {InMark, "B", "#000002"}: 1, {InMark, "c", "#000003"}: 1, {InMark, "evol", "red;x:y"}: 1})
	series := &trial.TimeSeries{Nodes: []*trial.Readings{node}, Colours: map[string]string{"b": "#0000b0", "c": "#0000c0"}}
	choice := Choice{Quantity: Quantities(series)[0], Palette: Palette{Colours: map[string]string{"c": "#cccccc"}}}
	got := map[string]string{}
	for _, phase := range Draw(series, choice).Phases {
		got[phase.Name] = phase.Colour
	}
	if want := map[string]string{"a": "#000001", "B": "#0000b0", "c": "#cccccc", "evol": "#2f77c0"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if series.NoMarks = true; Draw(series, choice).Phases != nil {
		t.Error("a run with --no-marks has phases")
	}
}

func TestTheLastReadingReplacesThoseAfterTheEnd(t *testing.T) {
	node := &trial.Readings{}
	for _, second := range []float64{1, 2, 3} {
		read(node, second, 0, map[Total]float64{flops: 1e6 * min(second, 1.5)})
	}
	last := Reading{At: start.Add(1500 * time.Millisecond)}
	last.Add(start, 0, flops, 1.5e6)
	Conclude(node, &last)
	if p := draw(nil, node); !slices.EqualFunc(p.Times, []float64{0, 1, 1.5}, near) || !slices.EqualFunc(p.Values, []float64{1, 1}, near) {
		t.Errorf("got %+v", p)
	}
}

func TestAResidentSizeIsPlottedAsItWasRead(t *testing.T) {
	node, resident := &trial.Readings{}, Total{Kind: Resident}
	read(node, 1, 0, map[Total]float64{resident: 100})
	read(node, 3, 0, map[Total]float64{resident: 400})
	last := Reading{At: start.Add(4 * time.Second)}
	last.Add(start, 0, Total{Kind: Lifetime}, 4)
	Conclude(node, &last)
	if p := draw(nil, node); !slices.EqualFunc(p.Values, []float64{100, 400, 400}, near) || !near(p.Mean, 325) {
		t.Errorf("got %+v", p)
	}
}
