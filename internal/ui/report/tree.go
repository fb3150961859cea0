package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// tree shows the largest call paths, each under its ancestors.
func (r *report) tree(m measure) body {
	t, depths := r.t, map[trial.ID]int(nil)
	if r.Top != All && m.mergeable {
		t, depths = foldRecursion(r.t)
	}
	wanted := r.Filter.Wanted(t, trial.Flat)
	children, _ := t.Children()
	lines := lazySites(t)
	return func(s scope) error {
		sh, err := r.sheet(t, trial.Tree, m, s, trial.Inclusive)
		if err != nil {
			return err
		}
		sites, err := sitesOf(sh, lines)
		if err != nil {
			return err
		}
		ranked := sh.ranked(r.Sort, wanted)
		shown := withAncestors(t, r.choosePaths(t, ranked, children))
		leftOut := len(slices.DeleteFunc(ranked, func(id trial.ID) bool { return shown[id] }))
		entries := r.outline(sh, shown)
		folded := false
		for i, e := range entries {
			region := sh.regionID(e.id)
			if depth := depths[region]; depth > 0 {
				entries[i].remark, folded = "(recursive, up to "+humanize.Grouped(depth)+" deep)", true
			}
			if wanted != nil && !wanted[region] {
				entries[i].style = faint
			}
		}
		var located []entry
		for _, e := range entries {
			located = append(located, r.withSites(e, sites, continuing.Replace(e.indent))...)
		}
		r.entries(sh, located, "call path", leftOut, absent) // their share is within their ancestors' rows
		if folded {
			r.notes("Deep recursion is folded into its outermost call; --all unfolds it.")
		}
		return nil
	}
}

// continuing turns the lines that lead to a path into those of a row below it.
var continuing = strings.NewReplacer("├", "│", "└", " ")

// choosePaths takes the first of the ranked paths. By default an only child is
// free, or the frames that lead to main's real work could use up the table.
func (r *report) choosePaths(t *trial.Trial, ranked []trial.ID, children [][]trial.ID) []trial.ID {
	const maxRows = 4 * treeRows
	if r.Top != 0 {
		chosen, _ := cut(ranked, r.Top)
		return chosen
	}
	count := 0
	for left := treeRows; left > 0 && count < min(len(ranked), maxRows); count++ {
		if parent := t.Path(ranked[count]).Parent; parent == trial.None || len(children[parent]) > 1 {
			left--
		}
	}
	return ranked[:count]
}

func withAncestors(t *trial.Trial, paths []trial.ID) map[trial.ID]bool {
	all := map[trial.ID]bool{}
	for _, id := range paths {
		for ; id != trial.None && !all[id]; id = t.Path(id).Parent {
			all[id] = true
		}
	}
	return all
}

// outline lists paths depth first, with the lines that join them.
func (r *report) outline(sh *sheet, shown map[trial.ID]bool) []entry {
	children := map[trial.ID][]trial.ID{}
	for id := range shown {
		parent := sh.t.Path(id).Parent
		children[parent] = append(children[parent], id)
	}
	type visit struct {
		id    trial.ID
		depth int
		last  bool // of its siblings
	}
	var pending []visit
	differences := map[trial.ID]string{}
	push := func(parent trial.ID, depth int) {
		siblings := children[parent]
		sh.rank(siblings, r.Sort)
		if r.Sort == ByName {
			sortByName(siblings, func(id trial.ID) string { return sh.region(id).Name })
		}
		maps.Copy(differences, twinDifferences(sh.t, siblings))
		for i, id := range slices.Backward(siblings) {
			pending = append(pending, visit{id, depth, i == len(siblings)-1})
		}
	}
	var entries []entry
	var lasts []bool // for each level down to the current path
	for push(trial.None, 0); len(pending) > 0; {
		v := pending[len(pending)-1]
		pending, lasts = pending[:len(pending)-1], append(lasts[:v.depth], v.last)
		e := entry{sheet: sh, id: v.id, label: regionLabel(sh.region(v.id))}
		e.indent, e.remark = r.guides(lasts[1:]), cmp.Or(differences[v.id], e.remark)
		entries = append(entries, e)
		push(v.id, v.depth+1)
	}
	return entries
}

// twinDifferences tells apart siblings that call the same region, by the
// attributes in which they differ, such as a call site or a parameter.
func twinDifferences(t *trial.Trial, siblings []trial.ID) map[trial.ID]string {
	twins := map[trial.ID][]trial.ID{}
	for _, id := range siblings {
		twins[t.Path(id).Region] = append(twins[t.Path(id).Region], id)
	}
	differences := map[trial.ID]string{}
	for _, ids := range twins {
		sharing := map[[2]string]int{}
		for _, id := range ids {
			for key, value := range t.PathAttributes(id) {
				sharing[[2]string{key, value}]++
			}
		}
		for _, id := range ids {
			var own []string
			for key, value := range t.PathAttributes(id) {
				if sharing[[2]string{key, value}] < len(ids) {
					own = append(own, key+"="+value)
				}
			}
			slices.Sort(own)
			differences[id] = strings.Join(own, " ")
		}
	}
	return differences
}

// guides draws the lines that lead to a path. Where they would crowd out its
// name they start again from the left, after a count of the levels skipped.
func (r *report) guides(lasts []bool) string {
	const levelsInPipe, columnsPerLevel = 24, 12
	if len(lasts) == 0 {
		return ""
	}
	levels := cmp.Or(r.screen.Width/columnsPerLevel, levelsInPipe)
	var guides strings.Builder
	skipped := (len(lasts) - 1) / levels * levels
	if skipped > 0 {
		fmt.Fprintf(&guides, "+%d ", skipped)
	}
	for level, last := range lasts[skipped:] {
		pieces := [2]string{"│ ", "  "}
		if skipped+level == len(lasts)-1 {
			pieces = [2]string{"├ ", "└ "}
		}
		if last {
			guides.WriteString(pieces[1])
		} else {
			guides.WriteString(pieces[0])
		}
	}
	return guides.String()
}
