package breakdown

import (
	"strconv"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/wellknown"
)

// Overhead returns the seconds that measuring has cost a thread's process, by stint's estimate, or 0 if there is none.
func (b *Breakdown) Overhead(a *Thread) float64 {
	seconds, err := strconv.ParseFloat(wellknown.ProcessMetadata(b.Trial, a.Thread, wellknown.OverheadKey), 64)
	if err != nil || !counts(seconds) || b.Metric.Name != wellknown.TimeMetric {
		return 0
	}
	return min(seconds, a.Whole)
}

// Overheads returns those of the ranks.
func (b *Breakdown) Overheads() (s aggregate.Stats) {
	for _, a := range b.Ranks {
		s.Add(a.Thread, b.Overhead(a))
	}
	return s
}
