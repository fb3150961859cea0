package breakdown

import (
	"strconv"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// loadWaits finds the columns of a replay, if the trial has had one and the breakdown is of its time.
func (b *Breakdown) loadWaits() error {
	if b.Trial.Metadata[wellknown.TransferEfficiencyKey] == "" || b.view != trial.Tree || b.Metric.Name != wellknown.TimeMetric {
		return nil
	}
	for _, name := range wellknown.WaitMetrics {
		if metric := b.Trial.Metric(name); metric != nil {
			column, err := b.Trial.Values(trial.Tree, trial.Exclusive, metric)
			if err != nil {
				return err
			}
			b.waits = append(b.waits, column)
		}
	}
	return nil
}

// Replayed reports whether the run's messages were replayed, which tells waiting from transfer.
func (b *Breakdown) Replayed() bool { return len(b.waits) > 0 }

// waited returns the part of a call path's time that was spent waiting, and whether that is known.
func (b *Breakdown) waited(th *trial.Thread, path trial.ID) (seconds float64, known bool) {
	for _, column := range b.waits {
		if value, ok := column.Row(th).At(path); ok && (counts(value) || value == 0) {
			seconds, known = seconds+value, true
		}
	}
	return seconds, known
}

// idealRuntime returns how long the run would take on a network that takes no time, or 0 if that is not known.
func (b *Breakdown) idealRuntime(times Times) float64 {
	efficiency, err := strconv.ParseFloat(b.Trial.Metadata[wellknown.TransferEfficiencyKey], 64)
	if err != nil || !b.Replayed() || !(efficiency >= 0) {
		return 0
	}
	// The replay takes the calls that it does not follow for work.
	var inMPI, unfollowed, transfer float64
	for _, a := range b.Ranks {
		inMPI, unfollowed, transfer = inMPI+a.InMPI, unfollowed+a.InMPI-a.replayed, transfer+a.transfer
	}
	if unfollowed > max(0.2*inMPI, 0.02*times.Runtime*float64(len(b.Ranks))) {
		return 0
	}
	// A window that is shorter than a step sees ranks work in turn that would overlap on an ideal network.
	// So no less is put down to transfer than a rank spent on it.
	ideal := min(min(efficiency, 1)*times.Runtime, times.Runtime-transfer/float64(len(b.Ranks)))
	if ideal < times.MaxOutside+0.01*times.Runtime { // less than that is the replay's noise
		return times.MaxOutside
	}
	return ideal
}

// SpreadsOf is [Breakdown.OverRanks] for another metric, or nil if the trial lacks it.
func (b *Breakdown) SpreadsOf(metric string) ([]aggregate.Stats, error) {
	if b.Trial.Metric(metric) == nil || b.view != trial.Tree {
		return nil, nil
	}
	column, err := b.Trial.Values(trial.Tree, trial.Exclusive, b.Trial.Metric(metric))
	if err != nil {
		return nil, err
	}
	other := *b
	other.exclusive = column
	return other.Spreads(b.Ranks), nil
}
