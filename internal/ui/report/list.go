package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// list shows regions, or call paths that form no tree, one below the other.
func (r *report) list(m measure, view trial.View, notice string) body {
	wanted := r.Filter.Wanted(r.t, trial.Flat)
	noun, usual := "region", trial.Exclusive
	if view == trial.Tree {
		noun, usual = "call path", trial.Inclusive
	}
	return func(s scope) error {
		sh, err := r.sheet(r.t, view, m, s, usual)
		if err != nil {
			return err
		}
		if notice != "" {
			r.println(notice, "\n")
		}
		shown, rest := cut(sh.ranked(r.Sort, wanted), cmp.Or(r.Top, flatRows))
		if r.brief {
			shown = slices.DeleteFunc(shown, sh.onlyCalls)
		}
		if r.Sort == ByName {
			sortByName(shown, func(id trial.ID) string { return r.t.RowName(view, id) })
		}
		entries, outside := make([]entry, len(shown)), "(outside other regions)"
		if slices.ContainsFunc(shown, func(id trial.ID) bool { return isSampledRow(sh, id) }) {
			outside = "(waiting, or not sampled)"
		}
		for i, id := range shown {
			entries[i] = entry{sheet: sh, id: id, label: regionLabel(sh.region(id))}
			entries[i].name = r.t.RowName(view, id)
			if view == trial.Flat && sh.lead == trial.Exclusive && sh.region(id).Program && !isSampledRow(sh, id) && r.t.Len(view) > 1 {
				entries[i].remark = outside
			}
		}
		r.entries(sh, entries, noun, len(rest), sh.exclusiveShare(rest))
		return nil
	}
}

func cut[T any](all []T, top int) (shown, rest []T) {
	top = min(top, len(all))
	return all[:top], all[top:]
}

// exclusiveShare returns how much of the whole lies in some rows.
func (sh *sheet) exclusiveShare(ids []trial.ID) float64 {
	exclusive := sh.values[trial.Exclusive]
	if len(exclusive.IDs) == 0 {
		return absent
	}
	sum := 0.0
	for _, id := range ids {
		if value, ok := exclusive.At(id); ok && !sh.region(id).Repeats {
			sum += value
		}
	}
	return sum / sh.whole
}

// entries prints a table of entries, and below it what it leaves out.
func (r *report) entries(sh *sheet, entries []entry, noun string, leftOut int, leftOutShare float64) {
	if len(entries) == 0 {
		r.nothing(noun)
		return
	}
	dropped := r.table(r.profileTable(sh, entries, noun))
	if r.brief {
		return
	}
	notes := append(leftOutNote(leftOut, noun, leftOutShare), narrowNote(dropped)...)
	if anyEntry(entries, isSampledRow) {
		notes = append(notes, r.samplesNote())
	}
	if anyEntry(entries, (*sheet).meanHasGaps) {
		notes = append(notes, "Means divide by all "+humanize.Counted(len(sh.threads.Threads()), r.names.Noun)+", though some rows are on fewer.")
	}
	r.notes(notes...)
}

func (r *report) nothing(noun string) {
	if r.Filter.Empty() {
		r.println("No ", noun, " has a value here.")
	} else {
		r.println("No ", noun, " passes the filter.")
	}
}

func leftOutNote(count int, noun string, share float64) []string {
	if count == 0 {
		return nil
	}
	note := "Left out: " + humanize.Counted(count, noun)
	if !math.IsNaN(share) {
		note += ", " + percent(share).String() + " of the whole"
	}
	return []string{note + " (see --top N and --all)."}
}

func narrowNote(dropped []string) []string {
	if len(dropped) == 0 {
		return nil
	}
	return []string{"A wider terminal or a pipe also shows: " + strings.Join(dropped, ", ") + "."}
}
