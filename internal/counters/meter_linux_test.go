package counters

import (
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

// A switch of threads would hide the fault, so it is tried many times.
func TestEventsOfTwoKindsCountFromTheStart(t *testing.T) {
	found, missing := Find("page-faults,task-clock")
	if len(missing) > 0 && os.Getenv("CI") == "" {
		t.Skip(missing)
	} else if len(missing) > 0 {
		t.Fatal(missing)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	counts := make([]float64, len(found))
	for range 20 {
		m, err := openMeter(found)
		if err != nil {
			t.Fatal(err)
		}
		unix.Getppid()
		m.read(counts)
		if m.close(); counts[1] == 0 {
			t.Fatal("the thread ran for no time")
		}
	}
}
