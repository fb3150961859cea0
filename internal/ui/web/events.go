package web

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/formats/tabular"
	"github.com/stint/stint/internal/ui/report"
	"github.com/stint/stint/trial"
)

type event struct {
	Name      string     `json:"name"`
	Unit      trial.Unit `json:"unit"`
	Count     exact      `json:"count"`
	Mean      exact      `json:"mean"`
	Min       exact      `json:"min"`
	Max       exact      `json:"max"`
	Deviation exact      `json:"deviation"`
	Total     exact      `json:"total"`
}

// pool returns the user events that the chosen threads have, the most frequent first, and the samples of all by id.
func (sc *scope) pool() (ids []trial.ID, pooled []trial.Samples) {
	pooled = make([]trial.Samples, sc.t.Len(trial.User))
	seen := make([]bool, len(pooled))
	for _, th := range sc.threads {
		for id, samples := range tabular.ThreadSamples(sc.t, th) {
			if seen[id] {
				samples = pooled[id].Merge(samples)
			} else {
				ids = append(ids, id)
			}
			pooled[id], seen[id] = samples, true
		}
	}
	slices.SortFunc(ids, func(a, b trial.ID) int {
		return cmp.Or(cmp.Compare(pooled[b].Count, pooled[a].Count), cmp.Compare(a, b))
	})
	return ids, pooled
}

func (sc *scope) events(q query) (any, error) {
	ids, pooled := sc.pool()
	if find := q.Get("find"); find != "" {
		matches := report.Filter{Name: find}.Matcher()
		ids = slices.DeleteFunc(ids, func(id trial.ID) bool { return !matches(sc.t.RowName(trial.User, id)) })
	}
	ids, omitted := first(ids, maxRows)
	events := []event{}
	for _, id := range ids {
		name, s := sc.t.RowName(trial.User, id), pooled[id]
		if s.Count == 0 { // TAU fills an event without samples with zeros
			s = trial.Samples{Min: absent, Max: absent, Mean: absent, SumSqr: absent}
		}
		events = append(events, event{label(name), report.EventUnit(name), exact(s.Count), exact(s.Mean), exact(s.Min), exact(s.Max), exact(report.Deviation(s)), exact(s.Count * s.Mean)})
	}
	return map[string]any{"rows": events, "omitted": omitted}, nil
}
