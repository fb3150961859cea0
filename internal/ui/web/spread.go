package web

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// largestDrawn is far above any measurement, and below what CubePL gives for a division by zero.
const largestDrawn = 1e150

type threadValue struct {
	Thread string `json:"thread"`
	Host   string `json:"host,omitempty"`
	Value  exact  `json:"value"`
}

// A spread is one region on each thread.
type spread struct {
	heading
	axis
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Activity string `json:"activity"`
	Place    string `json:"place"` // in the source
	Sampled  bool   `json:"sampled"`

	Lows  series `json:"lows"` // by bin
	Means series `json:"means"`
	Highs series `json:"highs"`

	Present   int           `json:"present"` // the threads that have the region
	Min       exact         `json:"min"`
	Median    exact         `json:"median"`
	Mean      exact         `json:"mean"` // over all chosen threads
	Max       exact         `json:"max"`
	Histogram []int         `json:"histogram"` // from Min to Max
	Largest   []threadValue `json:"largest"`
	Smallest  []threadValue `json:"smallest"`
}

func (sc *scope) spread(q query) (any, error) {
	column, kind, err := sc.column(trial.Flat, q.kind())
	if err != nil {
		return nil, err
	}
	id, err := sc.findRegion(q.Get("region"), column)
	if err != nil {
		return nil, err
	}
	region := sc.t.Region(id)
	s := &spread{
		heading: sc.heading(), axis: sc.axis(q), Kind: kind.String(),
		Name: sc.labels[id], Activity: activityOf(region), Place: label(sourcePlace(region)), Sampled: classify.IsSampled(region),
	}
	type sample struct {
		thread *trial.Thread
		value  float64
	}
	samples, total, overflows := make([]sample, 0, len(sc.threads)), 0.0, 0
	for _, bin := range s.bins {
		var t tally
		for _, th := range bin {
			if value, ok := column.At(th, id); ok && math.Abs(value) < largestDrawn {
				t.add(tally{value, value, value, 1, 0})
				samples = append(samples, sample{th, value})
			} else if ok {
				overflows++
			}
		}
		if total += t.sum; t.count == 0 {
			t.min, t.max = absent, absent
		}
		s.Lows, s.Means, s.Highs = append(s.Lows, t.min), append(s.Means, t.sum/float64(t.count)), append(s.Highs, t.max)
	}
	if s.Present = len(samples); s.Present == 0 {
		return nil, fmt.Errorf("%s has no finite value on the chosen %ss", s.Name, sc.naming.Noun)
	}
	if overflows > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("The value overflows on %s, as after a division by zero, and is left out there.", humanize.Counted(overflows, sc.naming.Noun)))
	}
	slices.SortFunc(samples, func(a, b sample) int {
		if a.value == b.value {
			return a.thread.ID.Compare(b.thread.ID)
		}
		return cmp.Compare(a.value, b.value)
	})
	last := len(samples) - 1
	s.Min, s.Max, s.Mean = exact(samples[0].value), exact(samples[last].value), exact(total/float64(len(sc.threads)-overflows))
	s.Median = exact((samples[last/2].value + samples[(last+1)/2].value) / 2)
	const bars, maxListed = 40, 8
	s.Histogram = make([]int, bars)
	for i, each := range samples {
		s.Histogram[min(max(int(bars*(each.value-float64(s.Min))/cmp.Or(float64(s.Max-s.Min), 1)), 0), bars-1)]++
		if i < maxListed {
			s.Smallest = append(s.Smallest, sc.threadValue(each.thread, each.value))
			s.Largest = append(s.Largest, sc.threadValue(samples[last-i].thread, samples[last-i].value))
		}
	}
	return s, nil
}

func (sc *scope) threadValue(th *trial.Thread, value float64) threadValue {
	return threadValue{sc.naming.ID(th), label(classify.Host(sc.t, th)), exact(value)}
}

// findRegion takes the largest of those with a label, and of all if there is no label.
func (sc *scope) findRegion(name string, column *trial.Column) (trial.ID, error) {
	found, all := trial.None, sc.tallies(trial.Flat, column)
	for id, own := range sc.labels {
		if (name == "" || own == name) && (found == trial.None || all[id].sum > all[found].sum) {
			found = trial.ID(id)
		}
	}
	if len(sc.labels) == 0 {
		return found, errors.New("this run has no regions")
	}
	if found == trial.None {
		return found, fmt.Errorf("this run has no region %q", name)
	}
	return found, nil
}

func sourcePlace(region *trial.Region) string {
	if region.File != "" && region.Line > 0 {
		return fmt.Sprintf("%s:%d", region.File, region.Line)
	}
	return cmp.Or(region.File, region.Module)
}
