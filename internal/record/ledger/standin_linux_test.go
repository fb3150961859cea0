package ledger

import (
	"syscall"
	"testing"

	"github.com/stint/stint/trial"
)

func TestAKillIsForLackOfMemoryOnlyOnEvidence(t *testing.T) {
	for evidence, want := range map[bool]trial.Cause{true: {Kind: trial.OutOfMemory}, false: {Kind: trial.Signaled, Code: sigKILL}} {
		standIn, err := NewStandIn("", 0, 1)
		if err != nil {
			t.Fatal(err)
		}
		if evidence {
			standIn.OutOfMemory()
		}
		standIn.Reaped(syscall.WaitStatus(syscall.SIGKILL), Usage{})
		if got := copyImage(standIn.segments...).Process().Halt; got != want {
			t.Errorf("with evidence %t, the cause is %v", evidence, got)
		}
	}
}
