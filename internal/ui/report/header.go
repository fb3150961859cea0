package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/wellknown"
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
	totals := map[trial.ThreadID]threadTotal{}
	for _, th := range r.t.Threads() {
		var total threadTotal
		if total.whole, _, err = whole(r.t, m.metric, scope{thread: th}); err != nil {
			return nil, err
		}
		row := column.Row(th)
		for i, id := range row.IDs {
			if inMPI[id] {
				total.mpi += row.Values[i]
			}
		}
		if !math.IsNaN(total.whole) {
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
	line := ": " + size(r.t)
	if extent != "" {
		line += ", " + extent
	}
	r.println(r.paint(bold, terminal.Line(r.subject)), terminal.Line(line))
}

// programName prefers the command or the executable to the trial's name, which is often just a folder's.
func programName(t *trial.Trial) string {
	executable, root := t.Metadata["Executable"], ""
	if region := program(t); region != nil {
		root = region.Name
	}
	return cmp.Or(t.Metadata[wellknown.ProgramKey], executable[strings.LastIndex(executable, "/")+1:], t.Name, root, "profile")
}

func program(t *trial.Trial) *trial.Region {
	for id := range trial.ID(t.Len(trial.Flat)) {
		if t.Region(id).Program {
			return t.Region(id)
		}
	}
	return nil
}

func size(t *trial.Trial) string {
	return sizeOf(max(wellknown.Ranks(t), breakdown.SummedRanks(t)), len(t.Threads()))
}

func sizeOf(ranks, threads int) string {
	switch {
	case ranks == 1:
		return humanize.Counted(threads, "thread")
	case ranks > threads:
		return "the sum of " + humanize.Counted(ranks, "rank")
	case ranks == threads:
		return humanize.Counted(ranks, "rank")
	default:
		return humanize.Counted(ranks, "rank") + ", " + humanize.Counted(threads, "thread")
	}
}

// extent gives the command's wall time, else the longest thread's time, or all of any other metric.
// A thread's time is the wall time only where a wall clock timed the whole program.
func (r *report) extent(metric *trial.Metric, totals map[trial.ThreadID]threadTotal) string {
	if len(totals) == 0 {
		return ""
	}
	longest, sum := math.Inf(-1), 0.0
	for _, th := range r.t.Threads() {
		longest, sum = max(longest, totals[th.ID].whole), sum+totals[th.ID].whole
	}
	return r.extentOf(metric, longest, sum)
}

func (r *report) extentOf(metric *trial.Metric, longest, sum float64) string {
	name := strings.ToUpper(metric.Name)
	switch wall := breakdown.WallTime(r.t, metric); {
	case wall > 0 && program(r.t) != nil:
		return fmt.Sprintf("%v wall time", quantity(wall, metric.Unit))
	case breakdown.SummedRanks(r.t) > 0:
	case metric.Unit == trial.Seconds && program(r.t) != nil && !r.hasSeveralProcesses() && (name == "TIME" || strings.Contains(name, "WALL")):
		return fmt.Sprintf("%v wall time", quantity(longest, metric.Unit))
	case metric.Unit == trial.Seconds && len(r.t.Threads()) > 1:
		return fmt.Sprintf("%v on the longest %s", quantity(longest, metric.Unit), r.names.Noun)
	}
	return fmt.Sprintf("%v in all", quantity(sum, metric.Unit))
}

// hasSeveralProcesses is true if some rank has. They may have run one after another, as a script's do.
func (r *report) hasSeveralProcesses() bool {
	return slices.ContainsFunc(r.t.Threads(), func(th *trial.Thread) bool { return th.ID.Context > 0 })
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
	threads := r.t.Threads()
	if s.thread != nil {
		threads = []*trial.Thread{s.thread}
	}
	return terminal.Line(line) + mpiShare(classify.Library(classify.Regions(r.t)), threads, totals)
}

func (r *report) scopeText(s scope, rule trial.Rule) string {
	names := r.names
	switch {
	case len(r.t.Threads()) == 1:
		return ""
	case s.thread != nil:
		return " on " + names.Noun + " " + names.ID(s.thread)
	case s.combine == tabular.Mean:
		return ", mean over " + names.Noun + "s"
	}
	return ", " + map[trial.Rule]string{trial.Sum: "sum", trial.Minimum: "least", trial.Maximum: "largest"}[rule] + " over " + names.Noun + "s"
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
	least, most := slices.MinFunc(ranks, byShare), slices.MaxFunc(ranks, byShare)
	if least.share() != most.share() {
		text += fmt.Sprintf(" (%v on rank %d to %v on rank %d)", least.share(), least.rank, most.share(), most.rank)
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
	if r.t.Len(trial.User) > 0 {
		views = append(views, "user")
	}
	if len(peerEvents(r.t)) > 0 {
		views = append(views, "peers")
	}
	if hasCosts(r.t) {
		views = append(views, "costs")
	}
	if sampled.HasLines(r.t) {
		views = append(views, "lines")
	}
	if len(views) > 0 {
		more = append(more, "--view "+strings.Join(views, "|"))
	}
	if len(Phases(r.t)) > 0 {
		more = append(more, "--phase")
	}
	if len(tabular.Describe(r.t).Metrics) > 1 {
		more = append(more, "--metric")
	}
	if len(more) > 0 {
		r.notes("See also: " + strings.Join(more, ", ") + ".")
	}
}
