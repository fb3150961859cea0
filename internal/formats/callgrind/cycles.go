package callgrind

import (
	"github.com/stint/stint/internal/formats/callgraph"
	"github.com/stint/stint/trial"
)

// A cycle is functions that call each other. Where a file does not mark the nested activations, their costs
// count once for each level. But no member can cost more than the whole cycle.
type cycle struct {
	spent, given costs  // by the members and what they call outside, and by its callers in it
	signed       []bool // a column with negative costs has no such bound
}

// cycles returns the cycle of each region that is in one.
func (s storer) cycles() map[trial.ID]*cycle {
	var callers []trial.ID
	callees := map[trial.ID][]trial.ID{}
	for _, c := range s.part.calls {
		caller := s.regions[c.caller]
		callers, callees[caller] = append(callers, caller), append(callees[caller], s.regions[c.callee])
	}
	cycles, n := map[trial.ID]*cycle{}, len(s.metrics)
	for _, members := range callgraph.Components(callers, func(id trial.ID) []trial.ID { return callees[id] }) {
		if len(members) > 1 {
			c := &cycle{make(costs, n), make(costs, n), make([]bool, n)}
			for _, id := range members {
				cycles[id] = c
			}
		}
	}
	for id, self := range s.part.self {
		cycles[s.regions[id]].spend(self)
	}
	for _, c := range s.part.calls {
		if from, to := cycles[s.regions[c.caller]], cycles[s.regions[c.callee]]; from != to {
			if from.spend(c.inclusive); to != nil {
				to.given.add(c.inclusive)
			}
		}
	}
	return cycles
}

func (c *cycle) spend(values costs) {
	if c == nil {
		return
	}
	for i, value := range values {
		c.spent[i], c.signed[i] = c.spent[i]+value, c.signed[i] || value < 0
	}
}

// bound lowers inclusive costs to those of the cycle, if there is one, and reports whether that changed them notably.
func (c *cycle) bound(inclusive costs) (lowered bool) {
	for i, value := range inclusive {
		if c != nil && !c.signed[i] {
			inclusive[i] = min(value, max(c.spent[i], c.given[i]))
			lowered = lowered || value > 1.01*inclusive[i]
		}
	}
	return lowered
}
