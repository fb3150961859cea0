package remap

import (
	"maps"
	"slices"

	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/trial"
)

// assembleTimeSeries keeps the tracks of the chosen ranks. A thread stands for its rank, and a later part's
// rank replaces an earlier one's. Parts that ran at different times share no axis, so the last one's is kept.
func assembleTimeSeries(parts []*Part) (*trial.TimeSeries, error) {
	into, taken := &trial.TimeSeries{}, map[int]bool{}
	for _, p := range slices.Backward(parts) {
		from, err := p.TimeSeries()
		if err != nil {
			return nil, err
		}
		if len(into.Nodes) == 0 {
			into.Colours, into.NoMarks = from.Colours, from.NoMarks
		} else if !overlapInTime(from, into) {
			continue
		}
		chosen := map[int]bool{}
		for _, th := range p.Only {
			chosen[th.ID.Node] = true
		}
		var nodes []*trial.Readings
		for _, node := range from.Nodes {
			kept := *node
			kept.Tracks = slices.DeleteFunc(slices.Clone(node.Tracks), func(track trial.Track) bool {
				return taken[track.Rank] || !chosen[track.Rank] && !p.hasAllThreads()
			})
			if len(kept.Tracks) > 0 {
				nodes = append(nodes, &kept)
			}
		}
		into.Nodes, into.Warnings = append(nodes, into.Nodes...), slices.Concat(from.Warnings, into.Warnings)
		maps.Copy(taken, chosen)
	}
	return into, nil
}

func overlapInTime(a, b *trial.TimeSeries) bool {
	beginsBeforeEnd := func(a, b *trial.TimeSeries) bool {
		start := timeseries.Start(a)
		return slices.ContainsFunc(b.Nodes, func(node *trial.Readings) bool { return start < timeseries.End(node) })
	}
	return beginsBeforeEnd(a, b) && beginsBeforeEnd(b, a)
}
