package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/profile/clock"
	"github.com/stint/stint/internal/profile/cubemodel"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/trial"
)

// A basis is what several runs are compared by. It sees to it that their values are alike.
type basis struct {
	trials  []*trial.Trial
	metrics []*trial.Metric // each run's own
	kind    trial.Kind      // Exclusive, unless a run has only inclusive values
	// additive is false of ratios and maxima, which add up neither over regions nor over threads.
	additive bool
	// byProcess takes a process's threads together, since some of the runs cannot tell them apart.
	byProcess bool
	// byRank takes the mean over ranks, since the number of GPU streams says nothing of the work.
	byRank bool
	notes  []string
}

func newBasis(trials []*trial.Trial, metric string) (*basis, error) {
	if len(trials) == 0 {
		return nil, errors.New("there are no runs")
	}
	b := &basis{trials: trials, kind: trial.Exclusive, additive: true, notes: []string{}}
	if err := b.chooseMetrics(metric); err != nil {
		return nil, err
	}
	for i, t := range trials {
		exclusive, err := t.Values(trial.Flat, trial.Exclusive, b.metrics[i])
		if err != nil {
			return nil, err
		}
		inclusive, err := t.Values(trial.Flat, trial.Inclusive, b.metrics[i])
		if err != nil {
			return nil, err
		}
		if exclusive.Empty() && !inclusive.Empty() {
			b.kind = trial.Inclusive
		}
		b.additive = b.additive && exclusive.Aggregates == nil && b.metrics[i].Rule == trial.Sum
	}
	// pprof and gprof add up the CPU time of a process's threads, which other tools keep apart.
	lumps := func(t *trial.Trial) bool {
		return slices.Contains([]string{"pprof", "gprof"}, cmp.Or(t.Origin, t.Format))
	}
	threaded := func(t *trial.Trial) bool { return !lumps(t) && processCount(t) < len(t.Threads()) }
	if b.quantity(0).clock == clock.CPU && slices.ContainsFunc(trials, lumps) && slices.ContainsFunc(trials, threaded) {
		b.byProcess = true
		b.notes = append(b.notes, "Each process counts as one thread, since not every profile keeps a process's threads apart.")
	}
	isStream := func(th *trial.Thread) bool { return th.Kind == trial.GPUStream }
	if b.byRank = slices.ContainsFunc(trials, func(t *trial.Trial) bool { return slices.ContainsFunc(t.Threads(), isStream) }); b.byRank {
		b.notes = append(b.notes, "Each rank counts as one thread, with its threads and GPU streams added up.")
	}
	if i := slices.IndexFunc(trials, stoppedByClock); i >= 0 && len(trials) > 1 {
		b.notes = append(b.notes, nameOf(trials[i])+" was recorded for a fixed time, so its times show where that time went, but not how fast the run was.")
	}
	return b, nil
}

// stoppedByClock reports whether a run's recording ended after a set time, however much work was done by then.
func stoppedByClock(t *trial.Trial) bool {
	span, _ := recorded.Of(t)
	return span.Until > 0 && !span.Chosen
}

func (b *basis) chooseMetrics(name string) error {
	for _, t := range b.trials {
		m, err := metricOf(t, name)
		if err != nil {
			return err
		}
		b.metrics = append(b.metrics, m)
	}
	other := 0
	for other < len(b.trials) && b.quantity(other) == b.quantity(0) {
		other++
	}
	if other == len(b.trials) {
		return nil
	}
	for _, c := range []clock.Clock{clock.Wall, clock.CPU} {
		var alike []*trial.Metric
		for _, t := range b.trials {
			alike = append(alike, timeBy(t, c))
		}
		if (name == "" || name == "time") && !slices.Contains(alike, nil) {
			b.metrics, b.notes = alike, append(b.notes, fmt.Sprintf("The runs are compared by %s, which is the only time that all of them have.", c))
			return nil
		}
	}
	return fmt.Errorf("%s cannot be compared with %s; %s", b.describe(0), b.describe(other), b.advice())
}

// timeBy returns a run's whole time by one clock, or nil.
func timeBy(t *trial.Trial, c clock.Clock) *trial.Metric {
	if main := t.TimeMetric(); main == nil || clock.Of(t, main) == c {
		return main
	}
	for _, m := range t.Metrics() {
		if clock.Of(t, m) == c && !m.Hidden && m.Rule == trial.Sum && m.Parent == nil && !cubemodel.Derived(m) {
			return m
		}
	}
	return nil
}

// A quantity is equal for metrics that measure the same thing.
type quantity struct {
	name  string // empty for a time, which each tool names in its own way
	unit  trial.Unit
	rule  trial.Rule
	clock clock.Clock
}

func quantityOf(t *trial.Trial, m *trial.Metric) quantity {
	q := quantity{m.Name, m.Unit, m.Rule, clock.Of(t, m)}
	if time := t.TimeMetric(); time != nil && cubemodel.Derived(m) && (m.Unit == trial.Seconds || strings.Contains(m.Attributes[cubemodel.Formula], "metric::time")) {
		q.clock = clock.Of(t, time)
	} else if m.Unit == trial.Seconds {
		q.name = ""
	}
	return q
}

func (b *basis) quantity(run int) quantity { return quantityOf(b.trials[run], b.metrics[run]) }

func (b *basis) describe(run int) string {
	q := b.quantity(run)
	return fmt.Sprintf("%s of %s (%s)", b.metrics[run].Name, nameOf(b.trials[run]), cmp.Or(string(q.clock), string(q.unit), "no unit"))
}

// advice names some metrics that all the runs have.
func (b *basis) advice() string {
	const maxNamed = 3
	var shared []string
	for _, m := range b.trials[0].Metrics() {
		lacks := func(t *trial.Trial) bool {
			own := t.Metric(m.Name)
			return own == nil || quantityOf(t, own) != quantityOf(b.trials[0], m)
		}
		if !m.Hidden && len(shared) < maxNamed && !slices.ContainsFunc(b.trials, lacks) {
			shared = append(shared, m.Name)
		}
	}
	if len(shared) == 0 {
		return "they have no metric in common, so measure both in the same way"
	}
	return "choose a metric that both have, such as " + strings.Join(shared, " or ")
}

// mean returns a run's values for one thread, on average.
func (b *basis) mean(run int, view trial.View, kind trial.Kind) (trial.Row, error) {
	column, err := b.trials[run].Values(view, kind, b.metrics[run])
	if err != nil {
		return trial.Row{}, err
	}
	return column.Mean(b.threads(run)), nil
}

// threads returns what a run's mean divides by.
func (b *basis) threads(run int) int {
	if b.byRank {
		return headline.Ranks(b.trials[run])
	}
	if b.byProcess {
		return processCount(b.trials[run])
	}
	return len(b.trials[run].Threads()) * headline.RanksInThread(b.trials[run], b.metrics[run])
}

func processOf(th *trial.Thread) trial.ThreadID {
	return trial.ThreadID{Node: th.ID.Node, Context: th.ID.Context}
}

func processCount(t *trial.Trial) int {
	processes := map[trial.ThreadID]bool{}
	for _, th := range t.Threads() {
		processes[processOf(th)] = true
	}
	return len(processes)
}

// amount returns how much of the metric a run has: as [headline.Total] gives it, and
// for a thread on average. Both are 0 for a metric that does not add up.
func (b *basis) amount(run int) (total, mean float64, err error) {
	if !b.additive {
		return 0, 0, nil
	}
	t, metric := b.trials[run], b.metrics[run]
	wholes, err := headline.ThreadWholes(t, metric)
	if err != nil {
		return 0, 0, err
	}
	var longest, sum float64
	ofProcess := map[trial.ThreadID]float64{}
	for i, th := range t.Threads() {
		whole := wholes[i]
		if sum += whole; b.byProcess {
			ofProcess[processOf(th)] += whole
			whole = ofProcess[processOf(th)]
		}
		longest = max(longest, whole)
	}
	return headline.Total(t, metric, longest, sum), sum / float64(b.threads(run)), nil
}
