package web

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/analyze/headline"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/filter"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/trial"
)

// A row is a region or a call path.
type row struct {
	ID       trial.ID `json:"id"`
	Parent   trial.ID `json:"parent"`
	Name     string   `json:"name"`
	Activity string   `json:"activity"`
	Sampled  bool     `json:"sampled,omitempty"`
	Repeats  bool     `json:"repeats,omitempty"`
	More     int      `json:"more,omitempty"` // callees that are left out
	Sites    []site   `json:"sites,omitempty"`

	Exclusive exact `json:"exclusive"`
	Inclusive exact `json:"inclusive"`
	Calls     exact `json:"calls"`

	// These are of the leading kind, over the threads.
	Min    exact  `json:"min"`
	Max    exact  `json:"max"`
	On     string `json:"on,omitempty"`
	Uneven bool   `json:"uneven,omitempty"`
}

// A site is a line from which a path's MPI call was made.
type site struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Seconds exact  `json:"seconds"`
}

type rows struct {
	heading
	Lead    string `json:"lead"`
	Whole   exact  `json:"whole"` // of which shares are taken
	Rows    []row  `json:"rows"`
	Omitted int    `json:"omitted"`
}

// A sheet holds the values of one view.
type sheet struct {
	*scope
	view   trial.View
	lead   trial.Kind
	column *trial.Column // of the lead
	stats  []aggregate.Stats
	values [trial.Calls + 1]aggregate.Values
	whole  float64 // of which shares are taken
}

// leadSheet has only the values of the leading kind.
func (sc *scope) leadSheet(view trial.View, wanted trial.Kind, mode aggregate.Mode) (*sheet, error) {
	column, lead, err := sc.column(view, wanted)
	if err != nil {
		return nil, err
	}
	sh := &sheet{scope: sc, view: view, lead: lead, column: column, stats: sc.set.Stats(view, column), whole: absent}
	sh.values[lead] = sc.set.Combine(view, column, mode)
	return sh, nil
}

func (sc *scope) sheet(view trial.View, wanted trial.Kind) (*sheet, error) {
	sh, err := sc.leadSheet(view, wanted, sc.mode)
	if err != nil {
		return nil, err
	}
	for kind := range trial.Calls + 1 {
		column, err := sc.t.Values(view, kind, sc.metric)
		if err != nil {
			return nil, err
		}
		if kind != sh.lead {
			sh.values[kind] = sc.set.Combine(view, column, sc.mode)
		}
	}
	if sh.column.Aggregates == nil && sc.metric != nil && sc.metric.Rule == trial.Sum {
		_, sh.whole, err = headline.Whole(sc.t, sc.metric, sc.set, sc.mode)
	}
	return sh, err
}

func (sh *sheet) regionOf(id trial.ID) trial.ID {
	if sh.view == trial.Tree {
		return sh.t.Path(id).Region
	}
	return id
}

func (sh *sheet) has(id trial.ID) bool {
	return sh.stats[id].Present > 0 || slices.ContainsFunc(sh.values[:], func(v aggregate.Values) bool {
		_, ok := v.At(id)
		return ok
	})
}

// ranked returns the rows that have a value and pass the search, the largest first.
func (sh *sheet) ranked(q query) (ids []trial.ID) {
	matches := filter.Filter{Name: q.Get("find")}.Matcher()
	wanted := make([]bool, len(sh.labels))
	for id := range wanted {
		wanted[id] = matches(sh.t.Region(trial.ID(id)).Name)
	}
	for id := range trial.ID(sh.t.Len(sh.view)) {
		if sh.has(id) && wanted[sh.regionOf(id)] {
			ids = append(ids, id)
		}
	}
	kind, ok := map[string]trial.Kind{"exclusive": trial.Exclusive, "inclusive": trial.Inclusive, "calls": trial.Calls}[q.Get("sort")]
	if !ok {
		kind = sh.lead
	}
	keys, byMax := make([]float64, len(sh.stats)), q.Get("sort") == "max"
	for _, id := range ids {
		if keys[id] = sh.stats[id].Max; !byMax {
			keys[id] = sh.values[kind].Value(id)
		}
	}
	slices.SortStableFunc(ids, func(a, b trial.ID) int { return cmp.Compare(keys[b], keys[a]) })
	return ids
}

func (sh *sheet) row(id trial.ID) row {
	region, stats := sh.t.Region(sh.regionOf(id)), &sh.stats[id]
	value := func(kind trial.Kind) exact { return exact(sh.values[kind].Value(id)) }
	r := row{
		ID: id, Parent: trial.None, Name: sh.labels[sh.regionOf(id)], Activity: activityOf(region), Sampled: classify.IsSampled(region), Repeats: region.Repeats,
		Exclusive: value(trial.Exclusive), Inclusive: value(trial.Inclusive), Calls: value(trial.Calls), Min: exact(stats.Min), Max: exact(stats.Max),
	}
	r.Uneven = !region.Repeats && stats.Uneven(sh.values[sh.lead].Value(id)/sh.whole)
	if th := stats.Peak(); th != nil {
		r.On = sh.naming.ID(th)
	}
	return r
}

func (sh *sheet) answer(ids []trial.ID, omitted int) *rows {
	answer := &rows{heading: sh.heading(), Lead: sh.lead.String(), Whole: exact(sh.whole), Rows: []row{}, Omitted: omitted}
	for _, id := range ids {
		answer.Rows = append(answer.Rows, sh.row(id))
	}
	if sh.column.Aggregates != nil && len(sh.values[sh.lead].IDs) == 0 && len(ids) > 0 {
		answer.Notes = append(answer.Notes, "This metric cannot be worked out for these threads together: the profile lacks what its formula refers to.")
	}
	return answer
}

func (sc *scope) regions(q query) (any, error) {
	sh, err := sc.sheet(trial.Flat, trial.Exclusive)
	if err != nil {
		return nil, err
	}
	return sh.answer(first(sh.ranked(q), q.whole("top", maxRows, 1, maxRows))), nil
}

// paths returns the largest call paths below the one that is zoomed into, with all their callers.
func (sc *scope) paths(q query) (any, error) {
	if sc.t.Shape == trial.FlatList {
		return sc.regions(q)
	}
	sh, err := sc.sheet(trial.Tree, trial.Inclusive)
	if err != nil {
		return nil, err
	}
	ranked := sh.ranked(q)
	if sc.t.Shape == trial.CutPaths {
		answer := sh.answer(first(ranked, maxRows))
		for i, r := range answer.Rows {
			answer.Rows[i].Name = label(sc.t.RowName(trial.Tree, r.ID))
		}
		return answer, nil
	}
	if zoom := trial.ID(q.whole("zoom", -1, -1, sc.t.Len(trial.Tree)-1)); zoom != trial.None {
		below := make([]bool, sc.t.Len(trial.Tree))
		for id := zoom; int(id) < len(below); id++ {
			parent := sc.t.Path(id).Parent
			below[id] = id == zoom || parent != trial.None && below[parent]
		}
		ranked = slices.DeleteFunc(ranked, func(id trial.ID) bool { return !below[id] })
	}
	shown, omitted := withCallers(ranked, func(id trial.ID) trial.ID { return sc.t.Path(id).Parent })
	answer := sh.answer(shown, len(omitted))
	more := map[trial.ID]int{}
	for _, id := range omitted {
		more[sc.t.Path(id).Parent]++
	}
	lines, err := sampled.CallSitesOf(sc.t)
	if err != nil {
		return nil, err
	}
	sites := lines.CallSites(sc.set, sc.mode)
	classes := classify.Regions(sc.t)
	owners := classify.Owners(sc.t, classes)
	for i, id := range shown {
		row := &answer.Rows[i]
		row.Parent, row.More, row.Activity = sc.t.Path(id).Parent, more[id], activityName(classes[sc.t.Path(owners[id]).Region])
		for _, s := range sites[id] {
			row.Sites = append(row.Sites, site{s.File, s.Line, exact(s.Seconds)})
		}
	}
	return answer, nil
}

// withCallers takes paths in order, each after its callers, for as long as there is room.
func withCallers(ranked []trial.ID, parentOf func(trial.ID) trial.ID) (shown, omitted []trial.ID) {
	taken := map[trial.ID]bool{trial.None: true}
	var chain []trial.ID
	for _, id := range ranked {
		chain = chain[:0]
		for up := id; !taken[up] && len(shown)+len(chain) <= maxRows; up = parentOf(up) {
			chain = append(chain, up)
		}
		if len(shown)+len(chain) > maxRows {
			omitted = append(omitted, id)
			continue
		}
		for _, link := range slices.Backward(chain) {
			taken[link], shown = true, append(shown, link)
		}
	}
	return shown, omitted
}
