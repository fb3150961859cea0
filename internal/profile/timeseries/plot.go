package timeseries

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/stint/stint/trial"
)

// A Choice says what to plot.
type Choice struct {
	Quantity Quantity
	Ranks    func(rank int) bool // nil for all
	Window   float64             // the last so many seconds; 0 for the whole run
	Palette  Palette             // overrides the run's own
}

// A Plot is a quantity in each of some intervals.
type Plot struct {
	Times  []float64 // their edges, in seconds since the first process began
	Values []float64 // NaN where there is none
	Mean   float64
	// Whole is the time up to which every node has reported. Later values are those of the others alone.
	Whole  float64
	Ranks  int
	Phases []Phase // none if nothing was marked
}

// A Phase is a mark's part in a plot.
type Phase struct {
	Name, Colour string
	Share        float64   // of all the time
	Shares       []float64 // of each interval
}

// Draw adds up the nodes at the times of the one that reported last. A node that has ended stands still after its last reading.
func Draw(series *trial.TimeSeries, choice Choice) Plot {
	p := Plot{Mean: math.NaN()}
	if len(series.Nodes) == 0 {
		return p
	}
	began := Start(series)
	latest := slices.MaxFunc(series.Nodes, func(a, b *trial.Readings) int { return cmp.Compare(End(a), End(b)) })
	edges := slices.Concat([]float64{began}, latest.Times[1:])
	if choice.Window > 0 {
		edges = edges[max(sort.SearchFloat64s(edges, End(latest)-choice.Window)-1, 0):]
	}
	for _, edge := range edges {
		p.Times = append(p.Times, edge-began)
	}

	sums, ranks, whole := map[Total][]float64{}, map[int]bool{}, End(latest)
	for _, node := range series.Nodes {
		for _, track := range node.Tracks {
			if choice.Ranks != nil && !choice.Ranks(track.Rank) {
				continue
			}
			ranks[track.Rank] = true
			if node.Unfinished {
				whole = min(whole, End(node))
			}
			if total := totalOf(track); total == choice.Quantity.of || total == choice.Quantity.per || track.Kind == InMark {
				if sums[total] == nil {
					sums[total] = make([]float64, len(edges))
				}
				addAt(node, edges, track.Values, sums[total])
			}
		}
	}
	p.Ranks, p.Whole = len(ranks), whole-began

	amounts, per := sums[choice.Quantity.of], edges
	if choice.Quantity.per.Kind != "" {
		per = sums[choice.Quantity.per]
	}
	rate := func(from, to int) float64 {
		if amounts == nil || per == nil || per[to] <= per[from] {
			return math.NaN()
		}
		value := choice.Quantity.scale * (amounts[to] - amounts[from]) / (per[to] - per[from])
		if choice.Quantity.of.Kind != TriggeredSum { // a reading can catch a timer between its clock and its store
			value = max(value, 0)
		}
		return value
	}
	for i := range edges[1:] {
		p.Values = append(p.Values, rate(i, i+1))
	}
	p.Mean = rate(0, len(edges)-1)
	if palette := choice.Palette.over(Palette{series.Colours, series.NoMarks}); !palette.Off {
		p.Phases = phases(sums, len(edges), palette)
	}
	return p
}

// addAt adds a track's values at some ascending times to sums, going evenly from reading to reading.
func addAt(node *trial.Readings, times, values, sums []float64) {
	next := 1
	for i, at := range times {
		for next < len(node.Times)-1 && node.Times[next] < at {
			next++
		}
		way := min(max((at-node.Times[next-1])/(node.Times[next]-node.Times[next-1]), 0), 1)
		sums[i] += values[next-1] + way*(values[next]-values[next-1])
	}
}

func phases(sums map[Total][]float64, edges int, palette Palette) (all []Phase) {
	marks := slices.DeleteFunc(slices.Collect(maps.Keys(sums)), func(total Total) bool { return total.Kind != InMark })
	if len(marks) < 2 {
		return nil
	}
	slices.SortFunc(marks, func(a, b Total) int {
		return cmp.Or(cmp.Compare(stage(a.Name), stage(b.Name)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Colour, b.Colour))
	})
	shares := func(from, to int) []float64 {
		parts, whole := make([]float64, len(marks)), 0.0
		for i, mark := range marks {
			parts[i] = max(sums[mark][to]-sums[mark][from], 0)
			whole += parts[i]
		}
		for i := range parts {
			parts[i] /= cmp.Or(whole, 1)
		}
		return parts
	}
	for i, share := range shares(0, edges-1) {
		all = append(all, Phase{Name: marks[i].Name, Colour: palette.colour(marks[i], i), Share: share})
	}
	for edge := range edges - 1 {
		for i, share := range shares(edge, edge+1) {
			all[i].Shares = append(all[i].Shares, share)
		}
	}
	return all
}
