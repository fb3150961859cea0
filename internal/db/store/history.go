package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/stint/stint/internal/analyze/history"
	"github.com/stint/stint/internal/base/spell"
	"github.com/stint/stint/internal/db/tables"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/align"
	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/internal/profile/clock"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// A Subject is what a history follows.
type Subject struct {
	Region    string // with or without its signature and location
	Metric    string // empty for each trial's main one, and "time" if that must be a time
	Inclusive bool
}

// History returns a region's mean over threads in each chosen trial that has the region.
func (s *Store) History(ctx context.Context, subject Subject, f Filter) (*history.History, error) {
	subject.Region = tables.Clean(subject.Region)
	regions, err := s.regionsNamed(ctx, subject.Region)
	if err != nil {
		return nil, err
	}
	entries, err := s.Find(ctx, f.having(subject, regions))
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, s.whyNoHistory(ctx, subject, f)
	}
	var args parameters
	query := "SELECT trial, region, metric, unit, exclusive_mean, inclusive_mean FROM stint_summaries s WHERE " +
		subject.holds(regions, &args) + " AND trial IN (" + s.selectIDs(f.having(subject, regions), &args) + ")"
	readings := map[int64][]reading{}
	var id int64
	var r reading
	err = s.each(ctx, query, args, []any{&id, &r.region, &r.metric, &r.unit, &r.exclusive, &r.inclusive}, func() { readings[id] = append(readings[id], r) })
	if err != nil {
		return nil, err
	}
	return assemble(subject, entries, readings)
}

// A reading is one region's summary in one trial.
type reading struct {
	region               int64
	metric, unit         sql.NullString
	exclusive, inclusive sql.NullFloat64
}

func assemble(subject Subject, entries []catalog.Entry, readings map[int64][]reading) (*history.History, error) {
	h := &history.History{Region: subject.Region, Kind: trial.Inclusive.String()}
	for _, all := range readings { // some tools give only inclusive values
		if !subject.Inclusive && slices.ContainsFunc(all, func(r reading) bool { return r.exclusive.Valid }) {
			h.Kind = trial.Exclusive.String()
		}
	}
	exact := digest(subject.Region)
	var overflowed []string
	var measured string // a time's clock, or another metric's name
	for _, e := range entries {
		own := readings[e.ID]
		if slices.ContainsFunc(own, func(r reading) bool { return r.region == exact }) {
			own = slices.DeleteFunc(own, func(r reading) bool { return r.region != exact })
		}
		run, present := history.Run{Entry: e}, false
		for _, r := range own {
			value := map[bool]sql.NullFloat64{true: r.exclusive, false: r.inclusive}[h.Kind == trial.Exclusive.String()]
			run.Value, present = run.Value+value.Float64, present || value.Valid
		}
		if !present {
			continue
		}
		if aggregate.Overflows(run.Value) {
			overflowed = append(overflowed, Path(e.ID))
			continue
		}
		metric, unit := own[0].metric.String, trial.Unit(own[0].unit.String)
		what := metric
		if unit == trial.Seconds {
			what = string(clock.Named(e.Format, metric))
		}
		if len(h.Runs) > 0 && (unit != h.Unit || what != measured) {
			last := h.Runs[len(h.Runs)-1]
			return nil, fmt.Errorf("%s of %s cannot be compared with %s of %s; choose one with --metric, or add a filter such as format=%s", measured, Path(last.ID), what, Path(e.ID), last.Format)
		}
		measured = what
		h.Metric, h.Unit, h.Runs = metric, unit, append(h.Runs, run)
	}
	if len(h.Runs) == 0 {
		return nil, fmt.Errorf("no chosen trial has a finite %s value for %q", h.Kind, subject.Region)
	}
	h.FindChanges()
	if len(overflowed) > 0 {
		h.Notes = append(h.Notes, fmt.Sprintf("The value overflows in %s, such as %s, and is left out there.", humanize.Counted(len(overflowed), "run"), overflowed[0]))
	}
	return h, nil
}

// regionsNamed follows a region whose lines have moved. It always has the name's own id.
func (s *Store) regionsNamed(ctx context.Context, wanted string) ([]any, error) {
	ids := []any{digest(wanted)}
	var id int64
	var name string
	err := s.each(ctx, "SELECT id, name FROM stint_names WHERE bare = $1", []any{digest(align.BareName(wanted))}, []any{&id, &name}, func() {
		if name != wanted && (align.BareName(name) == wanted || align.WithoutLocation(name) == align.WithoutLocation(wanted)) {
			ids = append(ids, id)
		}
	})
	return ids, err
}

// holds returns SQL about the summary s.
func (subject Subject) holds(regions []any, args *parameters) string {
	holds := "s.region IN (" + args.bind(regions...) + ") AND "
	switch subject.Metric {
	case "":
		return holds + "s.main = 1"
	case "time":
		return holds + "s.main = 1 AND s.unit = 's'"
	}
	return holds + "s.metric = " + args.bind(tables.Clean(subject.Metric))
}

// having narrows a filter to the trials with a region. The search starts from the
// region only if the filter gives no start, since most trials may have it.
func (f Filter) having(subject Subject, regions []any) Filter {
	open := len(f.ids)+len(f.conditions)+f.last == 0
	f.conditions = append(slices.Clone(f.conditions), func(args *parameters) string {
		if open {
			return "t.id IN (SELECT trial FROM stint_summaries s WHERE " + subject.holds(regions, args) + ")"
		}
		return "(SELECT 1 FROM stint_summaries s WHERE s.trial = t.id AND " + subject.holds(regions, args) + " LIMIT 1) = 1"
	})
	return f
}

// whyNoHistory takes its suggestions from the last of the chosen trials.
func (s *Store) whyNoHistory(ctx context.Context, subject Subject, f Filter) error {
	f.last = 1
	var args parameters
	var regions, metrics []string
	var region, metric string
	query := "SELECT region, coalesce(metric, '') FROM regions WHERE trial IN (" + s.selectIDs(f, &args) + ")"
	err := s.each(ctx, query, args, []any{&region, &metric}, func() { regions, metrics = append(regions, align.BareName(region)), append(metrics, metric) })
	distinct := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	switch {
	case err != nil:
		return err
	case len(regions) == 0:
		return fmt.Errorf("no trial in %s passes the filter; 'stint db list' shows what it has", s)
	case subject.Metric != "" && slices.Contains(regions, align.BareName(subject.Region)):
		return fmt.Errorf("no chosen trial has the metric %q; %s", subject.Metric, spell.Suggest(subject.Metric, distinct(metrics)))
	}
	return fmt.Errorf("no chosen trial has the region %q; %s", subject.Region, spell.Suggest(subject.Region, distinct(regions)))
}
