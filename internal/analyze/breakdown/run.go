package breakdown

import (
	"slices"
	"strconv"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// WallTime returns how long a run's command took, if metric is its time and `stint run` has timed it. Otherwise it is 0.
// No thread can tell: a script's processes follow each other, and a server's idle time is in none.
// Of a run that was recorded in part, it is the length of that part.
func WallTime(t *trial.Trial, metric *trial.Metric) float64 {
	seconds, err := strconv.ParseFloat(t.Metadata[wellknown.WallTimeKey], 64)
	if span, partial := recorded.Of(t); partial {
		seconds, err = span.Length, nil
	}
	if err != nil || !counts(seconds) || metric == nil || metric.Name != wellknown.TimeMetric {
		return 0
	}
	return seconds
}

// RecordedUnevenly reports whether the ranks paused their recording so differently that their times cannot be compared.
func (b *Breakdown) RecordedUnevenly() bool {
	if _, partial := recorded.Of(b.Trial); !partial {
		return false
	}
	const tolerance = 0.1 // less than that is no finding
	longest := b.Times().Runtime
	return slices.ContainsFunc(b.Ranks, func(a *Thread) bool { return a.Window < (1-tolerance)*longest })
}

// SummedRanks returns how many ranks a trial's only thread is the sum of, or 0
// if its threads are real ones.
func SummedRanks(t *trial.Trial) int {
	ranks, err := strconv.Atoi(t.Metadata[wellknown.SummedRanksKey])
	if err != nil || ranks < 2 || len(t.Threads()) != 1 {
		return 0
	}
	return ranks
}

// Merged reports whether a thread stands for many short threads or processes.
func (b *Breakdown) Merged(a *Thread) bool {
	kind := classify.ThreadKind(b.Trial, a.Thread)
	return kind == trial.MergedThreads || kind == trial.MergedProcesses
}

// OnGPU reports whether a thread is a stream of a GPU, whose time passes beside that of the program's threads.
func OnGPU(a *Thread) bool { return a.Thread.Kind == trial.GPUStream }

// Offloads reports whether the run has both GPU streams and threads that feed them.
func (b *Breakdown) Offloads() bool {
	return slices.ContainsFunc(b.Threads, OnGPU) && slices.ContainsFunc(b.Threads, func(a *Thread) bool { return !OnGPU(a) })
}

// Crowded reports whether a thread's process spent much of its time waiting for a core.
func (b *Breakdown) Crowded(a *Thread) bool {
	share, _ := strconv.ParseFloat(wellknown.ProcessMetadata(b.Trial, a.Thread, wellknown.CoreWaitKey), 64) // absent is 0
	const much = 0.4
	return share > much || a.CoreWait.Computing > much*a.Useful()
}

// Unrelated reports whether a thread may have a task of its own, as in a browser. One that uses MPI or OpenMP shares its work.
func (b *Breakdown) Unrelated(a *Thread) bool {
	return a.InMPI+a.Spent[trial.Starting]+a.InOpenMP == 0 && wellknown.Metadata(b.Trial, a.Thread, wellknown.UnrelatedKey) != ""
}

// UnrelatedRanks reports the same of the ranks.
func (b *Breakdown) UnrelatedRanks() bool {
	return b.Trial.Metadata[wellknown.UnrelatedKey] == wellknown.UnrelatedRanks && !b.UsesMPI()
}

// Overlap reports whether the processes of two threads may have run at the same time.
func (b *Breakdown) Overlap(x, y *Thread) bool {
	if x.Thread.ID.Context == y.Thread.ID.Context {
		return true
	}
	xStart, xErr := strconv.ParseFloat(wellknown.ProcessMetadata(b.Trial, x.Thread, wellknown.StartedKey), 64)
	yStart, yErr := strconv.ParseFloat(wellknown.ProcessMetadata(b.Trial, y.Thread, wellknown.StartedKey), 64)
	const slack = 0.9 // the times are estimates
	lead := (yStart - xStart) / 1e6
	return xErr != nil || yErr != nil || lead < slack*x.Whole && -lead < slack*y.Whole
}
