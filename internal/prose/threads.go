package prose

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
	const mostRuns = 12
	var runs []string
	rest := threads
	for len(rest) > 0 && len(runs) < mostRuns {
		length := 1
		for length < len(rest) && n.follows(rest[length-1].ID, rest[length].ID) {
			length++
		}
		run, last := n.ID(rest[0]), n.ID(rest[length-1])
		if length > 1 {
			run += "-" + last[strings.LastIndex(last, ".")+1:]
		}
		runs, rest = append(runs, run), rest[length:]
	}
	list := n.Noun + " " + strings.Join(runs, ",")
	if len(threads) > 1 {
		list = n.Noun + "s " + strings.Join(runs, ",")
	}
	if len(rest) > 0 {
		list += " and " + Grouped(len(rest)) + " more"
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
