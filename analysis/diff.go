package analysis

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/align"
	"github.com/stint/stint/trial"
)

// CompareOptions are the choices of [Compare].
type CompareOptions struct {
	Metric string // by default the time that both have, whatever its name
	Sum    bool   // compare sums over threads, and not means
}

// A Diff says what changed from one run to another.
type Diff struct {
	A        Side             `json:"a"`
	B        Side             `json:"b"`
	Unit     trial.Unit       `json:"unit"`
	Threads  string           `json:"threads"`  // how they are combined: mean or sum
	Combined string           `json:"combined"` // what that gives: mean, sum, or for a metric of minima or maxima, min or max
	Values   string           `json:"values"`   // exclusive, or inclusive if a run has no other values
	Regions  []Change         `json:"regions"`  // the largest change of those values first
	Paths    []Change         `json:"paths"`    // likewise
	Metadata []MetadataChange `json:"metadata"`
	Missing  []string         `json:"missing"`
}

// A Side describes one of the runs that were compared.
type Side struct {
	Name    string  `json:"name"`
	Format  string  `json:"format"`
	Ranks   int     `json:"ranks"`
	Threads int     `json:"threads"`
	Metric  string  `json:"metric"`
	Total   float64 `json:"total"` // the command's wall time, else the longest thread's time, or all of another metric
	Whole   float64 `json:"whole"` // all regions together, as the mean or the sum over threads
}

// A Change is one region or call path in both runs.
type Change struct {
	Event     string `json:"event"`
	Status    string `json:"status"` // both, appeared or vanished
	Exclusive Pair   `json:"exclusive"`
	Inclusive Pair   `json:"inclusive"`
	Calls     Pair   `json:"calls"`
}

// A Pair is a value in both runs. One that a run lacks is nil.
type Pair struct {
	A     *float64 `json:"a"`
	B     *float64 `json:"b"`
	Delta *float64 `json:"delta"` // B − A, with 0 for a row that a run does not have at all
	Ratio *float64 `json:"ratio"` // B / A
}

// A MetadataChange is a key whose value differs. A run that lacks it has an empty value.
type MetadataChange struct {
	Key string `json:"key"`
	A   string `json:"a"`
	B   string `json:"b"`
}

// Compare sets two runs side by side. They may differ in format and in their number
// of threads. Regions are matched by name without source locations and, between
// tools, without signatures, wherever that leaves no two of one run alike. Runs with no
// quantity in common, such as one of wall time and one of CPU time, are an error.
func Compare(a, b *trial.Trial, o CompareOptions) (*Diff, error) {
	trials := []*trial.Trial{a, b}
	common, err := newBasis(trials, o.Metric)
	if err != nil {
		return nil, err
	}
	d := &Diff{Unit: common.metrics[0].Unit, Values: common.kind.String(), Paths: []Change{}, Metadata: compareMetadata(a, b), Missing: common.notes}
	mode := aggregate.Mean
	if o.Sum {
		mode = aggregate.Sum
	}
	d.Threads, d.Combined = string(mode), mode.Name(common.metrics[0].Rule)
	for i, side := range []*Side{&d.A, &d.B} {
		t := trials[i]
		total, whole, err := common.amount(i)
		if err != nil {
			return nil, err
		}
		if o.Sum {
			whole *= float64(common.threads(i))
		}
		*side = Side{t.Name, t.Format, headline.Ranks(t), len(t.Threads()), common.metrics[i].Name, total, whole}
	}
	c := comparison{common, o.Sum}
	regions := align.Regions(a, b)
	if d.Regions, err = c.changes(trial.Flat, regions); err != nil {
		return nil, err
	}
	switch {
	case a.Shape == trial.FlatList || b.Shape == trial.FlatList:
		d.Missing = append(d.Missing, "No comparison by call path: at least one of the profiles is flat.")
	case a.Shape != b.Shape:
		d.Missing = append(d.Missing, "No comparison by call path: one profile has whole paths, and the other only parts.")
	default:
		d.Paths, err = c.changes(trial.Tree, align.Paths(regions, a, b))
	}
	return d, err
}

type comparison struct {
	*basis
	sum bool
}

// values returns one trial's threads together, by aligned row. An absent value is NaN.
func (c comparison) values(side int, view trial.View, kind trial.Kind, rows *align.Rows) ([]float64, error) {
	column, err := c.trials[side].Values(view, kind, c.metrics[side])
	if err != nil {
		return nil, err
	}
	var combined trial.Row
	if c.sum {
		combined = column.Total()
	} else {
		combined = column.Mean(c.threads(side))
	}
	values := slices.Repeat([]float64{math.NaN()}, rows.Len())
	for i, id := range combined.IDs {
		if value := &values[rows.Of[side][id]]; math.IsNaN(*value) {
			*value = combined.Values[i]
		} else {
			*value = column.Rule.Combine(*value, combined.Values[i])
		}
	}
	return values, nil
}

func (c comparison) changes(view trial.View, rows *align.Rows) ([]Change, error) {
	var values [2][trial.Calls + 1][]float64
	for side := range values {
		for kind := range values[side] {
			var err error
			if values[side][kind], err = c.values(side, view, trial.Kind(kind), rows); err != nil {
				return nil, err
			}
		}
		// In a whole tree, a frame that has samples only in its callees has no time of its own.
		if own := values[side][trial.Exclusive]; c.additive && c.kind == trial.Exclusive && c.trials[side].Shape == trial.FullTree {
			for row, inclusive := range values[side][trial.Inclusive] {
				if math.IsNaN(own[row]) && !math.IsNaN(inclusive) {
					own[row] = 0
				}
			}
		}
	}
	changes := []Change{}
	for row := range rows.Len() {
		// Cube lists regions that never ran, with zeros.
		has := func(side int) bool {
			return slices.ContainsFunc(values[side][:], func(v []float64) bool { return !math.IsNaN(v[row]) && v[row] != 0 })
		}
		inA, inB := has(0), has(1)
		if !inA && !inB {
			continue
		}
		pair := func(kind trial.Kind) Pair { return newPair(values[0][kind][row], values[1][kind][row], inA, inB) }
		change := Change{rows.Name(row), "both", pair(trial.Exclusive), pair(trial.Inclusive), pair(trial.Calls)}
		if !inA {
			change.Status = "appeared"
		} else if !inB {
			change.Status = "vanished"
		}
		changes = append(changes, change)
	}
	size := func(change Change) float64 {
		both := [...]Pair{trial.Inclusive: change.Inclusive, trial.Exclusive: change.Exclusive}[c.kind]
		return math.Abs(*cmp.Or(both.Delta, new(float64)))
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(size(b), size(a)) })
	return changes, nil
}

func newPair(a, b float64, inA, inB bool) Pair {
	switch {
	case !inA:
		return Pair{B: number(b), Delta: number(b)}
	case !inB:
		return Pair{A: number(a), Delta: number(0 - a)}
	}
	return Pair{number(a), number(b), number(b - a), number(b / a)}
}

func compareMetadata(a, b *trial.Trial) []MetadataChange {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a.Metadata)), maps.Keys(b.Metadata))
	slices.Sort(keys)
	changes := []MetadataChange{}
	for _, key := range slices.Compact(keys) {
		if a.Metadata[key] != b.Metadata[key] {
			changes = append(changes, MetadataChange{key, a.Metadata[key], b.Metadata[key]})
		}
	}
	return changes
}
