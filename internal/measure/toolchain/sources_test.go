package toolchain_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/libstint"
	"github.com/stint/stint/trial"
)

func TestANewSourceIsOneFolder(t *testing.T) {
	tree := t.TempDir()
	sources := filepath.Join(tree, "sources")
	if err := errors.Join(os.CopyFS(tree, libstint.Source), os.RemoveAll(filepath.Join(sources, "files")), os.CopyFS(filepath.Join(sources, "writes"), os.DirFS("testdata/writes"))); err != nil {
		t.Fatal(err)
	}
	t.Setenv(otherSourceTree, tree)

	t.Run("it counts a call once, and passes on those that come before it starts", func(t *testing.T) {
		library := mpitest.Compile(t, "cc", "testdata/bytewise.c", "-shared", "-fPIC")
		j := measure(t, mpitest.Compile(t, "cc", "testdata/writer.c", "-O2", "-rdynamic", "-pthread", library, "-ldl"))
		checkContains(t, j.stdout, "searching early main worker")
		checkTallies(t, 0, j.rows(0, trial.Flat), tallies{"write()": {count: 3, sent: float64(len("main worker"))}})
	})
	t.Run("it is hidden inside MPI", func(t *testing.T) {
		mpi := mpitest.OpenMPI
		self, _ := os.Executable()
		j := alone(t, "run", mpi.Launch(1, self, "run", "-o", "run", "--", mpi.Compile(t, "testdata/writer_mpi.c", "-pthread"))...)
		checkContains(t, j.stdout, "before inside inherited after")
		checkTallies(t, 0, j.rows(0, trial.Flat), tallies{
			"write()":    {count: 2, sent: float64(len("before after"))},
			"MPI_Init()": {count: 1}, "MPI_Comm_dup()": {count: 1}, "MPI_Comm_free()": {count: 1}, "MPI_Finalize()": {count: 1},
		})
	})
}
