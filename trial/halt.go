package trial

import "strconv"

// A Halt says why a thread did not finish, and where it was last seen.
type Halt struct {
	Reason  string  // the cause in words, such as "killed by SIGKILL" or "still running"
	Path    ID      // the innermost open timer, or None
	Seconds float64 // how long that call had lasted

	Cause Cause // what analyses go by; Reason is only shown
	// Stack is the innermost frame of the thread's stack, where the source knows
	// more than the open timers. It is shown in place of Path.
	Stack *Frame

	State State // what the thread was doing there
	// Detail says more of a crash, such as "stack overflow" or "at address 0x0".
	Detail string
	// Seen is when the thread failed or was last seen, in seconds since 1970 by its node's clock. It is 0 where unknown.
	Seen float64
	// Pending has the operations that the thread waited for in MPI. It is empty where they are not known.
	Pending []Operation
	// Others are the threads of the same process that have no values, and so no Thread. Only a process's first thread has them.
	Others []*Halt
}

// A State is what a thread was doing when it was last seen.
type State uint8

// The states. Files keep their numbers, so a new one goes at the end.
const (
	StateUnknown        State = iota // a Stack is then that of an earlier sample
	StateComputing                   // the Stack is that of its latest sample
	StateInCall                      // it was inside MPI or OpenSHMEM
	StatePolling                     // for Seconds, it has done little but ask MPI for a message
	StateBlocked                     // for Seconds, it has been in a system call such as a read or a sleep
	StateAwaitingThread              // the same, in a wait that only another thread can end
	StateFailed                      // it crashed there, or ended its process
)

// A Frame is one call on a stack.
type Frame struct {
	Function string
	File     string
	Line     int    // 0 where unknown
	Caller   *Frame // nil in the outermost frame
	// Library marks a function of MPI, the C library or a language's runtime. What it calls within those is left out.
	Library bool
}

// A Cause is why a thread did not finish. The zero value is no known cause.
type Cause struct {
	Kind CauseKind
	Code int // the signal, by Linux's numbers, or the exit code, where the kind has one
}

// A CauseKind is one of the ways in which a thread does not finish.
type CauseKind uint8

// The kinds of cause. Files keep their numbers, so a new one goes at the end.
const (
	NoCause         CauseKind = iota
	Running                   // the process is alive now
	Outlived                  // it was alive when the measured command ended
	Checkpointed              // it was alive at its node's last checkpoint, and no more is known
	Signaled                  // the signal in Code ended it
	Exited                    // it exited with the status in Code or, if that is 0, without MPI_Finalize
	Aborted                   // it called MPI_Abort with Code
	GlobalExit                // it called shmem_global_exit with Code
	Died                      // it is gone, and nobody saw how
	CollectorKilled           // the `stint run` that watched it was killed
	OutOfMemory               // the kernel killed it for lack of memory
)

// String returns the cause as a Halt's Reason.
func (c Cause) String() string {
	code := strconv.Itoa(c.Code)
	switch c.Kind {
	case Running:
		return "still running"
	case Outlived:
		return "still running when the command ended"
	case Checkpointed:
		return "running at the last checkpoint"
	case Signaled:
		return "killed by " + signalName(c.Code)
	case Exited:
		if c.Code == 0 {
			return "exited without MPI_Finalize"
		}
		return "exited with status " + code
	case Aborted:
		return "called MPI_Abort with code " + code
	case GlobalExit:
		return "called shmem_global_exit with status " + code
	case Died:
		return "died"
	case CollectorKilled:
		return "its stint run was killed"
	case OutOfMemory:
		return "killed for lack of memory"
	}
	return ""
}

func signalName(signal int) string {
	names := [...]string{
		1: "HUP", "INT", "QUIT", "ILL", "TRAP", "ABRT", "BUS", "FPE", "KILL", "USR1", "SEGV", "USR2", "PIPE", "ALRM", "TERM",
		24: "XCPU", "XFSZ", "VTALRM", "PROF", 31: "SYS",
	}
	if signal > 0 && signal < len(names) && names[signal] != "" {
		return "SIG" + names[signal]
	}
	return "signal " + strconv.Itoa(signal)
}

// An Absence is a part of a run of which the trial has nothing, or only a checkpoint.
type Absence struct {
	Ranks []RankRange
	// Host is the node that is still at work or was lost. It is empty for ranks
	// from which nothing has come.
	Host    string
	Seconds float64 // how far into the run that node's last checkpoint was written
	Reason  string  // all of this in words
}

// A RankRange is the ranks from First to Last, both included.
type RankRange struct{ First, Last int }
