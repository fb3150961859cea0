package formats

import (
	"fmt"

	"github.com/stint/stint/trial"
)

// Only returns the one file of a format that holds a whole run in a file.
func Only(files []*File) (*File, error) {
	if len(files) > 1 {
		return nil, fmt.Errorf("%s and %s are separate runs; open one of them", files[0].Path, files[1].Path)
	}
	return files[0], nil
}

// Salvage decides what becomes of a trial whose reading met damage, which may be
// nil. If the trial has values, it is kept, with a warning.
func Salvage(t *trial.Trial, damage error) (*trial.Trial, error) {
	if damage == nil {
		return t, nil
	}
	if len(t.Threads()) == 0 || t.Len(trial.Flat) == 0 {
		return nil, damage
	}
	WarnDamage(t, damage)
	return t, nil
}

// WarnDamage marks a trial as lacking the rest of a file, unless damage is nil.
func WarnDamage(t *trial.Trial, damage error) {
	if damage != nil {
		t.Incomplete = true
		t.Warn("%v; only what comes before is read", damage)
	}
}
