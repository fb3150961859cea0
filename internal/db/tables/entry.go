package tables

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/catalog"
	"github.com/stint/stint/internal/profile/tags"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Timestamp writes a time so that the order of texts is that of times.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// Describe makes a trial's entry. Written stands in for the start of a run that does not state it.
func Describe(t *trial.Trial, written time.Time) (e catalog.Entry, err error) {
	e = catalog.Entry{
		Application: application(t), Experiment: "default", Name: t.Name, Format: cmp.Or(t.Origin, t.Format),
		Started: cmp.Or(started(t), written).UTC().Truncate(time.Millisecond), Complete: !t.Incomplete,
		Ranks: int64(aggregate.All(t).Ranks()), Threads: int64(len(t.Threads())), Tags: tags.Of(t),
	}
	if e.Fingerprint, err = fingerprint(t); err != nil {
		return e, err
	}
	e.Seconds, err = runTime(t)
	return e, err
}

// stated looks in the first thread too, for what differs from rank to rank.
func stated(t *trial.Trial, key string) string {
	return cmp.Or(t.Metadata[key], t.Threads()[0].Metadata[key])
}

// application never falls back on the trial's name, which differs from run to run.
func application(t *trial.Trial) string {
	for _, key := range []string{wellknown.ProgramKey, "Executable", "File", "Command", "cmdline"} {
		if words := strings.Fields(stated(t, key)); len(words) > 0 {
			return cmp.Or(words[0][strings.LastIndex(words[0], "/")+1:], words[0])
		}
	}
	return "unknown"
}

func started(t *trial.Trial) time.Time {
	if micro, err := strconv.ParseInt(stated(t, wellknown.StartedKey), 10, 64); err == nil && micro > 0 && time.UnixMicro(micro).Year() < 9999 {
		return time.UnixMicro(micro)
	}
	for _, key := range []string{"Start Time", "UTC Time", "Local Time", "Time"} {
		if at, err := time.Parse(time.RFC3339, stated(t, key)); err == nil {
			return at
		}
	}
	return time.Time{}
}

func runTime(t *trial.Trial) (*float64, error) {
	metric := t.TimeMetric()
	if metric == nil || metric.Unit != trial.Seconds {
		return nil, nil
	}
	values, err := headline.ThreadWholes(t, metric)
	if err != nil {
		return nil, err
	}
	var wholes aggregate.Stats
	for i, th := range t.Threads() {
		wholes.Add(th, values[i])
	}
	seconds := headline.Total(t, metric, max(wholes.Max, 0), wholes.Sum)
	if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
		return nil, nil
	}
	return &seconds, nil
}

func loadColumns(t *trial.Trial, view trial.View, metric *trial.Metric, kinds ...trial.Kind) (all []*trial.Column, err error) {
	all = make([]*trial.Column, len(kinds))
	for i, kind := range kinds {
		if all[i], err = t.Values(view, kind, metric); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// TrialRow returns an entry's row of [Trials].
func TrialRow(e catalog.Entry) Row {
	var seconds any
	if e.Seconds != nil {
		seconds = *e.Seconds
	}
	return Row{
		Clean(e.Application), Clean(e.Experiment), Clean(e.Name), e.Format, Timestamp(e.Started),
		truth(e.Complete), e.Ranks, e.Threads, seconds, e.Fingerprint,
	}
}

// Pairs returns the rows of [Tags] or [Metadata].
func Pairs(pairs map[string]string) Rows {
	return func(yield func(Row, error) bool) {
		for _, key := range slices.Sorted(maps.Keys(pairs)) {
			if !yield(Row{Clean(key), Clean(pairs[key])}, nil) {
				return
			}
		}
	}
}
