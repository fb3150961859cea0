package trial

// An Operation is what a halted thread waited for in MPI. Its ranks are those of the
// trial, whatever the communicator.
type Operation struct {
	Kind         OperationKind
	Communicator *Communicator // of a send, a receive or a collective
	Peer, Tag    int           // of a send or a receive; either may be Any
	Number       int           // of a collective, among those on its communicator, from 1

	// Matched says that the peer has begun its half of a send or a receive.
	Matched bool
	// Stray is a send, from its Peer, that this receive does not match and that nothing else has received.
	Stray *Operation
}

// Any stands for MPI_ANY_SOURCE, for MPI_ANY_TAG, and for a tag or a root that is not known.
const Any = -1

// An OperationKind says whom an Operation waits for.
type OperationKind uint8

// The kinds of operation. Files keep their numbers, so a new one goes at the end.
const (
	OtherOperation OperationKind = iota // its partners are not known
	SendOperation
	ReceiveOperation // or a probe
	CollectiveOperation
	FinalizeOperation
)

// A Communicator is shared by all the operations on it.
type Communicator struct {
	Name  string
	Ranks []RankRange // in rising order
	// Collectives has the last few that each rank has entered, in order of Number.
	Collectives []Collective
}

// A Collective is one call that some ranks have made on a communicator.
// In a correct program, no two have the same Number.
type Collective struct {
	Number int
	Call   string // empty where unknown
	Root   int    // Any if it has none
	Ranks  []RankRange
	Stack  *Frame // on one of those ranks; may be nil
}
