package report

import (
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// isMPI goes by the name too, since many formats have no groups. Reports treat OpenSHMEM as they do MPI.
func isMPI(region *trial.Region) bool {
	return inGroup(region, "MPI") || namedMPI(region) || isSHMEM(region)
}

// isSHMEM does not go by the name, as Linux's own functions start with shmem_ too.
func isSHMEM(region *trial.Region) bool { return inGroup(region, "SHMEM") }

// libraryName names what the regions that isMPI accepts belong to.
func libraryName(t *trial.Trial) string {
	var mpi, shmem bool
	for id := range trial.ID(t.Len(trial.Flat)) {
		mpi, shmem = mpi || namedMPI(t.Region(id)), shmem || isSHMEM(t.Region(id))
	}
	switch {
	case mpi && shmem:
		return "MPI and OpenSHMEM"
	case shmem:
		return "OpenSHMEM"
	}
	return "MPI"
}

func namedMPI(region *trial.Region) bool {
	return strings.HasPrefix(region.Name, "MPI_") || strings.HasPrefix(region.Name, "PMPI_")
}

func inGroup(region *trial.Region, group string) bool {
	return slices.ContainsFunc(region.Groups, func(own string) bool { return strings.EqualFold(own, group) })
}

func regionLabel(region *trial.Region) label {
	l := label{name: region.Name, mark: markOf(region)}
	switch {
	case region.Repeats:
		l.remark = "(also counted in another row)"
	case region.Phase && !region.Program:
		l.remark = "(phase)"
	case isMPI(region):
		l.style = cyan
	}
	return l
}
