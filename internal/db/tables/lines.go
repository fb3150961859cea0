package tables

import (
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// lines gives sums over all threads with no thread and no rank. The table is of seconds, so lines that count something else give no rows.
func (l *loaded) lines(match Match) Rows {
	lines, err := l.t.Lines()
	if err != nil {
		return Failed(err)
	}
	return func(yield func(Row, error) bool) {
		if wellknown.CountedLines(l.t) != "" {
			return
		}
		var row Row
		each := func(thread, rank any, seconds trial.Row) bool {
			for i, id := range seconds.IDs {
				line := lines.All()[id]
				var path any
				if line.Path != trial.None {
					path = l.namesOf(trial.Tree).name(line.Path)
				}
				row = append(row[:0], thread, rank, path, Clean(line.Function), Clean(line.File), int64(line.Number), seconds.Values[i])
				if !yield(row, nil) {
					return false
				}
			}
			return true
		}
		if lines.Summed != nil {
			each(nil, nil, *lines.Summed)
			return
		}
		for _, th := range l.matchingThreads(match) {
			if !each(th.ID.String(), int64(th.ID.Node), lines.Seconds.Row(th)) {
				return
			}
		}
	}
}
