package cubemodel

import (
	"cmp"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// A Class says what a region is, in Score-P's words.
type Class struct {
	Paradigm, Role string
	// Function is the mangled name. For a library call that was recognised by its
	// name, it is the name as C spells it: MPI_Send for "PMPI_Send()" or "mpi_send_".
	Function string
}

// IsLibraryCall reports whether Function names a call of MPI or OpenSHMEM.
func (c Class) IsLibraryCall() bool {
	return c.Function != "" && (c.Paradigm == "mpi" || c.Paradigm == "shmem")
}

// ClassOf returns the words of a region's CUBE file, or else what its name suggests.
// Groups play no part, as Cube's formulas take a paradigm to mean a call of that library.
func ClassOf(region *trial.Region) Class {
	stated := Class{region.Attributes[classify.ParadigmAttribute], region.Attributes[classify.RoleAttribute], region.Attributes[Own+"mangled_name"]}
	if stated.Paradigm != "" && stated.Paradigm != "unknown" {
		return stated
	}
	if named := classify.ByName(region.Name); named.Paradigm != "" {
		return Class{string(named.Paradigm), string(named.Role), named.Call}
	}
	return Class{"unknown", cmp.Or(stated.Role, string(trial.RoleFunction)), stated.Function}
}
