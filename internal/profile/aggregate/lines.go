package aggregate

import "github.com/stint/stint/trial"

// Lines returns the sum or the mean, over the set, of the seconds at each source line.
// It reports false for a part of a trial that has its lines only as sums over all threads.
func (s *Set) Lines(lines *trial.Lines, mode Mode) (trial.Row, bool) {
	if lines.Summed != nil && (!s.isAll() || len(lines.Summed.IDs) == 0) {
		return trial.Row{}, false
	}
	if lines.Summed == nil && len(s.threads) == 1 {
		return lines.Seconds.Row(s.threads[0]), true
	}
	sums := make([]float64, len(lines.All()))
	add := func(row trial.Row) {
		for i, id := range row.IDs {
			sums[id] += row.Values[i]
		}
	}
	if lines.Summed != nil {
		add(*lines.Summed)
	}
	for _, th := range s.threads {
		add(lines.Seconds.Row(th))
	}
	var row trial.Row
	for id, seconds := range sums {
		if mode == Mean {
			seconds /= float64(len(s.threads))
		}
		if seconds != 0 {
			row.IDs, row.Values = append(row.IDs, trial.ID(id)), append(row.Values, seconds)
		}
	}
	return row, true
}
