package callgrind

import (
	"cmp"
	"math"
	"slices"

	"github.com/stint/stint/internal/formats/stacks"
	"github.com/stint/stint/trial"
)

// A graph is a trial as Callgrind would have recorded it: functions and the calls between them, in whole numbers.
type graph struct {
	*stacks.Stacks
	trial   *trial.Trial
	nodes   map[node]*nodeCosts
	counted bool

	rounded, unfit bool
}

// A node is a function, or its nested activations. Viewers would count those twice under one name.
type node struct {
	region trial.ID
	nested bool
}

func (n node) compare(other node) int {
	if n.region == other.region && n.nested != other.nested {
		if n.nested {
			return 1
		}
		return -1
	}
	return cmp.Compare(n.region, other.region)
}

type nodeCosts struct {
	self  costs
	calls map[node]*call
}

func graphOf(t *trial.Trial, metrics []*trial.Metric) (*graph, error) {
	s, err := stacks.Exclusive(t, metrics)
	if err != nil {
		return nil, err
	}
	s.PutMainFirst()
	if len(s.Weights) > maxEvents {
		s.Weights = s.Weights[:maxEvents]
		s.Drop("all but the first %d metrics are left out", maxEvents)
	}
	calls, err := t.Values(trial.Tree, trial.Calls, nil)
	if err != nil {
		return nil, err
	}
	g := &graph{Stacks: s, trial: t, nodes: map[node]*nodeCosts{}, counted: !calls.Empty()}
	if t.Shape == trial.FullTree {
		g.addTree(calls.Total())
	} else if err := g.addPairs(calls.Total()); err != nil {
		return nil, err
	}
	g.noteLosses()
	return g, nil
}

func (g *graph) noteLosses() {
	if n := len(g.trial.Threads()); n > 1 {
		g.Drop("the %d threads are added up", n)
	}
	switch g.trial.Shape {
	case trial.FlatList:
		g.Drop("inclusive values and call counts are left out, since the source does not say who calls whom")
	case trial.FullTree:
		g.Drop("call paths become pairs of caller and callee")
	}
	if g.trial.Shape != trial.FlatList && !g.counted {
		g.Drop("the source counts no calls, so each pair is written as one call")
	}
	if g.rounded {
		g.Drop("fractions are rounded")
	}
	if g.unfit {
		g.Drop("negative and infinite values are written as 0")
	}
}

// whole returns one row of each total, as costs.
func (g *graph) whole(totals []trial.Row, id trial.ID) costs {
	values := make(costs, len(totals))
	for i, total := range totals {
		value, _ := total.At(id)
		if weight := g.Weights[i].Weight(value); weight > 0 && weight < math.MaxInt64 {
			values[i], g.rounded = math.Round(weight), g.rounded || weight != math.Round(weight)
		} else if weight != 0 {
			g.unfit = true
		}
	}
	return values
}

func (g *graph) exclusiveTotals() (totals []trial.Row) {
	for _, weights := range g.Weights {
		totals = append(totals, weights.Column.Total())
	}
	return totals
}

func (g *graph) node(n node) *nodeCosts {
	if g.nodes[n] == nil {
		g.nodes[n] = &nodeCosts{make(costs, len(g.Weights)), map[node]*call{}}
	}
	return g.nodes[n]
}

func (g *graph) addCall(caller, callee node, count float64, inclusive costs) {
	g.node(callee)
	c := g.node(caller).calls[callee]
	if c == nil {
		c = &call{inclusive: make(costs, len(inclusive))}
		g.nodes[caller].calls[callee] = c
	}
	if count > 0 && count < math.MaxInt64 {
		c.count += count
	}
	c.inclusive.add(inclusive)
}

// addTree adds up the inclusive costs itself, so that they agree with the rounded exclusive ones.
func (g *graph) addTree(calls trial.Row) {
	t, totals, outermost := g.trial, g.exclusiveTotals(), g.trial.Outermost()
	nodeOf := func(id trial.ID) node { return node{t.Path(id).Region, !outermost[id]} }
	below := map[trial.ID]costs{}
	for id := trial.ID(t.Len(trial.Tree)) - 1; id >= 0; id-- {
		inclusive := make(costs, len(totals))
		if !t.Region(t.Path(id).Region).Repeats {
			inclusive = g.whole(totals, id)
			g.node(nodeOf(id)).self.add(inclusive)
		}
		inclusive.add(below[id])
		delete(below, id)
		if parent := t.Path(id).Parent; parent != trial.None {
			count, _ := calls.At(id)
			g.addCall(nodeOf(parent), nodeOf(id), count, inclusive)
			inclusive.add(below[parent])
			below[parent] = inclusive
		}
	}
}

// addPairs takes the last two frames of each path that the source has values for.
func (g *graph) addPairs(calls trial.Row) error {
	t, totals := g.trial, g.exclusiveTotals()
	for region := range trial.ID(t.Len(trial.Flat)) {
		if !t.Region(region).Repeats {
			g.node(node{region: region}).self.add(g.whole(totals, region))
		}
	}
	for i, weights := range g.Weights {
		column, err := t.Values(trial.Tree, trial.Inclusive, weights.Metric)
		if err != nil {
			return err
		}
		totals[i] = column.Total()
	}
	for id := range trial.ID(t.Len(trial.Tree)) {
		path := t.Path(id)
		count, _ := calls.At(id)
		inclusive := g.whole(totals, id)
		if path.Parent == trial.None || t.Region(path.Region).Repeats || count == 0 && slices.Max(inclusive) == 0 {
			continue
		}
		caller := t.Path(path.Parent).Region
		if caller == path.Region { // the outer call holds this cost already
			clear(inclusive)
		}
		g.addCall(node{region: caller}, node{region: path.Region}, count, inclusive)
	}
	return g.noteCycles()
}

// noteCycles looks for a function whose callers' costs overlap. Pairs do not tell which of those calls are the nested ones.
func (g *graph) noteCycles() error {
	column, err := g.trial.Values(trial.Flat, trial.Inclusive, g.Weights[0].Metric)
	if err != nil {
		return err
	}
	called := map[trial.ID]float64{}
	for _, n := range g.nodes {
		for callee, c := range n.calls {
			called[callee.region] += c.inclusive[0]
		}
	}
	total := column.Total()
	for i, region := range total.IDs {
		if called[region] > 1.01*g.Weights[0].Weight(total.Values[i])+1 {
			g.Drop("viewers will show inclusive costs that are too high for functions that call each other in a cycle")
			break
		}
	}
	return nil
}
