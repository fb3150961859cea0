package breakdown

// A Spread is how a region's attributed time differs between threads.
type Spread struct {
	Sum, Min, Max float64 // over those that have any
	Count         int
	Top           *Thread
}

// Add takes in one thread's value.
func (s *Spread) Add(a *Thread, value float64) {
	if s.Count == 0 || value < s.Min {
		s.Min = value
	}
	if value > s.Max {
		s.Max, s.Top = value, a
	}
	s.Sum, s.Count = s.Sum+value, s.Count+1
}

// Spreads returns each region's spread over some threads.
func (b *Breakdown) Spreads(threads []*Thread) []Spread {
	spreads := make([]Spread, len(b.Classes))
	for _, a := range threads {
		attributed := b.Attributed(a)
		for i, id := range attributed.IDs {
			spreads[id].Add(a, attributed.Values[i])
		}
	}
	return spreads
}

// OverRanks is Spreads of the Ranks, made once.
func (b *Breakdown) OverRanks() []Spread {
	if b.spreads == nil {
		b.spreads = b.Spreads(b.Ranks)
	}
	return b.spreads
}
