package web

import (
	"maps"
	"slices"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/ui/terminal"
	"github.com/stint/stint/trial"
)

const (
	maxKeys      = 400
	longestValue = 1000
)

type fact struct {
	Key    string      `json:"key"`
	Values []factValue `json:"values"`
	Others int         `json:"others"` // the threads that have yet other values
}

type factValue struct {
	Text    string `json:"text"`
	Threads string `json:"threads,omitempty"`
}

// metadata returns what holds for the whole run, and what differs between the chosen threads.
func (sc *scope) metadata(query) (any, error) {
	const maxValues, longestOwn = 4, 200
	keys, omitted := first(slices.Sorted(maps.Keys(sc.t.Metadata)), maxKeys)
	shared := []fact{}
	for _, key := range keys {
		shared = append(shared, fact{Key: label(key), Values: []factValue{{Text: clip(terminal.Line(sc.t.Metadata[key]), longestValue)}}})
	}

	type holders struct {
		values  []string
		threads [maxValues][]*trial.Thread
		others  int
	}
	byKey := map[string]*holders{}
	for _, th := range sc.threads {
		for key, value := range th.Metadata {
			h := byKey[key]
			if h == nil {
				h = &holders{}
				byKey[key] = h
			}
			if len(h.values) < maxValues && !slices.Contains(h.values, value) {
				h.values = append(h.values, value)
			}
			if i := slices.Index(h.values, value); i >= 0 {
				h.threads[i] = append(h.threads[i], th)
			} else {
				h.others++
			}
		}
	}
	keys, more := first(slices.Sorted(maps.Keys(byKey)), maxKeys)
	own := []fact{}
	for _, key := range keys {
		f := fact{Key: label(key), Others: byKey[key].others}
		for i, value := range byKey[key].values {
			f.Values = append(f.Values, factValue{clip(terminal.Line(value), longestOwn), humanize.ThreadList(byKey[key].threads[i])})
		}
		own = append(own, f)
	}
	return map[string]any{"shared": shared, "own": own, "omitted": omitted + more}, nil
}
