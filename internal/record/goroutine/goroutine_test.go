package goroutine

import (
	"sync"
	"testing"

	"github.com/stint/stint/internal/testenv"
)

// A release of Go that moves the number would make every timer slow, and no other test would fail.
func TestTheNumberIsFoundWhereThereIsARecord(t *testing.T) {
	if found := Locate() != 0; found != (record() != nil) {
		t.Errorf("the number is found: %v", found)
	}
}

func TestGoroutinesAreToldApartUntilTheyEnd(t *testing.T) {
	Locate()
	ids, release := make([]ID, 200), make(chan struct{})
	var started sync.WaitGroup
	started.Add(len(ids))
	for i := range ids {
		go func() {
			ids[i] = Current()
			if probed, _ := Probe(); ids[i].Number != numberFromTrace() || ids[i].HasSuccessors() && probed != ids[i].Number {
				t.Errorf("goroutine %d is taken for %d, and by Probe for %d", numberFromTrace(), ids[i].Number, probed)
			}
			started.Done()
			<-release
		}()
	}
	started.Wait()
	slots := map[uint64]bool{}
	for _, id := range ids {
		if slots[id.Slot()] || id.Ended() {
			t.Errorf("the living goroutine %d shares a slot, or has ended", id.Number)
		}
		slots[id.Slot()] = true
	}
	close(release)
	for _, id := range ids {
		testenv.Await(t, "the goroutine has ended", func() bool { return id.Ended() || !id.HasSuccessors() })
	}
}
