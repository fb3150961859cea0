package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/prose"
	"github.com/stint/stint/trial"
)

// A route is a sending and a receiving rank.
type route struct{ from, to int }

type traffic struct {
	route
	bytes, messages float64
}

// peerEvents returns the receiving rank of each user event that names one.
func peerEvents(t *trial.Trial) map[trial.ID]int {
	receivers := map[trial.ID]int{}
	for id := range trial.ID(t.Len(trial.User)) {
		if number, ok := strings.CutPrefix(t.RowName(trial.User, id), "Message size sent to node "); ok {
			if rank, err := strconv.Atoi(number); err == nil { // others go on with a call path, and repeat these
				receivers[id] = rank
			}
		}
	}
	return receivers
}

// sent returns what some threads, which are in order, sent along each route.
func sent(t *trial.Trial, threads []*trial.Thread) []traffic {
	receivers := peerEvents(t)
	counts, _ := t.Values(trial.User, trial.NumEvents, nil) // only a metric can fail to load
	sizes, _ := t.Values(trial.User, trial.Mean, nil)
	var all []traffic
	position := map[int]int{} // of the current rank's routes, by receiver
	for n, th := range threads {
		if n > 0 && th.ID.Node != threads[n-1].ID.Node {
			clear(position)
		}
		row := counts.Row(th)
		for i, id := range row.IDs {
			to, isPeer := receivers[id]
			size, hasSize := sizes.At(th, id)
			if !isPeer || !hasSize || row.Values[i] == 0 {
				continue
			}
			if _, known := position[to]; !known {
				position[to], all = len(all), append(all, traffic{route: route{th.ID.Node, to}})
			}
			all[position[to]].bytes += math.Round(row.Values[i] * size)
			all[position[to]].messages += row.Values[i]
		}
	}
	return all
}

// peers shows who sent how much to whom: a matrix where one fits, and otherwise
// the largest pairs.
func (r *report) peers() {
	senders, whose := r.t.Threads(), ""
	if len(r.Only) > 0 {
		senders = slices.SortedFunc(slices.Values(r.Only), func(a, b *trial.Thread) int { return a.ID.Compare(b.ID) })
		whose = " by " + prose.ThreadList(senders)
	}
	all := sent(r.t, senders)
	if len(all) == 0 {
		r.println("The profile records no message sent", whose, " from one rank to another.")
		return
	}
	var total traffic
	for _, pair := range all {
		total.bytes, total.messages = total.bytes+pair.bytes, total.messages+pair.messages
	}
	r.println(quantity(total.bytes, trial.Bytes).String(), " sent", whose, " in ", prose.Counted(int(total.messages), "point-to-point message"),
		", between ", prose.Counted(len(all), "pair"), " of ranks\n")
	if r.Top == 0 && r.Sort == "" && len(r.Only) == 0 && r.matrix(all) {
		return
	}
	r.pairs(all, total.bytes)
}

// matrix prints a row for each sender and a column for each receiver, if they fit.
func (r *report) matrix(all []traffic) bool {
	const mostRanks = 16
	if len(all) > mostRanks*mostRanks {
		return false
	}
	bytes, known, largest := map[route]float64{}, map[int]bool{}, 0.0
	for _, pair := range all {
		bytes[pair.route], known[pair.from], known[pair.to], largest = pair.bytes, true, true, max(largest, pair.bytes)
	}
	ranks := slices.Sorted(maps.Keys(known))
	if len(ranks) > mostRanks {
		return false
	}
	for _, show := range []func(float64) cell{longSize, shortSize} {
		tb := &table{labels: make([]label, len(ranks))}
		tb.add("from", essential, cellsOf(ranks, rankCell))
		for _, to := range ranks {
			tb.columns = append(tb.columns, newColumn("to "+strconv.Itoa(to), essential, cellsOf(ranks, func(from int) cell {
				value, ok := bytes[route{from, to}]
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

func (r *report) pairs(all []traffic, total float64) {
	slices.SortFunc(all, func(a, b traffic) int {
		if r.Sort == ByCalls && a.messages != b.messages {
			return cmp.Compare(b.messages, a.messages)
		}
		return cmp.Or(cmp.Compare(b.bytes, a.bytes), a.compare(b.route))
	})
	shown, rest := cut(all, cmp.Or(r.Top, flatRows))
	if r.Sort == ByName {
		slices.SortFunc(shown, func(a, b traffic) int { return a.compare(b.route) })
	}
	tb := &table{labels: make([]label, len(shown))}
	tb.add("from", essential, cellsOf(shown, func(p traffic) cell { return rankCell(p.from) }))
	tb.add("to", essential, cellsOf(shown, func(p traffic) cell { return rankCell(p.to) }))
	tb.add("share", essential, cellsOf(shown, func(p traffic) cell { return percent(p.bytes / total) }))
	tb.add("sent", essential, cellsOf(shown, func(p traffic) cell { return longSize(p.bytes) }))
	tb.add("messages", essential, cellsOf(shown, func(p traffic) cell { return quantity(p.messages, trial.Count) }))
	tb.add("mean size", spareOther, cellsOf(shown, func(p traffic) cell { return longSize(p.bytes / p.messages) }))
	leftOut := 0.0
	for _, pair := range rest {
		leftOut += pair.bytes
	}
	dropped := r.table(tb)
	r.notes(append(leftOutNote(len(rest), "pair", leftOut/total), narrowNote(dropped)...)...)
}

func (a route) compare(b route) int {
	return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
}

func rankCell(rank int) cell { return cell{text: strconv.Itoa(rank), style: bold} }
