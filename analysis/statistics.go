package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/align"
	"github.com/stint/stint/internal/profile/clock"
	"github.com/stint/stint/trial"
)

// Stats describe one row's values over threads. As everywhere in stint, a thread that lacks
// the value counts as 0, and the Sum and Mean of a formula are the formula of the sums and means.
type Stats struct {
	ID      trial.ID `json:"-"` // the row, since several may share a name
	Event   string   `json:"event"`
	Threads int      `json:"threads"` // those that have a value
	Sum     float64  `json:"sum"`     // by the metric's rule: that of maxima is their maximum
	Mean    float64  `json:"mean"`
	StdDev  float64  `json:"std_dev"` // of a sample: it divides by n − 1
	Min     float64  `json:"min"`
	Max     float64  `json:"max"`
}

// Statistics describes each row of a view that has a value, in the trial's order.
// An empty metric is the main time metric, else the first.
func Statistics(t *trial.Trial, view trial.View, kind trial.Kind, metric string) ([]Stats, error) {
	var m *trial.Metric
	if kind <= trial.Exclusive {
		var err error
		if m, err = metricOf(t, metric); err != nil {
			return nil, err
		}
	}
	column, err := t.Values(view, kind, m)
	if err != nil {
		return nil, err
	}
	threads := aggregate.All(t)
	rows := describeRows(threads, view, column)
	sums, means := threads.Combine(view, column, aggregate.Sum), threads.Combine(view, column, aggregate.Mean)
	var all []Stats
	for _, s := range rows {
		if s.Threads > 0 {
			s.Event = t.RowName(view, s.ID)
			s.Sum, _ = sums.At(s.ID)
			s.Mean, _ = means.At(s.ID)
			all = append(all, s)
		}
	}
	return all, nil
}

// describeRows returns nameless Stats of the threads' own values, by id.
func describeRows(threads *aggregate.Set, view trial.View, column *trial.Column) []Stats {
	stats := threads.Stats(view, column)
	all := make([]Stats, len(stats))
	for id, deviation := range threads.Deviations(column, stats) {
		s := &stats[id]
		all[id] = Stats{ID: trial.ID(id), Threads: s.Present, Sum: s.Sum, Mean: s.Mean(), StdDev: deviation, Min: s.Min, Max: s.Max}
	}
	return all
}

// Top returns the n regions with the largest mean exclusive value, largest first.
func Top(t *trial.Trial, metric string, n int) ([]Stats, error) {
	all, err := Statistics(t, trial.Flat, trial.Exclusive, metric)
	slices.SortStableFunc(all, func(a, b Stats) int { return cmp.Compare(b.Mean, a.Mean) })
	return all[:max(min(n, len(all)), 0)], err
}

// Ratio returns a flat trial of a's values divided by b's, for the threads, regions
// and metrics that both have. Where b's value is 0 the ratio is absent. Over threads,
// it is the ratio of the totals.
func Ratio(a, b *trial.Trial) (*trial.Trial, error) {
	ratio := trial.New()
	ratio.Name = nameOf(a) + " / " + nameOf(b)
	for _, th := range a.Threads() {
		if b.Thread(th.ID) != nil {
			ratio.AddThread(th.ID)
		}
	}
	if len(ratio.Threads()) == 0 {
		return nil, fmt.Errorf("%s and %s have no thread in common", nameOf(a), nameOf(b))
	}
	d := division{ratio, [2]*trial.Trial{a, b}, align.Regions(a, b)}
	for row := range d.rows.Len() {
		ratio.AppendRegion(trial.Region{Name: d.rows.Name(row)})
	}
	for _, m := range a.Metrics() {
		divisor := b.Metric(m.Name)
		if m == a.TimeMetric() {
			divisor = timeBy(b, clock.Of(a, m))
		}
		if divisor != nil && quantityOf(a, m) == quantityOf(b, divisor) {
			ratio.AddMetric(trial.Metric{Name: m.Name, Hidden: m.Hidden, Load: d.loader(m, divisor)})
		}
	}
	ratio.Load = d.loader(nil, nil)
	return ratio, ratio.Finish()
}

type division struct {
	ratio    *trial.Trial
	operands [2]*trial.Trial
	rows     *align.Rows
}

// A quotient is the Aggregates of a ratio.
type quotient struct{ dividend, divisor *trial.Column }

func (q quotient) Total() trial.Row   { return divide(q.dividend.Total(), q.divisor.Total()) }
func (q quotient) Mean(int) trial.Row { return q.Total() }

// Over implements [aggregate.Formula].
func (q quotient) Over(s *aggregate.Set, _ aggregate.Mode) (trial.Row, bool) {
	return divide(s.Combine(trial.Flat, q.dividend, aggregate.Sum).Row, s.Combine(trial.Flat, q.divisor, aggregate.Sum).Row), true
}

func (d division) loader(dividend, divisor *trial.Metric) func(trial.View, trial.Kind) (*trial.Column, error) {
	return func(view trial.View, kind trial.Kind) (*trial.Column, error) {
		if view == trial.User {
			return nil, nil
		}
		var aligned [2]trial.Column
		for side, metric := range []*trial.Metric{dividend, divisor} {
			from, err := d.operands[side].Values(trial.Flat, kind, metric)
			if err != nil {
				return nil, err
			}
			aligned[side].Rule = from.Rule
			for _, th := range d.ratio.Threads() {
				row := from.Row(d.operands[side].Thread(th.ID))
				ids := make([]trial.ID, len(row.IDs))
				for i, id := range row.IDs {
					ids[i] = trial.ID(d.rows.Of[side][id])
				}
				aligned[side].SetRow(th, trial.Row{IDs: ids, Values: row.Values})
			}
		}
		column := &trial.Column{Aggregates: quotient{&aligned[0], &aligned[1]}}
		for _, th := range d.ratio.Threads() {
			column.SetRow(th, divide(aligned[0].Row(th), aligned[1].Row(th)))
		}
		return column, nil
	}
}

func divide(a, b trial.Row) (q trial.Row) {
	for i, id := range a.IDs {
		if divisor, _ := b.At(id); finite(a.Values[i] / divisor) {
			q.IDs, q.Values = append(q.IDs, id), append(q.Values, a.Values[i]/divisor)
		}
	}
	return q
}
