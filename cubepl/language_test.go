package cubepl_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

var values = map[string]float64{
	`2 + 3 * 4 - 6 / 2`: 11, `2^3^2`: 64, `-2^2`: -4, `2/-4*2`: -0.25, `2^-1*4`: 0.0625, `.5 + 5. + 1e2`: 105.5,
	`0/0`: 0, `-1/0`: -math.MaxFloat64, `0.1 + 0.2 - 0.3`: 0, `10^300 * 10^300`: math.MaxFloat64,
	`log(0)`: -math.MaxFloat64, `log(-1) + sqrt(-1)`: 0, `ln (exp(2))`: 2, `|1 - |-4||`: 3,
	`cot(1) * tan(1) + acot(1)`: 1 + math.Pi/4, `sgn(-3) + pos(-3) + neg(-3) + floor(2.5) + ceil(2.5)`: 1,
	`random(5) <= 5`: 1, `true or false and false`: 0, `1 xor 1`: 0, `not 1 > 2`: 1,

	"1 // as pasted from a page\r+\u00a02": 3,

	`"a" == "b"`: 1, `"Ab" eq "ab"`: 0, `"Ab" seq "ab"`: 1, `uppercase("a\"b") eq "A\"B"`: 1, `12 eq "12"`: 0,
	`"a/b" =~ /a\/b/`: 1, `"MPI_Send" =~ /^MPI_(?!Send)/`: 0, `"xMPI_Recv" =~ /MPI_(?!Send)/`: 1,
	`{ ${s} = "2.5 s"; return 2 * ${s}; }`:               5,
	`{ ${n} = 1/3; return ${n} eq "0.33333333333333"; }`: 1,

	`{ ${a}[2.9] = 7; return 100 * sizeof(a) + ${a}[2] + ${a}[1] + ${a}[-5]; }`:          307,
	`{ ${a} = 1; ${b} = 0 * { ${a} = 2; return 1; }; return ${a}; }`:                     1,
	`{ ${a} = 1; return 10 * defined(a) + defined(b); }`:                                 10,
	`{ if (0) { ${r} = 1; } elseif (1) { ${r} = 2; } else { ${r} = 3; }; return ${r}; }`: 2,
	"{ ${n} = 1; // doubles\n while (${n} < 100) { ${n} = 2 * ${n}; }; return ${ n }; }": 128,

	`metric::time()`: 40, `metric::time(e)`: 2, `metric::time(i, e)`: 0, `metric::visits()`: 14,
	`metric::"WALL CLOCK"() + metric::WALL_CLOCK() + metric::context::time()`: 120,
	`metric::call::time(1, i)`: 26, `metric::call::time(1, e, 3, i)`: 12, `metric::call::time(1, e, 1, i)`: 18,
	`metric::call::time(1, e, 1, e) + metric::call::time(99, i)`:                         0,
	`{ cube::metric::prederived::sq(e) << metric::visits()^2 >>; return metric::sq(); }`: 30,
	`{ cube::metric::prederived::top(e) << metric::time() >>;
	   cube::metric::plus::top << max(arg1, arg2) >>; return metric::top(); }`: 18,
	`{ cube::metric::postderived::g << ${seven} >>;
	   cube::init::metric::g << { global(seven); ${seven} = 7; return 0; } >>; return metric::g(); }`: 7,
	`cube::metric::get::time("uom") eq "sec"`: 1,

	`${cube::#callpaths} * 100 + ${cube::#regions} * 10 + ${cube::#root::callpaths}`:                    541,
	`${cube::#locations} * 100 + ${cube::#locationgroups::nonvoid} * 10 + ${cube::#stns}`:               222,
	`${cube::callpath::parent::id}[0] + 10 * ${cube::callpath::#children}[0]`:                           29,
	`${cube::region::name}[2] seq "mpi_barrier" and ${cube::region::role}[2] eq "barrier"`:              1,
	`${cube::locationgroup::rank}[${cube::location::parent::id}[1]] + ${cube::stn::#locationgroups}[1]`: 3,
	`${cube::metric::uniq::name}[0] eq ${cube::metric::unit::name}[0]`:                                  1,
}

func TestValues(t *testing.T) {
	for formula, want := range values {
		got, err := cubepl.New(twoRanks(t), cubepl.Options{}).Eval(formula)
		if err != nil || !(math.Abs(got-want) <= 1e-12*math.Abs(want)) {
			t.Errorf("%s = %v, %v; want %v", formula, got, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	for formula, want := range map[string]string{
		"{\n  return 1 +* 2; }":                "formula:2:13: expected a value, found \"*\"\n      return 1 +* 2; }\n                ^",
		`sqr(2)`:                               `no function "sqr"; did you mean "sqrt"?`,
		`time`:                                 `a metric is written metric::time()`,
		`sqrt(1, 2)`:                           `sqrt takes 1 argument, not 2`,
		`1 < 2 < 3`:                            `comparisons do not chain`,
		`"a`:                                   `a string starts here and never ends`,
		`"a" =~ /(/`:                           `formula:1:5: `,
		`arg1`:                                 `only in aggregation expressions`,
		`{ if (1) { return 1; }; }`:            `return comes once`,
		`{ ${a}[-1] = 1; return 0; }`:          `${a} has no cell -1`,
		`{ ${a}[10^9] = 1; return 0; }`:        `over the limit of 33554432 cells`,
		`{ while (1) {}; return 0; }`:          `does a loop never end?`,
		`{ ${cube::#regions} = 1; return 0; }`: `is predefined`,
		`"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!" =~ /^(a|aa+)+$/`: `takes over 1s`,
		strings.Repeat("(", 100_000):                                         `nested over the limit`,
		strings.Repeat("1+", 100_000) + "1":                                  `nested over the limit`,
		strings.Repeat(" ", cubepl.MaxSource) + "1":                          `over the limit of 4 MiB`,
	} {
		t.Run(want[:min(len(want), 12)], func(t *testing.T) {
			t.Parallel()
			_, err := cubepl.New(twoRanks(t), cubepl.Options{}).Eval(formula)
			checkError(t, err, want)
		})
	}
}

func TestKinds(t *testing.T) {
	run := twoRanks(t)
	define(t, run, `
		post = metric::time() / metric::visits(e)
		exclusive pre = metric::time() / metric::visits()
		inclusive square = metric::time() ^ 2
		exclusive of_row = metric::time() / metric::fixed::time(e)
		exclusive of_run = metric::time() / metric::fixed::time()
		exclusive rank = metric::visits() * ${cube::locationgroup::rank}[${calculation::sysres::id}]
		slowest = metric::time() aggr max(arg1, arg2)
		inclusive peak = metric::time() plus max(arg1, arg2) minus arg1 / arg2
		of_caller = metric::time(i) / metric::call::time(${cube::callpath::parent::id}[${calculation::callpath::id}], i)`)
	formattest.CheckTable(t, run, `
		tree | 0 | main => solve | post      | exclusive | 3
		tree |   | main => solve | post      | exclusive | 3.6
		flat | 1 | MPI_Barrier() | post      | exclusive | 4.333333333333
		tree | 1 | main => output | post     | exclusive | absent
		tree |   | main => solve | pre       | exclusive | 9
		flat | 1 | MPI_Barrier() | pre       | exclusive | 9.5
		tree | 0 | main => solve | pre       | inclusive | 3.5
		tree | 0 | main => solve | square    | exclusive | 168
		tree | 1 | main => MPI_Barrier() | of_row | exclusive | 0.75
		tree |   | main          | of_run    | inclusive | 1
		tree |   | main          | rank      | inclusive | 5
		tree |   | main => solve | slowest   | exclusive | 12
		tree | 1 | main          | peak      | exclusive | 1.538461538462
		tree | 0 | main => solve | of_caller | inclusive | 0.65`)
}

// The mask and the formula that the manual gives for MPI synchronisation.
func TestMaskFromInit(t *testing.T) {
	run := twoRanks(t)
	define(t, run, `
		init {
			global(waits);
			${p} = 0;
			while (${p} < ${cube::#callpaths}) {
				${r} = ${cube::callpath::calleeid}[${p}];
				${waits}[${p}] = (${cube::region::paradigm}[${r}] seq "mpi") and (${cube::region::name}[${r}] seq "mpi_barrier");
				${p} = ${p} + 1;
			};
			return 0;
		}
		exclusive waiting = {
			if (${waits}[${calculation::callpath::id}] == 1) { ${t} = metric::time(*,*) - metric::omp_idle_threads(*,*); };
			return ${t};
		}
		exclusive by_name = metric::time() * (${calculation::region::name}[${calculation::callpath::id}] =~ /^MPI_/)`)
	formattest.CheckTable(t, run, `
		tree |   | main  | waiting | inclusive | 16
		flat | 1 | solve | waiting | inclusive | 7
		tree |   | main  | by_name | inclusive | 16`)
	if got := strings.Join(run.Warnings, "\n"); got != "waiting refers to metrics that do not exist, and count as 0: omp_idle_threads" {
		t.Errorf("the warnings are %q", got)
	}
}

func TestRefusedDefinitions(t *testing.T) {
	for text, want := range map[string]string{
		`a = metric::b()  b = 1 + metric::a()`:   "in a circle: a -> b -> a",
		`a = metric::call::a(0, i)`:              "in a circle: a -> a",
		`a = 1  a = 2`:                           `already is a metric "a"`,
		`time = 1`:                               `already is a metric "time"`,
		`a = env("HOME") eq ""`:                  "may not read the environment",
		`a = 1 plus metric::time()`:              "cannot refer to a metric",
		`a = metric::ipc()`:                      "needs a counter such as",
		`a = 1 init { ${x}[-1] = 0; return 0; }`: "has no cell",
	} {
		run := twoRanks(t)
		definitions, err := cubepl.ParseDefinitions("test.cubepl", text)
		must(t, err)
		checkError(t, cubepl.New(run, cubepl.Options{}).Define(definitions...), want)
		if len(run.Metrics()) != 1 {
			t.Errorf("%s: metrics were added all the same", text)
		}
	}
}

func TestStoredFormulaAndEnvironment(t *testing.T) {
	t.Setenv("STINT_TEST_SCALE", "3")
	for _, allowed := range []bool{false, true} {
		run := twoRanks(t)
		stored := run.AddMetric(trial.Metric{Name: "scaled", Attributes: map[string]string{
			"cube.cubepl": `{ ${k} = env("STINT_TEST_SCALE"); return ${k} * metric::time(); }`,
		}})
		cubepl.New(run, cubepl.Options{AllowEnv: allowed})
		if allowed {
			formattest.CheckTable(t, run, `tree | | main | scaled | inclusive | 120`)
			continue
		}
		_, err := run.Values(trial.Tree, trial.Inclusive, stored)
		checkError(t, err, "may not read the environment")
	}
}

func FuzzEval(f *testing.F) {
	for formula := range values {
		f.Add(formula)
	}
	f.Fuzz(func(t *testing.T, formula string) {
		if strings.Count(formula, "while") > 1 {
			t.Skip("each endless loop takes a second")
		}
		for _, kind := range []cubepl.Kind{cubepl.Postderived, cubepl.PrederivedExclusive, cubepl.PrederivedInclusive} {
			run := twoRanks(t)
			if cubepl.New(run, cubepl.Options{}).Define(cubepl.Definition{Name: "x", Kind: kind, Formula: formula, FromFile: true}) != nil {
				return
			}
			column, err := run.Values(trial.Flat, trial.Inclusive, run.Metric("x"))
			if err != nil {
				return
			}
			column.Total()
		}
	})
}

func FuzzDefinitions(f *testing.F) {
	f.Add(`init { global(g); return 0; } exclusive "a b" = ${g} unit "s" parent "time" plus arg1 hidden; c = metric::a_b()`)
	f.Fuzz(func(t *testing.T, text string) {
		definitions, err := cubepl.ParseDefinitions("fuzz", text)
		if err == nil {
			err = cubepl.New(twoRanks(t), cubepl.Options{}).Define(definitions...)
		}
		if err != nil && err.Error() == "" {
			t.Error("the error says nothing")
		}
	})
}
