package store

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/analysis"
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
	Region    string // as align.Lookup takes it, or one of ownNames
	Metric    string // empty for each trial's main one, and "time" if that must be a time
	Inclusive bool
}

// ownNames stand in the place of a region, as in a budget.
var ownNames = []string{analysis.WholeRun, analysis.AllMPI, analysis.Waiting}

func isOwn(name string) bool { return slices.Contains(ownNames, name) }

// History returns a region's mean over threads in each chosen trial that has the region.
func (s *Store) History(ctx context.Context, subject Subject, f Filter) (*history.History, error) {
	subject.Region = tables.Clean(subject.Region)
	if at := slices.IndexFunc(ownNames, func(name string) bool { return strings.EqualFold(name, subject.Region) }); at >= 0 {
		subject.Region = ownNames[at]
	}
	names, err := s.regionsNamed(ctx, subject.Region)
	if err != nil {
		return nil, err
	}
	regions, columns := []any{}, "trial, region, metric, unit, exclusive_mean, inclusive_mean"
	for id := range names {
		regions = append(regions, id)
	}
	if subject.Region == analysis.WholeRun {
		if subject.Metric != "" && subject.Metric != "time" {
			return nil, fmt.Errorf("%s is the run time, and takes no other metric; name the outermost region, with --inclusive", analysis.WholeRun)
		}
		subject.Metric = "time"
	}
	if isOwn(subject.Region) {
		regions, columns = nil, "DISTINCT trial, 0, metric, unit, NULL, NULL"
	}
	entries, err := s.Find(ctx, f.having(subject, regions))
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, s.whyNoHistory(ctx, subject, f)
	}
	var args parameters
	query := "SELECT " + columns + " FROM stint_summaries s WHERE " +
		subject.holds(regions, &args) + " AND trial IN (" + s.selectIDs(f.having(subject, regions), &args) + ")"
	readings := map[int64][]reading{}
	var id int64
	var r reading
	err = s.each(ctx, query, args, []any{&id, &r.region, &r.metric, &r.unit, &r.exclusive, &r.inclusive}, func() { readings[id] = append(readings[id], r) })
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if all := readings[e.ID]; isOwn(subject.Region) && len(all) > 0 {
			if readings[e.ID], err = s.readOwn(ctx, subject, e, all[0]); err != nil {
				return nil, err
			}
		}
	}
	return assemble(subject, entries, readings, names)
}

// readOwn gives a reading the value of one of ownNames. No summary has what MPI's calls call in turn, so that needs the trial itself.
func (s *Store) readOwn(ctx context.Context, subject Subject, e catalog.Entry, r reading) ([]reading, error) {
	if subject.Region == analysis.WholeRun {
		if e.Seconds != nil {
			r.inclusive = sql.NullFloat64{Float64: *e.Seconds, Valid: true}
		}
		return []reading{r}, nil
	}
	t, err := s.Load(ctx, e)
	if err != nil {
		return nil, err
	}
	t.Incomplete = false // Check would refuse it, but a history shows an unfinished run too
	verdict, err := analysis.Check(nil, []*trial.Trial{t}, analysis.CheckOptions{Metric: subject.Metric, Budgets: []analysis.Budget{{Event: subject.Region}}})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", Path(e.ID), err)
	}
	if spent := verdict.Budgets[0].Spent; spent > 0 { // otherwise the trial lacks it, as it may lack a region
		r.exclusive = sql.NullFloat64{Float64: spent, Valid: true}
		r.inclusive = r.exclusive
	}
	return []reading{r}, nil
}

// A reading is one region's summary in one trial.
type reading struct {
	region               int64
	metric, unit         sql.NullString
	exclusive, inclusive sql.NullFloat64
}

func assemble(subject Subject, entries []catalog.Entry, readings map[int64][]reading, names map[int64]string) (*history.History, error) {
	h := &history.History{Region: subject.Region, Kind: trial.Inclusive.String()}
	for _, all := range readings { // some tools give only inclusive values
		if !subject.Inclusive && slices.ContainsFunc(all, func(r reading) bool { return r.exclusive.Valid }) {
			h.Kind = trial.Exclusive.String()
		}
	}
	var overflowed []string
	var measured string // a time's clock, or another metric's name
	for _, e := range entries {
		own, err := closest(subject.Region, readings[e.ID], names)
		if err != nil {
			return nil, err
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

// closest keeps those of a trial's readings that the text names there.
func closest(text string, all []reading, names map[int64]string) (kept []reading, err error) {
	if isOwn(text) {
		return all, nil
	}
	own := make([]string, len(all))
	for i, r := range all {
		own[i] = names[r.region]
	}
	found, err := align.Lookup(text, own)
	for _, i := range found {
		kept = append(kept, all[i])
	}
	return kept, err
}

// regionsNamed returns, by id, each name that the text would name in a trial with no closer one. It always has the text's own id.
func (s *Store) regionsNamed(ctx context.Context, text string) (map[int64]string, error) {
	word := "" // which any such name holds
	for part := range strings.FieldsFuncSeq(strings.ToLower(align.Function(text)), func(r rune) bool { return r < 'a' || r > 'z' }) {
		if len(part) > len(word) {
			word = part
		}
	}
	names := map[int64]string{digest(text): text}
	var id int64
	var name string
	err := s.each(ctx, "SELECT id, name FROM stint_names WHERE lower(name) LIKE $1", []any{"%" + word + "%"}, []any{&id, &name}, func() {
		if found, _ := align.Lookup(text, []string{name}); len(found) > 0 {
			names[id] = name
		}
	})
	return names, err
}

// holds returns SQL about the summary s. No regions stand for any.
func (subject Subject) holds(regions []any, args *parameters) string {
	holds := ""
	if regions != nil {
		holds = "s.region IN (" + args.bind(regions...) + ") AND "
	}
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

// whyNoHistory takes its suggestions from the last few of the chosen trials.
func (s *Store) whyNoHistory(ctx context.Context, subject Subject, f Filter) error {
	f.last = min(cmp.Or(f.last, 20), 20)
	var args parameters
	var regions, metrics []string
	var region, metric string
	query := "SELECT DISTINCT region, coalesce(metric, '') FROM regions WHERE trial IN (" + s.selectIDs(f, &args) + ")"
	err := s.each(ctx, query, args, []any{&region, &metric}, func() { regions, metrics = append(regions, region), append(metrics, metric) })
	found, _ := align.Lookup(subject.Region, regions)
	switch {
	case err != nil:
		return err
	case len(regions) == 0:
		return fmt.Errorf("no trial in %s passes the filter; 'stint db list' shows what it has", s)
	case subject.Metric != "" && (len(found) > 0 || isOwn(subject.Region)):
		return fmt.Errorf("no chosen trial has the metric %q; %s", subject.Metric, spell.Suggest(subject.Metric, slices.Compact(slices.Sorted(slices.Values(metrics)))))
	}
	return fmt.Errorf("no chosen trial has the region %q; %s", subject.Region, align.Suggest(subject.Region, append(regions, ownNames...)))
}
