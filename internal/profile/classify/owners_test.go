package classify

import (
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func TestOwners(t *testing.T) {
	for path, want := range map[string]string{
		"solve/smooth":                  "solve/smooth",
		"solve/MPI_Recv/progress/poll":  "solve/MPI_Recv",
		"MPI_Allreduce/MPI_Send":        "MPI_Allreduce",
		"MPI_File_write/write":          "MPI_File_write",
		"H5Dwrite/compress":             "H5Dwrite",
		"H5Dwrite/MPI_File_write/write": "H5Dwrite/MPI_File_write",
		"!$omp barrier/task":            "!$omp barrier/task",
		"MPI_Wait/repeated/poll":        "MPI_Wait",
		"MPI_Repeated/poll":             "MPI_Repeated/poll",
	} {
		run := trialtest.Tree(t, nil)
		id := trialtest.Path(run, path)
		run.Region(run.AddRegion("repeated")).Repeats = true
		run.Region(run.AddRegion("MPI_Repeated")).Repeats = true
		if got := Owners(run, Regions(run))[id]; got != trialtest.Path(run, want) {
			t.Errorf("%s is attributed to %s, want %s", path, run.RowName(trial.Tree, got), want)
		}
	}
}
