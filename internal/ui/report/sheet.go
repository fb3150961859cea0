package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A measure is a table's metric, and those that get a column beside it.
type measure struct {
	metric *trial.Metric // nil in a trial that has only calls
	beside []*trial.Metric

	mergeable bool // its value for several call paths follows from theirs, as a ratio's does not
	additive  bool // its values are parts of a whole, and so have shares
}

func (r *report) measures() []measure {
	if len(r.Metrics) > 0 {
		measures := make([]measure, len(r.Metrics))
		for i, m := range r.Metrics {
			measures[i].metric = m
		}
		return measures
	}
	m := measure{metric: r.t.DefaultMetric()}
	names := []string{wellknown.SentMetric, wellknown.ReceivedMetric, wellknown.CopiedMetric}
	if r.View == Tree { // elsewhere it is the time that a kernel has on its streams
		names = append(names, wellknown.DeviceTimeMetric)
	}
	for _, name := range names {
		if traffic := r.t.Metric(name); traffic != nil && traffic != m.metric && !r.brief {
			m.beside = append(m.beside, traffic)
		}
	}
	return []measure{m}
}

// classify loads the metric, since only its values say whether they can be added.
func (m *measure) classify(t *trial.Trial) error {
	column, err := t.Values(trial.Flat, trial.Exclusive, namesake(t, m.metric))
	if err != nil {
		return err
	}
	m.mergeable = column.Aggregates == nil
	m.additive = m.mergeable && m.metric != nil && m.metric.Rule == trial.Sum
	return nil
}

// A sheet holds the values of one table.
type sheet struct {
	measure
	scope
	t       *trial.Trial
	threads *aggregate.Set
	view    trial.View
	lead    trial.Kind // Exclusive or Inclusive: the value that has a share and a spread

	values  map[trial.Kind]aggregate.Values
	besides []aggregate.Values
	stats   []aggregate.Stats // by row; nil for a single thread
	whole   float64           // of which shares are taken; absent if there are none
}

// newSheet leads with the wanted kind, or with the other if the source has only that.
func newSheet(t *trial.Trial, view trial.View, m measure, s scope, lead trial.Kind) (*sheet, error) {
	sh := &sheet{measure: m, scope: s, t: t, threads: s.in(t), view: view, lead: lead, values: map[trial.Kind]aggregate.Values{}, whole: absent}
	columns := map[trial.Kind]*trial.Column{}
	for _, kind := range []trial.Kind{trial.Exclusive, trial.Inclusive, trial.Calls} {
		column, err := t.Values(view, kind, namesake(t, m.metric))
		if err != nil {
			return nil, err
		}
		columns[kind] = column
	}
	if !sh.hasValues(columns[lead]) && sh.hasValues(columns[other(lead)]) {
		sh.lead = other(lead)
	}
	if s.mode != aggregate.Each {
		sh.stats = sh.threads.Stats(view, columns[sh.lead]) // first, as its pass also serves Combine
	}
	for kind, column := range columns {
		sh.values[kind] = sh.threads.Combine(view, column, s.mode)
	}
	for _, metric := range m.beside {
		column, err := t.Values(view, sh.lead, namesake(t, metric))
		if err != nil {
			return nil, err
		}
		sh.besides = append(sh.besides, sh.threads.Combine(view, column, s.mode))
	}
	return sh, nil
}

func (sh *sheet) hasValues(column *trial.Column) bool {
	for _, row := range column.Rows(sh.threads.Threads()) {
		if len(row.IDs) > 0 {
			return true
		}
	}
	return false
}

// namesake returns t's own metric for one of the trial from which t was made.
func namesake(t *trial.Trial, m *trial.Metric) *trial.Metric {
	if m == nil {
		return nil
	}
	return t.Metric(m.Name)
}

func other(kind trial.Kind) trial.Kind {
	if kind == trial.Exclusive {
		return trial.Inclusive
	}
	return trial.Exclusive
}

// sheet returns a table's values, with shares of the reported trial's whole. The
// values are those of t, which is that trial or one made from it.
func (r *report) sheet(t *trial.Trial, view trial.View, m measure, s scope, usual trial.Kind) (*sheet, error) {
	lead, ok := map[Order]trial.Kind{ByExclusive: trial.Exclusive, ByInclusive: trial.Inclusive}[r.Sort]
	if !ok {
		lead = usual
	}
	sh, err := newSheet(t, view, m, s, lead)
	if err == nil && m.additive {
		_, sh.whole, err = whole(r.t, m.metric, s)
	}
	return sh, err
}

// whole returns all of a metric in a scope and what shares are taken of, or absent.
func whole(t *trial.Trial, metric *trial.Metric, s scope) (total, base float64, err error) {
	return headline.Whole(t, namesake(t, metric), s.in(t), s.mode)
}

func (sh *sheet) regionID(id trial.ID) trial.ID {
	if sh.view == trial.Tree {
		return sh.t.Path(id).Region
	}
	return id
}

func (sh *sheet) region(id trial.ID) *trial.Region { return sh.t.Region(sh.regionID(id)) }

func (sh *sheet) share(id trial.ID) float64 {
	if sh.region(id).Repeats {
		return absent
	}
	return sh.values[sh.lead].Value(id) / sh.whole
}

// ranked returns the rows that have any value and whose region is wanted, largest first.
func (sh *sheet) ranked(order Order, wanted []bool) []trial.ID {
	ids := slices.Concat(sh.values[trial.Exclusive].IDs, sh.values[trial.Inclusive].IDs, sh.values[trial.Calls].IDs)
	slices.Sort(ids)
	ids = slices.DeleteFunc(slices.Compact(ids), func(id trial.ID) bool { return wanted != nil && !wanted[sh.regionID(id)] })
	sh.rank(ids, order)
	return ids
}

// rank puts the largest first, absent values last, and a path before its children.
func (sh *sheet) rank(ids []trial.ID, order Order) {
	lead, inclusive, calls := sh.values[sh.lead], sh.values[trial.Inclusive], sh.values[trial.Calls]
	key := lead.Value
	switch {
	case order == ByCalls:
		key = calls.Value
	case order == ByMax && sh.stats != nil:
		key = func(id trial.ID) float64 { return sh.stats[id].Max }
	}
	slices.SortFunc(ids, func(a, b trial.ID) int {
		if c := cmp.Compare(key(b), key(a)); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(lead.Value(b), lead.Value(a)), cmp.Compare(inclusive.Value(b), inclusive.Value(a)), cmp.Compare(a, b))
	})
}

func sortByName(ids []trial.ID, name func(trial.ID) string) {
	slices.SortStableFunc(ids, func(a, b trial.ID) int { return strings.Compare(name(a), name(b)) })
}
