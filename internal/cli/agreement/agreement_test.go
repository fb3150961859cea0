// Package agreement_test holds the terminal, the page, the exported page, CSV and SQL to the
// same numbers, for random questions about every profile of the corpus.
package agreement_test

import (
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

var seed = flag.Uint64("seed", 14, "of the random questions")

func TestEveryOutputHasTheSameNumbers(t *testing.T) {
	for _, c := range formattest.Cases(t) {
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(c.Name)))))
			p := open(t, c.Paths...)
			if p.run.DefaultMetric() == nil || p.run.Len(trial.Flat) == 0 {
				t.Skip("it has no metric or no region")
			}
			p.checkRunTime()
			for range min(len(p.run.Threads()), 3) {
				p.check(p.draw(random))
			}
		})
	}
}

// A profile is one case, as the test reads it and as the page's server has it.
type profile struct {
	*testing.T
	paths []string
	run   *trial.Trial
	page  string // its address
}

// A question is a choice that every output offers.
type question struct {
	view    trial.View
	threads []*trial.Thread
	mode    string
	metric  *trial.Metric
	formula *formula // of the metric; nil for the metric itself
}

// A formula has its CubePL, in which X is a metric, and the same in Go.
type formula struct {
	text       string
	prederived bool
	of         func(x, calls float64) float64
}

var formulas = []*formula{
	nil, nil,
	{"X * 2", false, func(x, _ float64) float64 { return 2 * x }},
	{"X * X", false, func(x, _ float64) float64 { return x * x }},
	{"X / (metric::visits(e) + 1)", false, func(x, calls float64) float64 { return x / (calls + 1) }},
	{"X * 3", true, nil},
}

func (p *profile) draw(random *rand.Rand) question {
	metrics := slices.DeleteFunc(slices.Clone(p.run.Metrics()), func(m *trial.Metric) bool { return m.Hidden })
	q := question{threads: p.run.Threads(), mode: pick(random, "sum", "mean"), metric: pick(random, p.run.DefaultMetric(), pick(random, metrics...)), formula: pick(random, formulas...)}
	if p.run.Shape != trial.FlatList && random.IntN(3) == 0 {
		q.view = trial.Tree
	}
	if random.IntN(4) > 0 {
		from, other := random.IntN(len(q.threads)), pick(random, q.threads...)
		first, last := q.threads[from], pick(random, q.threads[from:]...)
		q.threads = slices.DeleteFunc(slices.Clone(q.threads), func(th *trial.Thread) bool {
			return th != other && (th.ID.Node < first.ID.Node || th.ID.Node > last.ID.Node)
		})
	}
	return q
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (q question) expression() string {
	return strings.ReplaceAll(q.formula.text, "X", `metric::"`+q.metric.Name+`"()`)
}

func (q question) String() string {
	what := q.metric.Name
	if q.formula != nil {
		what = q.expression()
	}
	return fmt.Sprintf("%s, %s, %s over %s", q.view, what, q.mode, humanize.ThreadList(q.threads))
}

// A table has the numbers of each row, by the row's id and a name such as "exclusive max". NaN is absent.
type table map[trial.ID]map[string]float64

func (p *profile) check(q question) {
	want, exported, served := p.expected(q), p.csv(q), p.served(q)
	p.compare(q, "CSV", exported, want)
	for id, numbers := range exported { // which also has the values of the file's own formulas
		maps.Copy(want[id], numbers)
	}
	p.compare(q, "the page", served.table(), want)
	if stated := served.table(); served.Omitted == 0 {
		for id := range exported {
			if stated[id] == nil && slices.ContainsFunc([]string{"exclusive", "inclusive", "calls"}, func(kind string) bool { return math.Abs(exported[id][kind]) > 0 }) {
				p.Errorf("%v: the page lacks %.80s", q, p.run.RowName(q.view, id))
				break
			}
		}
	}
	p.checkTerminal(q, served)
	part := filepath.Join(p.TempDir(), "part.stint") // with one metric, of which a page is quick to export
	p.stint([]string{"export", "--to", "trial", "-o", part}, p.flags(q))
	if len(q.threads)*p.run.Len(trial.Tree) < 2000 { // the file also has a table for each thread
		p.compare(q, "the exported page", p.exported(q, part).table(), served.table())
	}
	if q.view == trial.Flat {
		p.compare(q, "SQL", p.sql(q, part), want)
		p.compare(q, "the page's plots", p.plots(q, served), want)
	}
}

// compare looks at the numbers that both tables state.
func (p *profile) compare(q question, source string, got, want table) {
	p.Helper()
	scales := map[string]float64{} // a value that was found by subtraction has the rounding error of larger ones
	for _, numbers := range want {
		for name, value := range numbers {
			if name != "calls" && math.Abs(value) < 1e150 {
				scales[name] = max(scales[name], math.Abs(value))
			}
		}
	}
	for id, numbers := range got {
		for name, a := range numbers {
			b, stated := want[id][name]
			if stated && a != b && !(math.Abs(a-b) <= 1e-9*math.Abs(b)+1e-12*scales[name]) && !(math.IsNaN(a) && math.IsNaN(b)) {
				p.Errorf("%v: %s of %.80s is %g in %s, want %g", q, name, p.run.RowName(q.view, id), a, source, b)
				return
			}
		}
	}
}

// expected works the numbers out from each thread's values, in the plainest way.
func (p *profile) expected(q question) table {
	run, metric := p.run, q.metric
	if q.formula != nil {
		name, kind := fmt.Sprint("expected", len(run.Metrics())), cubepl.Postderived
		if q.formula.prederived {
			kind = cubepl.PrederivedExclusive
		}
		p.must(cubepl.New(run, cubepl.Options{}).Define(cubepl.Definition{Name: name, Kind: kind, Formula: q.expression(), Hidden: true}))
		metric = run.Metric(name)
	}
	column := func(kind trial.Kind, metric *trial.Metric) *trial.Column {
		c, err := run.Values(q.view, kind, metric)
		p.must(err)
		return c
	}
	all, calls := table{}, column(trial.Calls, nil)
	for _, kind := range []trial.Kind{trial.Exclusive, trial.Inclusive} {
		own, input := column(kind, metric), column(kind, q.metric)
		for id := range trial.ID(run.Len(q.view)) {
			if all[id] == nil {
				all[id] = map[string]float64{"calls": q.together(calls, id)}
			}
			if own.Aggregates == nil {
				all[id][kind.String()] = q.together(own, id)
			} else if q.formula != nil && input.Aggregates == nil && !calls.Empty() {
				if value := q.formula.of(q.together(input, id), all[id]["calls"]); !math.IsNaN(value) {
					all[id][kind.String()] = value
				}
			}
			low, high := math.NaN(), math.NaN()
			if values := q.valuesOf(own, id); len(values) > 0 {
				if len(values) < len(q.threads) && own.Aggregates == nil {
					values = append(values, 0)
				}
				low, high = slices.Min(values), slices.Max(values)
			}
			all[id][kind.String()+" min"], all[id][kind.String()+" max"] = low, high
		}
	}
	return all
}

func (q question) valuesOf(column *trial.Column, id trial.ID) (values []float64) {
	for _, th := range q.threads {
		if value, ok := column.At(th, id); ok {
			values = append(values, value)
		}
	}
	return values
}

// stored leaves out the zeros that the source does, which are no minima of anything.
func (q question) stored(column *trial.Column, id trial.ID) []float64 {
	explicit := *column
	explicit.Zeros = false
	return q.valuesOf(&explicit, id)
}

func (q question) together(column *trial.Column, id trial.ID) float64 {
	values, sum := q.valuesOf(column, id), 0.0
	for _, value := range values {
		sum += value
	}
	switch {
	case len(values) == 0:
		return math.NaN()
	case q.mode == "mean":
		return sum / float64(len(q.threads))
	case column.Rule == trial.Minimum && len(q.stored(column, id)) > 0:
		return slices.Min(q.stored(column, id))
	case column.Rule == trial.Maximum:
		return slices.Max(values)
	}
	return sum
}

func (p *profile) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *profile) read() *trial.Trial {
	run, err := format.Open(p.paths...)
	p.must(err)
	return run
}
