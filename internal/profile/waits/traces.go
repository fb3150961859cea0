package waits

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/stint/stint/internal/base/parallel"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// maxOperations is how many the logs of all threads hold together. A longer trace is replayed in windows.
const maxOperations = 1 << 22

// StoreFromTraces is [Store] for a finished trial whose traces have exchanges. It holds the traces of one rank for each core.
// It leaves a trial as it is that has been replayed, or that is incomplete, since what is missing may be what others wait for.
func StoreFromTraces(t *trial.Trial) error { return storeFromTraces(t, maxOperations) }

func storeFromTraces(t *trial.Trial, operations int) error {
	_, replayed := t.Metadata[wellknown.ReplayedKey]
	if replayed || t.Incomplete || !t.HasTraces() || t.TimeMetric() == nil || t.Shape != trial.FullTree {
		return nil
	}
	calls := describeCalls(t)
	ranks, threads, err := callersOfMPI(t, calls)
	if len(ranks) < 2 || err != nil {
		return err
	}
	var mu sync.Mutex
	logs, failures, job := make([][]*Thread, len(ranks)), make([]error, len(ranks)), channels{}
	read := func(rank int) {
		var counted channels
		logs[rank], counted, failures[rank] = logsOfRank(t, ranks[rank], calls, operations/threads)
		mu.Lock()
		defer mu.Unlock()
		job.merge(counted)
	}
	if read(0); len(logs[0]) == 0 { // many formats name MPI's calls, but not their partners
		return failures[0]
	}
	parallel.Do(len(ranks)-1, func(rank int) { read(rank + 1) })
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	if !job.agree() {
		t.Warn("the ranks' messages and collectives do not match, as in a part of a longer trace, so it is not known who waited for whom")
		return nil
	}
	all, clocks := slices.Concat(logs...), map[string]int{}
	for _, log := range all {
		if _, known := clocks[log.Host]; !known {
			clocks[log.Host] = len(clocks)
		}
		log.Clock = clocks[log.Host]
	}
	if err := Store(t, all); err != nil {
		return err
	}
	return t.Finish()
}

// An mpiCall describes the call that a path lies in.
type mpiCall struct {
	path   trial.ID // None outside MPI
	role   Role     // that it has in a collective
	starts bool     // or ends MPI
	blocks bool     // until requests are complete, or a message has come
	probes bool
}

// mpiCalls are by path.
type mpiCalls []mpiCall

func describeCalls(t *trial.Trial) mpiCalls {
	classes := classify.Regions(t)
	byRegion, calls := make([]mpiCall, len(classes)), make(mpiCalls, t.Len(trial.Tree))
	for region, c := range classes {
		if c.IsMPI() {
			blocks := c.Activity == trial.Waiting && !classify.Polls(c) && c.Role != trial.RoleRMA && c.Role != trial.RoleBarrier
			byRegion[region] = mpiCall{role: CollectiveRole(c.Call), starts: c.Activity == trial.Starting, blocks: blocks, probes: blocks && strings.HasSuffix(c.Call, "robe")}
		}
	}
	for path, owner := range classify.Owners(t, classes) {
		if region := t.Path(owner).Region; classes[region].IsMPI() {
			calls[path] = byRegion[region]
			calls[path].path = owner
		} else {
			calls[path].path = trial.None
		}
	}
	return calls
}

func (c mpiCalls) of(path trial.ID) mpiCall {
	if path == trial.None {
		return mpiCall{path: trial.None}
	}
	return c[path]
}

// callersOfMPI returns each rank's threads that spend time in MPI, and how many those are in all.
func callersOfMPI(t *trial.Trial, calls mpiCalls) (ranks [][]*trial.Thread, threads int, err error) {
	times, err := t.Values(trial.Tree, trial.Exclusive, t.TimeMetric())
	if err != nil {
		return nil, 0, err
	}
	for _, th := range t.Threads() {
		if !slices.ContainsFunc(times.Row(th).IDs, func(path trial.ID) bool { return calls[path].path != trial.None }) {
			continue
		}
		if len(ranks) == 0 || ranks[len(ranks)-1][0].ID.Node != th.ID.Node {
			ranks = append(ranks, nil)
		}
		ranks[len(ranks)-1], threads = append(ranks[len(ranks)-1], th), threads+1
	}
	return ranks, threads, nil
}

func logsOfRank(t *trial.Trial, threads []*trial.Thread, calls mpiCalls, room int) (logs []*Thread, counted channels, err error) {
	var traces []*numberedTrace
	for _, th := range threads {
		trace, err := t.Trace(th)
		if err != nil {
			return nil, nil, err
		}
		if len(trace.Exchanges) > 0 {
			traces = append(traces, &numberedTrace{Trace: trace, thread: th})
		}
	}
	counted = numberExchanges(threads[0].ID.Node, traces, calls)
	for _, trace := range traces {
		if log := trace.log(calls, room); len(log.Operations) > 0 {
			logs = append(logs, log)
		}
	}
	return logs, counted, nil
}

// A logWriter makes a log of a trace, as the runtime would have kept it.
type logWriter struct {
	*Thread
	trace *numberedTrace

	after int64 // when the last call ended, logged or not
	gap   int   // the first step since

	period, current int64 // each period keeps its first operations, up to the quota
	quota, kept     int
	skipped         bool

	samples map[sampleKey]int
}

type sampleKey struct {
	path trial.ID
	gap  gapKind
}

func (n *numberedTrace) log(calls mpiCalls, room int) *Thread {
	w := &logWriter{Thread: &Thread{Thread: n.thread}, trace: n, gap: none, samples: map[sampleKey]int{}}
	w.share(room)
	leads := n.thread.ID.Thread == 0 // so its work before the first call and after the last is part of the job
	if leads {
		w.after, w.gap = n.Times[0], 0
	}
	last, first := len(n.Times)-1, 0
	var own []Operation
	for step, end := 0, 0; step < last; step = end {
		call := calls.of(n.Paths[step])
		if end = step + 1; call.path == trial.None {
			continue
		}
		for end < last && calls.of(n.Paths[end]).path == call.path {
			end++
		}
		for own = own[:0]; first < len(n.Exchanges) && int(n.Exchanges[first].Step) < end; first++ {
			if op := n.operations[first]; int(n.Exchanges[first].Step) >= step && (op.Posts || op.Completes) {
				own = append(own, op)
			}
		}
		switch {
		case call.starts && len(w.Calls) == 0:
			w.after, w.gap, leads = n.Times[end], end, true
		case call.starts && first == len(n.Exchanges):
			last = step
		case len(own) > 0:
			w.add(call.path, step, end, own)
		case call.probes && first < len(n.operations) && n.operations[first].Role == Receive: // few formats say what a probe finds
			w.add(call.path, step, end, append(own, Operation{Match: n.operations[first].Match, Role: Receive, Completes: true}))
		case call.blocks: // or the waits of the path's other calls would stand for this one too
			w.add(call.path, step, end, append(own, Operation{Role: Receive, Completes: true}))
		}
	}
	if leads && len(w.Calls) > 0 {
		w.add(w.Calls[len(w.Calls)-1].Path, last, last, nil)
	}
	w.Ended, w.Cut = w.after, w.skipped
	return w.Thread
}

// share chooses periods that are a power of two long, so that all threads keep the same moments.
func (w *logWriter) share(room int) {
	const leastQuota = 1024
	w.period, w.quota = 1<<62, max(room, 1)
	if operations := len(w.trace.Exchanges); operations > room {
		periods := max(room/leastQuota, 1)
		w.period, w.quota = 1<<bits.Len64(uint64(w.trace.Times[len(w.trace.Times)-1])/uint64(periods)), max(room/periods, 1)
	} else {
		w.quota = 2 * w.quota // for the calls that have no exchange
		w.Calls, w.Operations = make([]Call, 0, operations+1), make([]Operation, 0, operations)
	}
}

// add takes the call that lasts from one step to another.
func (w *logWriter) add(path trial.ID, step, end int, operations []Operation) {
	times := w.trace.Times
	if w.gap == none {
		w.after, w.gap = times[step], step
	}
	c := Call{After: w.after, Begin: times[step], End: times[end], Path: path, Skipped: w.skipped}
	if len(w.Calls) == 0 {
		w.Began = c.After
	}
	w.sample(c, step)
	if period := c.End / w.period; period != w.current {
		w.current, w.kept = period, 0
	}
	if w.skipped = w.kept >= w.quota; !w.skipped {
		w.Operations, w.kept = append(w.Operations, operations...), w.kept+len(operations)
		c.Operations = int32(len(w.Operations))
		w.Calls = append(w.Calls, c)
	}
	w.after, w.gap = c.End, end
}

// sample adds up the work before a call, by the kind of its gap.
func (w *logWriter) sample(c Call, step int) {
	kind := kindOf(c.Path, c.Begin-c.After)
	for i := w.gap; i < step; i++ {
		key, length := sampleKey{w.trace.Paths[i], kind}, w.trace.Times[i+1]-w.trace.Times[i]
		if length == 0 || key.path == trial.None {
			continue
		}
		at, known := w.samples[key]
		if !known {
			at = len(w.Samples)
			w.samples[key], w.Samples = at, append(w.Samples, Sample{Path: key.path, Before: c.Path, Gap: c.Begin - c.After})
		}
		w.Samples[at].Seconds += float64(length) * 1e-9
	}
}
