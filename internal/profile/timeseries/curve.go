// Package timeseries is the perfometer's record of a run over time.
//
// A node's collector notes running totals, never rates. So any two readings give the exact
// mean rate between them, and a long run stays small by just dropping readings.
package timeseries

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/internal/record/ledger"
)

const (
	maxValues   = 256 << 10 // of a node, unless that would leave fewer than minReadings
	maxReadings = 480
	minReadings = 32
	// maxNamed bounds a rank's phases, its counters and its user events, each.
	maxNamed    = 32
	longestName = 200
)

// A Curve holds the readings of one node.
type Curve struct {
	Times  []float64 // in seconds since 1970
	Tracks []Track
}

// A Track is one total of one rank.
type Track struct {
	Key
	Values []float64 `json:"-"` // beside the Times
}

// A Key names a track.
type Key struct {
	Rank int `json:"rank"`
	ledger.Total
}

// A Reading is what a node's processes have come to at one moment.
type Reading struct {
	At     time.Time
	began  time.Time
	totals map[Key]float64
}

// Add takes in a process.
func (r *Reading) Add(image ledger.Image) {
	p := image.Process()
	for total, value := range image.Totals() {
		r.AddTotal(p.Started, Key{max(p.Node, 0), total}, value)
	}
}

// AddTotal takes in one total of a process that began at some time.
func (r *Reading) AddTotal(began time.Time, key Key, value float64) {
	// An event for each peer would make a job's record grow as the square of its ranks.
	if math.IsNaN(value) || math.IsInf(value, 0) || strings.HasPrefix(key.Name, "Message size") && strings.Contains(key.Name, " node ") {
		return
	}
	if r.totals == nil {
		r.totals, r.began = map[Key]float64{}, began
	} else if began.Before(r.began) {
		r.began = began
	}
	key.Name = strings.ToValidUTF8(key.Name[:min(len(key.Name), longestName)], "")
	r.totals[key] += value
}

// HasMarks reports whether the program has marked a phase.
func (r *Reading) HasMarks() bool {
	for key := range r.totals {
		if key.Kind == ledger.InMark && key.Name != ledger.DefaultMark {
			return true
		}
	}
	return false
}

func seconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }

// Append adds a reading, unless it is empty or the clock was set back.
func (c *Curve) Append(r *Reading) {
	if len(r.totals) == 0 {
		return
	}
	if len(c.Times) == 0 {
		c.Times = []float64{seconds(r.began)}
	}
	last := len(c.Times) - 1
	if seconds(r.At) <= c.Times[last] {
		return
	}
	totals := c.admit(r.totals)
	for i := range c.Tracks {
		track := &c.Tracks[i]
		value, read := totals[track.Key]
		if !read { // its ledger could not be opened this time
			value = track.Values[last]
		}
		track.Values = append(track.Values, value)
	}
	c.Times = append(c.Times, seconds(r.At))
	c.thin()
}

// Conclude adds the last reading, in place of any that were taken after the processes had ended.
func (c *Curve) Conclude(r *Reading) {
	if len(r.totals) == 0 {
		return
	}
	const shortest = 0.05 // seconds; a sliver would have a wild rate
	for len(c.Times) > 1 && c.end() > seconds(r.At)-shortest && seconds(r.At) > c.Times[0] {
		c.Times = c.Times[:len(c.Times)-1]
	}
	for i := range c.Tracks {
		c.Tracks[i].Values = c.Tracks[i].Values[:len(c.Times)]
	}
	c.Append(r)
}

// admit makes tracks for new totals while there is room. Further phases are added up as one.
func (c *Curve) admit(totals map[Key]float64) map[Key]float64 {
	known, named := map[Key]bool{}, map[Key]int{}
	kindOf := func(key Key) Key { return Key{key.Rank, ledger.Total{Kind: key.Kind}} }
	for _, track := range c.Tracks {
		known[track.Key] = true
		named[kindOf(track.Key)]++
	}
	fresh := slices.DeleteFunc(slices.Collect(maps.Keys(totals)), func(key Key) bool { return known[key] })
	slices.SortFunc(fresh, func(a, b Key) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Colour, b.Colour))
	})
	totals = maps.Clone(totals)
	for _, key := range fresh {
		if others := (Key{key.Rank, ledger.Total{Kind: ledger.InMark, Name: ledger.OtherMarks}}); named[kindOf(key)] >= maxNamed && key != others {
			if key.Kind != ledger.InMark {
				continue
			}
			totals[others], key = totals[others]+totals[key], others
		}
		if !known[key] {
			c.Tracks, known[key] = append(c.Tracks, Track{key, make([]float64, len(c.Times))}), true
			named[kindOf(key)]++
		}
	}
	return totals
}

// thin keeps the latest readings as they are, and spreads the older ones evenly.
func (c *Curve) thin() {
	most := min(max(maxValues/len(c.Tracks), minReadings), maxReadings)
	if len(c.Times) <= most {
		return
	}
	recent := len(c.Times) - most/3
	step := (c.Times[recent] - c.Times[0]) / float64(most/2)
	slot := func(i int) int { return int((c.Times[i] - c.Times[0]) / step) }
	var kept []int
	for i := range c.Times {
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
	c.Times = keep(c.Times)
	for i := range c.Tracks {
		c.Tracks[i].Values = keep(c.Tracks[i].Values)
	}
}
