package toolchain_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

var newest = []mpitest.MPI{mpitest.OpenMPI5, mpitest.MPICH5}

// Of the two, only MPICH has large counts.
func TestLargeCountCallsCountAsTheirTwins(t *testing.T) {
	calls, _ := table(t, "mpi")
	var twins strings.Builder
	for _, call := range calls.Calls {
		if call.Name != call.Timer {
			fmt.Fprintln(&twins, "#define", call.Timer, call.Name)
		}
	}
	large := fmt.Sprintf("-DLARGE=%q", sourceFile(t, "large.h", twins.String()))
	for name, ranks := range map[string]int{"point_to_point": 2, "collectives": 3, "one_sided": 2, "io": 2, "mpi4": 2} {
		t.Run(name, func(t *testing.T) {
			program := mpitest.MPICH5.Compile(t, "testdata/"+name+".c", large, "-DPERSISTENT", "-Werror=incompatible-pointer-types")
			measure(t, mpitest.MPICH5.Launch(ranks, program)...).checkExpected(t, ranks)
		})
	}
}

func TestMPI4CallsAndBytesAreExact(t *testing.T) {
	mpitest.EachOf(t, newest, func(t *testing.T, mpi mpitest.MPI) {
		for name, ranks := range map[string]int{"collectives": 3, "mpi4": 2} {
			t.Run(name, func(t *testing.T) {
				j := measure(t, mpi.Launch(ranks, mpi.Compile(t, "testdata/"+name+".c", "-DPERSISTENT"))...)
				if j.checkExpected(t, ranks); (len(j.Warnings) > 0) != (name == "mpi4" && mpi.Name == mpitest.MPICH5.Name) {
					t.Errorf("only MPICH's exchanges call for a warning: %q", j.Warnings)
				}
			})
		}
	})
}

func TestTheStandardABIIsMeasured(t *testing.T) {
	t.Setenv("MPICH_CC", "cc")
	libraries := filepath.Join(mpitest.MPICH5.Tool("mpicc"), "../../lib")
	program := mpitest.Compile(t, mpitest.MPICH5.Tool("mpicc_abi"), "testdata/mpi4.c", "-Wl,-rpath,"+libraries)
	measure(t, mpitest.MPICH5.Launch(2, program)...).checkExpected(t, 2)
}

// Debian's gfortran cannot read the modules of conda-forge's MPICH, so Debian's MPICH stands in for mpi_f08.
// Open MPI's module declares the partitioned calls without their info.
func TestMPI4InFortran(t *testing.T) {
	for _, c := range []struct {
		mpi   mpitest.MPI
		flags string
	}{
		{mpitest.OpenMPI5, "-DMPIF_H -DEXCHANGE_HAS_STATUS"}, {mpitest.OpenMPI5, "-DUSE_MPI_F08 -DEXCHANGE_HAS_STATUS"},
		{mpitest.MPICH5, "-DMPIF_H -DPARTITIONED"}, {mpitest.MPICH, "-DUSE_MPI_F08 -DLARGE -DPARTITIONED"},
	} {
		t.Run(c.mpi.Name+c.flags, func(t *testing.T) {
			program := c.mpi.Compile(t, "testdata/mpi4.F90", strings.Fields(c.flags+" -ffree-line-length-none -fallow-argument-mismatch")...)
			measure(t, c.mpi.Launch(2, program)...).checkExpected(t, 2)
		})
	}
}

func TestMPI4Py(t *testing.T) {
	script, err := filepath.Abs("testdata/loop.py")
	if err != nil {
		t.Fatal(err)
	}
	mpitest.EachOf(t, newest, func(t *testing.T, mpi mpitest.MPI) {
		imported := measure(t, mpi.Launch(1, mpi.Tool("python"), "-c", "from mpi4py import MPI")...).rows(0, trial.Flat)
		if imported["MPI_Init_thread()"].count != 1 || imported["MPI_Finalize()"].count != 1 {
			t.Errorf("the import alone made the calls %v", imported)
		}
		j := measure(t, mpi.Launch(2, mpi.Tool("python"), script)...)
		for rank := range 2 {
			checkTallies(t, rank, j.rows(rank, trial.Flat), tallies{
				"MPI_Init_thread()": {count: 1}, "MPI_Finalize()": {count: 1},
				"MPI_Irecv()": {count: 50}, "MPI_Send()": {50, 50000, 0}, "MPI_Wait()": {50, 0, 50000}, "MPI_Allreduce()": {50, 50000, 50000},
			})
		}
		checkContains(t, stint(t, j.dir, "report", "--view", "peers", "run").stdout, "48.8 KiB")
	})
}
