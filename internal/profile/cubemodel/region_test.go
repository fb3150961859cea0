package cubemodel

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestClassOf(t *testing.T) {
	for name, want := range map[string]Class{
		"MPI_Barrier()":                   {"mpi", "barrier", "MPI_Barrier"},
		"PMPI_Iallreduce":                 {"mpi", "all2all", "MPI_Iallreduce"},
		"mpi_bcast_f08ts_":                {"mpi", "one2all", "MPI_Bcast"},
		"MPI_Send_c":                      {"mpi", "point2point", "MPI_Send"},
		"MPI_File_write_at_all":           {"mpi", "file io", "MPI_File_write_at_all"},
		"mpi_setup_":                      {"unknown", "function", ""},
		"shmem_long_put_nbi":              {"shmem", "rma", "shmem_long_put_nbi"},
		"pshmem_barrier_all":              {"shmem", "barrier", "shmem_barrier_all"},
		"!$omp implicit barrier @a.f90:3": {"openmp", "implicit barrier", ""},
		"!$omp parallel @barrier.c:1":     {"openmp", "parallel", ""},
		"GOMP_critical_start":             {"openmp", "critical", ""},
		"omp_set_lock":                    {"openmp", "wrapper", ""},
		"compute":                         {"unknown", "function", ""},
	} {
		if got := ClassOf(&trial.Region{Name: name}); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	stated := &trial.Region{Name: "MPI_Mine", Attributes: map[string]string{Own + "paradigm": "user", Own + "role": "loop"}}
	if got := ClassOf(stated); got != (Class{"user", "loop", ""}) {
		t.Errorf("what the source states is overruled: %q", got)
	}
}
