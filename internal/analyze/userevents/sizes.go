package userevents

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/internal/profile/sizeclass"
	"github.com/stint/stint/trial"
)

// A Traffic is the calls of one class of size.
type Traffic struct {
	sizeclass.Class
	Calls, Seconds, Bytes float64
}

// IsSizeClass reports whether a user event belongs to a class of size.
func IsSizeClass(t *trial.Trial, id trial.ID) bool {
	_, unit := sizeclass.Parse(t.RowName(trial.User, id))
	return unit != ""
}

// HasSizes reports whether a trial has the time of calls by the size of their messages.
func HasSizes(t *trial.Trial) bool {
	for id := range trial.ID(t.Len(trial.User)) {
		if IsSizeClass(t, id) {
			return true
		}
	}
	return false
}

// Sizes returns what some threads did in each class, the longest first. Wanted, unless nil, chooses user events.
func Sizes(t *trial.Trial, threads *aggregate.Set, mode aggregate.Mode, wanted []bool) (all []Traffic) {
	bytes := map[sizeclass.Class]float64{}
	for id, samples := range threads.Samples(mode) {
		class, unit := sizeclass.Parse(t.RowName(trial.User, id))
		if unit == trial.Bytes {
			bytes[class] = samples.Count * samples.Mean
		} else if unit == trial.Seconds && samples.Count > 0 && (wanted == nil || wanted[id]) {
			all = append(all, Traffic{Class: class, Calls: samples.Count, Seconds: samples.Count * samples.Mean})
		}
	}
	for i := range all {
		all[i].Bytes = bytes[all[i].Class]
	}
	slices.SortStableFunc(all, func(a, b Traffic) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return all
}
