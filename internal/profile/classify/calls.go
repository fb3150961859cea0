package classify

import (
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// Library names what the MPI regions among some classes belong to.
func Library(classes []trial.Class) string {
	calls := func(mpi bool) bool {
		return slices.ContainsFunc(classes, func(c trial.Class) bool { return c.Call != "" && strings.HasPrefix(c.Call, "MPI_") == mpi })
	}
	switch {
	case !calls(false):
		return "MPI"
	case calls(true):
		return "MPI and OpenSHMEM"
	}
	return "OpenSHMEM"
}

// Polls reports whether a call asks for a message or a request and returns at once.
func Polls(c trial.Class) bool {
	return strings.HasPrefix(c.Call, "MPI_Test") || strings.HasPrefix(c.Call, "MPI_Request_get_status") ||
		c.Call == "MPI_Iprobe" || c.Call == "MPI_Improbe" || c.Call == "MPI_Parrived"
}

// Initializes reports whether a call starts MPI.
func Initializes(c trial.Class) bool {
	return strings.HasPrefix(c.Call, "MPI_Init") || c.Call == "MPI_Session_init"
}

// Sends reports whether a call sends data.
func Sends(c trial.Class) bool {
	if strings.HasSuffix(c.Call, "_init") { // MPI_Start sends for it
		return false
	}
	if c.Role == trial.RolePointToPoint {
		return strings.Contains(strings.ToLower(c.Call), "send") || strings.HasPrefix(c.Call, "MPI_Start")
	}
	return c.Activity == trial.Communicating && c.Role != trial.RoleFunction && c.Role != trial.RoleAllocate
}
