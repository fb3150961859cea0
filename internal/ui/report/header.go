package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/filter"
	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

// A threadTotal is all that one thread has of a metric, and how much of it is in MPI.
type threadTotal struct{ whole, mpi float64 }

// totals returns nothing for a metric that has no whole.
func (r *report) totals(m measure) (map[trial.ThreadID]threadTotal, error) {
	if !m.additive {
		return nil, nil
	}
	column, inMPI, err := mpiRows(r.t, namesake(r.t, m.metric))
	if err != nil {
		return nil, err
	}
	wholes, err := headline.ThreadWholes(r.t, namesake(r.t, m.metric))
	if err != nil {
		return nil, err
	}
	totals := make(map[trial.ThreadID]threadTotal, len(wholes))
	for place, th := range r.t.Threads() {
		total := threadTotal{whole: wholes[place]}
		row := column.Row(th)
		for i, id := range row.IDs {
			if inMPI[id] {
				total.mpi += row.Values[i]
			}
		}
		if total.whole != 0 {
			totals[th.ID] = total
		}
	}
	return totals, nil
}

// mpiRows returns a column, and those of its rows that add up to the time in MPI.
// In a tree that includes what MPI's calls call. A profile that has nothing but
// MPI cannot tell its share, and gets an empty column.
func mpiRows(t *trial.Trial, metric *trial.Metric) (*trial.Column, []bool, error) {
	classes := classify.Regions(t)
	regions := make([]bool, len(classes))
	for id := range trial.ID(len(regions)) {
		regions[id] = classes[id].IsMPI() && !t.Region(id).Repeats
	}
	if metric.Unit != trial.Seconds || !slices.Contains(regions, true) || !slices.Contains(regions, false) {
		return &trial.Column{}, nil, nil
	}
	if t.Shape != trial.FullTree {
		column, err := t.Values(trial.Flat, trial.Exclusive, metric)
		return column, regions, err
	}
	outermost := make([]bool, t.Len(trial.Tree))
	for _, owner := range classify.Owners(t, classes) {
		outermost[owner] = regions[t.Path(owner).Region]
	}
	column, err := t.Values(trial.Tree, trial.Inclusive, metric)
	return column, outermost, err
}

// title prints the first line: the program, its size and how long it took.
func (r *report) title(extent string) {
	line := ": " + headline.Size(r.t)
	if extent != "" {
		line += ", " + extent
	}
	r.println(r.paint(bold, terminal.Line(r.subject)), terminal.Line(line))
	if span := headline.Recorded(r.source); span != "" {
		r.wrap("", 0, plain, span)
	}
}

// extent says how long the run took, or how much it has of another metric.
func (r *report) extent(metric *trial.Metric, totals map[trial.ThreadID]threadTotal) string {
	if len(totals) == 0 {
		return ""
	}
	var wholes aggregate.Stats
	for _, th := range r.t.Threads() {
		wholes.Add(th, totals[th.ID].whole)
	}
	return r.extentOf(metric, headline.Total(r.t, metric, wholes.Max, wholes.Sum))
}

func (r *report) extentOf(metric *trial.Metric, total float64) string {
	return quantity(total, metric.Unit).String() + " " + headline.Meaning(r.t, metric)
}

// heading is the second line: what the values are, and the share of MPI.
func (r *report) heading(metric *trial.Metric, s scope, totals map[trial.ThreadID]threadTotal) string {
	line, rule := "Calls", trial.Sum
	if metric != nil {
		line, rule = metric.Name, metric.Rule
		if metric.Parent != nil {
			line += " (a part of " + metric.Parent.Name + ")"
		}
	}
	line += r.scopeText(s, rule)
	return terminal.Line(line) + mpiShare(classify.Library(classify.Regions(r.t)), s.in(r.t).Threads(), totals)
}

func (r *report) scopeText(s scope, rule trial.Rule) string {
	names := r.names
	switch {
	case len(r.t.Threads()) == 1:
		return ""
	case s.mode == aggregate.Each:
		return " on " + names.Noun + " " + names.ID(s.only[0])
	case len(s.only) > 0:
		return ", " + s.mode.Name(rule) + " over " + names.List(s.in(r.t).Threads())
	}
	return ", " + s.mode.Name(rule) + " over " + names.Noun + "s"
}

// mpiShare counts only the threads that call MPI, which idle helpers would dilute.
func mpiShare(library string, threads []*trial.Thread, totals map[trial.ThreadID]threadTotal) string {
	type rankTotal struct {
		rank int
		threadTotal
	}
	var ranks []rankTotal
	var all threadTotal
	callers := 0
	for _, th := range threads {
		total := totals[th.ID]
		if total.mpi == 0 {
			continue
		}
		if len(ranks) == 0 || ranks[len(ranks)-1].rank != th.ID.Node {
			ranks = append(ranks, rankTotal{rank: th.ID.Node})
		}
		ranks[len(ranks)-1].add(total)
		all.add(total)
		callers++
	}
	if len(ranks) == 0 || all.whole-all.mpi < 1e-9*all.whole { // then it is a metric of MPI's own
		return ""
	}
	text := fmt.Sprintf("; %v in %s", all.share(), library)
	if callers < len(threads) {
		text += " on those that call it"
	}
	byShare := func(a, b rankTotal) int { return cmp.Compare(a.mpi/a.whole, b.mpi/b.whole) }
	lowest, highest := slices.MinFunc(ranks, byShare), slices.MaxFunc(ranks, byShare)
	if lowest.share() != highest.share() {
		text += fmt.Sprintf(" (%v on rank %d to %v on rank %d)", lowest.share(), lowest.rank, highest.share(), highest.rank)
	}
	return text
}

func (t *threadTotal) add(more threadTotal) { t.whole, t.mpi = t.whole+more.whole, t.mpi+more.mpi }

func (t threadTotal) share() cell { return percent(t.mpi / t.whole) }

// hints point from the default report to what else the trial holds.
func (r *report) hints() {
	if r.brief || r.screen.Width == 0 || len(r.Metrics) > 0 || r.Phase != "" || r.View != Flat && r.View != "" {
		return
	}
	var views, more []string
	if r.t.Shape != trial.FlatList {
		views = append(views, "tree", "callers")
	}
	if remap.HasLibraries(r.t) {
		views = append(views, "libraries")
	}
	if r.t.Len(trial.User) > 0 {
		views = append(views, "user")
	}
	if userevents.HasPeers(r.t) {
		views = append(views, "peers")
	}
	if userevents.HasSizes(r.t) {
		views = append(views, "sizes")
	}
	if userevents.HasFiles(r.t) {
		views = append(views, "files")
	}
	if hasCosts(r.t) {
		views = append(views, "costs")
	}
	if r.t.HasLines() {
		views = append(views, "lines", "source")
	}
	if len(views) > 0 {
		more = append(more, "--view "+strings.Join(views, "|"))
	}
	if len(filter.Phases(r.t)) > 0 {
		more = append(more, "--phase")
	}
	if len(slices.DeleteFunc(slices.Clone(r.t.Metrics()), func(m *trial.Metric) bool { return m.Hidden })) > 1 {
		more = append(more, "--metric")
	}
	if len(more) > 0 {
		r.notes("See also: " + strings.Join(more, ", ") + ".")
	}
}
