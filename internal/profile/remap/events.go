package remap

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

// MoveEvents renumbers the paths of a trial's own timelines and traces.
func MoveEvents(t *trial.Trial, to []trial.ID) {
	var timelines func(*trial.Thread) (*trial.Timeline, error)
	var traces func(*trial.Thread) (*trial.Trace, error)
	if t.HasTimelines() {
		timelines = t.SetTimelines(func(th *trial.Thread) (*trial.Timeline, error) { return moved(timelines, th, to, moveTimeline) })
	}
	if t.HasTraces() {
		traces = t.SetTraces(func(th *trial.Thread) (*trial.Trace, error) { return moved(traces, th, to, moveTrace) })
	}
}

func moved[T any](load func(*trial.Thread) (*T, error), th *trial.Thread, to []trial.ID, move func(*T, []trial.ID) *T) (*T, error) {
	loaded, err := load(th)
	if loaded == nil || err != nil {
		return nil, err
	}
	return move(loaded, to), nil
}

// An origin is where a thread's timeline and trace come from.
type origin struct {
	*trial.Trial
	to []trial.ID // for each of its paths, the new one or None
}

// carryEvents gives each thread those of the same thread in its origin, which is nil if it has none.
func carryEvents(t *trial.Trial, origins []*origin, originOf func(trial.ThreadID) *origin) {
	if slices.ContainsFunc(origins, (*origin).HasTimelines) {
		t.SetTimelines(func(th *trial.Thread) (*trial.Timeline, error) {
			if o := originOf(th.ID); o != nil {
				return moved(o.Timeline, o.Thread(th.ID), o.to, moveTimeline)
			}
			return nil, nil
		})
	}
	if slices.ContainsFunc(origins, (*origin).HasTraces) {
		t.SetTraces(func(th *trial.Thread) (*trial.Trace, error) {
			if o := originOf(th.ID); o != nil {
				return moved(o.Trace, o.Thread(th.ID), o.to, moveTrace)
			}
			return nil, nil
		})
	}
}

// assembleEvents takes a thread's from the last part that has that thread's time.
func assembleEvents(t *trial.Trial, parts []*Part) {
	var origins []*origin
	byThread := map[trial.ThreadID]*origin{}
	for _, p := range parts {
		if !timeline.Has(p.Trial) || !slices.ContainsFunc(p.Metrics, func(m *trial.Metric) bool { return m.Unit == trial.Seconds }) {
			continue
		}
		o := &origin{p.Trial, slices.Clone(p.to[trial.Tree])}
		for id := 0; t.Shape == trial.FlatList && id < len(o.to); id++ {
			o.to[id] = p.to[trial.Flat][p.Path(trial.ID(id)).Region]
		}
		for _, th := range p.Only {
			byThread[th.ID] = o
		}
		origins = append(origins, o)
	}
	carryEvents(t, origins, func(id trial.ThreadID) *origin { return byThread[id] })
}

func moveTimeline(from *trial.Timeline, to []trial.ID) *trial.Timeline {
	shares := make([]trial.Share, 0, len(from.Shares))
	for _, share := range from.Shares {
		if share.Path = to[share.Path]; share.Path != trial.None {
			shares = append(shares, share)
		}
	}
	slices.SortStableFunc(shares, func(a, b trial.Share) int { return cmp.Or(cmp.Compare(a.Bin, b.Bin), cmp.Compare(a.Path, b.Path)) })
	merged := shares[:0]
	for _, share := range shares {
		if last := len(merged) - 1; last >= 0 && merged[last].Bin == share.Bin && merged[last].Path == share.Path {
			merged[last].Seconds, merged[last].Calls = merged[last].Seconds+share.Seconds, merged[last].Calls+share.Calls
		} else {
			merged = append(merged, share)
		}
	}
	return &trial.Timeline{Edges: from.Edges, Shares: merged}
}

// moveTrace joins the steps that now stay in one path, and leaves out the exchanges of calls that are gone.
func moveTrace(from *trial.Trace, to []trial.ID) *trial.Trace {
	into, exchanges := &trial.Trace{Times: make([]int64, 0, len(from.Times)), Paths: make([]trial.ID, 0, len(from.Times))}, from.Exchanges
	current := trial.None
	for step, path := range from.Paths {
		if path != trial.None {
			path = to[path]
		}
		if path != current {
			current, into.Times, into.Paths = path, append(into.Times, from.Times[step]), append(into.Paths, path)
		}
		for ; len(exchanges) > 0 && int(exchanges[0].Step) == step; exchanges = exchanges[1:] {
			if e := exchanges[0]; path != trial.None {
				e.Step = int32(len(into.Times) - 1)
				into.Exchanges = append(into.Exchanges, e)
			}
		}
	}
	return into
}
