package classify

// WaitGroup has the calls in which a thread waits outside MPI. Without one of the further
// groups, it waits for something outside its process, such as a pipe, a socket or a child.
const WaitGroup = "WAIT"

// The further groups of such a call.
const (
	SleepGroup  = "SLEEP"  // for time to pass
	LockGroup   = "LOCK"   // for a lock that another thread holds
	ThreadGroup = "THREAD" // for another thread to signal, arrive or end
)

// MayBeIdle reports whether a call in these groups can be where a thread waits to be given work.
func MayBeIdle(groups []string) bool {
	return inGroup(groups, WaitGroup) && !inGroup(groups, LockGroup)
}
