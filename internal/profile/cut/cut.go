// Package cut makes the profile of a span of time.
package cut

import (
	"errors"
	"fmt"
	"math"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/remap"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Out returns the profile of a span: the time, calls and source lines of the threads that lived then.
func Out(source *trial.Trial, span timeline.Span) (*trial.Trial, error) {
	if !timeline.Has(source) || source.TimeMetric() == nil {
		return nil, timeline.ErrNone
	}
	parts, err := timeline.Parts(source, source.Threads(), span)
	if err != nil {
		return nil, err
	}
	t := withPathsOf(source)
	view := trial.Tree
	if t.Shape == trial.FlatList {
		view = trial.Flat
	}
	whole := source.TimeMetric()
	time := t.AddMetric(trial.Metric{Name: whole.Name, Unit: whole.Unit, Description: whole.Description, Main: true})
	extent, longest := timeline.Span{From: math.Inf(1)}, 0.0
	for i, th := range source.Threads() {
		if p := parts[i]; p.Extent.Length() > 0 {
			extent = timeline.Span{From: min(extent.From, p.Extent.From), Until: max(extent.Until, p.Extent.Until)}
		}
		if p := parts[i]; len(p.Seconds.IDs) > 0 {
			own := t.AddThread(th.ID)
			own.Metadata, own.Host, own.Kind, own.Parent = remap.WithoutTotals(th.Metadata), th.Host, th.Kind, th.Parent
			longest = max(longest, p.Total())
			t.Store(view, trial.Exclusive, time).SetRow(own, p.Seconds)
			for at, calls := range p.Calls.Values { // a bin at an edge gives a part of its calls
				p.Calls.Values[at] = max(math.Round(calls), 1)
			}
			t.Store(view, trial.Calls, nil).SetRow(own, p.Calls)
		}
	}
	if len(t.Threads()) == 0 {
		return nil, fmt.Errorf("nothing ran in that span; the timeline goes from %s to %s",
			humanize.Quantity(min(extent.From, extent.Until), trial.Seconds), humanize.Quantity(extent.Until, trial.Seconds))
	}
	span = span.Within(extent)
	if all := sampledTime(source); all > 0 {
		sampled.Scale(t, sampledTime(t)/all)
	}
	length := span.Length()
	if all, _ := recorded.Of(source); all.Paused {
		length = min(length, longest)
	}
	recorded.Span{Length: length, From: span.From, Until: span.Until, Chosen: true}.Store(t)
	if source.HasLines() && wellknown.CountedLines(source) == "" {
		t.SetLines(func() (*trial.Lines, error) { return linesOf(t, source) })
	}
	return t, t.Finish()
}

func sampledTime(t *trial.Trial) (seconds float64) {
	column, err := t.Values(trial.Tree, trial.Exclusive, t.TimeMetric())
	if err != nil { // whoever shows the values reports the cause
		return 0
	}
	total := column.Total()
	for i, path := range total.IDs {
		if t.Region(t.Path(path).Region).Class.Sampled {
			seconds += total.Values[i]
		}
	}
	return seconds
}

func withPathsOf(source *trial.Trial) *trial.Trial {
	t := remap.EmptyLike(source, source.Shape)
	t.ID, t.Metadata, t.Warnings = source.ID, remap.WithoutTotals(source.Metadata), source.Warnings
	for id := trial.ID(0); t.Shape != trial.FlatList && int(id) < source.Len(trial.Tree); id++ {
		t.AppendPath(source.Path(id).Parent, source.Path(id).Region)
		if attributes := source.PathAttributes(id); attributes != nil {
			t.SetPathAttributes(id, attributes)
		}
	}
	return t
}

// linesOf divides the time that a call path has in the span among its lines as in the whole run.
func linesOf(t, source *trial.Trial) (*trial.Lines, error) {
	from, errLines := source.Lines()
	whole, errWhole := source.Values(trial.Tree, trial.Exclusive, source.TimeMetric())
	part, errPart := t.Values(trial.Tree, trial.Exclusive, t.TimeMetric())
	if err := errors.Join(errLines, errWhole, errPart); err != nil {
		return nil, err
	}
	into := &trial.Lines{}
	for _, th := range t.Threads() {
		original, row := source.Thread(th.ID), trial.Row{}
		all := from.Seconds.Row(original)
		for i, id := range all.IDs {
			line := from.All()[id]
			total, _ := whole.At(original, line.Path)
			if seconds, _ := part.At(th, line.Path); seconds > 0 && total > 0 {
				row.IDs, row.Values = append(row.IDs, into.Add(line)), append(row.Values, all.Values[i]*seconds/total)
			}
		}
		into.Seconds.SetRow(th, row)
	}
	return into, nil
}
