package costs

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stint/stint/trial"
)

func TestEveryValueHasOneRange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.SmallestNonzeroFloat64, math.MaxFloat64}
	for range 20_000 {
		values = append(values, math.Ldexp(random.NormFloat64(), random.IntN(160)-70))
	}
	byIndex := map[int]Bin{RangeIndex(math.NaN()): {}}
	for _, value := range values {
		index, bin := RangeIndex(value), RangeOf(value)
		if earlier, seen := byIndex[index]; seen && earlier != bin || value < bin.Low || value > bin.High || index < 0 || index >= Ranges {
			t.Fatalf("%v is in range %d, %v", value, index, bin)
		}
		byIndex[index] = bin
		method, argument, read, ok := ParseEventName(EventName("operator[] int (int [ 3 ])", "n", bin))
		if !ok || method != "operator[] int (int [ 3 ])" || argument != "n" || RangeIndex(read.middle()) != index {
			t.Fatalf("%v is read back as %q, %q, %v", bin, method, argument, read)
		}
	}
	if len(byIndex) != Ranges {
		t.Errorf("%d ranges are used, of %d", len(byIndex), Ranges)
	}
}

func curveOf(cost func(n float64) float64, values ...float64) *Curve {
	c := &Curve{}
	for _, n := range values {
		c.Points = append(c.Points, Point{Bin{n, n}, trial.Samples{Count: 1, Min: cost(n), Max: cost(n), Mean: cost(n)}})
	}
	c.Tidy()
	return c
}

func TestGrowth(t *testing.T) {
	doubling := []float64{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768}
	for name, c := range map[string]struct {
		curve    *Curve
		trend    Trend
		exponent float64
	}{
		"linear over a fixed cost": {curveOf(func(n float64) float64 { return 20 + n }, doubling...), Power, 1},
		"cubic":                    {curveOf(func(n float64) float64 { return n * n * n }, 30, 10, 20), Power, 3},
		"inverse":                  {curveOf(func(n float64) float64 { return 1 / n }, 1e-3, 1e-6), Power, -1},
		"one disturbed call":       {curveOf(func(n float64) float64 { return n*n + 1e9*math.Max(1-math.Abs(n-1024), 0) }, doubling...), Power, 2},
		"constant":                 {curveOf(func(n float64) float64 { return 9 + math.Sin(n) }, doubling...), Flat, 0},
		"erratic":                  {curveOf(func(n float64) float64 { return 1 + 9*math.Mod(math.Log2(n), 2) }, doubling...), Erratic, 0},
		"not positive":             {curveOf(math.Abs, -2, -1, 0, 5), Unknown, 0},
	} {
		if trend, exponent := c.curve.Growth(); trend != c.trend || math.Abs(exponent-c.exponent) > 0.05 {
			t.Errorf("%s: got trend %d and exponent %v", name, trend, exponent)
		}
	}
}

func TestTidyFoldsValuesIntoRanges(t *testing.T) {
	c := curveOf(math.Abs, 5, 6, 100)
	c.Points = append(c.Points, Point{Bin{4, 8}, trial.Samples{Count: 2, Min: 4, Max: 5, Mean: 4.5}})
	c.Tidy()
	if len(c.Points) != 2 || c.Points[0] != (Point{Bin{4, 8}, trial.Samples{Count: 4, Min: 4, Max: 6, Mean: 5}}) || c.Points[1].Bin != (Bin{64, 128}) {
		t.Errorf("got %+v", c.Points)
	}
}

func FuzzParseEventName(f *testing.F) {
	f.Add("Cost of P.Solve [ n = -8 to -4 ]")
	f.Fuzz(func(t *testing.T, name string) {
		if _, _, bin, ok := ParseEventName(name); ok {
			c := Curve{Points: []Point{{bin, trial.Samples{Count: 1, Mean: 1}}, {Bin{1, 2}, trial.Samples{Count: 1, Mean: 2}}}}
			c.Tidy()
			if _, exponent := c.Growth(); math.IsNaN(exponent) {
				t.Errorf("%q gives no exponent", name)
			}
		}
	})
}
