package scalefit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var sizes = []float64{4, 8, 16, 32, 64}

func line(value func(p float64) float64) (points []Point) {
	for _, p := range sizes {
		points = append(points, Point{[]float64{p}, value(p)})
	}
	return points
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-6*math.Abs(b) }

func TestAPlantedFormulaIsFound(t *testing.T) {
	for _, want := range []Factor{{Exponent: 1}, {Log: 1}, {Exponent: 0.5}, {Exponent: 1, Log: 1}, {Exponent: 2}, {Exponent: 2. / 3, Log: 2}} {
		m := Search(line(func(p float64) float64 {
			return 3 + 0.5*math.Pow(p, want.Exponent)*math.Pow(math.Log2(p), float64(want.Log))
		}))
		if len(m.Terms) != 1 || !slices.Equal(m.Terms[0].Factors, []Factor{want}) || !near(m.Constant, 3) || !near(m.Terms[0].Coefficient, 0.5) {
			t.Errorf("3 + 0.5 × %+v is taken for %+v", want, m)
		}
	}
}

func TestAConstantHasNoTerms(t *testing.T) {
	if m := Search(line(func(float64) float64 { return 7 })); len(m.Terms) > 0 || !near(m.Constant, 7) {
		t.Errorf("the model is %+v", m)
	}
}

func TestNoiseLeavesThePredictionClose(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 20 {
		m := Search(line(func(p float64) float64 { return (10 + 2*p) * (1 + 0.002*random.NormFloat64()) }))
		if got := m.At([]float64{256}); math.Abs(got-522) > 0.1*522 {
			t.Errorf("%+v predicts %g at 256, want 522", m, got)
		}
	}
}

func TestTwoParameters(t *testing.T) {
	for name, value := range map[string]func(p, n float64) float64{
		"product": func(p, n float64) float64 { return 1 + 2*math.Log2(p)*n*n },
		"sum":     func(p, n float64) float64 { return 1 + 2*p + 3*math.Sqrt(n) },
		"only n":  func(_, n float64) float64 { return 5 * n },
	} {
		var points []Point
		for _, p := range sizes {
			for _, n := range sizes {
				points = append(points, Point{[]float64{p, 10 * n}, value(p, 10*n)})
			}
		}
		if m := Search(points); !near(m.At([]float64{1024, 5000}), value(1024, 5000)) || Lines(points, 1) != len(sizes) {
			t.Errorf("%s: the model is %+v", name, m)
		}
	}
}

func TestAmdahlsLaw(t *testing.T) {
	m := SearchShared(line(func(p float64) float64 { return 5 + 95/p }), 0)
	if len(m.Terms) != 1 || m.Terms[0].Factors[0] != (Factor{Exponent: -1}) || !near(m.Constant, 5) || !near(m.Terms[0].Coefficient, 95) {
		t.Errorf("5 + 95/p is taken for %+v", m)
	}
}
