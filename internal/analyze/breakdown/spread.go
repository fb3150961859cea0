package breakdown

import (
	"github.com/stint/stint/internal/profile/aggregate"
)

// Spreads returns how each region's attributed time differs between those of some threads that have any.
func (b *Breakdown) Spreads(threads []*Thread) []aggregate.Stats {
	spreads := make([]aggregate.Stats, len(b.Classes))
	for _, a := range threads {
		aggregate.AddRow(spreads, a.Thread, b.Attributed(a), len(b.Threads) == len(b.Ranks))
	}
	return spreads
}

// OverRanks is Spreads of the Ranks, made once.
func (b *Breakdown) OverRanks() []aggregate.Stats {
	if b.spreads == nil {
		b.spreads = b.Spreads(b.Ranks)
	}
	return b.spreads
}

// Slowest returns the thread that has the maximum of a spread that is not empty.
func (b *Breakdown) Slowest(s aggregate.Stats) *Thread { return b.find(&s.MaxThread.ID) }
