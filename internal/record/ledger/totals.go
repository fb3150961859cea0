package ledger

import (
	"fmt"
	"slices"
	"strings"
)

// A Total names something that only grows as a process runs, so that two readings give a rate.
type Total struct {
	Kind   TotalKind `json:"kind"`
	Name   string    `json:"name,omitempty"`
	Colour string    `json:"colour,omitempty"` // of a mark, as #rrggbb
}

// A TotalKind says what a Total adds up.
type TotalKind string

// The kinds of Total.
const (
	Lifetime       TotalKind = "time" // in seconds, as are the next four
	InMPI          TotalKind = "mpi"  // or in OpenSHMEM
	Busy           TotalKind = "busy" // CPU time, by the samples
	InMark         TotalKind = "mark"
	MachineSeconds TotalKind = "clock"
	BytesSent      TotalKind = "sent"
	Counted        TotalKind = "own" // by the program
	MachineCounted TotalKind = "machine"
	Triggers       TotalKind = "triggers"
	TriggeredSum   TotalKind = "sum"
)

// Totals adds up the process over its threads. It is far cheaper than AddTo.
func (im Image) Totals() map[Total]float64 {
	h, end := im.header(), im.lastAlive()
	mpiTimers, events, marks := map[uint32]bool{}, map[uint32]event{}, map[uint32]Total{}
	for head, fields := range im.texts(kindTimer, kindEvent, kindMarkName) {
		switch head.Kind {
		case kindTimer:
			mpiTimers[head.ID] = slices.ContainsFunc(strings.Split(fields[1], "|"), func(group string) bool { return group == "MPI" || group == "SHMEM" })
		case kindEvent:
			events[head.ID] = event{fields[0], CounterKind(head.Flags)}
		case kindMarkName:
			marks[head.ID] = markTotal(fields[0], head.Flags)
		}
	}
	seconds := func(n *node) float64 {
		span := n.Span
		if n.isOpen() {
			span += 2*end - 1
		}
		return float64(max(int64(span), 0)/2) * h.rate()
	}
	totals, withinMPI := map[Total]float64{}, make([]bool, len(im.cells))
	var busy, marked float64
	var measured bool
	for i := headerCells; i < len(im.cells); i++ {
		switch n := as[node](&im.cells[i]); n.Kind {
		case kindNode:
			nested := int(n.Parent) < i && withinMPI[n.Parent]
			if withinMPI[i], measured = nested || mpiTimers[n.ID], true; withinMPI[i] && !nested {
				totals[Total{Kind: InMPI}] += seconds(n)
			}
			if n.Sent > 0 {
				totals[Total{Kind: BytesSent}] += float64(n.Sent)
			}
		case kindSamples:
			if e, named := events[n.ID]; named {
				e.addTo(totals, as[samples](&im.cells[i]))
				measured = true
			}
		case kindMark:
			if mark, named := marks[uint32(i)]; named {
				totals[mark], marked, measured = totals[mark]+seconds(n), marked+seconds(n), true
			}
		case kindSampledThread, kindFrame:
			busy += float64(as[frame](&im.cells[i]).CPU) * 1e-9
		}
	}
	if busy > 0 {
		totals[Total{Kind: Busy}] = busy
	}
	if measured { // a stand-in, or a helper that was only sampled, would dilute the shares
		life := float64(end-h.Started) * h.rate()
		totals[Total{Kind: Lifetime}] = life
		totals[Total{Kind: InMark, Name: DefaultMark}] += max(life-marked, 0)
	}
	return totals
}

func markTotal(label string, colour uint32) Total {
	mark := Total{Kind: InMark, Name: label}
	if colour&ColourGiven != 0 {
		mark.Colour = fmt.Sprintf("#%06x", colour&(ColourGiven-1))
	}
	if label == "" {
		if mark.Name = mark.Colour; mark.Name == "" {
			mark.Name = DefaultMark
		}
	}
	return mark
}

func (e event) addTo(totals map[Total]float64, s *samples) {
	switch e.kind {
	case OwnCount:
		totals[Total{Kind: Counted, Name: e.name}] += s.Sum
	case MachineCount:
		totals[Total{Kind: MachineCounted, Name: e.name}] += s.Sum
	case MachineTime:
		totals[Total{Kind: MachineSeconds, Name: e.name}] += s.Sum / 1e9
	default:
		totals[Total{Kind: Triggers, Name: e.name}] += float64(s.Count)
		totals[Total{Kind: TriggeredSum, Name: e.name}] += s.Sum
	}
}
