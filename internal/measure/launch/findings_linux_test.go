package launch_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"

	"github.com/stint/stint/analysis"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

// faulty is the command line for faults.c. Open MPI's waiting ranks give up their core, and its sleeps stand for work.
func faulty(t *testing.T, ranks int, fault string) []string {
	t.Helper()
	mpi := mpitest.OpenMPI
	mpitest.Need(t, mpi.Tool("mpicc"), mpi.Tool("mpirun"))
	program := build(t, "faults", mpi.Tool("mpicc")+` -Wall -Wextra -Werror -o "$0" testdata/faults.c $(stint config --cflags --libs) && stint config --build-for "$0"`)
	return append([]string{"env", "STINT_WITHOUT=machine,waits"}, measured(mpi.Launch(ranks, program, fault)...)...)
}

func (p profile) summary() *analysis.Summary {
	p.t.Helper()
	summary, err := analysis.Summarize(p.Trial)
	if err != nil {
		p.t.Fatal(err)
	}
	return summary
}

func TestFirstFindingNamesThePlantedFault(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		fault string
		ranks int
		title string
	}{
		{"imbalance", 4, `Load imbalance in solve: ranks 2-3 take longest`},
		{"slow-rank", 3, `Load imbalance in solve: rank 2 alone is slow`},
		{"small-messages", 2, `A flood of small messages, from MPI_Isend`},
	} {
		t.Run(c.fault, func(t *testing.T) {
			s := newSite(t)
			s.run(faulty(t, c.ranks, c.fault)...).expect(0, `\n1\. `+c.title, `% parallel = `)
			first := s.open("out").summary().Findings[0]
			if first.Kind != c.fault {
				t.Errorf("got %+v", first)
			}
			s.run(slices.Concat([]string{"stint"}, first.Command, []string{"out"})...).expect(0)
		})
	}
}

func TestHealthyJobHasNoFindings(t *testing.T) {
	s := newSite(t)
	s.run(faulty(t, 3, "none")...).expect(0)
	if summary := s.open("out").summary(); len(summary.Findings) > 0 || summary.Efficiency.Parallel < 0.8 {
		t.Errorf("got %+v and %+v", summary.Findings, summary.Efficiency)
	}
}

func TestFirstFindingNamesADeadlock(t *testing.T) {
	s := newSite(t)
	j := s.start(faulty(t, 3, "deadlock")...)
	s.eventually("all ranks have been stuck for a second", func() bool {
		live, err := format.Open(filepath.Join(s.dir, "out"))
		moving := func(th *trial.Thread) bool { return th.Halt == nil || th.Halt.Seconds < 1 }
		return err == nil && len(live.Threads()) == 3 && !slices.ContainsFunc(live.Threads(), moving) &&
			profile{live, t}.whereabouts(1) == "still running in MPI_Recv()"
	})
	j.signalStint(syscall.SIGTERM)
	j.wait()
	s.awaitTidy()
	want := regexp.MustCompile(`\n1\. Deadlock: rank 0 in MPI_Barrier from .* and rank 1 in MPI_Recv from .* wait for each other\.\n`)
	if got := s.run("stint", "summary", "out").expect(0).stdout; !want.MatchString(got) {
		t.Errorf("the summary is:\n%s", got)
	}
}
