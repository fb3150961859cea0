package counters

import (
	"errors"
	"math"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/testenv"
)

func need(t *testing.T, list string) []Counter {
	found, missing := Find(list)
	testenv.Require(t, errors.Join(missing...))
	return found
}

// A switch of threads would hide the fault, so it is tried many times.
func TestEventsOfTwoKindsCountFromTheStart(t *testing.T) {
	found := need(t, "page-faults,task-clock")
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

// A software event that is bound to a CPU is scheduled as a hardware event is that belongs to
// one kind of core: elsewhere it opens, and is enabled, but does not run. So in these tests
// page faults on two CPUs stand for two hardware events on two kinds of core.
type twoCores struct {
	*testing.T
	cpus []int
}

var hardware = []Counter{{"a", []term{{0, 0, 1}}}, {"b", []term{{0, 1, 1}}}}

// onTwoCores keeps the goroutine on its thread, which ends with the test.
func onTwoCores(t *testing.T) twoCores {
	need(t, "page-faults")
	runtime.LockOSThread()
	c := twoCores{T: t}
	var allowed unix.CPUSet
	c.must(unix.SchedGetaffinity(0, &allowed))
	for cpu := 0; len(c.cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			c.cpus = append(c.cpus, cpu)
		}
	}
	if len(c.cpus) < 2 {
		t.Skip("there is one CPU")
	}
	return c
}

func (c twoCores) must(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func (c twoCores) moveTo(core int) {
	var only unix.CPUSet
	only.Set(c.cpus[core])
	c.must(unix.SchedSetaffinity(0, &only))
}

func (c twoCores) open(coreTypes ...uint32) *meter {
	m, err := openMeterWith(hardware, coreTypes, func(e event, leader int) (int, error) {
		return term{kind: software, config: unix.PERF_COUNT_SW_PAGE_FAULTS}.openOn(c.cpus[e.pmu-1], leader)
	})
	c.must(err)
	c.Cleanup(m.close)
	return m
}

func (c twoCores) fault(pages int) {
	memory, err := unix.Mmap(-1, 0, pages*os.Getpagesize(), unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	c.must(err)
	_ = unix.Madvise(memory, unix.MADV_NOHUGEPAGE) // a kernel without huge pages refuses
	for page := range pages {
		memory[page*os.Getpagesize()] = 1
	}
	c.must(unix.Munmap(memory))
}

func TestTimeOnAnotherKindOfCoreIsNotExtrapolated(t *testing.T) {
	c := onTwoCores(t)
	c.moveTo(0)
	m, counts := c.open(4, 8), make([]float64, 2)
	m.read(counts)
	c.fault(2000)
	c.moveTo(1)
	c.fault(1000)
	for range 20_000 {
		unix.Getppid()
	}
	// The race detector's own memory faults a little.
	if m.read(counts); !(3000 <= counts[0] && counts[0] < 3600 && 3000 <= counts[1] && counts[1] < 3600) {
		t.Errorf("3000 faults are counted as %v", counts)
	}
}

func TestAGroupThatDoesNotRunIsSplit(t *testing.T) {
	c := onTwoCores(t)
	c.moveTo(0)
	if m := c.open(); len(m.groups) != 1 {
		t.Errorf("events that run together are in %d groups", len(m.groups))
	}
	c.moveTo(1)
	pin := Pin{meter: c.open(), counts: make([]float64, 2)}
	if len(pin.meter.groups) != 2 {
		t.Errorf("events that do not run together are in %d groups", len(pin.meter.groups))
	}
	for !pin.Starved(1) { // it takes 0.1 s of this thread's time
		if counts := pin.Read(); !math.IsNaN(counts[0]) || !math.IsNaN(counts[1]) {
			t.Fatalf("events that never ran counted %v", counts)
		}
	}
	c.moveTo(0)
	pin.Read()
	c.fault(1000)
	if counts := pin.Read(); !(1000 <= counts[1] && counts[1] < 1200) || pin.Starved(1) {
		t.Errorf("1000 faults are counted as %v", counts)
	}
}
