package launch_test

import (
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

func waitsProgram(t *testing.T, name string) string {
	t.Helper()
	mpitest.Need(t, "g++")
	return build(t, name, `g++ -O2 -g -Wall -Wextra -Werror -fno-optimize-sibling-calls -Wl,-z,now -pthread -o "$0" testdata/waits/`+name+".cc")
}

// callsOn sums, over threads, the calls of the paths that match.
func (p profile) callsOn(pattern string, want float64) profile {
	p.t.Helper()
	total, got := p.column(trial.Calls, nil).Total(), 0.0
	for i, id := range total.IDs {
		if regexp.MustCompile(pattern).MatchString(p.RowName(trial.Tree, id)) {
			got += total.Values[i]
		}
	}
	if got != want {
		p.t.Errorf("%q has %g calls, want %g; the paths are:\n%s", pattern, got, want, strings.Join(p.paths(), "\n"))
	}
	return p
}

func (p profile) findingOfKind(kind string) analysis.Finding {
	p.t.Helper()
	findings := p.summary().Findings
	at := slices.IndexFunc(findings, func(f analysis.Finding) bool { return f.Kind == kind })
	if at < 0 {
		p.t.Fatalf("no finding is %s: %+v", kind, findings)
	}
	return findings[at]
}

func TestWaitsBehaveAsWithoutStint(t *testing.T) {
	s, program := newSite(t), waitsProgram(t, "leaving")
	want := s.run(program).expect(0).stdout
	if !strings.HasSuffix(want, "done\n") || !strings.Contains(want, "cut = 0") {
		t.Fatalf("the program fails by itself:\n%s", want)
	}
	s.run("stint", "run", "-o", "out", "--", program).expect(0).prints(want)
	// A call that was left open would hide all that follows it.
	s.open("out").complete().addsUp().has("after_jump => burn", "after_switch => burn").
		callsOn(`after_(jump|switch) => usleep\(\)$`, 2).callsOn(`interrupted => usleep\(\)$`, 101).callsOn(`forked => waitpid\(\)$`, 4)
}

func TestWaitsCountUnderTheirCallers(t *testing.T) {
	p := newSite(t).sample(waitsProgram(t, "waiting"), "calls")
	p.threads(2) // the pool's idle thread gets no row
	p.callsOn(`calls => fetch => recv\(\)$`, 5).callsOn(`look_up => .*pthread_mutex_lock\(\)$`, 1).has(`await_result => .*futex\(\)$`)
	for path, least := range map[string]float64{"rebuild$": 0.3, "look_up$": 0.3, "await_result$": 0.1} {
		if got := p.seconds(path); got < 0.99*least {
			t.Errorf("%s takes %g s, but waited for %g", path, got, least)
		}
	}
	if metric := p.Metric(wellknown.LockBlameMetric); metric != nil { // on a very slow machine, it is too small a part of the run
		blame := p.column(trial.Exclusive, metric).Total()
		holder := blame.IDs[slices.Index(blame.Values, slices.Max(blame.Values))]
		if name := p.RowName(trial.Tree, holder); !strings.Contains(name, "=> rebuild =>") || slices.Max(blame.Values) < 0.29 {
			t.Errorf("%s is blamed for %g s", name, slices.Max(blame.Values))
		}
	} else if p.summary().Total < 5 {
		t.Error("no holder is blamed")
	}
}

func TestAProgramThatOnlySleepsIsShownItsLine(t *testing.T) {
	s, program := newSite(t), waitsProgram(t, "waiting")
	if f := s.sample(program, "sleeps").callsOn(`nap => .*nanosleep\(\)$`, 75).findingOfKind("blocked"); f.Event != "nap" || !strings.HasSuffix(f.Source, "waiting.cc:29") {
		t.Errorf("got %+v", f)
	}
	s.run("stint", "run", "-o", "off", "--without", "waits", "--", program, "calls").expect(0)
	s.open("off").lacks(`nanosleep\(\)|pthread_mutex_lock\(\)`)
}

func TestSpinningIsWaiting(t *testing.T) {
	p := newSite(t).sample(waitsProgram(t, "waiting"), "spins")
	if runtime.GOARCH != "amd64" {
		t.Skip("elsewhere a loop is known only by its hints")
	}
	if spun := p.seconds(`await_flag => .*\(spinning\)$`); spun < p.seconds("await_flag$")/2 {
		t.Errorf("only %g s is spinning", spun)
	}
}

func TestSpinningIsFoundWithoutSymbols(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("elsewhere a loop is known only by its hints")
	}
	s := newSite(t)
	s.sample(build(t, "nameless", `g++ -O2 -s -pthread -o "$0" testdata/waits/waiting.cc`), "spins").has(`nameless\+0x[0-9a-f]+ => \(spinning\)$`)
}

func TestThreadsOnOneCoreAreCrowded(t *testing.T) {
	s := newSite(t)
	s.env = append(s.env, "STINT_WITHOUT=")
	p := s.sample(waitsProgram(t, "waiting"), "pinned")
	f, split := p.findingOfKind("crowded"), p.summary().Time
	if !regexp.MustCompile(`pinned to core \d+$|more threads than cores|CPU quota`).MatchString(f.Title) || split.CoreWait < split.Computation {
		t.Errorf("got %+v and %+v", f, split)
	}
	if wellknown.Metadata(p.Trial, p.Threads()[0], wellknown.BindingKey) == "" {
		t.Errorf("no binding in %v", p.Threads()[0].Metadata)
	}
}
