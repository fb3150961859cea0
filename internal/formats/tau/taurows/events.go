package taurows

import (
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// An Event is what a thread has for one user event.
type Event struct {
	ID trial.ID
	trial.Samples
}

// EventID returns the user event with this name as TAU spells it.
func (b *Builder) EventID(name string) trial.ID { return b.Trial.AddUserEvent(normalise(name)) }

// SetEvents stores a thread's user events, which it reorders. Those of one name
// are merged. TAU also lists events that never fired, with meaningless extremes:
// they are left out.
func (b *Builder) SetEvents(th *trial.Thread, events []Event) {
	slices.SortStableFunc(events, func(x, y Event) int { return int(x.ID - y.ID) })
	merged := events[:0]
	for _, e := range events {
		switch last := len(merged) - 1; {
		case e.Count <= 0:
		case last >= 0 && merged[last].ID == e.ID:
			merged[last].Samples = merged[last].Merge(e.Samples)
		default:
			merged = append(merged, e)
		}
	}
	if len(merged) == 0 {
		return
	}
	b.setStatistic(th, trial.NumEvents, merged, func(e *Event) float64 { return e.Count })
	b.setStatistic(th, trial.Max, merged, func(e *Event) float64 { return e.Max })
	b.setStatistic(th, trial.Min, merged, func(e *Event) float64 { return e.Min })
	b.setStatistic(th, trial.Mean, merged, func(e *Event) float64 { return e.Mean })
	b.setStatistic(th, trial.SumSqr, merged, func(e *Event) float64 { return e.SumSqr })
}

func (b *Builder) setStatistic(th *trial.Thread, kind trial.Kind, events []Event, of func(*Event) float64) {
	row := trial.Row{IDs: make([]trial.ID, 0, len(events)), Values: make([]float64, 0, len(events))}
	for i := range events {
		if value := of(&events[i]); !math.IsNaN(value) && !math.IsInf(value, 0) {
			row.IDs, row.Values = append(row.IDs, events[i].ID), append(row.Values, value)
		}
	}
	b.Trial.Store(trial.User, kind, nil).SetRow(th, share(row, &b.eventIDs))
}
