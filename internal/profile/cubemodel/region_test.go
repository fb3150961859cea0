package cubemodel

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestClassOf(t *testing.T) {
	stated := func(paradigm, role string) map[string]string {
		return map[string]string{Own + "paradigm": paradigm, Own + "role": role}
	}
	for want, region := range map[Class]trial.Region{
		{"mpi", "barrier", "MPI_Barrier"}:    {Name: "MPI_Barrier()"},
		{"mpi", "one2all", "MPI_Bcast"}:      {Name: "mpi_bcast_", Attributes: stated("unknown", "unknown")},
		{"shmem", "function", "shmem_quiet"}: {Name: "shmem_quiet"},
		{"openmp", "wrapper", ""}:            {Name: "omp_set_lock"},
		{"unknown", "function", ""}:          {Name: "exchange", Groups: []string{"MPI"}},
		{"unknown", "loop", ""}:              {Name: "sweep", Attributes: stated("", "loop")},
		{"user", "loop", ""}:                 {Name: "MPI_Mine", Attributes: stated("user", "loop")},
	} {
		if got := ClassOf(&region); got != want {
			t.Errorf("%s is %q, want %q", region.Name, got, want)
		}
	}
}
