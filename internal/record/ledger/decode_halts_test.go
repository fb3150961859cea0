package ledger

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestAPollingThreadNeedsNoRecentSample(t *testing.T) {
	const longAgo = 1
	for polledLately, want := range map[bool]trial.State{true: trial.StatePolling, false: trial.StateUnknown} {
		w, _ := NewWriter("", 0) // plain memory does not fail
		if err := w.NameTimer(1, "MPI_Iprobe()", "MPI", false); err != nil {
			t.Fatal(err)
		}
		cells, root, err := w.allocate(3)
		if err != nil {
			t.Fatal(err)
		}
		poll := node{Kind: kindNode, ID: 1, Parent: root, Self: root + 1, Calls: 1, Started: longAgo}
		if polledLately {
			poll.Started = w.header.Started
		}
		*as[node](&cells[0]), *as[node](&cells[1]) = node{Kind: kindThread, Self: root, Calls: 1}, poll
		*as[threadState](&cells[2]) = threadState{Kind: kindThreadState, Thread: w.header.PID, Call: poll.Self, Calling: longAgo, Called: longAgo}
		run := trial.New()
		copyImage(w.segments...).AddTo(run, Placement{})
		if got := run.Threads()[0].Halt.State; got != want {
			t.Errorf("polled lately is %v: the state is %v, want %v", polledLately, got, want)
		}
	}
}
