package darshan

import (
	"path"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

const (
	// maxShares bounds the values that dividing shared files among the ranks may make.
	maxShares = 1 << 24
	// threadCost is the memory of a thread, in values.
	threadCost = 64
)

// metadataKeys are by the header's own keys.
var metadataKeys = map[string]string{
	"darshan log version": "Darshan Log Version", "exe": "Command Line", "jobid": "Job ID", "start_time": wellknown.StartedKey,
	"nprocs": "Processes", "run time": wellknown.WallTimeKey,
}

func (p *parser) finish() {
	t := p.trial
	for key, value := range p.header {
		t.Metadata[metadataKeys[key]] = value
	}
	if seconds := p.header["start_time"]; seconds != "" {
		t.Metadata[wellknown.StartedKey] = seconds + "000000" // microseconds
	}
	if words := strings.Fields(p.header["exe"]); len(words) > 0 {
		t.Metadata[wellknown.ProgramKey] = path.Base(words[0])
	}
	ranks, shared, sharedFiles := p.count()
	if ranks*(int64(shared)+threadCost) > maxShares {
		t.Metadata[wellknown.SummedRanksKey] = strconv.FormatInt(ranks, 10)
		t.Warn("the %d ranks are too many to list with their %s, so the profile has only their sum", ranks, humanize.Counted(sharedFiles, "shared file"))
		ranks = 1
	} else if sharedFiles > 0 && ranks > 1 {
		t.Warn("Darshan keeps only the totals of a file that all ranks opened, so each rank has an even share of %s", humanize.Counted(sharedFiles, "such file"))
	}
	threads := make([]*trial.Thread, ranks)
	for rank := range threads {
		threads[rank] = t.AddThread(trial.ThreadID{Node: rank})
	}
	for metric, cells := range p.cells {
		p.store(metric, cells, threads)
	}
}

// count returns the number of ranks, and of the values and files that they share.
func (p *parser) count() (ranks int64, shared, sharedFiles int) {
	ranks, _ = strconv.ParseInt(p.header["nprocs"], 10, 32) // the records may tell, if the header does not
	files := map[trial.ID]bool{}
	for _, cells := range p.cells {
		for _, c := range cells {
			if ranks = max(ranks, int64(c.rank)+1); c.rank == sharedRank {
				shared, files[c.file] = shared+1, true
			}
		}
	}
	return max(ranks, 1), shared, len(files)
}

// store gives all values to the only thread, if there is one.
func (p *parser) store(metric *trial.Metric, cells []cell, threads []*trial.Thread) {
	rows := make([]trial.Row, len(threads))
	add := func(rank int, file trial.ID, value float64) {
		rows[rank].IDs, rows[rank].Values = append(rows[rank].IDs, file), append(rows[rank].Values, value)
	}
	for _, c := range cells {
		if c.rank != sharedRank {
			add(min(int(c.rank), len(rows)-1), c.file, c.value)
			continue
		}
		for rank := range rows {
			add(rank, c.file, c.value/float64(len(rows)))
		}
	}
	exclusive, inclusive := p.trial.Store(trial.Flat, trial.Exclusive, metric), p.trial.Store(trial.Flat, trial.Inclusive, metric)
	for rank, row := range rows {
		if len(row.IDs) > 0 {
			exclusive.SetRow(threads[rank], row)
			inclusive.SetRow(threads[rank], exclusive.Row(threads[rank])) // a file holds no other
		}
	}
}
