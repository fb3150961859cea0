package diagnosis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/trial"
)

// A culprit is a region of the program's, and its part in one cause.
type culprit struct {
	region         trial.ID
	seconds, share float64
}

// culprits returns the regions that have an excess, the largest first.
func (e *examiner) culprits(excess func(trial.ID) float64) (all []culprit) {
	total := 0.0
	for id := range trial.ID(len(e.Classes)) {
		if !e.IsUseful(id) {
			continue
		}
		if seconds := excess(id); seconds > 0 {
			all, total = append(all, culprit{region: id, seconds: seconds}), total+seconds
		}
	}
	for i := range all {
		all[i].share = all[i].seconds / total
	}
	slices.SortStableFunc(all, func(a, b culprit) int { return cmp.Compare(b.seconds, a.seconds) })
	return all
}

// sharedBy names the regions that share one cause, unless it is nearly all in one.
func (e *examiner) sharedBy(culprits []culprit) []string {
	const most, least = 3, 0.1
	if len(culprits) < 2 || culprits[0].share > 1-least {
		return nil
	}
	var parts []string
	for i, c := range culprits[:min(len(culprits), most)] {
		if i < 2 || c.share >= least {
			parts = append(parts, fmt.Sprintf("%s in %s", humanize.Percent(c.share), e.name(c.region)))
		}
	}
	return []string{"Of the excess, " + strings.Replace(strings.Join(parts[:len(parts)-1], ", "), " in ", " is in ", 1) + " and " + parts[len(parts)-1] + "."}
}
