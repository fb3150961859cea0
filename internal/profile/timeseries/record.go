package timeseries

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/trial"
)

const (
	// MaxReadings bounds those of a node.
	MaxReadings = 480
	maxValues   = 256 << 10 // of a node, unless that would leave fewer than minReadings
	minReadings = 32
	// maxNamed bounds a rank's phases, its counters and its user events, each.
	maxNamed    = 32
	longestName = 200
)

// A key names a track.
type key struct {
	rank int
	Total
}

func keyOf(track trial.Track) key { return key{track.Rank, totalOf(track)} }

// A Reading is what a node's processes have come to at one moment.
type Reading struct {
	At     time.Time
	began  time.Time
	totals map[key]float64
	isLast bool
}

// Add takes in one total of a rank's process, which began at some time.
func (r *Reading) Add(began time.Time, rank int, total Total, value float64) {
	// An event for each peer would make a job's record grow as the square of its ranks.
	if math.IsNaN(value) || math.IsInf(value, 0) || strings.HasPrefix(total.Name, "Message size") && strings.Contains(total.Name, " node ") {
		return
	}
	if r.totals == nil {
		r.totals, r.began = map[key]float64{}, began
	} else if began.Before(r.began) {
		r.began = began
	}
	total.Name = strings.ToValidUTF8(total.Name[:min(len(total.Name), longestName)], "")
	r.totals[key{rank, total}] += value
}

// HasMarks reports whether the program has marked a phase.
func (r *Reading) HasMarks() bool {
	for k := range r.totals {
		if k.Kind == InMark && k.Name != DefaultMark {
			return true
		}
	}
	return false
}

func seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// Append adds a reading to a node's, unless it is empty or the clock was set back.
func Append(node *trial.Readings, r *Reading) {
	if len(r.totals) == 0 {
		return
	}
	if len(node.Times) == 0 {
		node.Times = []float64{seconds(r.began)}
	}
	last := len(node.Times) - 1
	if seconds(r.At) <= node.Times[last] {
		return
	}
	totals := admit(node, r.totals)
	for i := range node.Tracks {
		track := &node.Tracks[i]
		value, read := totals[keyOf(*track)]
		switch {
		case track.Kind == Resident:
			if !read && r.isLast && last > 0 { // the process ended since the reading before
				value = (track.Values[last] - track.Values[last-1]) / (node.Times[last] - node.Times[last-1])
			}
			value = track.Values[last] + value*(seconds(r.At)-node.Times[last])
		case !read: // its ledger could not be opened this time
			value = track.Values[last]
		}
		track.Values = append(track.Values, value)
	}
	node.Times = append(node.Times, seconds(r.At))
	thin(node)
}

// Conclude adds the last reading, in place of any that were taken after the processes had ended.
func Conclude(node *trial.Readings, r *Reading) {
	if len(r.totals) == 0 {
		return
	}
	const shortest = 0.05 // seconds; a sliver would have a wild rate
	for len(node.Times) > 1 && End(node) > seconds(r.At)-shortest && seconds(r.At) > node.Times[0] {
		node.Times = node.Times[:len(node.Times)-1]
	}
	for i := range node.Tracks {
		node.Tracks[i].Values = node.Tracks[i].Values[:len(node.Times)]
	}
	r.isLast = true
	Append(node, r)
}

// admit makes tracks for new totals while there is room. Further phases are added up as one.
func admit(node *trial.Readings, totals map[key]float64) map[key]float64 {
	known, named := map[key]bool{}, map[key]int{}
	kindOf := func(k key) key { return key{k.rank, Total{Kind: k.Kind}} }
	for _, track := range node.Tracks {
		known[keyOf(track)] = true
		named[kindOf(keyOf(track))]++
	}
	fresh := slices.DeleteFunc(slices.Collect(maps.Keys(totals)), func(k key) bool { return known[k] })
	slices.SortFunc(fresh, func(a, b key) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Colour, b.Colour))
	})
	totals = maps.Clone(totals)
	for _, k := range fresh {
		if others := (key{k.rank, Total{Kind: InMark, Name: OtherMarks}}); named[kindOf(k)] >= maxNamed && k != others {
			if k.Kind != InMark {
				continue
			}
			totals[others], k = totals[others]+totals[k], others
		}
		if !known[k] {
			node.Tracks, known[k] = append(node.Tracks, trial.Track{Rank: k.rank, Kind: k.Kind, Name: k.Name, Colour: k.Colour, Values: make([]float64, len(node.Times))}), true
			named[kindOf(k)]++
		}
	}
	return totals
}

// thin keeps the latest readings as they are, and spreads the older ones evenly.
func thin(node *trial.Readings) {
	limit := min(max(maxValues/len(node.Tracks), minReadings), MaxReadings)
	if len(node.Times) <= limit {
		return
	}
	recent := len(node.Times) - limit/3
	step := (node.Times[recent] - node.Times[0]) / float64(limit/2)
	slot := func(i int) int { return int((node.Times[i] - node.Times[0]) / step) }
	var kept []int
	for i := range node.Times {
		if i == 0 || i >= recent || slot(i) > slot(i-1) {
			kept = append(kept, i)
		}
	}
	keep := func(values []float64) []float64 {
		for to, from := range kept {
			values[to] = values[from]
		}
		return values[:len(kept)]
	}
	node.Times = keep(node.Times)
	for i := range node.Tracks {
		node.Tracks[i].Values = keep(node.Tracks[i].Values)
	}
}
