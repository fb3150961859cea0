package report

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// A route is a sending and a receiving rank.
type route struct{ from, to int }

type traffic struct {
	route
	bytes, messages float64
}

// A peer is the other end of a thread's messages.
type peer struct {
	rank    int
	fetched bool // the data came from there, by a one-sided get
}

// peerEvents returns the peer of each user event that names one.
func peerEvents(t *trial.Trial) map[trial.ID]peer {
	peers := map[trial.ID]peer{}
	for id := range trial.ID(t.Len(trial.User)) {
		for prefix, fetched := range map[string]bool{"Message size sent to node ": false, "Message size fetched from node ": true} {
			number, ok := strings.CutPrefix(t.RowName(trial.User, id), prefix)
			if rank, err := strconv.Atoi(number); ok && err == nil { // others go on with a call path, and repeat these
				peers[id] = peer{rank, fetched}
			}
		}
	}
	return peers
}

// sent returns what some threads moved along each route, and how much of it they fetched.
func sent(t *trial.Trial, threads []*trial.Thread) (all []traffic, fetched float64) {
	peers := peerEvents(t)
	counts, _ := t.Values(trial.User, trial.NumEvents, nil) // only a metric can fail to load
	sizes, _ := t.Values(trial.User, trial.Mean, nil)
	position := map[route]int{}
	for _, th := range threads {
		row := counts.Row(th)
		for i, id := range row.IDs {
			other, isPeer := peers[id]
			size, hasSize := sizes.At(th, id)
			if !isPeer || !hasSize || row.Values[i] == 0 {
				continue
			}
			way, bytes := route{th.ID.Node, other.rank}, math.Round(row.Values[i]*size)
			if other.fetched {
				way, fetched = route{other.rank, th.ID.Node}, fetched+bytes
			}
			if _, known := position[way]; !known {
				position[way], all = len(all), append(all, traffic{route: way})
			}
			all[position[way]].bytes += bytes
			all[position[way]].messages += row.Values[i]
		}
	}
	return all, fetched
}

// peers shows who sent how much to whom: a matrix where one fits, and otherwise
// the largest pairs.
func (r *report) peers() {
	senders, whose := r.t.Threads(), ""
	if len(r.Only) > 0 {
		senders = slices.SortedFunc(slices.Values(r.Only), func(a, b *trial.Thread) int { return a.ID.Compare(b.ID) })
		whose = " by " + humanize.ThreadList(senders)
	}
	all, fetched := sent(r.t, senders)
	if len(all) == 0 {
		r.println("The profile records no message sent", whose, " from one rank to another.")
		return
	}
	var total traffic
	for _, pair := range all {
		total.bytes, total.messages = total.bytes+pair.bytes, total.messages+pair.messages
	}
	verb, gets := " sent", ""
	if fetched > 0 {
		verb, gets = " moved", "\nOf that, "+longSize(fetched).String()+" was fetched by the receiver, with one-sided calls."
	}
	r.println(quantity(total.bytes, trial.Bytes).String(), verb, whose, " in ", humanize.Counted(int(total.messages), "point-to-point message"),
		", between ", humanize.Counted(len(all), "pair"), " of ranks", gets, "\n")
	if r.Top == 0 && r.Sort == "" && len(r.Only) == 0 && r.matrix(all) {
		return
	}
	r.pairs(all, total.bytes)
}

// matrix prints a row for each sender and a column for each receiver, if they fit.
func (r *report) matrix(all []traffic) bool {
	const maxRanks = 16
	if len(all) > maxRanks*maxRanks {
		return false
	}
	bytes, known, largest := map[route]float64{}, map[int]bool{}, 0.0
	for _, pair := range all {
		bytes[pair.route], known[pair.from], known[pair.to], largest = pair.bytes, true, true, max(largest, pair.bytes)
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
