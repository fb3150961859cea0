package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/stint/stint/trial"
)

// A Filter chooses rows. The zero Filter keeps all.
type Filter struct {
	// Name is text within a name, or a regular expression that matches there.
	// Both are tried, since names such as operator[] are full of metacharacters.
	Name string
	// Groups are those of which a region must be in one, in any letter case.
	Groups []string
}

func (f Filter) empty() bool { return f.Name == "" && len(f.Groups) == 0 }

func (f Filter) matcher() func(name string) bool {
	pattern, notPattern := regexp.Compile(f.Name)
	return func(name string) bool {
		return strings.Contains(name, f.Name) || notPattern == nil && pattern.MatchString(name)
	}
}

// wanted says for each region, or each user event, whether it passes. It returns
// nil if all do.
func (f Filter) wanted(t *trial.Trial, view trial.View) []bool {
	if f.empty() {
		return nil
	}
	passes := f.matcher()
	wanted := make([]bool, t.Len(view))
	for id := range trial.ID(len(wanted)) {
		wanted[id] = passes(t.RowName(view, id))
		if wanted[id] && view != trial.User && len(f.Groups) > 0 {
			wanted[id] = slices.ContainsFunc(f.Groups, func(group string) bool { return inGroup(t.Region(id), group) })
		}
	}
	return wanted
}

// Names returns those of the regions and user events that pass a filter that is not empty.
func (f Filter) Names(t *trial.Trial) (names []string) {
	for _, view := range []trial.View{trial.Flat, trial.User} {
		for id, wanted := range f.wanted(t, view) {
			if wanted && (view == trial.Flat || len(f.Groups) == 0) {
				names = append(names, t.RowName(view, trial.ID(id)))
			}
		}
	}
	return names
}

// Groups returns the groups of a trial's regions, in order.
func Groups(t *trial.Trial) []string {
	groups := map[string]bool{}
	for id := range trial.ID(t.Len(trial.Flat)) {
		for _, group := range t.Region(id).Groups {
			groups[group] = true
		}
	}
	return slices.Sorted(maps.Keys(groups))
}
