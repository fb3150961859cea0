package launch_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

// pythonOf returns Debian's interpreter for 3.11, and for any other version conda-forge's, which tools/setup installs.
func pythonOf(t *testing.T, version string) string {
	t.Helper()
	python := filepath.Join(testenv.Installed(".python"+version), "bin", "python3")
	if version == "3.11" {
		python = "/usr/bin/python3"
	}
	mpitest.Need(t, python)
	return python
}

func eachPython(t *testing.T, test func(s *site, python string)) {
	t.Helper()
	t.Parallel()
	for _, version := range []string{"3.10", "3.11", "3.12", "3.13", "3.14"} {
		t.Run(version, func(t *testing.T) { test(pythonSite(t), pythonOf(t, version)) })
	}
}

func pythonSite(t *testing.T) *site {
	s := newSite(t)
	s.env = append(s.env, "PYTHONDONTWRITEBYTECODE=1")
	return s
}

func (s *site) script(name string) string {
	path, err := filepath.Abs("testdata/python/" + name)
	s.must(err)
	return path
}

// hasLines takes patterns of "path at FILE:LINE", with the marks of withLines.
func (p profile) hasLines(patterns ...string) {
	p.t.Helper()
	lines, err := p.Lines()
	if err != nil {
		p.t.Fatal(err)
	}
	var all []string
	for _, line := range lines.All() {
		all = append(all, fmt.Sprintf("%s at %s:%d", p.RowName(trial.Tree, line.Path), filepath.Base(line.File), line.Number))
	}
	for _, pattern := range patterns {
		if want := withLines(p.t, pattern); !slices.ContainsFunc(all, want.MatchString) {
			p.t.Errorf("no line is %s:\n%s", want, strings.Join(all, "\n"))
		}
	}
}

// largest returns the path that has most of a metric.
func (p profile) largest(metric string) string {
	p.t.Helper()
	if p.Metric(metric) == nil {
		p.t.Fatalf("there is no metric %s", metric)
	}
	total := p.column(trial.Exclusive, p.Metric(metric)).Total()
	return p.RowName(trial.Tree, total.IDs[slices.Index(total.Values, slices.Max(total.Values))])
}

func TestPythonsOffsetsAreThoseOfItsHeaders(t *testing.T) {
	eachPython(t, func(s *site, python string) {
		headers, _ := filepath.Glob(filepath.Join(python, "../../include/python3.1[0-9]"))
		s.run("cc", "-w", "-I"+strings.Join(headers, ""), "-I"+s.script("../../../../../libstint"), "-o", "layout", s.script("layout.c")).expect(0)
		s.run("./layout").prints("")
	})
}

func TestPythonsFramesStandForTheInterpreters(t *testing.T) {
	eachPython(t, func(s *site, python string) {
		s.run("stint", "run", "--sample-rate", "2000", "-o", "out", "--", python, s.script("shapes.py")).expect(0) // often, to meet frames that are half linked
		p := s.open("out").complete().addsUp().lacks(`_PyEval|python3[\d.]*\+0x|importlib\._bootstrap|comp>|genexpr>`)
		for path, calls := range map[string]float64{
			`shapes.py => first`: 300, `shapes.py => second`: 600, `shapes.py => (Made\.)?__init__`: 300, `shapes.py => produce`: 3, `asyncio.* => serve`: 1,
			`größe`: 2, `through_c => .*qsort.* => compare`: 1, `short_lived => odd`: 10, `short_lived => even`: 10, `shapes.py => run( \(helper.py\))?`: 1,
			`recurse => recurse`: 1, `threading.* => run( \(shapes.py\))?`: 1, `consume( => lazily)?`: 4,
		} {
			p.callsOn(path+` => put => write\(\)$`, calls)
		}
		p.has(`run \((shapes|helper).py\)`, `shapes.py => \(import\) => import asyncio`)
		p.hasLines(`lines => [^>]* at @short`, `lines => [^>]* at @backward`, `far => [^>]* at far.py:5001$`)
	})
}

func TestPythonsGlobalLockHasAHolder(t *testing.T) {
	eachPython(t, func(s *site, python string) {
		p := s.sample(python, s.script("faults.py"), "compete").has(`threading.* => burn => ` + regexp.QuoteMeta(classify.GILWait) + `$`)
		p.hasLines(`burn at @burn`)
		if holder := p.largest(wellknown.LockBlameMetric); !strings.Contains(holder, "burn") {
			s.Errorf("%s has held the GIL", holder)
		}
		s.run("stint", "report", "--view", "source", "out").shows(`for i in range\(20000\)`)
	})
}

func TestPythonsNamesakesStayApart(t *testing.T) {
	s := pythonSite(t)
	p := s.sample(pythonOf(t, "3.11"), s.script("faults.py"), "namesakes")
	for _, name := range []string{`rest`, `rest \(util.py\)`, `rest \([abc]/util.py\)`, `<lambda>`, `<lambda> \(line \d+\)`} {
		p.callsOn(name+` => .*nanosleep\(\)$`, 1)
	}
}

func TestAnIdleEventLoopBlamesNoLine(t *testing.T) {
	s := pythonSite(t)
	s.sample(pythonOf(t, "3.11"), s.script("faults.py"), "idle")
	s.run("stint", "summary", "out").shows(`The event loop has no coroutine to run.*\n.*epoll_wait\(\), while.*\n +Could save`)
}

func TestPythonsChildrenHaveTheirFrames(t *testing.T) {
	eachPython(t, func(s *site, python string) {
		s.sample(python, s.script("children.py")).has(`=> by_fork => burn$`, `=> by_spawn => burn$`, `=> by_forkserver => burn$`)
	})
}

func TestTheTextOfPythonsCommandIsTheProgram(t *testing.T) {
	s := pythonSite(t)
	s.run("stint", "run", "-o", "out", "--", pythonOf(t, "3.11"), "-c", "import time\ndef count():\n while time.process_time() < 0.3: sum(map(lambda i: i, range(9999)))\ncount()").expect(0)
	s.run("stint", "summary", "out").shows(`Lines +[\d.]+% at <string>:3, of`)
}

func TestALinesShareIsOfWhatALibrarysPoolComputesToo(t *testing.T) {
	s := pythonSite(t)
	s.sample(pythonOf(t, "3.11"), s.script("faults.py"), "delegate")
	s.run("stint", "summary", "out").shows(`Lines +[1-3]?\d\.\d% at faults.py:\d+,[^;]*; [6-9]\d\.\d% is in libraries`)
}

func TestPythonsEndsAreFoundAndLeftAsTheyWere(t *testing.T) {
	eachPython(t, func(s *site, python string) {
		s.run("stint", "run", "-q", "-o", "crash", "--", python, s.script("faults.py"), "crash").expect(killedBy(syscall.SIGSEGV))
		s.open("crash").explains(`in crash \(@peek\): killed by SIGSEGV.*Source: /.*@peek`)
		s.run("stint", "run", "-q", "-o", "daemons", "--", python, s.script("faults.py"), "daemons").expect(0)
	})
}

func TestAPythonHangHasItsLine(t *testing.T) {
	s := pythonSite(t)
	j := s.start("stint", "run", "-q", "-o", "out", "--", pythonOf(t, "3.11"), s.script("faults.py"), "hang").ready()
	s.awaitFinding(`from hang \(@again\)`)
	j.signalGroup(syscall.SIGTERM)
	j.wait()
}

func TestAHangThatTimeoutEndsHasItsLine(t *testing.T) {
	s := pythonSite(t)
	s.run("stint", "run", "-q", "-o", "out", "--", "timeout", "600", pythonOf(t, "3.11"), s.script("faults.py"), "time_out").expect(124)
	s.open("out").explains(`did not finish.*hang \(@again\)`)
}

func TestPythonsHeapAndDeepStacksInAVirtualEnvironment(t *testing.T) {
	s := pythonSite(t)
	s.run(pythonOf(t, "3.13"), "-m", "venv", "--without-pip", "env").expect(0)
	p := s.sample("sh", "-c", `env/bin/python "$0" hoard`, s.script("faults.py"))
	if path := p.largest(wellknown.HeapNotFreedMetric); !strings.HasSuffix(path, "hoard") && !strings.HasSuffix(path, classify.SmallObjects) {
		t.Errorf("%s has kept most", path)
	}
	if kept := p.column(trial.Exclusive, p.Metric(wellknown.HeapNotFreedMetric)).Total(); slices.Max(kept.Values) < 16<<20 {
		t.Errorf("the interpreter's end hides what the program has kept: %g", kept.Values)
	}
	if _, found := p.FindRegion(classify.SmallObjects); !found {
		t.Error("no arena was sampled")
	}
	s.run("stint", "run", "-o", "deep", "--", "env/bin/python", s.script("faults.py"), "deep").expect(0)
	s.open("deep").callsOn(`\(unknown callers\) => deep => .*nanosleep\(\)$`, 1)
}

func TestAProgramThatIsLinkedWithPythonKeepsItsOwnFramesAndHeap(t *testing.T) {
	s := pythonSite(t)
	pythonOf(t, "3.11")
	s.run("cc", "-g", "-I/usr/include/python3.11", "-o", "host", s.script("host.c"), "-lpython3.11").expect(0)
	p := s.sample("./host", s.script("faults.py"), "compete").has(`threading.* => burn$`, `main => .*faults.py`).lacks(`_PyEval`)
	if _, kept := p.onPaths(`churn`, trial.Exclusive, wellknown.HeapNotFreedMetric); kept > 0 {
		t.Errorf("%g bytes that were freed after Python's end count as kept", kept)
	}
}

func TestPythonCanKeepItsNativeFrames(t *testing.T) {
	s := pythonSite(t)
	const loop = "import time\nwhile time.process_time() < 0.2: sum(range(9999))"
	s.sample(pythonOf(t, "3.14t"), "-c", loop).has(`_PyEval`).warns("this build of Python 3.14")
	s.run("stint", "run", "-o", "old", "--", pythonOf(t, "3.9"), "-c", loop).expect(0)
	s.open("old").has(`_PyEval`).warns("Python 3.9")
	s.run("stint", "run", "--without", "python", "-o", "native", "--", pythonOf(t, "3.12"), "-c", loop).expect(0)
	s.open("native").has(`_PyEval`)
}

func TestNumPyAndMPIHangUnderPythonsFunctions(t *testing.T) {
	s := pythonSite(t)
	ranks(t, mpitest.OpenMPI) // which builds the wrappers
	r := s.run(append([]string{"stint", "run", "-o", "out", "--"}, mpitest.OpenMPI.Launch(2, pythonOf(t, "3.11"), s.script("ranks.py"))...)...).expect(0)
	p := s.open("out").addsUp().callsOn(`agree => \(mpi4py.MPI\) => MPI_Barrier\(\)$`, 400).callsOn(`pause => \(mpi4py.MPI\) => MPI_Barrier\(\)$`, 400)
	p.hasLines(`smooth => \(numpy.*\).* at @sin`)
	var own float64
	if _, err := fmt.Sscanf(r.stdout[strings.LastIndex(r.stdout, "pause"):], "pause %g", &own); err != nil {
		t.Fatal(err, r.stdout)
	}
	if timed := p.seconds(`pause => .*\(\)$`); timed < 0.4 || timed > own*1.01 {
		t.Errorf("the calls in pause take %g s, and by the program's timer all of it takes %g", timed, own)
	}
}
