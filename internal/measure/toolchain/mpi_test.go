package toolchain_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

func TestMPICallsAndBytesAreExact(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		for name, ranks := range map[string]int{"point_to_point": 2, "collectives": 3, "one_sided": 2, "io": 2, "threads": 2} {
			t.Run(name, func(t *testing.T) {
				measure(t, mpi.Launch(ranks, mpi.Compile(t, "testdata/"+name+".c", "-pthread"))...).checkExpected(t, ranks)
			})
		}
	})
}

func TestFortranCallsAreSeenOnce(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		for _, binding := range []string{"MPIF_H", "USE_MPI", "USE_MPI_F08"} {
			t.Run(binding, func(t *testing.T) {
				program := mpi.Compile(t, "testdata/bindings.F90", "-D"+binding, "-ffree-line-length-none", "-fallow-argument-mismatch")
				measure(t, mpi.Launch(2, program)...).checkExpected(t, 2)
			})
		}
	})
}

// Nothing in the command tells which MPI this will be.
func TestMPIThatIsLoadedLaterIsMeasured(t *testing.T) {
	host := mpitest.Compile(t, "cc", "testdata/plugin_host.c", "-ldl")
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		j := measure(t, mpi.Launch(2, "env", host, mpi.Compile(t, "testdata/one_sided.c", "-shared", "-fPIC"))...)
		j.checkExpected(t, 2)
		checkContains(t, strings.ToLower(strings.ReplaceAll(j.Metadata["MPI Library"], " ", "")), mpi.Name)
		// Each rank puts 104 bytes into the other and 4 into itself, and gets 52 from the other and 24 from itself.
		checkContains(t, stint(t, j.dir, "report", "--view", "peers", "run").stdout, "from to 0 to 1 0 28 B 156 B 1 156 B 28 B")
	})
}

func TestAbortLeavesAProfile(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		j := attempt(t, mpi.Launch(2, mpi.Compile(t, "testdata/abort.c"))...)
		if j.err == nil || !j.Incomplete {
			t.Fatalf("the run ended with %v, and incomplete is %v", j.err, j.Incomplete)
		}
		checkTallies(t, 1, j.rows(1, trial.Flat), tallies{"MPI_Init()": {count: 1}, "MPI_Recv()": {1, 0, 8}, "MPI_Abort()": {count: 1}})
		checkContains(t, j.halt(t, 1), "called MPI_Abort with code 7")
		checkContains(t, j.halt(t, 0), "MPI_Sendrecv()")
	})
}

func (j job) halt(t *testing.T, rank int) string {
	t.Helper()
	halt := j.Thread(trial.ThreadID{Node: rank}).Halt
	switch {
	case halt == nil:
		return "finished"
	case halt.Path == trial.None:
		return halt.Reason
	}
	return halt.Reason + " in " + j.RowName(trial.Tree, halt.Path)
}

func TestStaticMPIIsExplained(t *testing.T) {
	// All that the program takes from the archive is there, but for the libraries behind it.
	program := mpitest.MPICH.Compile(t, "testdata/abort.c", "-l:libmpich.a", "-Wl,--unresolved-symbols=ignore-all", "-Wl,--strip-debug")
	checkContains(t, attempt(t, program).stderr, "MPI is linked statically into abort", "link it with the shared MPI library")
}

func TestSamplesGiveAwayMPIBehindAScript(t *testing.T) {
	j := measure(t, mpitest.MPICH.Launch(1, "env", mpitest.MPICH.Compile(t, "testdata/unseen.c"))...)
	checkContains(t, j.stderr, "uses MPI, but no MPI call was recorded: no process called MPI_ functions")
}

func TestTheOtherMPIsCompilerIsRefused(t *testing.T) {
	mpitest.Need(t, mpitest.OpenMPI.Tool("mpicc"))
	program := mpitest.MPICH.Compile(t, "testdata/one_sided.c")
	t.Setenv("STINT_CACHE", t.TempDir())
	t.Setenv("STINT_CFLAGS", "-O0")
	t.Setenv("STINT_MPICC", mpitest.OpenMPI.Tool("mpicc"))
	j := measure(t, mpitest.MPICH.Launch(2, program)...)
	checkContains(t, strings.Join(j.Warnings, "\n"), "STINT_MPICC does not fit", "the program uses libmpich.so")
}

func TestNamesakesAreLeftAlone(t *testing.T) {
	library := mpitest.Compile(t, "cc", "testdata/namesakes.c", "-DLIBRARY", "-shared", "-fPIC")
	j := measure(t, mpitest.Compile(t, "cc", "testdata/namesakes.c", library))
	if want := strings.Repeat("123456789 0.5 0.25 3\n", 2); j.stdout != want {
		t.Errorf("the program printed %q, want %q", j.stdout, want)
	}
	checkContains(t, j.stderr, "has no MPI library behind it")
}

func TestAMissingLibraryIsNamed(t *testing.T) {
	library := mpitest.Compile(t, "cc", "testdata/namesakes.c", "-DLIBRARY", "-shared", "-fPIC", "-Wl,-soname,libelsewhere.so")
	program := mpitest.Compile(t, "cc", "testdata/namesakes.c", library)
	checkContains(t, strings.Join(attempt(t, mpitest.MPICH.Launch(1, program)...).Warnings, "\n"), "namesakes cannot start", "libelsewhere.so")
	checkContains(t, stint(t, "", "config", "--build-for", program).stderr, "namesakes cannot start", "libelsewhere.so")
}

func TestNodesNeedNoCompilerAfterABuildAhead(t *testing.T) {
	program := mpitest.MPICH.Compile(t, "testdata/one_sided.c")
	checkContains(t, stint(t, "", "config", "--build-for", program).stderr, "ready for", "libmpich")

	// A cache with that build alone, as the shared one also has those of other tests' flags.
	built := strings.TrimPrefix(strings.Fields(stint(t, "", "config", "--libs").stdout)[0], "-L")
	cache := t.TempDir()
	link := filepath.Join(cache, strings.TrimPrefix(built, os.Getenv("STINT_CACHE")))
	if err := os.MkdirAll(filepath.Dir(link), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(built, link); err != nil {
		t.Fatal(err)
	}
	t.Setenv("STINT_CACHE", cache)
	t.Setenv("CC", "no-such-cc")
	t.Setenv("STINT_MPICC", "no-such-mpicc")
	measure(t, mpitest.MPICH.Launch(2, program)...).checkExpected(t, 2)
}
