package launch_test

import (
	"math"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

// optimised builds a program of testdata/sample, without frame pointers.
func optimised(t *testing.T, program, compiler, arguments string) string {
	t.Helper()
	mpitest.Need(t, compiler)
	return build(t, program, `cd testdata/sample && `+compiler+` -O2 -fomit-frame-pointer -Wall -Werror -o "$0" `+arguments)
}

func (s *site) sample(command ...string) profile {
	s.Helper()
	s.run(append([]string{"stint", "run", "-o", "out", "--"}, command...)...).expect(0)
	return s.open("out").complete().addsUp()
}

func (p profile) column(kind trial.Kind, metric *trial.Metric) *trial.Column {
	p.t.Helper()
	column, err := p.Values(trial.Tree, kind, metric)
	if err != nil {
		p.t.Fatal(err)
	}
	return column
}

func (p profile) paths() (names []string) {
	for id := range trial.ID(p.Len(trial.Tree)) {
		names = append(names, p.RowName(trial.Tree, id))
	}
	return names
}

// seconds sums, over threads, the inclusive time of the paths that match. There must be some.
func (p profile) seconds(pattern string) (sum float64) {
	p.t.Helper()
	total, matches := p.column(trial.Inclusive, p.TimeMetric()).Total(), regexp.MustCompile(pattern).MatchString
	for i, id := range total.IDs {
		if matches(p.RowName(trial.Tree, id)) {
			sum += total.Values[i]
		}
	}
	if sum == 0 {
		p.t.Fatalf("no time in %q; the paths are:\n%s", pattern, strings.Join(p.paths(), "\n"))
	}
	return sum
}

func (p profile) has(patterns ...string) profile {
	p.t.Helper()
	for _, pattern := range patterns {
		p.seconds(pattern)
	}
	return p
}

func (p profile) lacks(pattern string) profile {
	p.t.Helper()
	if i := slices.IndexFunc(p.paths(), regexp.MustCompile(pattern).MatchString); i >= 0 {
		p.t.Errorf("there is the path %s", p.paths()[i])
	}
	return p
}

// addsUp checks that nothing is counted twice, and that only timers have calls.
func (p profile) addsUp() profile {
	p.t.Helper()
	inclusive, exclusive, calls := p.column(trial.Inclusive, p.TimeMetric()), p.column(trial.Exclusive, p.TimeMetric()), p.column(trial.Calls, nil)
	children, _ := p.Children()
	for _, th := range p.Threads() {
		for _, id := range inclusive.Row(th).IDs {
			whole, _ := inclusive.At(th, id)
			own, _ := exclusive.At(th, id)
			parts := own
			for _, child := range children[id] {
				part, _ := inclusive.At(th, child)
				parts += part
			}
			if _, counted := calls.At(th, id); own < 0 || math.Abs(whole-parts) > 1e-6 || counted == (th.Kind == trial.GPUStream || classify.IsSampled(p.Region(p.Path(id).Region))) {
				p.t.Errorf("%s on %s: inclusive %g, exclusive %g, with its callees %g, has calls: %t", p.RowName(trial.Tree, id), th.ID, whole, own, parts, counted)
			}
		}
	}
	return p
}

func (p profile) threads(want int) profile {
	p.t.Helper()
	if got := len(p.Threads()); got != want {
		p.t.Errorf("%d threads, want %d; the paths are:\n%s", got, want, strings.Join(p.paths(), "\n"))
	}
	return p
}

func (p profile) splitsThreeToOne(thrice, once string) {
	p.t.Helper()
	if a, b := p.seconds(thrice), p.seconds(once); math.Abs(a/(a+b)-0.75) > 0.1 {
		p.t.Errorf("the callers have %g and %g s", a, b)
	}
}

func (r result) shows(patterns ...string) {
	r.t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(r.stdout) {
			r.t.Errorf("standard output lacks %q:\n%s%s", pattern, r.stdout, r.stderr)
		}
	}
}

func TestSamplesSplitBetweenCallers(t *testing.T) {
	for name, arguments := range map[string]string{
		"pie":      "-g -fPIE -pie split.c",
		"fixed":    "-gdwarf-4 -no-pie split.c",
		"static":   "-g -static split.c",
		"separate": `-g split.c && objcopy --only-keep-debug "$0" "$0.debug" && objcopy -S --add-gnu-debuglink="$0.debug" "$0"`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.sample(optimised(t, name, "cc", arguments)).threads(1).lacks("_start").
				splitsThreeToOne("^"+name+" => main => thrice => work => inlined$", "^"+name+" => main => once => work => inlined$")
			s.run("stint", "report", "--view", "lines", "out").shows(`function\n.* split\.c:4  inlined\n`)
			s.run("stint", "report", "out").shows(`~inlined\n`, `~ Estimated from \d+ samples`)
		})
	}
}

func TestStrippedCodeIsNamedByItsFunctionsOffsets(t *testing.T) {
	s := newSite(t)
	program := optimised(t, "stripped", "cc", `split.c && nm "$0" > "$0.symbols" && strip "$0"`)
	symbols := s.run("cat", filepath.Join(bin, "stripped.symbols")).stdout
	path := func(functions ...string) string {
		pattern := "^stripped => main"
		for _, function := range functions {
			pattern += ` => stripped\+0x` + regexp.MustCompile(`(?m)^0*(\w+) T ` + function + `$`).FindStringSubmatch(symbols)[1]
		}
		return pattern + "$"
	}
	s.sample(program).splitsThreeToOne(path("thrice", "work"), path("once", "work"))
	s.run("stint", "report", "--view", "lines", "out").shows("Compile it with -g")
}

func TestNamesOutliveTheProgramsFile(t *testing.T) {
	s := newSite(t)
	s.shell(`cp "$(command -v ` + optimised(t, "pie", "cc", "-g -fPIE -pie split.c") + `)" app`).expect(0)
	s.run("stint", "run", "-o", "kept", "--", "./app").expect(0)
	s.run("stint", "run", "-o", "gone", "--", "sh", "-c", "{ rm app && /dev/fd/3; } 3<app").expect(0, "app .deleted. are shown as offsets: the file was changed or removed")
	s.open("kept").has("thrice => work")
	s.open("gone").threads(1).has(`^3 => app\+0x\w+$`)
}

func nested(t *testing.T) string {
	t.Helper()
	return optimised(t, "nested", "cc", "-g nested.c $(stint config --cflags --libs)")
}

func TestSamplesHangUnderTheOpenTimer(t *testing.T) {
	s := newSite(t)
	p := s.sample(nested(t)).threads(1).calls("0.0.0", "solve", 2).has("^nested => main => prepare$").lacks("solve => .*(main|left|right|solve)")
	if kernel, solve := p.seconds("^nested => solve => kernel$"), p.seconds("^nested => solve$"); kernel < 0.15 {
		t.Errorf("kernel has %g s of solve's %g", kernel, solve)
	}

	timers := s.run("stint", "export", "--to", "csv", "--hide-sampled", "out").expect(0).stdout
	solve := regexp.MustCompile(`(?m)^0\.0\.0,solve,TIME,s,(.*),(.*),2,0$`).FindStringSubmatch(timers)
	if strings.Count(timers, "\n") != 5 || solve == nil || math.Abs(number(t, solve[1])-number(t, solve[2])) > 1e-6 {
		t.Errorf("without the samples:\n%s", timers)
	}
}

func TestPurgeForgetsSamples(t *testing.T) {
	program := optimised(t, "purged", "cc", "purged.c $(stint config --cflags --libs)")
	newSite(t).sample(program).has("solve => kernel$").lacks("warm_up")
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestNoSample(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "--no-sample", "-o", "out", "--", nested(t)).expect(0)
	if paths := s.open("out").paths(); len(paths) != 3 {
		t.Errorf("the paths are %q", paths)
	}
}

func TestSamplesSurviveAKill(t *testing.T) {
	s := newSite(t)
	j := s.start("stint", "run", "-o", "out", "--", nested(t), "wait").ready()
	s.open("out").has("solve => kernel")
	j.signalGroup(syscall.SIGKILL)
	j.wait()
	s.awaitTidy()
	s.open("out").halted(0, "in nap").addsUp().has("solve => kernel", "main => prepare")
}

func TestEveryOpenMPThreadIsSampled(t *testing.T) {
	p := newSite(t).sample(optimised(t, "openmp", "gcc", "-fopenmp openmp.c")).threads(3).lacks("clone|start_thread|run_thread")
	for _, th := range p.Threads() {
		if seconds, _ := p.Inclusive(th.ID, "work", "TIME"); seconds < 0.1 {
			t.Errorf("thread %s has %g s in work", th.ID, seconds)
		}
	}
}

func TestInsidesOfMPIAreLeftOut(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		launch := mpi.Launch(2, optimised(t, "waits-"+mpi.Name, mpi.Tool("mpicc"), "waits.c"))
		// Under a script, the launcher is sampled too.
		p := newSite(t).sample("sh", "-c", strings.Join(launch, " ")+"; true").threads(2).has("main => work$", `MPI_Barrier\(\)$`).lacks(`MPI_\w+\(\) =>`)
		if len(p.Warnings) > 0 {
			t.Errorf("warnings: %q", p.Warnings)
		}
	})
}

func TestAChildForkedInsideMPIIsSampled(t *testing.T) {
	mpi := mpitest.MPICH
	p := newSite(t).sample(mpi.Launch(1, optimised(t, "forks", mpi.Tool("mpicc"), "forks.c"))...)
	if got := p.seconds("=> main$"); got < 0.1 { // a stack ends where it enters MPI
		t.Errorf("main has %g s of the 0.2 s that the child worked", got)
	}
}

func TestFortranNames(t *testing.T) {
	newSite(t).sample(optimised(t, "heat", "gfortran", `-g -fno-inline -J "$(dirname "$0")" heat.f90`)).has("diffusion => advance => grid::relax$")
}

func TestAKernelWithoutUnwindTablesFindsItsCallers(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86-64 is searched")
	}
	p := newSite(t).sample(optimised(t, "assembly", "cc", "assembly.c"))
	p.lacks("unknown callers").splitsThreeToOne("^assembly => main => both => thrice => driver => kernel$", "^assembly => main => once => direct => kernel$")
}

func TestSamplesInsideExceptions(t *testing.T) {
	newSite(t).sample(optimised(t, "throws", "c++", "-g -pthread throws.cpp")).threads(2).
		has(`^throws => main => catches\(\) => mesh::Solver<int>::fail\(int\) => .*_Unwind_`)
}

func TestSamplesDoNoHarm(t *testing.T) {
	for name, check := range map[string]func(profile){
		"in_malloc": func(p profile) { p.threads(3).has("^hazards => allocate => .*(malloc|free)") },
		"in_dlopen": func(p profile) { p.has("^hazards => load => .*dlopen") },
		"plugins":   func(p profile) { p.has("main => .*first$", "main => .*second$") },
		"in_fork":   func(p profile) { p.has("spawn => work") },
		"child":     func(p profile) { p.threads(2).has("child_works => work$") },
		"exec":      func(p profile) { p.threads(3) },
		"own_sigprof": func(p profile) {
			p.has("^hazards => main => own_sigprof => work => (.* => )?on_sigprof => work$")
		},
		"blocking": func(p profile) { p.has("main => blocking") },
		"masks":    func(p profile) { p.has("masks => work") },
		"threads":  func(p profile) { p.has("^hazards => brief => work$", "^hazards => c11 => work$") },
		"deep": func(p profile) {
			p.has(`^hazards => \(unknown callers\) => recurse$`).warns("sampled stacks are cut short")
		},
		"action_in_handler": func(p profile) { p.has("action_in_handler => work") },
		"coroutine":         func(p profile) { p.has("body$") },
		"wrong_table":       func(p profile) { p.has(`\(unknown callers\) => liar$`).warns("sampled stacks are cut short") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			for _, plugin := range []string{"first", "second"} {
				optimised(t, plugin+".so", "cc", "-shared -fPIC -DNAME="+plugin+" plugin.c")
			}
			s.run("stint", "run", "-o", "out", "--", optimised(t, "hazards", "cc", "-g -pthread hazards.c -ldl"), name).expect(0).prints("ok\n")
			check(s.open("out").complete().addsUp())
		})
	}
}

func TestGoIsSampledFromOutside(t *testing.T) {
	program := func(t *testing.T, name, flags string) string {
		return build(t, name, `CGO_ENABLED=0 go build `+flags+` -o "$0" ./testdata/sample/gosplit`)
	}
	for name, flags := range map[string]string{"gosplit": "", "gostripped": "-ldflags='-s -w'"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.sample(program(t, name, flags)).threads(1).splitsThreeToOne(
				`^go\w+ => main.main => main.thrice => main.work => main.spin$`, `^go\w+ => main.main => main.once => main.work => main.spin$`)
			s.run("stint", "report", "--view", "lines", "out").shows(`main\.go:1[56]  main\.spin`)
		})
	}
}

func TestGoSamplesHangUnderTimers(t *testing.T) {
	for name, flags := range map[string]string{"gotimed": "", "gotimedpie": "-buildmode=pie -ldflags='-s -w'"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			p := s.sample(build(t, name, `CGO_ENABLED=0 go build `+flags+` -o "$0" ./testdata/sample/gotimed`)).calls("0.0.0", "deferred", 100)
			for function, above := range map[string]string{
				"inSetup": "main.main", "inBlock": "main => block", "inMain": "main", "inDeferred": "main => deferred",
				"inFirst": "main => first", "inSecond": "main => second", "inTraced": "main => traced", "inAgain": "main => traced => again",
				"inBottom": "main => level => level => level", "inTask": "task", "inNoTimer": `sync\S+`,
			} {
				right, all := p.seconds(`^`+name+` => `+above+` => main\.`+function+`$`), p.seconds(`main\.`+function+`$`)
				if right < 0.01 || right < 0.8*all {
					t.Errorf("%s has %g s, and %g of them under %s; the paths are %q", function, all, right, above, p.paths())
				}
			}
			if first, _ := p.centre("main.inBlock"); p.Metric(sampled.AsideMetric) != nil {
				t.Error("the samples are counted twice")
			} else if later, _ := p.centre("main.inBottom"); later <= first {
				t.Errorf("the timeline has inBlock at %g s, and inBottom at %g s", first, later)
			}
		})
	}
}

func TestRefusedPerfEventsAreExplained(t *testing.T) {
	s := newSite(t)
	s.run(container(t), "refuse-perf", "stint", "run", "-o", "out", "--", optimised(t, "static", "cc", "-g -static split.c")).
		expect(0, "static is a Go or static program, and could not be sampled from outside: .*perf_event.* link it dynamically")
}

func TestAScriptIsNamedAfterItsLargestProgram(t *testing.T) {
	const prelude = "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; exec "
	if p := newSite(t).sample("sh", "-c", prelude+optimised(t, "pie", "cc", "-g -fPIE -pie split.c")); p.Name != "pie" {
		t.Errorf("the run is named %s", p.Name)
	}
}

func TestWithoutACompilerSamplesAreTakenFromOutside(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "CC=no-such-cc", "STINT_CACHE="+s.temp)
	s.sample(optimised(t, "pie", "cc", "-g -fPIE -pie split.c")).has("main => thrice => work")
}

func TestLAMMPSAgreesWithItsOwnTable(t *testing.T) {
	mpitest.Need(t, "lmp")
	s := newSite(t)
	input, err := filepath.Abs("testdata/sample/melt.lammps")
	s.must(err)
	table := s.run(append([]string{"stint", "run", "-o", "out", "--"}, mpitest.OpenMPI.Launch(1, "lmp", "-in", input, "-var", "steps", "400")...)...).expect(0).stdout
	own := number(t, regexp.MustCompile(`(?m)^Pair +\|.*\| *([\d.]+)$`).FindStringSubmatch(table)[1]) / 100
	p := s.open("out").threads(1).addsUp()
	if share := p.seconds(`Verlet::run\(int\) => LAMMPS_NS::PairLJCut::compute\(int, int\)$`) / p.seconds(`Verlet::run\(int\)$`); math.Abs(share-own) > 0.1 {
		t.Errorf("the pair forces have %.2f of the loop by the samples, and %.2f by LAMMPS", share, own)
	}
}
