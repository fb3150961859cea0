package launch_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/testenv/mpitest"
)

// eachWay runs a test for each MPI, with stint outside and inside the launcher.
// The function that it passes gives the command line for ranks.c on two ranks.
func eachWay(t *testing.T, test func(s *site, command func(args ...string) []string)) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		t.Parallel()
		t.Run("outside", func(t *testing.T) {
			test(newSite(t), func(args ...string) []string {
				return measured(mpi.Launch(2, append([]string{ranks(t, mpi)}, args...)...)...)
			})
		})
		t.Run("inside", func(t *testing.T) {
			test(newSite(t), func(args ...string) []string {
				return mpi.Launch(2, measured(append([]string{ranks(t, mpi)}, args...)...)...)
			})
		})
	})
}

func (p profile) barriers(want float64) profile {
	p.t.Helper()
	return p.calls("0", "MPI_Barrier()", want).calls("1", "MPI_Barrier()", want)
}

func TestMPIJob(t *testing.T) {
	eachWay(t, func(s *site, command func(...string) []string) {
		j := s.start(command("echo")...)
		_, _ = io.WriteString(j.input, "typed\n")
		j.finish().expect(0, ": 2 ranks", "stint report out\n").prints("typed\n")
		p := s.open("out").complete().barriers(3).calls("1", "MPI_Send()", 1)
		if files, _ := filepath.Glob(filepath.Join(s.dir, "out", "*.stint")); len(files) != 2 || len(p.Warnings) > 0 {
			s.Errorf("want the claim and the node's file, got %v; warnings %q", files, p.Warnings)
		}
	})
}

func TestMPIJobOverwritesNone(t *testing.T) {
	eachWay(t, func(s *site, command func(...string) []string) {
		s.run(measured("gotimers")...).expect(0)
		if r := s.run(command()...).expect(failure); !strings.Contains(r.stderr, "out already holds a run") {
			s.Errorf("standard error is:\n%s", r.stderr)
		}
		s.open("out").calls("0", "step", 5)
	})
}

func TestMPIAbort(t *testing.T) {
	eachWay(t, func(s *site, command func(...string) []string) {
		s.run(command("abort")...).expect(failure)
		s.awaitTidy()
		s.open("out").barriers(3).halted(1, "called MPI_Abort with code 7").halted(0, ".")
	})
}

func TestRankCrashes(t *testing.T) {
	eachWay(t, func(s *site, command func(...string) []string) {
		s.run(command("crash")...).expect(failure)
		s.awaitTidy()
		s.open("out").barriers(3).halted(1, "killed by SIGSEGV").halted(0, ".")
	})
}

func TestHungJobIsEnded(t *testing.T) {
	eachWay(t, func(s *site, command func(...string) []string) {
		j := s.start(command("hang")...)
		s.eventually("the run in progress shows rank 0 waiting", func() bool {
			t, err := format.Open(filepath.Join(s.dir, "out"))
			return err == nil && profile{t, s.T}.whereabouts(0) == "still running in MPI_Recv()"
		})
		j.signalStint(syscall.SIGTERM)
		j.wait()
		s.awaitTidy()
		s.open("out").barriers(3).halted(0, `(killed by SIG\w+|died) in MPI_Recv`).halted(1, "killed by SIG|died")
	})
}

func TestMPIProgramWithoutCalls(t *testing.T) {
	eachWay(t, func(s *site, command func(...string) []string) {
		s.run(command("early")...).expect(0)
		s.open("out").warns("no MPI call").warns("ended before it reached MPI_Init")
	})
}

func TestTheOtherMPIsLauncherIsNoticed(t *testing.T) {
	mpitest.Need(t, mpitest.OpenMPI.Tool("mpicc"), mpitest.MPICH.Tool("mpirun"))
	newSite(t).run(measured(mpitest.MPICH.Launch(2, ranks(t, mpitest.OpenMPI))...)...).expect(failure, "the launcher probably belongs to another MPI")
}

func TestJobNamesTheFolder(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		s := newSite(t)
		s.run(mpi.Launch(3, "stint", "run", ranks(t, mpi))...).expect(0, "stint report stint-job-")
		s.open("stint-job-*").complete().barriers(3).calls("2", "MPI_Barrier()", 3)
	})
}

func TestTwoJobsInAScript(t *testing.T) {
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		s := newSite(t)
		script := shell.Join(mpi.Launch(2, ranks(t, mpi), "", "4")) + "\n" + shell.Join(mpi.Launch(2, ranks(t, mpi), "", "6"))
		s.must(os.WriteFile(filepath.Join(s.dir, "job.sh"), []byte(script), 0o777))
		s.run(measured("./job.sh")...).expect(0, "the last of 2 jobs")
		s.open("out/*-????????.stint").complete().barriers(4)
		s.open("out/*.job2.stint").complete().barriers(6)
		s.run("stint", "report", "out").expect(1, `job2\.stint`)
	})
}

// Each task has local storage of its own, as on a node of its own, and the variables that srun would give it.
func TestMissingRanksAreNamed(t *testing.T) {
	s := newSite(t)
	for _, rank := range []int{1, 4, 0} {
		s.shell(fmt.Sprintf("STINT_LOCAL_DIR=$TMPDIR/%d SLURM_PROCID=%[1]d SLURM_GTIDS=%[1]d "+
			"SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=6 stint run gotimers", rank)).expect(0)
	}
	p := s.open("stint-job-77.0").calls("4", "step", 5).warns("nothing has come from ranks 2-3,5 of 6")
	if !p.Incomplete {
		t.Error("the run counts as complete")
	}
}

// A rank may end, and its node be tidied, before the next one there has started.
func TestRanksOneAfterAnother(t *testing.T) {
	s := newSite(t)
	s.shell(`for rank in 0 1 2; do
		SLURM_PROCID=$rank SLURM_GTIDS=0,1,2 SLURM_JOB_ID=77 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=3 stint run -o out gotimers
	done`).expect(0, "stint report out")
	s.open("out").complete().calls("", "step", 15)
}
