package waitfor

import (
	"strconv"
	"strings"

	"github.com/stint/stint/internal/analyze/runstate"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

func name(r *rank) string { return "rank " + strconv.Itoa(r.number) }

func list(ranks []*rank) string {
	var set humanize.Ranks
	for _, r := range ranks {
		set.Add(r.number, 1)
	}
	return set.String()
}

func verb(ranks []*rank, one, several string) string {
	if len(ranks) == 1 {
		return one
	}
	return several
}

func threadsOf(ranks []*rank) (threads []*trial.Thread) {
	for _, r := range ranks {
		threads = append(threads, r.thread)
	}
	return threads
}

func (e explainer) place(th *trial.Thread) string { return runstate.Location(e.t, th.Halt) }

// places says where some ranks are. Of many places, it gives only the oddest.
func (e explainer) places(ranks []*rank, and string) string {
	groups := runstate.GroupsOf(e.t, threadsOf(ranks))
	if len(groups) > 2 {
		return list(ranks) + ", such as " + groups[0].Who() + " " + e.place(groups[0].Threads[0])
	}
	var parts []string
	for _, g := range groups {
		parts = append(parts, g.Who()+" "+e.place(g.Threads[0]))
	}
	if len(groups) == 2 && e.place(groups[0].Threads[0]) == e.place(groups[1].Threads[0]) {
		return list(ranks) + " " + e.place(groups[0].Threads[0])
	}
	return strings.Join(parts, and)
}
