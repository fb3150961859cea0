package launch_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
)

// atLeast checks the time of the paths that match, which a crowded machine lengthens but never shortens.
func (p profile) atLeast(pattern string, seconds float64) {
	p.t.Helper()
	if got := p.seconds(pattern); got < seconds {
		p.t.Errorf("%s has %.3f s, want at least %g", pattern, got, seconds)
	}
}

func (p profile) quiet() profile {
	p.t.Helper()
	if len(p.Warnings) > 0 {
		p.t.Errorf("warnings: %q", p.Warnings)
	}
	return p
}

// splitsEvenly allows each part four standard deviations of 100 samples.
func (p profile) splitsEvenly(patterns ...string) {
	p.t.Helper()
	mean := 0.0
	for _, pattern := range patterns {
		mean += p.seconds(pattern) / float64(len(patterns))
	}
	for _, pattern := range patterns {
		if got := p.seconds(pattern); math.Abs(got/mean-1) > 0.4 {
			p.t.Errorf("%s has %.3f s, and the mean is %.3f", pattern, got, mean)
		}
	}
}

func shapes(t *testing.T) string {
	t.Helper()
	return optimised(t, "shapes", "cc", "-g -pthread -fno-optimize-sibling-calls shapes.c")
}

func TestSignalsStayTheProgramsWhileItIsSampled(t *testing.T) {
	for _, name := range []string{
		"own_sigurg", "interrupting", "blocked_sigurg", "awaited_sigurg", "masked_handler", "deep", "tiny_stack", "full_stack", "reset_after_vfork", "inherited",
	} {
		t.Run(name, func(t *testing.T) {
			s, program := newSite(t), optimised(t, "signals", "cc", "-g -pthread -Wl,-z,now signals.c")
			s.run(program, name).expect(0).prints("ok\n")
			p := s.sample(program, name)
			if p.atLeast("=> work$", 0.15); name != "full_stack" { // whose handler's samples are lost
				p.quiet()
			}
		})
	}
}

func TestSamplesDoNotKeepStepWithALoop(t *testing.T) {
	newSite(t).sample(shapes(t), "periodic").quiet().splitsEvenly("sense$", "plan$", "act$")
}

// On a crowded core, the loop often gets its turn at a tick, whenever its sleep ended, and stint may rightly warn of that.
func TestTheTickDoesNotKeepStepWithALoop(t *testing.T) {
	s := newSite(t)
	late := s.run(container(t), "refuse-perf", "stint", "run", "-q", "-o", "out", "--", shapes(t), "periodic").expect(0).stdout
	if p := s.open("out").has("sense$", "plan$", "act$"); number(t, strings.TrimSpace(late)) < 0.1 {
		p.quiet().splitsEvenly("sense$", "plan$", "act$")
	}
}

func TestTimeInTheKernelGoesToItsCaller(t *testing.T) {
	newSite(t).sample(shapes(t), "kernel").splitsEvenly("work$", "read_for$", "fault_for$")
}

func container(t *testing.T) string {
	t.Helper()
	return optimised(t, "container", "cc", "container.c")
}

// sampleIn runs stint itself behind a prefix.
func (s *site) sampleIn(prefix []string, command ...string) profile {
	s.Helper()
	s.run(slices.Concat(prefix, []string{"stint", "run", "-o", "out", "--"}, command)...).expect(0)
	return s.open("out").complete().addsUp()
}

func TestWithoutPerfEventsTheTickSamples(t *testing.T) {
	for _, filter := range []string{"refuse-perf", "kill-perf"} {
		t.Run(filter, func(t *testing.T) {
			newSite(t).sampleIn([]string{container(t), filter}, shapes(t), "threads", "2", "2", "0.15").quiet().atLeast("work$", 0.25)
		})
	}
}

// The tick could not take so many samples.
func TestAContainerThatAllowsPerfEventsGetsThem(t *testing.T) {
	s := newSite(t)
	s.run(container(t), "kill-reboot", "stint", "run", "--sample-rate", "4000", "-o", "out", "--", shapes(t), "work", "0.2").expect(0)
	if samples := number(t, s.open("out").Metadata["Samples"]); samples < 250 {
		t.Errorf("%g samples", samples)
	}
}

func TestAFilterWithinAContainerIsNotTrusted(t *testing.T) {
	newSite(t).sampleIn([]string{container(t), "kill-reboot"}, container(t), "kill-perf", shapes(t), "work", "0.2").quiet().atLeast("work$", 0.15)
}

// The kernel then gives its release as 2.6.
func TestAnOldKernelIsSampledOnlyInUserMode(t *testing.T) {
	mpitest.Need(t, "setarch")
	for _, filter := range []string{"kill-reboot", "refuse-perf"} {
		t.Run(filter, func(t *testing.T) {
			p := newSite(t).sampleIn([]string{container(t), filter, "setarch", "--uname-2.6"}, shapes(t), "kernel")
			if work, whole := p.seconds("work$"), p.seconds("^shapes$"); work < 0.25 || work > whole/2 {
				t.Errorf("work has %g s of %g, and should have a third", work, whole)
			}
		})
	}
}

func TestAProgramWithoutFreeDescriptorsIsSampled(t *testing.T) {
	for _, limit := range []string{"64", "0"} {
		t.Run(limit, func(t *testing.T) { newSite(t).sample(shapes(t), "exhausted", limit).atLeast("work$", 0.15) })
	}
}

func TestSamplingLeavesTheProgramItsLimits(t *testing.T) {
	command := "ulimit -v 600000 -n 64; exec " + shapes(t) + " frugal"
	s := newSite(t)
	s.run("stint", "run", "-o", "out", "--", "bash", "-c", command).expect(0).prints(s.run("bash", "-c", command).expect(0).stdout)
	s.open("out").atLeast("work$", 0.15)
}

func TestValgrindFindsNothing(t *testing.T) {
	mpitest.Need(t, "valgrind")
	newSite(t).run("stint", "run", "-q", "-o", "out", "--", "valgrind", "--error-exitcode=1", shapes(t), "work", "0.1").
		expect(0, "ERROR SUMMARY: 0 errors", "total heap usage: 0 allocs", `\A(==\d+== .*\n)+(stint: .*\n)*\z`)
}

func TestAddressSanitizerStartsWhateverItsOptions(t *testing.T) {
	program := optimised(t, "sanitized", "gcc", "-g -pthread -fsanitize=address sanitized.c")
	newSite(t).sample("sh", "-c", "ASAN_OPTIONS=abort_on_error=1 "+program).has("work$")
}

func TestShortThreadsKeepTheirTimeInTheKernel(t *testing.T) {
	// Where a crowded machine starts threads at its ticks, fewer of those find them in the kernel.
	newSite(t).sample(shapes(t), "readers").atLeast("reader => read_for$", 0.2)
}

func TestSamplingTakesNoDescriptorFromOtherThreads(t *testing.T) {
	newSite(t).sample(shapes(t), "redirect").atLeast("worker => work$", 0.2)
}

func TestAProcessThatChangesItsUserIsSampled(t *testing.T) {
	newSite(t).sample(shapes(t), "nobody").atLeast("work$", 0.15)
}

func TestSamplingEndsAtASandbox(t *testing.T) {
	newSite(t).sample(shapes(t), "sandbox").warns("ended the sampling").atLeast("work$", 0.05)
}

func TestAFilterEndsSamplingOnlyIfItMust(t *testing.T) {
	for name, check := range map[string]func(profile){
		"harmless_filter": func(p profile) { p.quiet().atLeast("work$", 0.15) },
		"deadly_filter":   func(p profile) { p.warns("ended the sampling") },
	} {
		t.Run(name, func(t *testing.T) { check(newSite(t).sample(shapes(t), name)) })
	}
}

func TestAProgramThatInheritsADeadlyFilterSurvives(t *testing.T) {
	s := newSite(t)
	for _, filters := range []string{"kill-timers", "refuse-then-kill", "own-preload"} {
		s.run("stint", "run", "-o", filters, "--", container(t), filters, "echo", "ok").expect(0).prints("ok\n")
	}
}

func TestTimeThatEscapesIsReported(t *testing.T) {
	p := newSite(t).sample("sh", "-c", "S=$(command -v "+shapes(t)+"); $S work 0.1; $S work 0.1; env -i $S work 0.5; true").warns("of which only")
	if total := number(t, p.Metadata["Total CPU Time (s)"]); total < 0.7 || total > 0.85 {
		t.Errorf("the total CPU time is %g s", total)
	}
}

func TestShortStaticProgramsAreSampled(t *testing.T) {
	program := optimised(t, "static-shapes", "cc", "-g -static -pthread -fno-optimize-sibling-calls shapes.c")
	newSite(t).sample("bash", "-c", "for i in {1..100}; do "+program+" work 0.003; done").atLeast("work$", 0.15)
}
