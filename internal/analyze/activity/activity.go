// Package activity says what a running program is doing now, from two snapshots of it.
package activity

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/analyze/runstate"
	"github.com/stint/stint/internal/analyze/waitfor"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// Now is what a run is doing.
type Now struct {
	Busiest []Busy
	Places  []Place
	Hang    string // why the job makes no progress, if it does not
}

// A Busy is a region, with its share of the time between the two snapshots.
type Busy struct {
	Region *trial.Region
	Share  float64
}

// A Place is where some threads are, or were when the run was cut short.
type Place struct {
	Threads string `json:"threads"`
	State   string `json:"state"` // Path completes it
	Path    string `json:"path"`
	Stuck   bool   `json:"stuck"` // they have been in one call for long
}

// stuckSeconds is how long a call must have lasted to be pointed out.
const stuckSeconds = 5

// Between compares two snapshots of one run, and keeps at most some regions and places.
// Without an earlier snapshot, it covers the whole run so far.
func Between(before, after *trial.Trial, maxRegions, maxPlaces int) Now {
	busiest := busy(before, after, after.Threads())
	now := Now{Busiest: busiest[:min(len(busiest), maxRegions)], Places: Places(before, after, maxPlaces)}
	if hang := waitfor.Explain(after); hang != nil {
		now.Hang = hang.Title + "."
	}
	return now
}

// Absences tells of the first few ranks and nodes that the places lack, or lag behind.
func Absences(t *trial.Trial) (reasons []string) {
	const limit = 4
	for _, absence := range t.Absences[:min(len(t.Absences), limit)] {
		reasons = append(reasons, absence.Reason)
	}
	return reasons
}

// busy ranks regions by how much their exclusive time grew on some threads.
func busy(before, after *trial.Trial, threads []*trial.Thread) (all []Busy) {
	growth := exclusive(after, threads)
	if before != nil {
		for id, seconds := range exclusive(before, threads) {
			if same, ok := after.FindRegion(before.Region(trial.ID(id)).Name); ok {
				growth[same] -= seconds
			}
		}
	}
	whole := 0.0
	for id, seconds := range growth {
		if seconds > 1e-6 { // less is the clock being calibrated
			all, whole = append(all, Busy{after.Region(trial.ID(id)), seconds}), whole+seconds
		}
	}
	for i := range all {
		all[i].Share /= whole
	}
	all = slices.DeleteFunc(all, func(b Busy) bool { return b.Share < 0.0005 })
	slices.SortStableFunc(all, func(a, b Busy) int { return cmp.Compare(b.Share, a.Share) })
	return all
}

// exclusive adds up each region's time on the threads of t that have the same ids as some others.
func exclusive(t *trial.Trial, threads []*trial.Thread) []float64 {
	sums := make([]float64, t.Len(trial.Flat))
	column, err := t.Values(trial.Flat, trial.Exclusive, t.TimeMetric())
	if err != nil { // a run's values are in memory
		return sums
	}
	for _, other := range threads {
		if th := t.Thread(other.ID); th != nil {
			row := column.Row(th)
			for i, id := range row.IDs {
				sums[id] += row.Values[i]
			}
		}
	}
	return sums
}

// Places groups the threads by where they are, the smallest group first. If there is
// an earlier snapshot, the samples since then tell what a group does between its timers.
func Places(before, after *trial.Trial, limit int) []Place {
	groups := runstate.Groups(after)
	places := []Place{}
	if len(groups) == 0 {
		return places
	}
	smaller, rest, largest := runstate.Cut(groups, limit)
	for _, g := range append(slices.Clip(smaller), largest) {
		p := Place{Threads: g.Who(), State: g.State(), Path: g.Stack}
		if g.Cause.Kind == trial.Running {
			p.State, p.Stuck = runningState(g), g.Shortest >= stuckSeconds && g.Doing != trial.StateComputing
			if doing := busy(before, after, g.Threads); before != nil && g.Doing == trial.StateUnknown && len(doing) > 0 &&
				classify.IsSampled(doing[0].Region) && (p.Stuck || g.Stack == "") {
				p.Path = busyIn(p.Path, doing[0].Region.Name)
			}
		}
		places = append(places, p)
	}
	if rest != "" {
		places = append(places, Place{Threads: rest})
	}
	return places
}

func busyIn(path, function string) string {
	if path == "" {
		return "(busy in " + function + ")"
	}
	return path + " (busy in " + function + ")"
}

func runningState(g *runstate.Group) string {
	switch {
	case g.Stack == "":
		return "outside timers and MPI"
	case g.Activity() != "":
		return g.Activity()
	case g.Longest == 0:
		return "in"
	}
	return "for " + g.Duration() + " in"
}
