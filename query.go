package stint

import (
	"slices"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/trial"
)

// Snapshot returns the profile as if the program ended now. Running timers are
// counted up to now and left running.
func Snapshot() *trial.Trial { return snapshot(0) }

func snapshot(maxThreads int) *trial.Trial {
	p := self()
	chargeCaller()
	tidyEndedSlots()
	image, t := p.ledger.Image(), trial.New()
	process := image.Process()
	t.Name = process.Attributes[wellknown.ProgramKey]
	image.AddTo(t, ledger.Placement{Node: process.Node, MaxThreads: maxThreads})
	_ = t.Finish() // the ledger is this process's own, and so consistent
	return t
}

// TimerNames returns the names under which the process's timers are listed, sorted.
func TimerNames() []string {
	registry.mu.Lock()
	defer registry.mu.Unlock()
	var names []string
	for _, t := range registry.timers {
		if t != nil {
			names = append(names, t.listed())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// CounterNames returns the names of what each timer measures, in the order of [TimerData]'s values.
func CounterNames() []string {
	self()
	registry.mu.Lock()
	defer registry.mu.Unlock()
	names := []string{wellknown.TimeMetric}
	for _, counter := range registry.counters {
		names = append(names, counter.name)
	}
	return names
}

// TimerData is what one timer has measured so far, summed over all lanes and call paths.
type TimerData struct {
	Name                 string
	Calls, ChildCalls    int64
	Exclusive, Inclusive []float64 // one value a counter; times are in seconds
}

// Query returns the data of the timers listed under these names, in that order,
// or of all timers if no name is given. A name that has not run has 0 calls.
func Query(names ...string) []TimerData {
	if len(names) == 0 {
		names = TimerNames()
	}
	t, counters := snapshot(1), CounterNames()
	data := make([]TimerData, len(names))
	for i, name := range names {
		value := func(kind trial.Kind, counter string) float64 {
			region, ran := t.FindRegion(name)
			metric := t.Metric(counter)
			if !ran || metric == nil {
				return 0
			}
			column, err := t.Values(trial.Flat, kind, metric)
			if err != nil {
				return 0
			}
			total, _ := column.At(t.Threads()[0], region)
			return total
		}
		data[i] = TimerData{Name: name, Calls: int64(value(trial.Calls, wellknown.TimeMetric)), ChildCalls: int64(value(trial.Subroutines, wellknown.TimeMetric))}
		for _, counter := range counters {
			data[i].Exclusive = append(data[i].Exclusive, value(trial.Exclusive, counter))
			data[i].Inclusive = append(data[i].Inclusive, value(trial.Inclusive, counter))
		}
	}
	return data
}
