// Package classify works out what a trial's regions and threads are, where their
// source does not say. All patterns over the names of regions are here.
//
// [Trial] fills in the typed fields once, when a profile is opened. Other code reads
// them through this package, which gives the same answers for a trial that was
// built by hand, and leaves such a trial unchanged.
package classify

import "github.com/stint/stint/trial"

// Trial completes the typed fields of all regions and threads.
func Trial(t *trial.Trial) {
	for id, class := range Regions(t) {
		t.Region(trial.ID(id)).Class = class
	}
	for _, th := range t.Threads() {
		th.Host, th.Kind, th.Parent = Host(t, th), ThreadKind(t, th), Parent(th)
	}
}
