package report

import (
	"cmp"
	"math"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

var absent = math.NaN()

// A scope is the threads that one table covers.
type scope struct {
	only []*trial.Thread // nil for all
	mode aggregate.Mode  // Each for a single thread
}

func alone(th *trial.Thread) scope { return scope{[]*trial.Thread{th}, aggregate.Each} }

func (r *report) scopes(usual aggregate.Mode) []scope {
	threads, mode := r.Only, r.Threads
	if len(threads) == 0 {
		threads, mode = r.t.Threads(), cmp.Or(mode, usual)
	}
	if len(threads) > 1 && (mode == aggregate.Sum || mode == aggregate.Mean) {
		return []scope{{r.Only, mode}}
	}
	scopes := make([]scope, len(threads))
	for i, th := range threads {
		scopes[i] = alone(th)
	}
	return scopes
}

// in returns the scope's threads in the reported trial, or in one made from it.
func (s scope) in(t *trial.Trial) *aggregate.Set {
	if len(s.only) == 0 {
		return aggregate.All(t)
	}
	return aggregate.Of(t, s.only...)
}
