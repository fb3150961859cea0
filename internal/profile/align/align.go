// Package align finds the same regions and call paths in several trials, even
// where different tools or builds spell them differently.
package align

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// Rows are the regions or call paths of several trials together.
type Rows struct {
	Of [][]int // for each trial, the row of each of its ids

	names   []string // a region's, as the last trial that has it spells it
	parents []int    // of call paths; -1 for none
}

// Len returns the number of rows.
func (r *Rows) Len() int { return len(r.names) }

// Name returns a region's name, or a call path's names.
func (r *Rows) Name(row int) string {
	names := []string{r.names[row]}
	for r.parents != nil && r.parents[row] >= 0 {
		row = r.parents[row]
		names = append(names, r.names[row])
	}
	slices.Reverse(names)
	return strings.Join(names, trial.Separator)
}

// A spelling reduces a region to a key.
type spelling func(*trial.Region) string

func exact(region *trial.Region) string { return region.Name }

const programKey = "\x00program"

func unplaced(region *trial.Region) string {
	if region.Program {
		return programKey
	}
	return WithoutLocation(region.Name)
}

func bare(region *trial.Region) string {
	if region.Program {
		return programKey
	}
	return strings.ToLower(cmp.Or(classify.Region(region).Call, strings.TrimSuffix(BareName(region.Name), "_")))
}

// Regions matches regions by the loosest spelling under which no trial has two
// alike. Signatures and letter case are dropped only between different tools.
func Regions(trials ...*trial.Trial) *Rows {
	spellings := []spelling{unplaced, exact}
	tool := func(t *trial.Trial) string { return cmp.Or(t.Origin, t.Format) }
	if slices.ContainsFunc(trials, func(t *trial.Trial) bool { return tool(t) != tool(trials[0]) }) {
		spellings = []spelling{bare, unplaced, exact}
	}
	rows := &Rows{Of: make([][]int, len(trials))}
	for i, t := range trials {
		rows.Of[i] = slices.Repeat([]int{-1}, t.Len(trial.Flat))
	}
	for _, spell := range spellings {
		rows.match(trials, spell)
	}
	return rows
}

// match gives rows to the regions that have none yet, and whose key is unambiguous.
func (r *Rows) match(trials []*trial.Trial, spell spelling) {
	keys, ambiguous := make([][]string, len(trials)), map[string]bool{}
	for i, t := range trials {
		keys[i] = make([]string, len(r.Of[i]))
		owners := map[string]string{}
		for id, row := range r.Of[i] {
			if region := t.Region(trial.ID(id)); row < 0 {
				key := spell(region)
				if owner, taken := owners[key]; taken && owner != region.Name {
					ambiguous[key] = true
				}
				keys[i][id], owners[key] = key, region.Name
			}
		}
	}
	byKey := map[string]int{}
	for i, t := range trials {
		for id, key := range keys[i] {
			if r.Of[i][id] >= 0 || ambiguous[key] {
				continue
			}
			row, known := byKey[key]
			if !known {
				row, byKey[key], r.names = len(r.names), len(r.names), append(r.names, "")
			}
			r.Of[i][id], r.names[row] = row, t.Region(trial.ID(id)).Name
		}
	}
}

// Paths matches call paths by their regions. Some tools put a root for the whole
// program above main and others do not, so that root plays no part in the match.
func Paths(regions *Rows, trials ...*trial.Trial) *Rows {
	type step struct{ parent, region int }
	rows, known := &Rows{Of: make([][]int, len(trials)), parents: []int{}}, map[step]int{}
	for i, t := range trials {
		rows.Of[i] = make([]int, t.Len(trial.Tree))
		for id := range rows.Of[i] {
			path, parent := t.Path(trial.ID(id)), -1
			s := step{-1, regions.Of[i][path.Region]}
			if path.Parent != trial.None {
				parent = rows.Of[i][path.Parent]
				if up := t.Path(path.Parent); up.Parent != trial.None || !t.Region(up.Region).Program {
					s.parent = parent
				}
			}
			row, ok := known[s]
			if !ok {
				row, known[s] = len(rows.names), len(rows.names)
				rows.names, rows.parents = append(rows.names, regions.names[s.region]), append(rows.parents, parent)
			}
			rows.Of[i][id] = row
		}
	}
	return rows
}
