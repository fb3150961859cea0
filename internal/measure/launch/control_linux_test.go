package launch_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

func pausing(t *testing.T, mpi mpitest.MPI, args ...string) []string {
	t.Helper()
	program := build(t, "pcontrol-"+mpi.Name, mpi.Tool("mpicc")+
		` -O2 -g -pthread -Wall -Wextra -Werror -o "$0" testdata/pcontrol.c $(stint config --cflags --libs) && stint config --build-for "$0"`)
	return measured(mpi.Launch(2, append([]string{program}, args...)...)...)
}

func TestPcontrolPausesTheWholeProcess(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		s := newSite(t)
		s.run(pausing(t, mpi)...).expect(0, "s recorded\n", "Recorded only outside the pauses of MPI_Pcontrol; the run took")
		p := s.open("out").complete().addsUp().calls("1", "MPI_Allreduce()", 5).calls("1.0.1", "helping", 1).
			has("main => solve", "main => reduce => MPI_Allreduce").lacks("warm_up|helper_work|MPI_Barrier|MPI_Finalize|MPI_Pcontrol")
		if sent, _ := p.Exclusive(trial.ThreadID{}, "MPI_Allreduce()", "bytes sent"); sent != 4*(1+2+3+4+5) {
			t.Errorf("%g bytes were sent", sent)
		}
		if sizes, _ := p.Samples(p.Threads()[0], p.AddUserEvent("Message size for all-reduce")); sizes.Count != 5 || sizes.Min != 4 || sizes.Max != 20 || sizes.Mean != 12 {
			t.Errorf("the sizes are %+v", sizes)
		}
		// The helper's timer was open for just the steps, as was the main thread's root after MPI_Init.
		summary := p.summary()
		helping, _ := p.Inclusive(trial.ThreadID{Thread: 1}, "helping", "TIME")
		if span, _ := recorded.Of(p.Trial); helping < 0.15 || helping > span.Length || summary.Total != span.Length || summary.Efficiency != nil && helping > summary.Efficiency.Runtime {
			t.Errorf("the helper has %g s of %+v; the summary is %+v, %+v", helping, span, summary, summary.Efficiency)
		}
		s.run("stint", "report", "--view", "source", "--filter", "Allreduce", "out").shows(`MPI_Allreduce\(MPI_IN_PLACE.*\n +└ .* in MPI_Allreduce\n`)
		s.run("stint", "export", "--to", "csv", "--view", "tree", "out").shows(`,subroutines,sites\n`, `MPI_Allreduce\(\),.*,/.*pcontrol\.c:\d+\n`)
		s.run("stint", "export", "--to", "json", "--view", "tree", "out").shows(`"sites":\[\{"file":"/.*pcontrol\.c","line":\d+,"seconds":\d`)
	})
}

func TestRanksThatRecordDifferentlyAreNotCompared(t *testing.T) {
	s := newSite(t)
	mpitest.Need(t, mpitest.OpenMPI.Tool("mpicc"))
	s.run(pausing(t, mpitest.OpenMPI, "one")...).expect(0)
	summary := s.open("out").calls("0", "MPI_Allreduce()", 5).summary()
	if summary.Efficiency != nil || len(summary.Findings) > 0 || !strings.Contains(strings.Join(summary.Missing, " "), "different lengths") {
		t.Errorf("got %+v", summary)
	}
}

func TestAbortInAPauseIsReported(t *testing.T) {
	s := newSite(t)
	mpitest.Need(t, mpitest.OpenMPI.Tool("mpicc"))
	s.run(pausing(t, mpitest.OpenMPI, "abort")...).expect(failure)
	s.awaitTidy()
	s.open("out").calls("1", "MPI_Allreduce()", 5).halted(1, "in MPI_Abort").calls("1", "MPI_Abort()", 0)
}

func TestPcontrolInFortran(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		mpitest.Need(t, mpi.Tool("mpif90"))
		for _, binding := range []string{"HEADER", "MODULE", "F08"} {
			t.Run(binding, func(t *testing.T) {
				s := newSite(t)
				program := build(t, "pcontrol-"+binding+mpi.Name, mpi.Tool("mpif90")+" -D"+binding+` -o "$0" testdata/pcontrol.F90`)
				s.run(measured(mpi.Launch(1, program)...)...).expect(0)
				s.open("out").complete().calls("0", "MPI_Barrier()", 2).lacks("MPI_Finalize")
			})
		}
	})
}

// acrossEdge runs a program that says when it is ready, and returns once the recording has passed an edge after that.
func (s *site) acrossEdge(flag string, command ...string) *job {
	s.Helper()
	j := s.start(slices.Concat([]string{"stint", "run", "-o", "out", flag + "=1s", "--"}, command)...).ready()
	passed := func() bool {
		edges, _ := filepath.Glob(filepath.Join(s.local, "*", map[string]string{"--delay": "begin", "--duration": "end"}[flag]))
		return len(edges) > 0
	}
	if passed() {
		j.finish()
		s.Skip("the machine is so busy that the program took a second to start")
	}
	s.eventually("the edge has passed", passed)
	return j
}

func TestDelayLeavesOutTheWarmUp(t *testing.T) {
	s := newSite(t)
	s.acrossEdge("--delay", timers(t), "wait").finish().expect(0, `Recorded only from 1\.\d+ s after the start`)
	p := s.open("out").complete().addsUp().calls("0", "step", 2).calls("0", "solve", 1)
	span, _ := recorded.Of(p.Trial)
	if solve := p.seconds("solve$"); solve > span.Length || span.From < 1 || span.Length > p.summary().Total {
		t.Errorf("solve has %g s of %+v", solve, span)
	}
}

func TestDurationEndsTheRecordingButNotTheProgram(t *testing.T) {
	s := newSite(t)
	s.acrossEdge("--duration", timers(t), "wait").finish().expect(0, `Recorded only for the first 1\.\d+ s`).prints("0 signals\n")
	p := s.open("out").complete().addsUp().calls("0", "step", 5)
	if span, _ := recorded.Of(p.Trial); p.seconds("solve$") > span.Length || math.Abs(span.Length-span.Until) > 0.5 {
		t.Errorf("solve has %g s of %+v", p.seconds("solve$"), span)
	}
}

func TestHangBeforeTheRecordingIsReported(t *testing.T) {
	s := newSite(t)
	j := s.start("stint", "run", "-o", "out", "--delay", "1h", "gotimers", "wait").ready()
	if live, err := format.Open(filepath.Join(s.dir, "out")); err != nil || (profile{live, t}).whereabouts(0) != "still running in solve" {
		t.Errorf("the live run is %v, %v", live, err)
	}
	j.signalStint(syscall.SIGTERM)
	j.wait().expect(killedBy(syscall.SIGTERM), "nothing was recorded")
	if p := s.open("out").halted(0, "killed by SIGTERM in solve").lacks("step"); p.summary().Total != 0 {
		t.Errorf("got %+v", p.summary())
	}
}

func TestSampleRate(t *testing.T) {
	for name, flags := range map[string]string{"within": "", "outside": "-static"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			program := optimised(t, "rate-"+name, "cc", flags+" split.c")
			// The program takes 0.4 s of CPU time, and would usually get 100 samples.
			for rate, bounds := range map[string][2]int{"2000": {500, 1000}, "25": {5, 25}} {
				s.run("stint", "run", "-o", rate, "--sample-rate", rate, program).expect(0)
				if taken := sampled.CountsOf(s.open(rate).Trial).Taken; taken < bounds[0] || taken > bounds[1] {
					t.Errorf("a rate of %s gives %d samples", rate, taken)
				}
			}
			s.open("2000").splitsThreeToOne("thrice => work$", "once => work$")
		})
	}
}

func TestSillyLimitsAreRefused(t *testing.T) {
	s := newSite(t)
	for flags, want := range map[string]string{
		"--delay=-1s": "--delay takes", "--delay=5": "missing unit", "--duration=0s": "--duration takes", "--sample-rate=0": "from 1 to",
		"--sample-rate=1000000": "from 1 to", "--sample-rate=100 --no-sample": "either", "--without=heap,file": `did you mean "files"`,
	} {
		s.shell("stint run "+flags+" -- echo ran").expect(2, want).prints("")
	}
}
