package report

import (
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// isMPI goes by the name too, since many formats have no groups.
func isMPI(region *trial.Region) bool { return inGroup(region, "MPI") || namedMPI(region) }

func namedMPI(region *trial.Region) bool {
	return strings.HasPrefix(region.Name, "MPI_") || strings.HasPrefix(region.Name, "PMPI_")
}

func inGroup(region *trial.Region, group string) bool {
	return slices.ContainsFunc(region.Groups, func(own string) bool { return strings.EqualFold(own, group) })
}

func regionLabel(region *trial.Region) label {
	l := label{name: region.Name}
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
