package counters

import "math"

// A group is perf events that run together and are read in one call.
type group struct {
	leader    int
	members   []member
	now, last []uint64 // as the kernel gives them
}

type member struct {
	counter int
	weight  uint64
}

// A reading has the number of events, two times, and then the events.
const enabled, running, firstEvent = 1, 2, 3

func (g *group) join(counter int, weight uint64) {
	g.members = append(g.members, member{counter, weight})
	g.now, g.last = make([]uint64, firstEvent+len(g.members)), make([]uint64, firstEvent+len(g.members))
}

// advance adds what was counted between the last reading and the new one, and
// reports whether any time passed. While other groups had the processor's
// counters, each event is taken to have gone on at its mean rate. Before its
// group's first turn, its counter is unknown: NaN.
func (g *group) advance(counts []float64) bool {
	passed := g.now[enabled] - g.last[enabled]
	unseen := float64(max(int64(passed-(g.now[running]-g.last[running])), 0))
	for i, m := range g.members {
		count := float64(g.now[firstEvent+i] - g.last[firstEvent+i])
		if g.now[running] == 0 {
			count = math.NaN()
		} else if unseen > 0 {
			count += unseen * float64(g.now[firstEvent+i]) / float64(g.now[running])
		}
		counts[m.counter] += float64(m.weight) * count
	}
	copy(g.last, g.now)
	return passed > 0
}
