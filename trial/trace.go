package trial

// A Trace is every call of one thread, as the moments at which its call path changed.
type Trace struct {
	// From Times[i] on, the thread was in row Paths[i] of the view [Tree], or in none. Times are nanoseconds
	// since the run began, and never go back. Two calls in a row have a step to their caller between them,
	// which may take no time. One step may leave and enter several regions. The last step is to None.
	Times []int64
	Paths []ID

	Exchanges []Exchange // in the order of their steps
}

// An Exchange is a thread's part in a message or a collective. One that does not block is there twice.
// A probe is a receive that completes without a post, and has no Request.
type Exchange struct {
	Bytes        uint64
	Communicator uint64 // the same on all of its ranks
	Step         int32  // one during which the thread was in the call
	Peer         int32  // the other end or the root, as a rank of the whole run; negative if there is none
	Tag          int32
	// Request is the same where an exchange is posted and completed, and may then be used again. It is 0 in a blocking call.
	Request          uint32
	Kind             OperationKind
	Posts, Completes bool
}

// SetTraces gives the trial traces, as [Trial.SetTimelines] gives it timelines.
func (t *Trial) SetTraces(load func(*Thread) (*Trace, error)) (replaced func(*Thread) (*Trace, error)) {
	replaced, t.traces = t.traces, load
	return replaced
}

// HasTraces reports whether the trial was given traces, without loading any.
func (t *Trial) HasTraces() bool { return t.traces != nil }

// Trace returns a thread's trace for reading. It has no steps if the thread has none. The trial
// does not keep it, so a caller that takes one thread at a time needs the memory of only one.
func (t *Trial) Trace(th *Thread) (*Trace, error) { return loadFor(th, "trace", t.traces) }
