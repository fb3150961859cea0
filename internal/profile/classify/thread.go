package classify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Host returns the node that a thread ran on, or "" where that is unknown.
func Host(t *trial.Trial, th *trial.Thread) string {
	if th.Host != "" {
		return th.Host
	}
	if host := hostIn(th.Metadata); host != "" {
		return host
	}
	first := wellknown.FirstOfProcess(t, th) // many tools describe no other
	return cmp.Or(first.Host, hostIn(first.Metadata), SharedHost(t))
}

// SharedHost returns the node that a trial's metadata names for all of its threads, or "".
func SharedHost(t *trial.Trial) string { return hostIn(t.Metadata) }

// hostIn knows the keys of stint, TAU and Cube, of psrun, of mpiP and IPM, and of older TAU.
func hostIn(metadata map[string]string) string {
	for _, key := range [...]string{wellknown.HostKey, "hostname", "host", "Node Name"} {
		if host := metadata[key]; host != "" {
			return host
		}
	}
	return ""
}

// ThreadKind returns what a thread stands for.
func ThreadKind(t *trial.Trial, th *trial.Thread) trial.ThreadKind {
	if th.Kind != trial.UnknownThread {
		return th.Kind
	}
	switch merged := wellknown.ProcessMetadata(t, th, wellknown.MergedThreadsKey); {
	case wellknown.ProcessMetadata(t, th, wellknown.MergedProcessesKey) != "":
		return trial.MergedProcesses
	case merged != "" && slices.Contains(strings.Split(merged, ","), strconv.Itoa(th.ID.Thread)):
		return trial.MergedThreads
	case th.ID.Thread == 0:
		return trial.MainThread
	}
	return trial.WorkerThread
}

// Parent returns the thread that a thread works for, or nil.
func Parent(th *trial.Thread) *trial.ThreadID {
	if th.Parent != nil || th.ID.Thread == 0 {
		return th.Parent
	}
	return &trial.ThreadID{Node: th.ID.Node, Context: th.ID.Context}
}
