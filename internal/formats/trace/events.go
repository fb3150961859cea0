// Package trace is what the readers of traces share. A reader decodes each thread's
// events and gives them to a [Handler]. A [Fold] is the handler that adds them up by
// call path, and a [Profile] makes a trial of the folds. When a thread's [trial.Trace]
// is needed, the reader gives its events to a [Recorder].
package trace

// A Region is a number that [Profile.Define] has given out.
type Region int32

// Innermost is the region of a leave event that does not say what it leaves.
const Innermost Region = -1

// NoPeer is the peer of a collective operation, or of a message whose other end is unknown.
const NoPeer = -1

// A MessageKind says which way data moves, as seen from the thread.
type MessageKind uint8

// The kinds of message.
const (
	Send MessageKind = iota // also a one-sided put
	Receive
	Get // a one-sided get, of which the peer records nothing
	CollectiveSend
	CollectiveReceive
)

// A Message is data that a thread sends or receives.
type Message struct {
	Kind  MessageKind
	Peer  int // a rank of the whole run, not of a communicator
	Bytes uint64
}

// A Handler takes the events of one thread, in their order. Times are in the ticks of the trace's clock.
type Handler interface {
	// Enter may be earlier than the last Leave, where two calls overlap and neither holds the other.
	Enter(time int64, region Region) error
	Leave(time int64, region Region)
	Message(time int64, message Message)
	// Count tells how much a counter of [Profile.DefineCounter] has grown since its last reading.
	Count(time int64, counter int, increase float64)
	// Sample gives a value to a user event.
	Sample(time int64, event string, value float64)
	// Alive tells that the thread existed at this time, which may be outside all of its calls.
	Alive(time int64)
}
