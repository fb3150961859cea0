package classify

import "github.com/stint/stint/trial"

// OpenMPGroup has the regions that stint makes for OpenMP.
const OpenMPGroup = "OPENMP"

// Some of those regions.
const (
	OpenMPParallel    = "OpenMP parallel" // it shows only where the function that opened the region is not known
	OpenMPLastBarrier = "OpenMP implicit barrier"
	OpenMPIdle        = "OpenMP idle"    // a worker's time between regions
	OpenMPRuntime     = "OpenMP runtime" // samples in the runtime's own code
)

// The roles of those in which a thread does no work, besides [trial.RoleBarrier] and [trial.RoleAtomic].
const (
	RoleImplicitBarrier trial.Role = "implicit barrier"
	RoleTaskwait        trial.Role = "taskwait"
	RoleCritical        trial.Role = "critical"
	RoleOrdered         trial.Role = "ordered"
	RoleLock            trial.Role = "lock"
	RoleIdle            trial.Role = "idle"
	RoleRuntime         trial.Role = "runtime"
)

var openMPWaits = map[string]trial.Role{
	OpenMPLastBarrier: RoleImplicitBarrier, "OpenMP barrier": trial.RoleBarrier, "OpenMP taskwait": RoleTaskwait,
	"OpenMP critical": RoleCritical, "OpenMP atomic": trial.RoleAtomic, "OpenMP ordered": RoleOrdered, "OpenMP lock": RoleLock,
	OpenMPIdle: RoleIdle, OpenMPRuntime: RoleRuntime,
}

// ownOpenMP knows stint's regions by name, since some formats keep nothing else.
func ownOpenMP(region *trial.Region) (trial.Class, bool) {
	if region.Name == OpenMPParallel {
		return trial.Class{Paradigm: trial.OpenMP, Activity: trial.Computing, Role: "parallel"}, true
	}
	role, known := openMPWaits[region.Name]
	return trial.Class{Paradigm: trial.OpenMP, Activity: trial.Waiting, Role: role, Sampled: IsSampled(region)}, known
}

// WaitsInOpenMP reports whether a thread does no work in a region of OpenMP's.
func WaitsInOpenMP(c trial.Class) bool {
	return c.Paradigm == trial.OpenMP && c.Activity == trial.Waiting
}

// AwaitsTeam reports whether a thread waits there for other threads to finish their work.
func AwaitsTeam(c trial.Class) bool {
	return WaitsInOpenMP(c) && (c.Role == trial.RoleBarrier || c.Role == RoleImplicitBarrier || c.Role == RoleTaskwait)
}

// AwaitsTurn reports whether a thread waits there for another to leave a section or to release a lock.
func AwaitsTurn(c trial.Class) bool {
	return WaitsInOpenMP(c) && (c.Role == RoleCritical || c.Role == RoleLock || c.Role == RoleOrdered || c.Role == trial.RoleAtomic)
}
