package counters

import "math"

// A group is perf events that run together and are read in one call.
type group struct {
	leader    int
	now, last []uint64 // as the kernel gives them
}

// A reading has the number of events, two times, and then the events.
const enabled, running, firstEvent = 1, 2, 3

// A member is an event's place in a group's readings.
type member struct {
	*group
	index int
}

func (g *group) join() member {
	index := max(len(g.now), firstEvent)
	g.now, g.last = make([]uint64, index+1), make([]uint64, index+1)
	return member{g, index}
}

func (g *group) increase(index int) uint64 { return g.now[index] - g.last[index] }

// A tally is one term of a counter, with its copy for each kind of core.
type tally struct {
	counter int
	weight  uint64
	copies  []member
}

// estimate returns what was counted between the last two readings, or NaN before the first turn.
//
// The kernel's time_enabled goes on while the thread is on another kind of core, where another
// copy counts. So only the time in which no copy ran is unseen, and for that the event is
// taken to have gone on at its mean rate.
func (t tally) estimate() float64 {
	var count, ran, newCount, newRan uint64
	passed := uint64(math.MaxUint64)
	for _, c := range t.copies {
		count, ran = count+c.now[c.index], ran+c.now[running]
		newCount, newRan = newCount+c.increase(c.index), newRan+c.increase(running)
		passed = min(passed, c.increase(enabled))
	}
	if ran == 0 {
		return math.NaN()
	}
	unseen := float64(passed - min(passed, newRan))
	return float64(t.weight) * (float64(newCount) + unseen*float64(count)/float64(ran))
}

// starved reports whether the term has waited for its first turn so long that none will come.
func (t tally) starved() bool {
	const longestWait = 100e6 // nanoseconds; groups take turns every few milliseconds
	return math.IsNaN(t.estimate()) && t.copies[0].now[enabled] > longestWait
}
