package cubepl_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/trial"
)

// This file checks the evaluator, with its plans, masks and sparse rows, against
// a reference that has none of them: random programs are made together with
// closures that do the same, one cell at a time.

// A model is a small run, with exclusive values by metric, thread and path.
type model struct {
	parents, regions []int
	values           map[string][][]float64
}

const modelThreads, modelPaths, modelRegions = 3, 9, 4

func newModel(r *rand.Rand) *model {
	m := &model{values: map[string][][]float64{}}
	for path := range modelPaths {
		m.parents, m.regions = append(m.parents, r.IntN(path+1)-1), append(m.regions, r.IntN(modelRegions))
	}
	for _, name := range []string{"a", "b"} {
		for range modelThreads {
			row := make([]float64, modelPaths)
			for path := range row {
				row[path] = float64(r.IntN(2) * r.IntN(6))
			}
			m.values[name] = append(m.values[name], row)
		}
	}
	return m
}

// trial leaves out zeros, as CUBE files do.
func (m *model) trial() *trial.Trial {
	t := trial.New()
	t.Shape = trial.FullTree
	for path, parent := range m.parents {
		for region := range modelRegions {
			t.AddRegion(fmt.Sprint("r", region))
		}
		t.AppendPath(trial.ID(parent), trial.ID(m.regions[path]))
	}
	for name, rows := range m.values {
		column := t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{Name: name}))
		column.Zeros = true
		for rank, row := range rows {
			th := t.AddThread(trial.ThreadID{Node: rank})
			for path, value := range row {
				if value != 0 {
					column.Add(th, trial.ID(path), value)
				}
			}
		}
	}
	return t
}

// sum adds exclusive values over threads and paths, and if inclusive over all paths below those.
func (m *model) sum(threads, paths []int, inclusive bool, exclusive func(thread, path int) float64) (sum float64) {
	for path := range modelPaths {
		counts := slices.Contains(paths, path)
		for above := m.parents[path]; inclusive && above >= 0; above = m.parents[above] {
			counts = counts || slices.Contains(paths, above)
		}
		for _, thread := range threads {
			if counts {
				sum += exclusive(thread, path)
			}
		}
	}
	return sum
}

// A context is what one evaluation is for.
type context struct {
	*model
	threads, paths []int
	inclusive      bool
	variables      map[string]float64
}

// A piece is a program's text, and what it does.
type piece struct {
	text string
	run  func(*context) float64
}

func truth(holds bool) float64 { return map[bool]float64{true: 1}[holds] }

// The values are small whole numbers, or halves of them, so none is rounded.
var operators = []struct {
	format string
	apply  func(a, b float64) float64
}{
	{"(%s + %s)", func(a, b float64) float64 { return a + b }},
	{"(%s - %s)", func(a, b float64) float64 { return a - b }},
	{"(%s * %s)", func(a, b float64) float64 { return a * b }},
	{"(%s / 2 + |%s|)", func(a, b float64) float64 { return a/2 + math.Abs(b) }},
	{"min(%s, %s)", math.Min},
	{"(%s < %s)", func(a, b float64) float64 { return truth(a < b) }},
	{"(%s == %s)", func(a, b float64) float64 { return truth(a == b) }},
	{"(%s and %s)", func(a, b float64) float64 { return truth(a != 0 && b != 0) }},
	{"(%s or not (%s))", func(a, b float64) float64 { return truth(a != 0 || b == 0) }},
}

type generator struct{ *rand.Rand }

func (g generator) variable() string {
	return []string{"${x}", "${y}", "${x}", "${y}", "${x}[1]"}[g.IntN(5)]
}

func (g generator) expression(depth int) piece {
	if depth > 0 && g.IntN(3) > 0 {
		op, a, b := operators[g.IntN(len(operators))], g.expression(depth-1), g.expression(depth-1)
		return piece{fmt.Sprintf(op.format, a.text, b.text), func(c *context) float64 { return op.apply(a.run(c), b.run(c)) }}
	}
	n, name := g.IntN(4), g.variable()
	switch g.IntN(9) {
	case 0:
		return piece{fmt.Sprint(n), func(*context) float64 { return float64(n) }}
	case 1, 2, 3:
		return piece{name, func(c *context) float64 { return c.variables[name] }}
	case 4:
		return piece{fmt.Sprintf("(${cube::region::name}[${calculation::region::id}] =~ /%d$/)", n),
			func(c *context) float64 { return truth(c.regions[c.paths[0]] == n) }}
	}
	metric, mod := []string{"a", "b"}[n%2], []string{"", "i", "e"}[g.IntN(3)]
	return piece{"metric::" + metric + "(" + mod + ")", func(c *context) float64 {
		return c.sum(c.threads, c.paths, mod == "i" || mod == "" && c.inclusive, func(thread, path int) float64 { return c.values[metric][thread][path] })
	}}
}

func (g generator) statements(depth int) piece {
	var texts []string
	var runs []func(*context) float64
	for range g.IntN(4) {
		statement := g.statement(depth)
		texts, runs = append(texts, statement.text+";"), append(runs, statement.run)
	}
	return piece{strings.Join(texts, " "), func(c *context) float64 {
		for _, run := range runs {
			run(c)
		}
		return 0
	}}
}

func (g generator) statement(depth int) piece {
	name, value := g.variable(), g.expression(1)
	switch choice := g.IntN(8); {
	case depth > 0 && choice < 3:
		yes, no := g.statements(depth-1), g.statements(depth-1)
		return piece{fmt.Sprintf("if (%s) { %s } else { %s }", value.text, yes.text, no.text), func(c *context) float64 {
			if value.run(c) != 0 {
				return yes.run(c)
			}
			return no.run(c)
		}}
	case choice == 3:
		return piece{fmt.Sprintf("${k} = min(%s, 3); while (${k} > 0) { %s = %[2]s + ${k}; ${k} = ${k} - 1; }", value.text, name), func(c *context) float64 {
			for k := min(value.run(c), 3); k > 0; k-- {
				c.variables[name] += k
			}
			return 0
		}}
	}
	return piece{name + " = " + value.text, func(c *context) float64 {
		c.variables[name] = value.run(c)
		return 0
	}}
}

func (g generator) program() piece {
	body, result := g.statements(2), g.expression(2)
	if body.text == "" {
		return result
	}
	return piece{"{ " + body.text + " return " + result.text + "; }", func(c *context) float64 { return body.run(c) + result.run(c) }}
}

// expect returns a derived metric's value for some threads and paths together.
func (m *model) expect(p piece, kind cubepl.Kind, threads, paths []int, inclusive bool) float64 {
	if kind == cubepl.Postderived {
		return p.run(&context{m, threads, paths, inclusive, map[string]float64{}})
	}
	at := func(thread, path int) float64 {
		return p.run(&context{m, []int{thread}, []int{path}, kind == cubepl.PrederivedInclusive, map[string]float64{}})
	}
	return m.sum(threads, paths, inclusive, func(thread, path int) float64 {
		value := at(thread, path)
		for child, parent := range m.parents {
			if parent == path && kind == cubepl.PrederivedInclusive {
				value -= at(thread, child)
			}
		}
		return value
	})
}

func (m *model) pathsOf(view trial.View, row int) (paths []int) {
	for path, region := range m.regions {
		if view == trial.Tree && path == row || view == trial.Flat && region == row {
			paths = append(paths, path)
		}
	}
	return paths
}

func TestAgainstReference(t *testing.T) {
	for seed := range uint64(900) {
		r := rand.New(rand.NewPCG(seed, 4))
		m, p, kind := newModel(r), generator{r}.program(), cubepl.Kind(seed%3)
		run := m.trial()
		must(t, cubepl.New(run, cubepl.Options{}).Define(cubepl.Definition{Name: "x", Kind: kind, Formula: p.text}))
		for _, view := range []trial.View{trial.Tree, trial.Flat} {
			for _, field := range []trial.Kind{trial.Inclusive, trial.Exclusive} {
				column, err := run.Values(view, field, run.Metric("x"))
				must(t, err)
				check := func(row trial.Row, threads ...int) {
					for id := range run.Len(view) {
						paths := m.pathsOf(view, id)
						if got, _ := row.At(trial.ID(id)); paths != nil && !near(got, m.expect(p, kind, threads, paths, field == trial.Inclusive)) {
							t.Fatalf("seed %d, kind %d: %s\n%s %s of row %d on threads %v is wrongly %v", seed, kind, p.text, view, field, id, threads, got)
						}
					}
				}
				check(column.Total(), 0, 1, 2)
				for rank, th := range run.Threads() {
					check(column.Row(th), rank)
				}
			}
		}
	}
}
