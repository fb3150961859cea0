// Package headline says what a run is called, how large it is and how long it took.
package headline

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Program prefers the command or the executable to the trial's name, which is often just a folder's.
func Program(t *trial.Trial) string {
	executable, name := t.Metadata["Executable"], ""
	if region := root(t); region != nil {
		name = region.Name
	}
	return cmp.Or(t.Metadata[wellknown.ProgramKey], executable[strings.LastIndex(executable, "/")+1:], t.Name, name, "profile")
}

func root(t *trial.Trial) *trial.Region {
	for id := range trial.ID(t.Len(trial.Flat)) {
		if t.Region(id).Program {
			return t.Region(id)
		}
	}
	return nil
}

// Ranks returns how many ranks a run had, even if its profile holds only their sum.
func Ranks(t *trial.Trial) int { return max(aggregate.All(t).Ranks(), breakdown.SummedRanks(t)) }

// Size returns words such as "8 ranks, 32 threads" or "1 thread, 4 GPU streams".
func Size(t *trial.Trial) string {
	ranks, threads, streams := Ranks(t), len(t.Threads()), 0
	for _, th := range t.Threads() {
		if th.Kind == trial.GPUStream {
			streams++
		}
	}
	switch {
	case streams == 0:
		return SizeOf(ranks, threads)
	case ranks == 1 && streams == threads:
		return humanize.Counted(streams, "GPU stream")
	}
	return SizeOf(ranks, max(threads-streams, ranks)) + ", " + humanize.Counted(streams, "GPU stream")
}

// SizeOf is [Size] for a run's [Ranks] and threads.
func SizeOf(ranks, threads int) string {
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

// Whole returns all that some threads have of a metric that adds up, and what their shares
// are taken of. Both are NaN if they have none of it.
func Whole(t *trial.Trial, metric *trial.Metric, threads *aggregate.Set, mode aggregate.Mode) (whole, base float64, err error) {
	exclusive, inclusive, err := columns(t, trial.Flat, metric)
	if err != nil {
		return 0, 0, err
	}
	whole, base = breakdown.NewWholes(t, trial.Flat).Of(threads.Combine(trial.Flat, exclusive, mode).Row, threads.Combine(trial.Flat, inclusive, mode).Row)
	if base == 0 {
		return math.NaN(), math.NaN(), nil
	}
	return whole, base, nil
}

// ThreadWholes returns all that each thread has of a metric that adds up, in the order of the trial's threads.
func ThreadWholes(t *trial.Trial, metric *trial.Metric) ([]float64, error) {
	view := trial.Flat
	if t.Shape == trial.FullTree && !t.Stores(view, trial.Exclusive, metric) && !t.Stores(view, trial.Inclusive, metric) {
		view = trial.Tree // which comes to the same, with nothing to flatten
	}
	exclusive, inclusive, err := columns(t, view, metric)
	if err != nil {
		return nil, err
	}
	wholes, all := breakdown.NewWholes(t, view), make([]float64, len(t.Threads()))
	for i, th := range t.Threads() {
		all[i], _ = wholes.Of(exclusive.Row(th), inclusive.Row(th))
	}
	return all, nil
}

func columns(t *trial.Trial, view trial.View, metric *trial.Metric) (exclusive, inclusive *trial.Column, err error) {
	if exclusive, err = t.Values(view, trial.Exclusive, metric); err == nil {
		inclusive, err = t.Values(view, trial.Inclusive, metric)
	}
	return exclusive, inclusive, err
}

// Total returns how long a run took or, for a metric that is no time, how much of it the run has.
// Longest and sum are the maximum and the sum of the threads' wholes.
func Total(t *trial.Trial, metric *trial.Metric, longest, sum float64) float64 {
	switch ranks := summedRanks(t, metric); {
	case metric.Unit != trial.Seconds:
		return sum
	case ranks > 0:
		return cmp.Or(longestRank(t), longestTimer(t), sum/float64(ranks))
	}
	return cmp.Or(breakdown.WallTime(t, metric), longest)
}

// Meaning says what [Total] is, in words that follow the number. A thread's time is
// the wall time only where a wall clock timed the whole program.
func Meaning(t *trial.Trial, metric *trial.Metric) string {
	name := strings.ToUpper(metric.Name)
	// Several processes of a rank may have run one after another, as a script's do.
	isLater := func(th *trial.Thread) bool { return th.ID.Context > 0 }
	_, partial := recorded.Of(t)
	switch summed := summedRanks(t, metric) > 0; {
	case partial && metric.Name == wellknown.TimeMetric:
		return "recorded"
	case breakdown.WallTime(t, metric) > 0:
		return "wall time"
	case summed && longestRank(t) > 0:
		return "on the longest rank"
	case summed && longestTimer(t) > 0:
		return "in the longest timer"
	case summed:
		return "on the mean rank"
	case metric.Unit != trial.Seconds, breakdown.SummedRanks(t) > 0:
	case root(t) != nil && !slices.ContainsFunc(t.Threads(), isLater) && (name == "TIME" || strings.Contains(name, "WALL")):
		return "wall time"
	case len(t.Threads()) > 1:
		return "on the longest " + humanize.NamingFor(t.Threads()).Noun
	}
	return "in all"
}

// RanksInThread is 1 unless the trial's only thread holds a metric's sum over several ranks.
func RanksInThread(t *trial.Trial, metric *trial.Metric) int { return max(summedRanks(t, metric), 1) }

// summedRanks knows only of the main time that it is a sum: tools also store means and maxima in that thread.
func summedRanks(t *trial.Trial, metric *trial.Metric) int {
	if time := t.TimeMetric(); time == nil || metric.Name != time.Name {
		return 0
	}
	return breakdown.SummedRanks(t)
}

// longestRank returns the seconds that a profile of summed ranks states for its longest, or 0.
func longestRank(t *trial.Trial) float64 {
	for _, key := range wellknown.LongestRankKeys {
		number, _, _ := strings.Cut(t.Metadata[key], " ")
		if seconds, err := strconv.ParseFloat(number, 64); err == nil && seconds > 0 && !aggregate.Overflows(seconds) {
			return seconds
		}
	}
	return 0
}

// longestTimer is all that GPTL's summary tells of the run time, and 0 for other profiles.
// The summary does not say which timers hold others, so their sum counts time many times over.
func longestTimer(t *trial.Trial) float64 {
	metric := t.Metric(wellknown.LongestThreadMetric)
	if metric == nil {
		return 0
	}
	column, err := t.Values(trial.Flat, trial.Inclusive, metric)
	if err != nil {
		return 0 // whoever shows the metric reports it
	}
	return slices.Max(append([]float64{0}, column.Total().Values...))
}
