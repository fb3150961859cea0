package humanize

import (
	"strconv"
	"strings"

	"github.com/stint/stint/trial"
)

// A Naming is how to speak of some threads: as ranks if each is the first
// thread of its rank, and otherwise as node.context.thread.
type Naming struct{ Noun string }

var byRank, byThread = Naming{"rank"}, Naming{"thread"}

// NamingFor returns the shortest Naming that tells the threads apart.
func NamingFor(threads []*trial.Thread) Naming {
	for _, th := range threads {
		if th.ID.Context != 0 || th.ID.Thread != 0 {
			return byThread
		}
	}
	return byRank
}

// ID returns "3" or "3.0.1".
func (n Naming) ID(th *trial.Thread) string {
	if n == byRank {
		return strconv.Itoa(th.ID.Node)
	}
	return th.ID.String()
}

// ThreadList names threads that are in order, as in "ranks 0-63,128" or
// "threads 0.0.1-7,1.0.3". A long list is cut short, with a count.
func ThreadList(threads []*trial.Thread) string { return NamingFor(threads).List(threads) }

// List is [ThreadList] for a part of the threads that the naming was made for.
func (n Naming) List(threads []*trial.Thread) string {
	var runs []run
	for i, th := range threads {
		if i == 0 || !n.follows(threads[i-1].ID, th.ID) {
			runs = append(runs, run{first: th.ID})
		}
		runs[len(runs)-1].length++
	}
	return n.list(runs)
}

// Ranks is a set of ranks, which need not have threads. It prints like a [ThreadList].
type Ranks struct{ runs []run }

// RanksOf takes distinct ranks, in order.
func RanksOf(sorted []int) (r Ranks) {
	for _, rank := range sorted {
		r.Add(rank, 1)
	}
	return r
}

// Add appends so many ranks from first on.
func (r *Ranks) Add(first, count int) {
	if n := len(r.runs); n > 0 && r.runs[n-1].first.Node+r.runs[n-1].length == first {
		r.runs[n-1].length += count
	} else if count > 0 {
		r.runs = append(r.runs, run{trial.ThreadID{Node: first}, count})
	}
}

// Empty reports whether there are none.
func (r Ranks) Empty() bool { return len(r.runs) == 0 }

// Ranges returns the ranks as a trial keeps them.
func (r Ranks) Ranges() (ranges []trial.RankRange) {
	for _, span := range r.runs {
		ranges = append(ranges, trial.RankRange{First: span.first.Node, Last: span.first.Node + span.length - 1})
	}
	return ranges
}

func (r Ranks) String() string { return byRank.list(r.runs) }

// A run is threads that follow one another.
type run struct {
	first  trial.ThreadID
	length int
}

func (n Naming) list(runs []run) string {
	const maxRuns = 12
	var items []string
	var all, unnamed int
	for i, r := range runs {
		if all += r.length; i >= maxRuns {
			unnamed += r.length
			continue
		}
		item, start := r.first.String(), r.first.Thread
		if n == byRank {
			item, start = strconv.Itoa(r.first.Node), r.first.Node
		}
		if r.length > 1 {
			item += "-" + strconv.Itoa(start+r.length-1)
		}
		items = append(items, item)
	}
	list := n.Noun + " " + strings.Join(items, ",")
	if all > 1 {
		list = n.Noun + "s " + strings.Join(items, ",")
	}
	if unnamed > 0 {
		list += " and " + Grouped(unnamed) + " more"
	}
	return list
}

func (n Naming) follows(before, id trial.ThreadID) bool {
	if n == byRank {
		before.Node++
	} else {
		before.Thread++
	}
	return before == id
}
