package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/analyze/scalefit"
)

// A Model is a formula for a region's mean exclusive value: Constant plus the Terms.
type Model struct {
	Event    string  `json:"event"`
	Constant float64 `json:"constant"`
	Terms    []Term  `json:"terms"`
	// SMAPE is the mean error in percent, and RSS the sum of the squared errors. With
	// one parameter they are those of each point when the others predict it.
	SMAPE  float64   `json:"smape"`
	RSS    float64   `json:"rss"`
	Values []float64 `json:"values"` // as measured at each Point
	// Startup marks a call such as MPI_Init, which the Points' totals and a [Prediction] leave out.
	// Its values include those of what it calls.
	Startup bool `json:"startup,omitempty"`
}

// A Term is Coefficient times the Factors.
type Term struct {
	Coefficient float64  `json:"coefficient"`
	Factors     []Factor `json:"factors"`
}

// A Factor is x^Exponent · log₂(x)^LogExponent, where x is the Parameter.
type Factor struct {
	Parameter   string  `json:"parameter"`
	Exponent    float64 `json:"exponent"`
	LogExponent int     `json:"log_exponent"`
}

// At evaluates the model for some values of its parameters.
func (m Model) At(parameters map[string]float64) float64 {
	value := m.Constant
	for _, term := range m.Terms {
		product := term.Coefficient
		for _, f := range term.Factors {
			x := parameters[f.Parameter]
			product *= math.Pow(x, f.Exponent) * math.Pow(math.Log2(x), float64(f.LogExponent))
		}
		value += product
	}
	return value
}

// String returns a formula such as "0.525 + 3.23 p^(1/2) log2(p)".
func (m Model) String() string {
	var text strings.Builder
	terms := m.Terms
	if m.Constant != 0 || len(terms) == 0 {
		terms = append([]Term{{Coefficient: m.Constant}}, terms...)
	}
	for i, term := range terms {
		if i > 0 {
			text.WriteString(map[bool]string{false: " + ", true: " - "}[term.Coefficient < 0])
			term.Coefficient = math.Abs(term.Coefficient)
		}
		text.WriteString(strconv.FormatFloat(term.Coefficient, 'g', 3, 64))
		for _, f := range term.Factors {
			if f.Exponent != 0 {
				text.WriteString(" " + f.Parameter + power(f.Exponent))
			}
			if f.LogExponent != 0 {
				text.WriteString(" log2(" + f.Parameter + ")" + power(float64(f.LogExponent)))
			}
		}
	}
	return text.String()
}

func power(exponent float64) string {
	for denominator := 2.0; denominator <= 5 && exponent != math.Trunc(exponent); denominator++ {
		if numerator := math.Round(exponent * denominator); math.Abs(numerator-exponent*denominator) < 1e-9 {
			return fmt.Sprintf("^(%v/%v)", numerator, denominator)
		}
	}
	if exponent == 1 {
		return ""
	}
	return fmt.Sprintf("^%v", exponent)
}

func (s *Scaling) addModels(table *series, repeats [][]int) {
	const minPoints, goodPoints = 3, 5
	points := make([]scalefit.Point, len(s.Points))
	for i, p := range s.Points {
		points[i].At = p.At
	}
	for parameter, name := range s.Parameters {
		switch count := scalefit.Lines(points, parameter); {
		case count < minPoints:
			s.Missing = append(s.Missing, fmt.Sprintf("No models: they need at least %d values of %s, and better %d, with all else the same; the runs have %d.", minPoints, name, goodPoints, count))
			return
		case count < goodPoints:
			s.Missing = append(s.Missing, fmt.Sprintf("The models are doubtful: they rest on %d values of %s, and should have %d.", count, name, goodPoints))
		}
	}
	shared := slices.IndexFunc(s.Parameters, func(name string) bool { return name == ranksParameter || name == threadsParameter })
	for row, byRun := range table.values {
		values := make([]float64, len(points))
		for i, runs := range repeats {
			for _, run := range runs {
				values[i] += byRun[run] / float64(len(runs))
			}
			points[i].Value = values[i]
		}
		if slices.Min(values) == 0 && slices.Max(values) == 0 {
			continue
		}
		found := scalefit.Search(points)
		if shared >= 0 && s.Kind != "weak" && falls(points, shared) {
			if divided := scalefit.SearchShared(points, shared); divided.SMAPE < found.SMAPE || found.At(farOut(points, shared)) < 0 {
				found = divided
			}
		}
		m := s.export(table.names[row], found, values)
		m.Startup = table.startup[row]
		s.Models = append(s.Models, m)
	}
	last := len(points) - 1
	slices.SortStableFunc(s.Models, func(a, b Model) int { return cmp.Compare(b.Values[last], a.Values[last]) })
}

// falls reports whether the values tend to shrink as a parameter grows.
func falls(points []scalefit.Point, parameter int) bool {
	trend := 0
	for _, a := range points {
		for _, b := range points {
			if other := len(a.At) - 1 - parameter; other == parameter || a.At[other] == b.At[other] {
				trend += cmp.Compare(a.At[parameter], b.At[parameter]) * cmp.Compare(a.Value, b.Value)
			}
		}
	}
	return trend < 0
}

// farOut is a place well beyond the points, at which a model must still make sense.
func farOut(points []scalefit.Point, parameter int) []float64 {
	at := slices.Clone(points[len(points)-1].At)
	at[parameter] *= 4
	return at
}

func (s *Scaling) export(event string, found scalefit.Model, values []float64) Model {
	m := Model{Event: event, Constant: found.Constant, Terms: []Term{}, SMAPE: 100 * found.SMAPE, RSS: found.RSS, Values: values}
	for _, term := range found.Terms {
		factors := make([]Factor, len(term.Factors))
		for i, f := range term.Factors {
			factors[i] = Factor{s.Parameters[f.Parameter], f.Exponent, f.Log}
		}
		m.Terms = append(m.Terms, Term{term.Coefficient, factors})
	}
	return m
}

// A Prediction is what the models say of a run that was not made.
type Prediction struct {
	At      map[string]float64 `json:"at"`
	Total   float64            `json:"total"`   // a thread's mean
	Regions []Forecast         `json:"regions"` // the largest first
}

// A Forecast is one region's part of a [Prediction].
type Forecast struct {
	Event    string  `json:"event"`
	Value    float64 `json:"value"` // 0 where the model falls below it
	Share    float64 `json:"share"`
	ShareNow float64 `json:"share_now"` // at the last Point
}

// Predict evaluates the models. A parameter that is not given stays as it is at the last Point.
func (s *Scaling) Predict(at map[string]float64) (*Prediction, error) {
	if len(s.Models) == 0 {
		return nil, errors.New("there are no models to predict from: they need at least 3 values of each parameter")
	}
	p, last := &Prediction{At: map[string]float64{}}, len(s.Points)-1
	for i, name := range s.Parameters {
		p.At[name] = s.Points[last].At[i]
	}
	for _, name := range slices.Sorted(maps.Keys(at)) {
		if _, known := p.At[name]; !known {
			return nil, fmt.Errorf("the models are in %s, not in %s", strings.Join(s.Parameters, " and "), name)
		}
		if p.At[name] = at[name]; !(at[name] > 0) {
			return nil, fmt.Errorf("%s must be above zero", name)
		}
	}
	now := 0.0
	for _, m := range s.Models {
		if m.Startup {
			continue
		}
		f := Forecast{Event: m.Event, Value: max(m.At(p.At), 0), ShareNow: max(m.Values[last], 0)}
		p.Regions, p.Total, now = append(p.Regions, f), p.Total+f.Value, now+f.ShareNow
	}
	if !finite(p.Total) {
		return nil, errors.New("the prediction is too large to compute")
	}
	for i := range p.Regions {
		f := &p.Regions[i]
		f.Share, f.ShareNow = f.Value/cmp.Or(p.Total, 1), f.ShareNow/cmp.Or(now, 1)
	}
	slices.SortStableFunc(p.Regions, func(a, b Forecast) int { return cmp.Compare(b.Value, a.Value) })
	return p, nil
}
