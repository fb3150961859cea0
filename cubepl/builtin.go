package cubepl

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/stint/stint/cubepl/internal/syntax"
	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/trial"
)

//go:embed builtin.cubepl
var builtinText string

var builtins = sync.OnceValue(func() []Definition {
	definitions, err := ParseDefinitions("builtin.cubepl", builtinText)
	if err != nil {
		panic(err)
	}
	return definitions
})

// Builtins returns the metrics that [Evaluator.Builtin] and formulas can use by name.
func Builtins() []Definition {
	return slices.DeleteFunc(slices.Clone(builtins()), func(d Definition) bool { return d.Hidden })
}

// Builtin adds a built-in metric to the trial, unless that has one of the name.
// It fails if the trial lacks a counter that the metric needs.
func (e *Evaluator) Builtin(name string) (*trial.Metric, error) {
	d, found, err := e.builtin(name)
	switch m := e.trial.Metric(name); {
	case !found:
		return nil, fmt.Errorf("no built-in metric %q", name)
	case m != nil:
		m.Hidden = d.Hidden // it may have been added for another's sake
		return m, nil
	case err == nil:
		err = e.Define(d)
	}
	return e.trial.Metric(name), err
}

var counters = map[string]struct {
	counter trial.Counter
	example string
}{
	"cycles": {trial.Cycles, "PAPI_TOT_CYC"}, "instructions": {trial.Instructions, "PAPI_TOT_INS"},
	"floating_point": {trial.FloatingPoint, "PAPI_FP_OPS"},
	"l1_accesses":    {trial.L1Accesses, "PAPI_L1_DCA"}, "l1_misses": {trial.L1Misses, "PAPI_L1_DCM"},
	"l2_accesses": {trial.L2Accesses, "PAPI_L2_DCA"}, "l2_misses": {trial.L2Misses, "PAPI_L2_DCM"},
	"l3_accesses": {trial.L3Accesses, "PAPI_L3_TCA"}, "l3_misses": {trial.L3Misses, "PAPI_L3_TCM"},
}

var counterReference = lazyregexp.New(`metric::counter::(\w+)`)

// builtin fits a built-in metric to the trial, by writing in the names of its
// counters. The formula then also works in Cube, should the trial be exported.
func (e *Evaluator) builtin(name string) (d Definition, found bool, err error) {
	at := slices.IndexFunc(builtins(), func(d Definition) bool { return d.Name == name })
	if at < 0 {
		return d, false, nil
	}
	d = builtins()[at]
	if strings.Contains(d.Formula, "metric::time(") && e.trial.TimeMetric() == nil {
		err = fmt.Errorf("%s needs a time metric, and the profile has none", name)
	}
	if e.trial.Metric("omp_idle_threads") == nil {
		d.Formula = strings.NewReplacer(" - metric::omp_idle_threads(e)", "", "metric::omp_idle_threads(e)", "0").Replace(d.Formula)
	}
	d.Formula = counterReference.ReplaceAllStringFunc(d.Formula, func(reference string) string {
		wanted := counters[strings.TrimPrefix(reference, "metric::counter::")]
		m := e.trial.CounterMetric(wanted.counter)
		if m == nil {
			err = fmt.Errorf("%s needs a counter such as %s, and the profile has none", name, wanted.example)
			return reference
		}
		return "metric::" + cubemodel.Quote(m.Name)
	})
	return d, true, err
}

// withBuiltins appends, as hidden metrics, the built-in ones that definitions need.
func (e *Evaluator) withBuiltins(definitions []Definition) ([]Definition, error) {
	definitions = slices.Clone(definitions)
	known := map[string]bool{}
	for _, m := range e.trial.Metrics() {
		known[m.Name], known[cubemodel.Identifier(m.Name)] = true, true
	}
	for _, d := range definitions {
		known[d.Name] = true
	}
	for i := 0; i < len(definitions); i++ {
		for _, name := range definitions[i].needs(known) {
			builtin, found, err := e.builtin(name)
			if err != nil {
				return nil, err
			}
			if found {
				builtin.Hidden = true
				definitions = append(definitions, builtin)
			}
		}
	}
	return definitions, nil
}

// needs returns the metrics that a definition names and that are not yet known. They are known afterwards.
func (d Definition) needs(known map[string]bool) (names []string) {
	mentioned := []string{d.Parent}
	for _, text := range []string{d.Init, d.Formula} {
		// A syntax error is reported later, with the metric's name.
		if tree, err := syntax.Parse(syntax.Source{Text: text}); err == nil {
			tree.Walk(func(n *syntax.Node) {
				known[n.Text] = known[n.Text] || n.Op == syntax.Define
				if n.Op == syntax.Reference {
					mentioned = append(mentioned, n.Text)
				}
			})
		}
	}
	for _, name := range mentioned {
		if !known[name] {
			known[name], names = true, append(names, name)
		}
	}
	return names
}
