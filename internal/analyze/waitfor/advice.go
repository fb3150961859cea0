package waitfor

import (
	"slices"

	"github.com/stint/stint/trial"
)

// cycleAdvice takes what follow has returned.
func cycleAdvice(steps []step) string {
	all := func(kind trial.OperationKind) bool {
		return !slices.ContainsFunc(steps, func(s step) bool { return s.op.Kind != kind })
	}
	switch last := steps[len(steps)-1]; {
	case last.next.status != waiting:
		return "Find out why " + name(last.next) + " did not make the matching call: look for an early return, or a loop count that differs."
	case all(trial.SendOperation):
		return "A send may block until its receive is posted. Post the receives first, or use MPI_Sendrecv."
	case all(trial.ReceiveOperation):
		return "Each waits to receive before it has sent. Start the sends first with MPI_Isend, or use MPI_Sendrecv."
	case all(trial.CollectiveOperation):
		return "Have the ranks enter these collectives in the same order."
	}
	return "Check that each of these calls has its counterpart, and that no rank skips one or comes to it too late."
}

func holdUpAdvice(h *trial.Halt) string {
	switch h.State {
	case trial.StateAwaitingThread:
		return "Find the thread that holds that lock, or that should end that wait."
	case trial.StateBlocked:
		return "Check what it sleeps or waits for there, such as input or a file."
	case trial.StateInCall, trial.StatePolling:
		return "Give the job more time, or see why that rank takes so long to come to the matching call."
	default:
		return "Check that the loop there can end. If it is only slow, give the job more time or that rank less work."
	}
}
