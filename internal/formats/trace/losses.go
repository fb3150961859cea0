package trace

import (
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// Losses returns what a file of events lacks of a trial, or only estimates. LaidOut tells whether a timeline stood in for a trace.
func Losses(t *trial.Trial, metrics []*trial.Metric, laidOut bool) (losses []string) {
	sampled := false
	for id := range trial.ID(t.Len(trial.Flat)) {
		sampled = sampled || classify.IsSampled(t.Region(id))
	}
	switch {
	case laidOut:
		losses = append(losses, "the timeline's bins are laid out as calls: their times are right, but their order within a bin and their number are not known")
	case sampled:
		losses = append(losses, "the begin and end of a sampled function are estimates")
	}
	if slices.ContainsFunc(metrics, func(m *trial.Metric) bool { return m != t.TimeMetric() }) {
		losses = append(losses, "all metrics but the time are left out")
	}
	if t.Len(trial.User) > 0 {
		losses = append(losses, "user events are left out")
	}
	return losses
}
