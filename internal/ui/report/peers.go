package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// peers shows who sent how much to whom: a matrix where one fits, and otherwise
// the largest pairs.
func (r *report) peers() {
	senders, whose := r.t.Threads(), ""
	if len(r.Only) > 0 {
		senders = slices.SortedFunc(slices.Values(r.Only), func(a, b *trial.Thread) int { return a.ID.Compare(b.ID) })
		whose = " by " + humanize.ThreadList(senders)
	}
	all, fetched := userevents.Flows(r.t, senders)
	if len(all) == 0 {
		r.println("The profile records no message sent", whose, " from one rank to another.")
		return
	}
	var total userevents.Flow
	for _, pair := range all {
		total.Bytes, total.Messages = total.Bytes+pair.Bytes, total.Messages+pair.Messages
	}
	verb, gets := " sent", ""
	if fetched > 0 {
		verb, gets = " moved", "\nOf that, "+longSize(fetched).String()+" was fetched by the receiver, with one-sided calls."
	}
	r.println(quantity(total.Bytes, trial.Bytes).String(), verb, whose, " in ", humanize.Counted(int(total.Messages), "point-to-point message"),
		", between ", humanize.Counted(len(all), "pair"), " of ranks", gets, "\n")
	if r.Top == 0 && r.Sort == "" && len(r.Only) == 0 && r.matrix(all) {
		return
	}
	r.pairs(all, total.Bytes)
}

// matrix prints a row for each sender and a column for each receiver, if they fit.
func (r *report) matrix(all []userevents.Flow) bool {
	const maxRanks = 16
	if len(all) > maxRanks*maxRanks {
		return false
	}
	bytes, known, largest := map[userevents.Route]float64{}, map[int]bool{}, 0.0
	for _, pair := range all {
		bytes[pair.Route], known[pair.From], known[pair.To], largest = pair.Bytes, true, true, max(largest, pair.Bytes)
	}
	ranks := slices.Sorted(maps.Keys(known))
	if len(ranks) > maxRanks {
		return false
	}
	for _, show := range []func(float64) cell{longSize, shortSize} {
		tb := &table{labels: make([]label, len(ranks))}
		tb.add("from", essential, cellsOf(ranks, rankCell))
		for _, to := range ranks {
			tb.columns = append(tb.columns, newColumn("to "+strconv.Itoa(to), essential, cellsOf(ranks, func(from int) cell {
				value, ok := bytes[userevents.Route{From: from, To: to}]
				if !ok {
					return show(absent)
				}
				c := show(value)
				if value > largest/2 {
					c.style = yellow
				}
				return c
			})))
		}
		if r.screen.Width == 0 || tb.numbersWidth()-len(gap) <= r.screen.Width {
			r.table(tb)
			return true
		}
	}
	return false
}

func longSize(bytes float64) cell { return quantity(bytes, trial.Bytes) }

// shortSize writes 30.5 MiB as 30.5M.
func shortSize(bytes float64) cell {
	c := longSize(bytes)
	c.unit = strings.TrimSuffix(strings.TrimSpace(c.unit), "iB")
	return c
}

func (r *report) pairs(all []userevents.Flow, total float64) {
	slices.SortFunc(all, func(a, b userevents.Flow) int {
		if r.Sort == ByCalls && a.Messages != b.Messages {
			return cmp.Compare(b.Messages, a.Messages)
		}
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), compareRoutes(a, b))
	})
	shown, rest := cut(all, cmp.Or(r.Top, flatRows))
	if r.Sort == ByName {
		slices.SortFunc(shown, compareRoutes)
	}
	tb := &table{labels: make([]label, len(shown))}
	tb.add("from", essential, cellsOf(shown, func(p userevents.Flow) cell { return rankCell(p.From) }))
	tb.add("to", essential, cellsOf(shown, func(p userevents.Flow) cell { return rankCell(p.To) }))
	tb.add("share", essential, cellsOf(shown, func(p userevents.Flow) cell { return percent(p.Bytes / total) }))
	tb.add("sent", essential, cellsOf(shown, func(p userevents.Flow) cell { return longSize(p.Bytes) }))
	tb.add("messages", essential, cellsOf(shown, func(p userevents.Flow) cell { return quantity(p.Messages, trial.Count) }))
	tb.add("mean size", spareOther, cellsOf(shown, func(p userevents.Flow) cell { return longSize(p.Bytes / p.Messages) }))
	leftOut := 0.0
	for _, pair := range rest {
		leftOut += pair.Bytes
	}
	dropped := r.table(tb)
	r.notes(append(leftOutNote(len(rest), "pair", leftOut/total), narrowNote(dropped)...)...)
}

func compareRoutes(a, b userevents.Flow) int {
	return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
}

func rankCell(rank int) cell { return cell{text: strconv.Itoa(rank), style: bold} }
