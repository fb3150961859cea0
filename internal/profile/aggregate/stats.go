package aggregate

import (
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// Stats say how the threads' own values differ in one row. For the value of the
// threads together, which for a formula is not their sum, see [Set.Combine].
type Stats struct {
	Sum, Min, Max float64
	MaxThread     *trial.Thread // the first with the Max; nil if that is the 0 of a thread that lacks the row
	Present       int           // the threads that have a value

	inactive int32 // those among them whose value is 0
	zeros    int32 // the threads that lack the row, and count as 0
	// Siblings are the active threads beyond the first of each rank. Counting them takes the
	// ranks of the first active thread, and of the last that may have a sibling.
	siblings, firstRank, lastRank int32
	ranks                         int32 // of the set, if one without an active thread counts as 0
}

// Active counts the threads whose value is not 0.
func (s *Stats) Active() int { return s.Present - int(s.inactive) }

// Add takes in one thread's value. Threads must come in order of id.
func (s *Stats) Add(th *trial.Thread, value float64) {
	if s.Present == 0 || value > s.Max {
		s.Max, s.MaxThread = value, th
	}
	if s.Present == 0 || value < s.Min {
		s.Min = value
	}
	switch rank := int32(th.ID.Node); {
	case value == 0:
		s.inactive++
	case s.Active() == 0:
		s.firstRank, s.lastRank = rank, rank
	default:
		s.follow(rank)
	}
	s.Sum += value
	s.Present++
}

// follow notes the rank of an active thread that is not the first.
func (s *Stats) follow(rank int32) {
	if rank == s.lastRank {
		s.siblings++
	}
	s.lastRank = rank
}

// merge takes in the values of later threads.
func (s *Stats) merge(later *Stats) {
	if later.Present == 0 {
		return
	}
	if s.Present == 0 || later.Max > s.Max {
		s.Max, s.MaxThread = later.Max, later.MaxThread
	}
	if s.Present == 0 || later.Min < s.Min {
		s.Min = later.Min
	}
	if later.Active() > 0 {
		if s.Active() == 0 {
			s.firstRank = later.firstRank
		} else {
			s.follow(later.firstRank)
		}
		s.siblings, s.lastRank = s.siblings+later.siblings, later.lastRank
	}
	s.Sum, s.Present, s.inactive = s.Sum+later.Sum, s.Present+later.Present, s.inactive+later.inactive
}

// Mean is that of the threads' own values.
func (s *Stats) Mean() float64 { return s.Sum / float64(s.Present+int(s.zeros)) }

// Peak returns the thread that has the Max, or nil if all threads are alike.
func (s *Stats) Peak() *trial.Thread {
	if s.Max > s.Min || s.Active() == 1 {
		return s.MaxThread
	}
	return nil
}

// Peers counts the threads that could have shared the row's work: the active ones, and one
// for each rank that has none.
func (s *Stats) Peers() int { return max(s.Active(), int(s.ranks+s.siblings)) }

// Imbalance is the Max over the mean of the Peers. It is NaN unless the values are amounts above 0.
func (s *Stats) Imbalance() float64 {
	if !(s.Min >= 0 && s.Sum > 0) {
		return math.NaN()
	}
	return s.Max / (s.Sum / float64(s.Peers()))
}

// Uneven reports whether a row with this share of the whole should be marked for its imbalance.
func (s *Stats) Uneven(share float64) bool { return share >= 0.01 && s.Imbalance() > 1.25 }

// countsAsZero is the rule for a thread that lacks a row.
func countsAsZero(column *trial.Column) bool { return column.Zeros || column.Aggregates == nil }

// Own returns what one thread counts as in a row that some thread has, and whether it counts.
func Own(column *trial.Column, th *trial.Thread, id trial.ID) (float64, bool) {
	value, ok := column.Row(th).At(id)
	return value, ok || countsAsZero(column)
}

// Stats returns those of each row of a view. Min and Max are NaN in a row that is absent on all threads.
func (s *Set) Stats(view trial.View, column *trial.Column) []Stats {
	all, ranks := slices.Clone(s.accumulate(view, column)), int32(s.Ranks())
	for id := range all {
		stats := &all[id]
		if stats.Present == 0 && !column.Zeros {
			stats.Min, stats.Max = math.NaN(), math.NaN()
			continue
		}
		if !countsAsZero(column) {
			continue
		}
		stats.zeros, stats.ranks = int32(len(s.threads)-stats.Present), ranks
		if stats.zeros > 0 && stats.Max < 0 {
			stats.Max, stats.MaxThread = 0, nil
		}
		if stats.zeros > 0 {
			stats.Min = min(stats.Min, 0)
		}
	}
	return all
}

// Deviations returns each row's sample standard deviation, which divides by n − 1, given the
// column's Stats. It takes a second pass, since the squares of the values would lose a small spread.
func (s *Set) Deviations(column *trial.Column, all []Stats) []float64 {
	means, squares := make([]float64, len(all)), make([]float64, len(all))
	for id := range all {
		means[id] = all[id].Mean()
		squares[id] = float64(all[id].zeros) * means[id] * means[id]
	}
	for _, row := range column.Rows(s.threads) {
		for i, id := range row.IDs {
			squares[id] += (row.Values[i] - means[id]) * (row.Values[i] - means[id])
		}
	}
	for id := range all {
		squares[id] = math.Sqrt(squares[id] / float64(max(all[id].Present+int(all[id].zeros)-1, 1)))
	}
	return squares
}

// accumulate returns the Stats of the values that are present. They must not be changed.
func (s *Set) accumulate(view trial.View, column *trial.Column) []Stats {
	if all := s.accumulated[column]; all != nil {
		return all
	}
	all := make([]Stats, s.t.Len(view))
	if s.index != nil {
		s.index.addSpans(all, column, s.spans)
	} else {
		addThreads(all, column, s.threads)
	}
	if s.accumulated == nil {
		s.accumulated = map[*trial.Column][]Stats{}
	}
	s.accumulated[column] = all
	return all
}

func addThreads(all []Stats, column *trial.Column, threads []*trial.Thread) {
	for i, row := range column.Rows(threads) {
		th := threads[i]
		alone := i > 0 && i+1 < len(threads) && threads[i-1].ID.Node != th.ID.Node && threads[i+1].ID.Node != th.ID.Node
		AddRow(all, th, row, alone)
	}
}

// AddRow is [Stats.Add] for each of a thread's values, by id. It is quicker if
// the thread is known to be alone in its rank, among those that are added.
func AddRow(all []Stats, th *trial.Thread, row trial.Row, alone bool) {
	rank, values := int32(th.ID.Node), row.Values[:len(row.IDs)]
	for i, id := range row.IDs {
		s, value := &all[id], values[i]
		if !(s.Min <= value && value <= s.Max && value != 0) {
			s.Add(th, value)
			continue
		}
		// Nearly every value is of this kind, and a call would double its cost.
		if s.Sum, s.Present = s.Sum+value, s.Present+1; !alone {
			s.follow(rank)
		}
	}
}
