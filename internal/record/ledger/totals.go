package ledger

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/trial"
)

// AddTotals adds the process to a reading of its node's time series.
func (im Image) AddTotals(reading *timeseries.Reading) {
	h := im.header()
	for total, value := range im.Totals() {
		reading.Add(time.Unix(0, h.StartedUnix), max(int(h.Node), 0), total, value)
	}
}

// Totals adds up the process over its threads. It is far cheaper than AddTo.
func (im Image) Totals() map[timeseries.Total]float64 {
	im = im.indexed()
	h, end := im.header(), im.lastAlive()
	classes, events, marks := map[uint32]*trial.Class{}, map[uint32]event{}, map[uint32]timeseries.Total{}
	for head, fields := range im.texts(kindTimer, kindEvent, kindMarkName) {
		switch head.Kind {
		case kindTimer:
			if paradigm := classify.ParadigmOfGroups(strings.Split(fields[1], "|")); paradigm != "" {
				classes[head.ID] = &trial.Class{Paradigm: paradigm}
			}
		case kindEvent:
			events[head.ID] = event{fields[0], CounterKind(head.Flags)}
		case kindMarkName:
			marks[head.ID] = markTotal(fields[0], head.Flags)
		}
	}
	seconds := func(n *node) float64 { return float64(n.ticksUntil(end)) * h.rate() }
	totals, owners := map[timeseries.Total]float64{}, im.owners(classes)
	var busy, marked float64
	var measured bool
	for i := headerCells; i < len(im.cells); i++ {
		switch n := as[node](&im.cells[i]); n.Kind {
		case kindNode:
			if measured = true; classes[n.ID] != nil && int(owners[i]) == i {
				totals[timeseries.Total{Kind: timeseries.InMPI}] += seconds(n)
			}
			if n.Sent > 0 {
				totals[timeseries.Total{Kind: timeseries.BytesSent}] += float64(n.Sent)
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
		case kindCall:
			if polled := as[frame](&im.cells[i]).Ready; polled > 0 {
				totals[timeseries.Total{Kind: timeseries.InMPI}] += float64(polled) * 1e-9
			}
		case kindSampledThread, kindFrame, kindLeafEnd:
			busy += float64(as[frame](&im.cells[i]).CPU) * 1e-9
		}
	}
	if h.Resident > 0 && h.Ending == 0 && h.Witness == 0 {
		totals[timeseries.Total{Kind: timeseries.Resident}] = float64(h.Resident) * 1024
	}
	if busy > 0 {
		totals[timeseries.Total{Kind: timeseries.Busy}] = busy
	}
	if measured { // a stand-in, or a helper that was only sampled, would dilute the shares
		life := float64(end-h.Started) * h.rate()
		totals[timeseries.Total{Kind: timeseries.Lifetime}] = life
		totals[timeseries.Total{Kind: timeseries.InMark, Name: timeseries.DefaultMark}] += max(life-marked, 0)
	}
	return totals
}

// owners is [classify.Owners] for cells, given the classes of some timers.
func (im Image) owners(classes map[uint32]*trial.Class) []trial.ID {
	var none trial.Class
	return classify.OwnersIn(len(im.cells), func(i trial.ID) (trial.ID, *trial.Class) {
		n := as[node](&im.cells[i])
		if i < headerCells || n.Kind != kindNode || n.Parent >= uint32(i) {
			return trial.None, &none
		}
		return trial.ID(n.Parent), cmp.Or(classes[n.ID], &none)
	})
}

func markTotal(label string, colour uint32) timeseries.Total {
	mark := timeseries.Total{Kind: timeseries.InMark, Name: label}
	if colour&ColourGiven != 0 {
		mark.Colour = fmt.Sprintf("#%06x", colour&(ColourGiven-1))
	}
	if label == "" {
		if mark.Name = mark.Colour; mark.Name == "" {
			mark.Name = timeseries.DefaultMark
		}
	}
	return mark
}

func (e event) addTo(totals map[timeseries.Total]float64, s *samples) {
	switch e.kind {
	case OwnCount:
		totals[timeseries.Total{Kind: timeseries.Counted, Name: e.name}] += s.Sum
	case MachineCount:
		totals[timeseries.Total{Kind: timeseries.MachineCounted, Name: e.name}] += s.Sum
	case MachineTime:
		totals[timeseries.Total{Kind: timeseries.MachineSeconds, Name: e.name}] += s.Sum / 1e9
	default:
		totals[timeseries.Total{Kind: timeseries.Triggers, Name: e.name}] += float64(s.Count)
		totals[timeseries.Total{Kind: timeseries.TriggeredSum, Name: e.name}] += s.Sum
	}
}
