// Package scalefit finds the formula that a value follows as one or two parameters
// grow. It is the search of Extra-P (Calotoiu and others, SC13 and CLUSTER 2016):
// try each of a few dozen shapes, and keep the one that best predicts points that
// it has not seen.
package scalefit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A Factor is x^Exponent · log2(x)^Log of one parameter.
type Factor struct {
	Parameter int
	Exponent  float64
	Log       int
}

// A Term is a product of factors.
type Term struct {
	Coefficient float64
	Factors     []Factor
}

// A Model is a constant and a sum of terms.
type Model struct {
	Constant float64
	Terms    []Term
	// SMAPE is the mean error relative to predicted and actual value, from 0 to 2, and RSS
	// the sum of squared errors. With one parameter, both are of points left out in turn.
	SMAPE, RSS float64
}

// A Point is a value at some values of the parameters, which are above zero.
type Point struct {
	At    []float64
	Value float64
}

// At evaluates the model.
func (m Model) At(at []float64) float64 {
	value := m.Constant
	for _, term := range m.Terms {
		value += term.Coefficient * product(term.Factors, at)
	}
	return value
}

func product(factors []Factor, at []float64) float64 {
	value := 1.0
	for _, f := range factors {
		x := at[f.Parameter]
		value *= math.Pow(x, f.Exponent) * math.Pow(math.Log2(x), float64(f.Log))
	}
	return value
}

// negligible is the part of a value below which a term or a constant is rounding.
const negligible = 0.0005

// shapes returns the 42 pairs of exponents.
func shapes() (all []Factor) {
	for _, family := range []struct {
		exponents []float64
		logs      []int
	}{
		{[]float64{0}, []int{1, 2}},
		{[]float64{1. / 4, 1. / 3, 1. / 2, 2. / 3, 3. / 4, 1, 3. / 2, 2, 5. / 2}, []int{0, 1, 2}},
		{[]float64{5. / 4, 4. / 3, 3}, []int{0, 1}},
		{[]float64{4. / 5, 5. / 3, 7. / 4, 9. / 4, 7. / 3, 8. / 3, 11. / 4}, []int{0}},
	} {
		for _, exponent := range family.exponents {
			for _, log := range family.logs {
				all = append(all, Factor{Exponent: exponent, Log: log})
			}
		}
	}
	return all
}

// Search returns the best model of points that all lie at different places.
func Search(points []Point) Model {
	search := searchTwo
	if len(points[0].At) == 1 {
		search = searchOne
	}
	m := search(points)
	const rounding = 1e-12
	if slices.ContainsFunc(points, func(p Point) bool { return math.Abs(m.Constant) < rounding*math.Abs(p.Value) }) {
		m.Constant = 0
	}
	return m
}

func constant(points []Point) Model {
	var m Model
	for _, p := range points {
		m.Constant += p.Value / float64(len(points))
	}
	m.score(points)
	return m
}

func (m *Model) score(points []Point) {
	m.SMAPE, m.RSS = 0, 0
	for _, p := range points {
		m.miss(m.At(p.At), p.Value, len(points))
	}
}

// miss counts one of some predictions.
func (m *Model) miss(predicted, actual float64, of int) {
	m.RSS += (predicted - actual) * (predicted - actual)
	if size := math.Abs(predicted) + math.Abs(actual); size > 0 {
		m.SMAPE += 2 * math.Abs(predicted-actual) / size / float64(of)
	}
}

// beats is false for a model that is not a number, or has a term that never matters.
func (m Model) beats(best Model, points []Point) bool {
	for _, term := range m.Terms {
		if !slices.ContainsFunc(points, func(p Point) bool {
			return math.Abs(term.Coefficient*product(term.Factors, p.At)) >= negligible*math.Abs(p.Value) && term.Coefficient != 0
		}) {
			return false
		}
	}
	return m.SMAPE < best.SMAPE && !math.IsInf(m.RSS, 0) && !math.IsNaN(m.RSS)
}

func searchOne(points []Point) Model {
	best := constant(points)
	if best.SMAPE < 1e-12 || len(points) < 3 {
		return best
	}
	n := len(points)
	logs := !slices.ContainsFunc(points, func(p Point) bool { return p.At[0] < 1 })
	xs, ys := make([]float64, n), make([]float64, n)
	for _, shape := range shapes() {
		if shape.Log > 0 && !logs {
			continue
		}
		m := Model{Terms: []Term{{Factors: []Factor{shape}}}}
		for i, p := range points {
			xs[i], ys[i] = product(m.Terms[0].Factors, p.At), p.Value
		}
		m.Constant, m.Terms[0].Coefficient = stat.LinearRegression(xs, ys, nil, false)
		for left := range n { // each swap puts another point first, to be left out
			xs[0], xs[left], ys[0], ys[left] = xs[left], xs[0], ys[left], ys[0]
			c0, c1 := stat.LinearRegression(xs[1:], ys[1:], nil, false)
			if math.Abs(c0) < negligible*math.Abs(slices.Min(ys[1:])) {
				c0 = 0
			}
			m.miss(c0+c1*xs[0], ys[0], n)
		}
		if m.beats(best, points) {
			best = m
		}
	}
	return best
}

// searchTwo finds each parameter's factor alone, then tries their sums and products.
func searchTwo(points []Point) Model {
	var factors []Factor
	for parameter := range 2 {
		if alone := searchOne(along(points, parameter)); len(alone.Terms) > 0 {
			factor := alone.Terms[0].Factors[0]
			factor.Parameter = parameter
			factors = append(factors, factor)
		}
	}
	best := constant(points)
	forms := [][][]Factor{{factors}}
	switch len(factors) {
	case 0:
		return best
	case 2:
		x, y := factors[:1], factors[1:]
		forms = append(forms, [][]Factor{x, y}, [][]Factor{x, factors}, [][]Factor{y, factors})
	}
	for _, form := range forms {
		if m, ok := fit(form, points); ok && m.beats(best, points) {
			best = m
		}
	}
	return best
}

// Lines returns the most points that differ in one parameter alone.
func Lines(points []Point, parameter int) int { return len(along(points, parameter)) }

// along averages the longest lines of points on which only one parameter varies.
func along(points []Point, parameter int) []Point {
	var lines [][]Point
	other := func(p Point) float64 { return p.At[len(p.At)-1-parameter] }
	for _, p := range points {
		i := slices.IndexFunc(lines, func(line []Point) bool { return len(p.At) == 1 || other(line[0]) == other(p) })
		if i < 0 {
			i, lines = len(lines), append(lines, nil)
		}
		lines[i] = append(lines[i], p)
	}
	longest := slices.MaxFunc(lines, func(a, b []Point) int { return len(a) - len(b) })
	means, count := make([]Point, len(longest)), 0.0
	for _, line := range lines {
		values := make([]float64, 0, len(longest))
		for _, p := range longest {
			if i := slices.IndexFunc(line, func(q Point) bool { return q.At[parameter] == p.At[parameter] }); i >= 0 {
				values = append(values, line[i].Value)
			}
		}
		if len(values) == len(longest) {
			count++
			for i, value := range values {
				means[i] = Point{[]float64{longest[i].At[parameter]}, means[i].Value + (value-means[i].Value)/count}
			}
		}
	}
	return means
}

// fit finds the coefficients by least squares. It scales each column to 1, since
// terms can differ by many orders of magnitude.
func fit(form [][]Factor, points []Point) (m Model, ok bool) {
	if len(points) <= len(form)+1 {
		return m, false
	}
	design, values := mat.NewDense(len(points), len(form)+1, nil), mat.NewVecDense(len(points), nil)
	scales := make([]float64, len(form))
	for _, p := range points {
		for j, factors := range form {
			scales[j] = max(scales[j], math.Abs(product(factors, p.At)))
		}
	}
	for i, p := range points {
		design.Set(i, 0, 1)
		values.SetVec(i, p.Value)
		for j, factors := range form {
			design.Set(i, j+1, product(factors, p.At)/scales[j])
		}
	}
	var solution mat.VecDense
	if err := solution.SolveVec(design, values); err != nil {
		return m, false
	}
	m.Constant = solution.AtVec(0)
	for j, factors := range form {
		m.Terms = append(m.Terms, Term{solution.AtVec(j+1) / scales[j], factors})
	}
	m.score(points)
	return m, true
}

// SearchShared is for a value that the processors share, where their number is a
// parameter. The shapes only grow, so it models the sum over the processors, as
// Extra-P does for strong scaling, and divides that model by their number.
func SearchShared(points []Point, processors int) Model {
	sums := make([]Point, len(points))
	for i, p := range points {
		sums[i] = Point{p.At, p.Value * p.At[processors]}
	}
	sum := Search(sums)
	var m Model
	for _, term := range append([]Term{{Coefficient: sum.Constant}}, sum.Terms...) {
		factors := slices.Clone(term.Factors)
		i := slices.IndexFunc(factors, func(f Factor) bool { return f.Parameter == processors })
		if i < 0 {
			i, factors = len(factors), append(factors, Factor{Parameter: processors})
		}
		if factors[i].Exponent--; factors[i] == (Factor{Parameter: processors}) {
			factors = slices.Delete(factors, i, i+1)
		}
		if len(factors) == 0 {
			m.Constant += term.Coefficient
		} else if term.Coefficient != 0 {
			m.Terms = append(m.Terms, Term{term.Coefficient, factors})
		}
	}
	m.score(points)
	m.SMAPE = sum.SMAPE // which dividing leaves as it is
	return m
}
