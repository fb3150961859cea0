package timeseries

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/record/ledger"
)

var (
	start = time.Unix(1_800_000_000, 0)
	flops = ledger.Total{Kind: ledger.Counted, Name: "flops"}
)

func mark(name string) ledger.Total { return ledger.Total{Kind: ledger.InMark, Name: name} }

func read(c *Curve, seconds float64, rank int, totals map[ledger.Total]float64) {
	r := Reading{At: start.Add(time.Duration(seconds * 1e9))}
	for total, value := range totals {
		r.AddTotal(start, Key{rank, total}, value)
	}
	c.Append(&r)
}

func draw(going []*Curve, ranks func(int) bool, curves ...*Curve) Plot {
	return Draw(curves, going, Choice{Quantity: Quantities(curves)[0], Ranks: ranks})
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-4*max(math.Abs(b), 1) }

func TestALongRunStaysSmallAndExact(t *testing.T) {
	random, c, now := rand.New(rand.NewPCG(1, 1)), &Curve{}, 0.0
	for range 20_000 {
		now += 0.25 + random.Float64()
		read(c, now, 0, map[ledger.Total]float64{flops: 3e6 * now, mark("evol"): 0.9 * now, mark("analysis"): 0.1 * now})
		if len(c.Times) > maxReadings {
			t.Fatalf("%d readings are kept", len(c.Times))
		}
	}
	p := draw(nil, nil, c)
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
	here, there := &Curve{}, &Curve{}
	for second := 1.0; second <= 10; second++ {
		read(here, second, 0, map[ledger.Total]float64{flops: 1e6 * second})
	}
	read(there, 2.5, 1, map[ledger.Total]float64{flops: 5e6})
	read(there, 6, 1, map[ledger.Total]float64{flops: 12e6})
	p := draw([]*Curve{here, there}, nil, here, there)
	if want := []float64{3, 3, 3, 3, 3, 3, 1, 1, 1, 1}; !slices.EqualFunc(p.Values, want, near) || !near(p.Whole, 6) || p.Ranks != 2 {
		t.Errorf("all ranks: %+v", p)
	}
	if p := draw([]*Curve{here, there}, func(rank int) bool { return rank == 0 }, here, there); !near(p.Mean, 1) || !near(p.Whole, 10) {
		t.Errorf("rank 0: %+v", p)
	}
}

func TestFurtherPhasesCountAsOne(t *testing.T) {
	c, totals := &Curve{}, map[ledger.Total]float64{flops: 1}
	for i := range 4 * maxNamed {
		totals[mark(fmt.Sprintf("step %03d", i))] = 1
		read(c, float64(i+1), 0, totals)
	}
	phases := draw(nil, nil, c).Phases
	if len(phases) != maxNamed+1 || phases[0].Name != ledger.OtherMarks || !near(phases[0].Share, 0.75) {
		t.Errorf("%d phases, of which %s has %g", len(phases), phases[0].Name, phases[0].Share)
	}
}

func TestTheBestMeasureOfProgressComesFirst(t *testing.T) {
	c := &Curve{}
	read(c, 1, 0, map[ledger.Total]float64{
		{Kind: ledger.InMPI}: 1, {Kind: ledger.Counted, Name: "cells"}: 1, flops: 1, {Kind: ledger.MachineCounted, Name: "PAPI_FP_OPS"}: 1,
		{Kind: ledger.Triggers, Name: "Message size sent to node 7"}: 1,
	})
	var names []string
	for _, q := range Quantities([]*Curve{c}) {
		names = append(names, q.Name)
	}
	if want := []string{"MFLOP/s (PAPI_FP_OPS)", "MFLOP/s (flops)", "cells per second", "Share of time in MPI"}; !slices.Equal(names, want) {
		t.Errorf("got %q, want %q", names, want)
	}
}

func FuzzDecode(f *testing.F) {
	c := &Curve{}
	read(c, 1, 3, map[ledger.Total]float64{flops: 5, mark("evol"): 1, mark("default"): 2})
	if back, err := Decode(c.Encode()); err != nil || !reflect.DeepEqual(back, c) {
		f.Fatalf("got %+v, %v; want %+v", back, err, c)
	}
	for cut := range c.Encode() {
		if _, err := Decode(c.Encode()[:cut]); err == nil {
			f.Fatalf("a file cut at %d is accepted", cut)
		}
	}
	f.Add(c.Encode())
	f.Fuzz(func(_ *testing.T, data []byte) {
		if c, err := Decode(data); err == nil {
			for _, q := range Quantities([]*Curve{c}) {
				Draw([]*Curve{c}, nil, Choice{Quantity: q, Window: 30})
			}
		}
	})
}

// The expected values are those of X11's rgb.txt.
func TestParseColour(t *testing.T) {
	for text, want := range map[string]string{
		"magenta": "#ff00ff", "255 0 0": "#ff0000", " 1, 2,3 ": "#010203", "Light Sky Blue": "#87cefa", "green": "#00ff00", "Grey": "#bebebe",
		"gray60": "#999999", "#AbCdEf": "#abcdef", "256 0 0": "above 255", "megenta": `did you mean "magenta"`, "1 2": "R G B", "": "no colour",
	} {
		if got, err := ParseColour(text); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %q, %v; want %s", text, got, err, want)
		}
	}
}

const parameters = "\ufeffActiveThorns = \"papi\"\r\n# PAPI::mark = \"yes\"\r\npapi::MARK=no # off\r\n" +
	"  PAPI::evol_colour = \"255 0 0\"\r\nPAPI::initial_colour = magenta\r\nPAPI::prestep_colour = \"puce\"\r\nPAPI::evolve_colour = \"red\"\r\n"

func FuzzReadCactus(f *testing.F) {
	var p Palette
	skipped, err := p.ReadCactus(formats.NewMemoryFile("a.par", []byte(parameters)))
	if want := (Palette{map[string]string{"evol": "#ff0000", "initial": "#ff00ff"}, true}); err != nil || !reflect.DeepEqual(p, want) {
		f.Errorf("got %v, %v; want %v", p, err, want)
	}
	if got := fmt.Sprint(skipped); len(skipped) != 2 || !strings.Contains(got, `6: there is no colour "puce"`) || !strings.Contains(got, "7: there is no parameter PAPI::evolve_colour") {
		f.Errorf("skipped %s", got)
	}
	f.Add(parameters)
	f.Fuzz(func(t *testing.T, text string) {
		var p Palette
		_, _ = p.ReadCactus(formats.NewMemoryFile("a.par", []byte(text)))
		for _, colour := range p.Colours {
			if !hexColour.MatchString(colour) {
				t.Errorf("%q is taken for a colour", colour)
			}
		}
	})
}
