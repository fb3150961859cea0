package breakdown

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/trial"
)

// WallTime returns how long a run's command took, if metric is its time and `stint run` has timed it. Otherwise it is 0.
// No thread can tell: a script's processes follow each other, and a server's idle time is in none.
func WallTime(t *trial.Trial, metric *trial.Metric) float64 {
	seconds, err := strconv.ParseFloat(t.Metadata[ledger.WallTimeKey], 64)
	if err != nil || !counts(seconds) || metric == nil || metric.Name != ledger.TimeMetric {
		return 0
	}
	return seconds
}

// ofProcess returns metadata that a run keeps on the first thread of each process.
func (b *Breakdown) ofProcess(a *Account, key string) string {
	var own string
	if first := b.Trial.Thread(trial.ThreadID{Node: a.Thread.ID.Node, Context: a.Thread.ID.Context}); first != nil {
		own = first.Metadata[key]
	}
	return cmp.Or(own, b.Trial.Metadata[key])
}

// Merged reports whether a thread stands for many short threads or processes.
func (b *Breakdown) Merged(a *Account) bool {
	return b.ofProcess(a, ledger.MergedProcessesKey) != "" ||
		slices.Contains(strings.Split(b.ofProcess(a, ledger.MergedThreadsKey), ","), strconv.Itoa(a.Thread.ID.Thread))
}

// Crowded reports whether a thread's process spent much of its time waiting for a core.
func (b *Breakdown) Crowded(a *Account) bool {
	share, _ := strconv.ParseFloat(b.ofProcess(a, ledger.CoreWaitKey), 64) // absent is 0
	return share > 0.4
}

// Overlap reports whether the processes of two threads may have run at the same time.
func (b *Breakdown) Overlap(x, y *Account) bool {
	if x.Thread.ID.Context == y.Thread.ID.Context {
		return true
	}
	xStart, xErr := strconv.ParseFloat(b.ofProcess(x, ledger.StartedKey), 64)
	yStart, yErr := strconv.ParseFloat(b.ofProcess(y, ledger.StartedKey), 64)
	const slack = 0.9 // the times are estimates
	lead := (yStart - xStart) / 1e6
	return xErr != nil || yErr != nil || lead < slack*x.Whole && -lead < slack*y.Whole
}
