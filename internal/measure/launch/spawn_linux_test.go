package launch_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stint/stint/internal/base/shell"
	"github.com/stint/stint/internal/testenv/mpitest"
)

// spawning is for Open MPI, whose shared memory does not reach from one world to another.
func spawning(mpi mpitest.MPI, ranks int, command ...string) []string {
	words := mpi.Launch(ranks, command...)
	if i := slices.Index(words, "btl"); i >= 0 {
		words[i+1] += ",tcp"
		words = slices.Insert(words, i+2, "--mca", "btl_tcp_if_include", "lo")
	}
	return words
}

func (p profile) hasSpawnersRanks() {
	p.t.Helper()
	p.complete()
	for rank, barriers := range []float64{1, 1, 2, 2, 3, 4, 5} {
		p.calls(strconv.Itoa(rank), "MPI_Barrier()", barriers)
	}
	if p.Metadata["Ranks"] != "7" || len(p.Warnings) > 0 {
		p.t.Errorf("%s ranks, and the warnings %q", p.Metadata["Ranks"], p.Warnings)
	}
}

// Debian's MPICH cannot spawn.
func TestSpawnedRanksFollowTheirParents(t *testing.T) {
	t.Parallel()
	mpitest.EachOf(t, []mpitest.MPI{mpitest.OpenMPI, mpitest.MPICH5}, func(t *testing.T, mpi mpitest.MPI) {
		t.Parallel()
		program := mpi.Compile(t, "testdata/spawner.c")
		for name, command := range map[string][]string{
			"outside": measured(spawning(mpi, 2, program)...),
			"inside":  spawning(mpi, 2, measured(program)...),
		} {
			t.Run(name, func(t *testing.T) {
				s := newSite(t)
				s.run(command...).expect(0, ": 7 ranks")
				s.open("out").hasSpawnersRanks()
				s.run("stint", "report", "--view", "user", "out").expect(0).shows("sent to node 1", "sent to node 3", "sent to node 6")
			})
		}
		t.Run("twice in a script", func(t *testing.T) {
			s, job := newSite(t), shell.Join(spawning(mpi, 2, program))
			s.run(measured("sh", "-c", job+" && "+job)...).expect(0, "the last of 2 jobs")
			s.open("out/*-????????.stint").hasSpawnersRanks()
			s.open("out/*.job2.stint").hasSpawnersRanks()
		})
	})
}

func TestFortranSpawnsToo(t *testing.T) {
	s := newSite(t)
	program := mpitest.OpenMPI.Compile(t, "testdata/spawner.f90")
	s.run(measured(spawning(mpitest.OpenMPI, 1, program)...)...).expect(0).prints("two words\n")
	s.open("out").complete().calls("0", "MPI_Comm_spawn()", 1).calls("1", "MPI_Init()", 1)
}
