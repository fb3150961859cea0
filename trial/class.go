package trial

// A Class says what a region is. The source that records a region sets what it
// knows, and opening a profile works out the rest from names and groups. In a
// trial that is built by hand it may stay empty: analyses then do the same.
type Class struct {
	Paradigm Paradigm
	Activity Activity // once this is set, the class is taken as it stands
	Role     Role
	// Call is the name of an MPI or OpenSHMEM call as C spells it: MPI_Send for
	// "PMPI_Send()" or "mpi_send_". It is empty for any other region.
	Call string
	// Sampled marks a frame of sampled stacks, whose values are estimates.
	Sampled bool
}

// IsMPI reports whether the region belongs to MPI or to OpenSHMEM, which analyses treat alike.
func (c Class) IsMPI() bool { return c.Paradigm == MPI || c.Paradigm == OpenSHMEM }

// A Paradigm is the programming model that a region belongs to, in Score-P's
// words. It is empty where that is not known.
type Paradigm string

// The paradigms that analyses know. A source may name others, such as "cuda".
const (
	MPI       Paradigm = "mpi"
	OpenSHMEM Paradigm = "shmem"
	OpenMP    Paradigm = "openmp"
)

// An Activity is what a thread does in a region.
type Activity uint8

// The activities. Files keep their numbers, so a new one goes at the end.
const (
	Unclassified Activity = iota
	Computing
	Communicating
	Waiting
	InputOutput
	Starting // or ending, as in MPI_Init and MPI_Finalize
)

// A Role is the part that a region plays within its paradigm, in Score-P's words.
type Role string

// The roles that analyses know. There are others, such as "loop" and "task".
const (
	RoleFunction     Role = "function" // no particular role
	RoleArtificial   Role = "artificial"
	RoleBarrier      Role = "barrier"
	RolePointToPoint Role = "point2point"
	RoleOneToAll     Role = "one2all"
	RoleAllToOne     Role = "all2one"
	RoleAllToAll     Role = "all2all"
	RoleRMA          Role = "rma"
	RoleAtomic       Role = "atomic"
	RoleAllocate     Role = "allocate"
)
