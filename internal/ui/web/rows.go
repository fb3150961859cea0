package web

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/ui/report"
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

	Exclusive exact `json:"exclusive"`
	Inclusive exact `json:"inclusive"`
	Calls     exact `json:"calls"`

	// These are of the leading kind, over the threads.
	Min exact  `json:"min"`
	Max exact  `json:"max"`
	On  string `json:"on,omitempty"`
}

type rows struct {
	heading
	Lead    string `json:"lead"`
	Whole   exact  `json:"whole"` // of which shares are taken
	Rows    []row  `json:"rows"`
	Omitted int    `json:"omitted"`
}

// A sheet holds the figures of one view.
type sheet struct {
	*scope
	view    trial.View
	lead    trial.Kind
	figures [trial.Calls + 1]figure
}

func (sc *scope) sheet(view trial.View, lead trial.Kind) (sh *sheet, err error) {
	sh = &sheet{scope: sc, view: view}
	if _, sh.lead, err = sc.column(view, lead); err != nil {
		return nil, err
	}
	for kind := range sh.figures {
		column, err := sc.t.Values(view, trial.Kind(kind), sc.metric)
		if err != nil {
			return nil, err
		}
		sh.figures[kind] = sc.figure(view, column)
	}
	return sh, nil
}

func (sh *sheet) regionOf(id trial.ID) trial.ID {
	if sh.view == trial.Tree {
		return sh.t.Path(id).Region
	}
	return id
}

func (sh *sheet) has(id trial.ID) bool {
	return slices.ContainsFunc(sh.figures[:], func(f figure) bool { return f.tallies[id].count > 0 })
}

// ranked returns the rows that have a value and pass the search, the largest first.
func (sh *sheet) ranked(q query) (ids []trial.ID) {
	matches := report.Filter{Name: q.Get("find")}.Matcher()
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
	key := func(id trial.ID) float64 { return sh.figures[kind].combined[id] }
	if q.Get("sort") == "max" {
		key = func(id trial.ID) float64 { return sh.figures[kind].tallies[id].max }
	}
	slices.SortStableFunc(ids, func(a, b trial.ID) int { return cmp.Compare(key(b), key(a)) })
	return ids
}

func (sh *sheet) row(id trial.ID) row {
	region, spread := sh.t.Region(sh.regionOf(id)), sh.figures[sh.lead].tallies[id]
	value := func(kind trial.Kind) exact { return exact(sh.figures[kind].combined[id]) }
	r := row{
		ID: id, Parent: trial.None, Name: sh.labels[sh.regionOf(id)], Activity: activityOf(region), Sampled: classify.IsSampled(region), Repeats: region.Repeats,
		Exclusive: value(trial.Exclusive), Inclusive: value(trial.Inclusive), Calls: value(trial.Calls), Min: exact(spread.min), Max: exact(spread.max),
	}
	if int(spread.count) < len(sh.threads) && !sh.figures[sh.lead].column.Zeros {
		r.Min = exact(absent) // the least of those that have a value could exceed the mean
	}
	if spread.count == 1 || spread.count > 1 && spread.max > spread.min {
		r.On = sh.naming.ID(sh.t.Threads()[spread.largest])
	}
	return r
}

func (sh *sheet) answer(ids []trial.ID, omitted int) *rows {
	answer := &rows{heading: sh.heading(), Lead: sh.lead.String(), Whole: exact(absent), Rows: []row{}, Omitted: omitted}
	for _, id := range ids {
		answer.Rows = append(answer.Rows, sh.row(id))
	}
	switch exclusive := sh.figures[trial.Exclusive]; {
	case exclusive.column.Aggregates != nil && len(sh.threads) > 1 && !sh.isAll():
		answer.Notes = append(answer.Notes, "For some of the threads, this metric is the mean of their own values.")
	case exclusive.column.Aggregates == nil && sh.metric != nil && sh.metric.Rule == trial.Sum:
		answer.Whole = exact(cmp.Or(sh.base(), absent))
	}
	return answer
}

// base returns what shares are taken of. Gains and losses cancel within a region, as they do in the terminal.
func (sh *sheet) base() float64 {
	whole, base := breakdown.WholeAndBase(sh.t, sh.view, sh.figures[trial.Exclusive].row(), sh.figures[trial.Inclusive].row())
	if whole != base && sh.view == trial.Tree {
		if flat, err := sh.sheet(trial.Flat, trial.Exclusive); err == nil {
			return flat.base()
		}
	}
	return base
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
		answer.Whole = exact(absent) // they overlap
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
	classes := classify.Regions(sc.t)
	owners := classify.Owners(sc.t, classes)
	for i, id := range shown {
		row := &answer.Rows[i]
		row.Parent, row.More, row.Activity = sc.t.Path(id).Parent, more[id], activityName(classes[sc.t.Path(owners[id]).Region])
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
