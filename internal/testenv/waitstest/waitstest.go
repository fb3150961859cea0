// Package waitstest simulates MPI programs, for logs whose truth is known.
package waitstest

import (
	"time"

	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// Latency is what every message and collective takes, besides its transfer.
const Latency = 2 * time.Microsecond

const epoch = 1_700_000_000 * int64(time.Second)

// A Job is a program so far. Each of its ranks is a node of its own only after [Job.Skew].
type Job struct {
	*trial.Trial
	Logs   []*waits.Thread
	Traces []*trial.Trace // only of a job from [Traced]

	now, after []int64
	unkeyed    []int // each rank's first sample in the present gap
	matches    uint64
	root       trial.ID
	paths      map[string]trial.ID
	times      *trial.Column
}

// New starts a job.
func New(ranks int) *Job {
	t := trial.New()
	t.Shape = trial.FullTree
	j := &Job{Trial: t, now: make([]int64, ranks), after: make([]int64, ranks), unkeyed: make([]int, ranks), paths: map[string]trial.ID{}}
	j.root, j.times = t.AddPath(trial.None, t.AddRegion("main")), t.Store(trial.Tree, trial.Exclusive, t.AddMetric(trial.Metric{Name: wellknown.TimeMetric, Unit: trial.Seconds}))
	t.Region(0).Program = true
	for rank := range ranks {
		j.now[rank], j.after[rank] = epoch, epoch
		j.Logs = append(j.Logs, &waits.Thread{Thread: t.AddThread(trial.ThreadID{Node: rank}), Began: epoch})
		j.times.Add(j.Logs[rank].Thread, j.root, 0)
	}
	return j
}

func (j *Job) spend(rank int, region string, until int64) trial.ID {
	path, known := j.paths[region]
	if !known {
		path = j.AddPath(j.root, j.AddRegion(region))
		j.paths[region] = path
	}
	j.times.Add(j.Logs[rank].Thread, path, float64(until-j.now[rank])*1e-9)
	j.step(rank, path, until)
	j.now[rank] = until
	return path
}

// Work has a rank compute, and takes a sample for each millisecond that ends meanwhile.
func (j *Job) Work(rank int, function string, d time.Duration) {
	const period = int64(time.Millisecond) + 7919
	samples := (j.now[rank]+int64(d))/period - j.now[rank]/period
	path := j.spend(rank, function, j.now[rank]+int64(d))
	if log := j.Logs[rank]; samples > 0 {
		log.Samples = append(log.Samples, waits.Sample{Path: path, Seconds: float64(samples*period) * 1e-9})
	}
}

func (j *Job) call(rank int, name string, end int64, operations ...waits.Operation) {
	log, begin := j.Logs[rank], j.now[rank]
	path := j.spend(rank, name+"()", end)
	log.Operations = append(log.Operations, operations...)
	log.Calls = append(log.Calls, waits.Call{After: j.after[rank], Begin: begin, End: end, Path: path, Operations: int32(len(log.Operations))})
	for ; j.unkeyed[rank] < len(log.Samples); j.unkeyed[rank]++ {
		s := &log.Samples[j.unkeyed[rank]]
		s.Before, s.Gap = path, begin-j.after[rank]
	}
	j.after[rank], log.Ended = end, end
}

func (j *Job) operation(role waits.Role) waits.Operation {
	return waits.Operation{Match: j.matches, Role: role, Posts: true, Completes: true}
}

// Allreduce has all ranks meet.
func (j *Job) Allreduce() {
	j.matches++
	last := int64(0)
	for _, now := range j.now {
		last = max(last, now)
	}
	for rank := range j.now {
		j.exchange(rank, trial.CollectiveOperation, trial.Any, blocking)
		j.call(rank, "MPI_Allreduce", last+int64(Latency), j.operation(waits.All))
	}
}

// Bcast lets the root go on at once.
func (j *Job) Bcast(root int) {
	j.matches++
	sent := j.now[root]
	for rank, now := range j.now {
		role := waits.Leaf
		if rank == root {
			role = waits.Source
		}
		j.exchange(rank, trial.CollectiveOperation, root, blocking)
		j.call(rank, "MPI_Bcast", max(now, sent)+int64(Latency), j.operation(role))
	}
}

// Send moves a message. One that takes time to transfer holds its sender until it has arrived.
func (j *Job) Send(from, to int, transfer time.Duration) {
	j.matches++
	sent, arrived := j.now[from]+int64(Latency)/4, max(j.now[from], j.now[to])+int64(Latency+transfer)
	if transfer > 0 {
		sent = arrived
	}
	j.exchange(from, trial.SendOperation, to, blocking)
	j.call(from, "MPI_Send", sent, j.operation(waits.Send))
	j.exchange(to, trial.ReceiveOperation, from, blocking)
	j.call(to, "MPI_Recv", arrived, j.operation(waits.Receive))
}

// Halo has each rank post a receive from its left and a send to its right, work, and wait for both.
func (j *Job) Halo(work func(rank int)) {
	ranks, first := len(j.now), j.matches+1
	j.matches += uint64(ranks)
	sent := append([]int64(nil), j.now...)
	both := func(rank int, posts bool) []waits.Operation {
		j.exchange(rank, trial.ReceiveOperation, (rank+ranks-1)%ranks, trial.Exchange{Request: 1, Posts: posts, Completes: !posts})
		j.exchange(rank, trial.SendOperation, (rank+1)%ranks, trial.Exchange{Request: 2, Posts: posts, Completes: !posts})
		return []waits.Operation{
			{Match: first + uint64((rank+ranks-1)%ranks), Role: waits.Receive, Posts: posts, Completes: !posts},
			{Match: first + uint64(rank), Role: waits.Send, Posts: posts, Completes: !posts},
		}
	}
	for rank := range ranks {
		j.call(rank, "MPI_Startall", j.now[rank]+int64(Latency)/4, both(rank, true)...)
		work(rank)
		j.call(rank, "MPI_Waitall", max(j.now[rank], sent[(rank+ranks-1)%ranks])+int64(Latency), both(rank, false)...)
	}
}

// Finalize ends every rank's part.
func (j *Job) Finalize() {
	for rank, now := range j.now {
		j.call(rank, "MPI_Finalize", now)
	}
}

// Skew gives a rank a clock of its own, which is ahead by an offset and gains so much in each second.
func (j *Job) Skew(rank int, offset, gain time.Duration) {
	log := j.Logs[rank]
	log.Clock = rank
	shift := func(moment *int64) { *moment += int64(offset) + int64(float64(*moment-epoch)*gain.Seconds()) }
	shift(&log.Began)
	shift(&log.Ended)
	for i := range log.Calls {
		shift(&log.Calls[i].After)
		shift(&log.Calls[i].Begin)
		shift(&log.Calls[i].End)
	}
}

// Thin keeps only the first calls of each period, as a ledger does once it is full.
func (j *Job) Thin(period time.Duration, quota int) {
	for _, log := range j.Logs {
		calls, operations := log.Calls, log.Operations
		log.Calls, log.Operations = nil, nil
		current, kept, first := int64(-1), 0, int32(0)
		for _, c := range calls {
			if c.End/int64(period) != current {
				current, kept = c.End/int64(period), 0
			}
			own := operations[first:c.Operations]
			if first, c.Skipped, log.Cut = c.Operations, log.Cut, kept >= quota; !log.Cut {
				log.Operations, kept = append(log.Operations, own...), kept+1
				c.Operations = int32(len(log.Operations))
				log.Calls = append(log.Calls, c)
			}
		}
	}
}

// Replay analyzes the logs, and finishes the trial.
func (j *Job) Replay() error {
	if err := waits.Store(j.Trial, j.Logs); err != nil {
		return err
	}
	return j.Finish()
}
