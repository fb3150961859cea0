package report

import (
	"github.com/stint/stint/trial"
)

// Phases returns the names of a trial's phases, apart from the program itself.
func Phases(t *trial.Trial) []string {
	var names []string
	for id := range trial.ID(t.Len(trial.Flat)) {
		if region := t.Region(id); region.Phase && !region.Program {
			names = append(names, region.Name)
		}
	}
	return names
}
