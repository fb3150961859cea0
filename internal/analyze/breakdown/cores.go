package breakdown

import (
	"slices"
	"strconv"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A CoreWait is the time in which a thread was ready to run, but had no core.
type CoreWait struct {
	All float64
	// These parts are taken out of the thread's activities. The rest fell where it would have waited anyway, as for a late message.
	Computing, Communicating, Waking float64

	inMPI float64 // of All, whatever the call was doing
}

// Lost returns the part that is in none of the activities.
func (w CoreWait) Lost() float64 { return w.Computing + w.Communicating + w.Waking }

// takeCoreWait finds it in the thread's metadata. Computing keeps at least its CPU time.
func (b *Breakdown) takeCoreWait(a *Thread) {
	seconds := func(key string) float64 {
		if value, err := strconv.ParseFloat(wellknown.Metadata(b.Trial, a.Thread, key), 64); err == nil && counts(value) {
			return min(value, a.Whole)
		}
		return 0
	}
	w := &a.CoreWait
	if w.All = seconds(wellknown.CoreWaitTimeKey); w.All == 0 || b.Metric.Name != wellknown.TimeMetric {
		w.All = 0
		return
	}
	w.inMPI = min(seconds(wellknown.CoreWaitInMPIKey), w.All)
	w.Communicating = min(w.inMPI, a.Spent[trial.Communicating])
	w.Computing = min(w.All-w.inMPI, max(a.Spent[trial.Computing]-seconds(wellknown.ComputingTimeKey), 0))
	w.Waking = min(w.All-w.inMPI-w.Computing, a.waits, a.Spent[trial.Waiting])
	a.Spent[trial.Computing] -= w.Computing
	a.Spent[trial.Communicating] -= w.Communicating
	a.Spent[trial.Waiting] -= w.Waking
}

// MeanCoreWait is what [Breakdown.Split] leaves of the whole.
func (b *Breakdown) MeanCoreWait() (mean float64) {
	working := b.Working()
	count := b.AtOnce(working)
	for _, a := range working {
		mean += a.CoreWait.Lost() / count
	}
	return mean
}

// coreWaitInWindow takes the wait to be spread evenly over the time outside MPI, and over the time in it.
func (a *Thread) coreWaitInWindow() (outside, inMPI float64) {
	share := func(part, whole float64) float64 {
		if part >= whole {
			return 1
		}
		return part / whole
	}
	allMPI := a.InMPI + a.Spent[trial.Starting]
	outside = (a.CoreWait.Computing + a.CoreWait.Waking) * share(a.Outside(), a.Whole-allMPI)
	return min(outside, a.Outside()), min(a.CoreWait.inMPI*share(a.InMPI, allMPI), a.InMPI)
}

// TimesOnCore returns the times of the ranks without their wait for a core, which is neither work nor communication.
// The Runtime is then the busiest rank's work, plus the least that any rank spent in MPI on a core.
func (b *Breakdown) TimesOnCore() Times {
	wall := b.Times()
	if !slices.ContainsFunc(b.Ranks, func(a *Thread) bool { return a.CoreWait.All > 0 }) {
		return wall
	}
	times, leastInMPI := Times{}, wall.Runtime
	for _, a := range b.Ranks {
		outside, inMPI := a.coreWaitInWindow()
		times.MeanOutside += (a.Outside() - outside) / float64(len(b.Ranks))
		times.MaxOutside = max(times.MaxOutside, a.Outside()-outside)
		leastInMPI = min(leastInMPI, max(wall.Runtime-a.Outside()-inMPI, 0))
	}
	if times.MaxOutside == 0 { // the wait is an estimate
		return wall
	}
	times.Runtime = times.MaxOutside + leastInMPI
	if wall.Ideal > 0 {
		times.Ideal = times.MaxOutside
		if wall.Runtime > wall.MaxOutside { // serialization keeps its share of the time in MPI
			times.Ideal += leastInMPI * (wall.Ideal - wall.MaxOutside) / (wall.Runtime - wall.MaxOutside)
		}
	}
	return times
}

// onCore returns the work of some threads that work together, and how long they would take with a core each.
func onCore(threads []*Thread) (work, length float64) {
	var busiest, lost float64
	for _, a := range threads {
		own := max(a.Useful()-a.CoreWait.Computing, 0)
		outside, _ := a.coreWaitInWindow()
		work, busiest, lost = work+own, max(busiest, own), max(lost, outside)
	}
	return work, min(max(threads[0].Outside()-lost, busiest), threads[0].Outside())
}
