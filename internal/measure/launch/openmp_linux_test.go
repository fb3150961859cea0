package launch_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

func withOpenMP(t *testing.T, program, compiler, arguments string) string {
	t.Helper()
	mpitest.Need(t, compiler)
	return build(t, program, `cd testdata/openmp && `+compiler+` -O2 -g -fopenmp -Wall -Werror -o "$0" `+arguments)
}

// teamSite lets waiting threads sleep, as the machine is shared.
func teamSite(t *testing.T) *site {
	s := newSite(t)
	s.env = append(s.env, "OMP_WAIT_POLICY=passive")
	return s
}

// onPaths returns what each thread that has any has of a value, on the paths that match.
func (p profile) onPaths(pattern string, kind trial.Kind, metric string) (byThread []float64, total float64) {
	p.t.Helper()
	column, matches := p.column(kind, p.Metric(metric)), regexp.MustCompile(pattern).MatchString
	for _, th := range p.Threads() {
		sum, row := 0.0, column.Row(th)
		for i, id := range row.IDs {
			if matches(p.RowName(trial.Tree, id)) {
				sum += row.Values[i]
			}
		}
		if sum > 0 {
			byThread, total = append(byThread, sum), total+sum
		}
	}
	return byThread, total
}

func (p profile) ranOn(pattern string, threads int) profile {
	p.t.Helper()
	if got, _ := p.onPaths(pattern, trial.Inclusive, wellknown.TimeMetric); len(got) != threads {
		p.t.Errorf("%q has time on %d threads, want %d; the paths are:\n%s", pattern, len(got), threads, strings.Join(p.paths(), "\n"))
	}
	return p
}

func (p profile) called(pattern string, want float64) profile {
	p.t.Helper()
	if _, got := p.onPaths(pattern, trial.Calls, ""); got != want {
		p.t.Errorf("%q has %g calls, want %g; the paths are:\n%s", pattern, got, want, strings.Join(p.paths(), "\n"))
	}
	return p
}

func (p profile) hasOver(seconds float64, metric, pattern string) profile {
	p.t.Helper()
	if _, got := p.onPaths(pattern, trial.Inclusive, metric); got < seconds {
		p.t.Errorf("%q has %g s of %s, want %g or more", pattern, got, metric, seconds)
	}
	return p
}

// hidesOpenMP checks that no path shows how OpenMP is implemented, and that no wait has anything below it.
func (p profile) hidesOpenMP() profile {
	p.t.Helper()
	for _, warning := range p.Warnings {
		if strings.Contains(warning, "timer") {
			p.t.Errorf("there is the warning %q", warning)
		}
	}
	return p.lacks(`GOMP|gomp|kmp|libomp|_omp_|omp_outlined|omp_task|run_body|stand_in|OpenMP (parallel|member)|OpenMP [a-z ]+ =>`)
}

func TestOpenMPConstructs(t *testing.T) {
	t.Parallel()
	for name, compiler := range map[string]string{"gcc": "gcc", "clang": "clang", "c++": "g++", "gcc on LLVM's runtime": "gcc"} {
		t.Run(name, func(t *testing.T) {
			s, arguments := teamSite(t), "constructs.c"
			if name != compiler && compiler == "gcc" {
				s.env = append(s.env, "LD_PRELOAD=libomp.so.5")
			}
			// C++ adds the parameters to a name.
			at := func(path string) string {
				return "^[^=]*=> " + strings.ReplaceAll(path, "/", `(\(.*?\))? => `) + `(\(\))?$`
			}
			p := s.sample(withOpenMP(t, "constructs-"+compiler, compiler, arguments)).hidesOpenMP()
			p.ranOn(at("main/loops/work"), 3).ranOn(at("main/locks/work"), 2).ranOn(at("main/outer/inner/work"), 2).ranOn(at("main/alone"), 1).ranOn(at("OpenMP idle"), 2)
			p.called(at("main/barriers/meet/OpenMP barrier"), 21).called(at("main/locks/OpenMP critical"), 12).called(at("main/loops/OpenMP ordered"), 9)
			p.has(at("main/locks/OpenMP lock"), at("main/outer/OpenMP implicit barrier"), "OpenMP taskwait$")
			p.hasOver(0.1, wellknown.TimeMetric, at("main/tasks/task_work")).hasOver(0.1, wellknown.IdleBlameMetric, at("main/alone"))
			p.hasOver(0.01, wellknown.LockBlameMetric, at("main/locks/alone")).hasOver(0.01, wellknown.LockBlameMetric, at("main/locks/holding"))
			if name == "gcc" {
				p.ranOn(at("main/jumps/work"), 3).called(at("main/jumps/OpenMP implicit barrier"), 3).ranOn(at("main/old_style/old_body/work"), 3)
			}
			if e := p.summary().Efficiency; e == nil || e.Thread == nil || *e.Thread <= 0 || *e.Thread >= 1 {
				t.Errorf("the efficiency is %+v", e)
			}
		})
	}
}

func TestNestedOpenMPRegions(t *testing.T) {
	t.Parallel()
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			p := teamSite(t).sample(withOpenMP(t, "constructs-"+compiler, compiler, "constructs.c"), "nested").hidesOpenMP().ranOn("^[^=]*=> main => outer => inner => work$", 4)
			if size := wellknown.Metadata(p.Trial, p.Threads()[0], wellknown.TeamSizeKey); size != "4" {
				t.Errorf("the team has %q threads", size)
			}
		})
	}
}

func TestWorkersGoIdleInTheTraceAndTheTimeline(t *testing.T) {
	s := teamSite(t)
	s.run("stint", "run", "--trace", "-o", "out", "--", withOpenMP(t, "constructs-gcc", "gcc", "constructs.c")).expect(0)
	p := s.open("out")
	isIdle := func(path trial.ID) bool {
		return path != trial.None && p.Region(p.Path(path).Region).Name == "OpenMP idle"
	}
	worker := p.Threads()[1]
	trace, err := p.Trace(worker)
	s.must(err)
	timeline, err := p.Timeline(worker)
	s.must(err)
	var traced, binned float64
	for i, path := range trace.Paths {
		if isIdle(path) {
			traced += float64(trace.Times[i+1]-trace.Times[i]) / 1e9
		}
	}
	for _, share := range timeline.Shares {
		if isIdle(share.Path) {
			binned += float64(share.Seconds)
		}
	}
	if traced < 0.09 || binned < 0.05 {
		t.Errorf("the worker is idle for %g s in the trace and %g s in the timeline, while its opener computes for 0.1 s", traced, binned)
	}
}

func TestAWorkerCrashesBelowItsOpener(t *testing.T) {
	t.Parallel()
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			s := teamSite(t)
			s.run(measured(withOpenMP(t, "constructs-"+compiler, compiler, "constructs.c"), "and", "crash")...).expect(failure)
			s.run("stint", "summary", "out").expect(0).shows(`thread 0\.0\.\d: killed by SIGSEGV, in\s+main \(constructs\.c:\d+\) => crashes \(constructs\.c:\d+\)\n`)
		})
	}
}

func TestShortOpenMPProcessesAreMerged(t *testing.T) {
	s := teamSite(t)
	script := "for i in $(seq 300); do " + withOpenMP(t, "short", "gcc", "short.c") + "; done"
	if p := s.sample("sh", "-c", script).has("work$"); len(p.Threads()) > 300 {
		t.Errorf("there are %d threads", len(p.Threads()))
	}
}

func TestAtomicUpdatesHaveTheirOwnLine(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("only x86-64 is disassembled")
	}
	t.Parallel()
	for line, arguments := range map[string][]string{"atomic.c:13": nil, "atomic.c:11": {"double"}} {
		t.Run(line, func(t *testing.T) {
			p := teamSite(t).sample(append([]string{withOpenMP(t, "atomic", "gcc", "atomic.c")}, arguments...)...)
			byThread, spent := p.onPaths("main => tally$", trial.Exclusive, wellknown.AtomicMetric)
			if len(byThread) != 2 || spent < 0.2*p.seconds("tally$") || spent > 1.001*p.seconds("tally$") {
				t.Errorf("the updates take %g s of %g", byThread, p.seconds("tally$"))
			}
			if at := p.PathAttributes(trial.ID(slices.Index(p.paths(), "atomic => main => tally")))[wellknown.AtomicAtKey]; filepath.Base(at) != line {
				t.Errorf("they are at %q", at)
			}
		})
	}
}

func TestOpenMPInFortran(t *testing.T) {
	p := teamSite(t).sample(withOpenMP(t, "grid", "gfortran", `-fno-inline -J "$(dirname "$0")" grid.f90`)).hidesOpenMP()
	p.ranOn("=> heat => grid::relax => grid::work$", 3).ranOn("=> heat => grid::work$", 3).called("=> heat => OpenMP barrier$", 3)
}

func TestOpenMPWithMPIAndTimers(t *testing.T) {
	mpi := mpitest.OpenMPI
	// libstint comes first, and the linker must still keep OpenMP's runtime.
	program := withOpenMP(t, "hybrid", mpi.Tool("mpicc"), `-Wl,--as-needed $(stint config --cflags --libs) hybrid.c && stint config --build-for "$0"`)
	p := teamSite(t).sample(mpi.Launch(2, program)...).hidesOpenMP()
	p.ranOn("=> solve => exchange => work$", 4).called(`=> solve => exchange => MPI_Sendrecv_replace\(\)$`, 12).called("=> solve$", 2).ranOn("=> span => (main => )?work$", 4)
	if e := p.summary().Efficiency; e == nil || e.Thread == nil {
		t.Errorf("the efficiency is %+v", e)
	}
}

// privateRuntime copies libgomp under another name of the same length, and links a library with the copy.
func privateRuntime(t *testing.T, name string) string {
	t.Helper()
	library := filepath.Join(bin, withOpenMP(t, "package-"+name, "gcc", "-shared -fPIC package.c -Wl,-rpath,"+bin))
	original, err := exec.Command("gcc", "-print-file-name=libgomp.so.1").Output()
	for from, to := range map[string]string{strings.TrimSpace(string(original)): filepath.Join(bin, name), library: library} {
		var content []byte
		if err == nil {
			content, err = os.ReadFile(from)
		}
		if err == nil {
			err = os.WriteFile(to, bytes.ReplaceAll(content, []byte("libgomp.so.1\x00"), []byte(name+"\x00")), 0o777)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func TestEachLibraryReachesItsOwnOpenMPRuntime(t *testing.T) {
	s := teamSite(t)
	host := build(t, "packages", `cc -Wall -Werror -o "$0" testdata/openmp/packages.c -ldl`)
	s.sample(host, privateRuntime(t, "libgomp-a.so"), privateRuntime(t, "libgomp-b.so")).hidesOpenMP().ranOn("=> main => compute => work$", 5).called("OpenMP critical$", 12)
}

func TestOpenMPIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"turned off", "for the user's tool"} {
		t.Run(name, func(t *testing.T) {
			s, compiler, output := teamSite(t), "gcc", "done\n"
			if name == "turned off" {
				s.env = append(s.env, "STINT_WITHOUT=openmp")
			} else {
				compiler, output = "clang", "tool\ndone\n"
				s.env = append(s.env, "OMP_TOOL_LIBRARIES="+filepath.Join(bin, withOpenMP(t, "tool.so", compiler, "-shared -fPIC tool.c")))
			}
			s.run(measured(withOpenMP(t, "constructs-"+compiler, compiler, "constructs.c"), "nested")...).expect(0).prints(output)
			s.open("out").has("work$").lacks("OpenMP (idle|implicit barrier)")
		})
	}
}
