package tables

import "github.com/stint/stint/internal/profile/timeseries"

func (l *loaded) timeSeries(match Match) Rows {
	series, err := l.t.TimeSeries()
	if err != nil {
		return Failed(err)
	}
	return func(yield func(Row, error) bool) {
		start := timeseries.Start(series)
		wanted, oneRank := match[0].(int64) // the rank comes first
		for _, node := range series.Nodes {
			for _, track := range node.Tracks {
				if oneRank && int64(track.Rank) != wanted {
					continue
				}
				row := Row{int64(track.Rank), Clean(track.Kind), textOrNull(track.Name), nil, nil}
				for i, total := range track.Values {
					if !yield(append(row[:3], node.Times[i]-start, total), nil) {
						return
					}
				}
			}
		}
	}
}
