package tables

import (
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/events"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/internal/profile/waits"
	"github.com/stint/stint/trial"
)

// These tables load one thread at a time, or one rank for the messages.

func noRows(func(Row, error) bool) {}

func seconds(nanoseconds int64) float64 { return float64(nanoseconds) / 1e9 }

func (l *loaded) timeline(match Match) Rows {
	return func(yield func(Row, error) bool) {
		for _, th := range l.matchingThreads(match) {
			binned, err := timeline.Of(l.t, th)
			if err != nil {
				yield(nil, err)
				return
			}
			row := pathRow(ThreadTimeline, th)
			for _, share := range binned.Shares {
				bin := timeline.Bin(binned, int(share.Bin))
				if !yield(append(l.withPath(row, share.Path), bin.From, bin.Length(), float64(share.Seconds), float64(share.Calls)), nil) {
					return
				}
			}
		}
	}
}

// pathRow begins a row of a table whose thread and rank are followed by a path and its region.
func pathRow(table *Table, th *trial.Thread) Row {
	return append(make(Row, 0, len(table.Columns)), th.ID.String(), int64(th.ID.Node))
}

func (l *loaded) withPath(row Row, path trial.ID) Row {
	if path == trial.None {
		return append(row, nil, nil)
	}
	return append(row, l.namesOf(trial.Tree).name(path), l.namesOf(trial.Flat).name(l.t.Path(path).Region))
}

func (l *loaded) calls(match Match) Rows {
	source, err := events.NewSource(l.t)
	if err != nil {
		return noRows
	}
	return func(yield func(Row, error) bool) {
		for _, th := range l.matchingThreads(match) {
			trace, err := l.t.Trace(th)
			if err != nil {
				yield(nil, err)
				return
			}
			row := pathRow(ThreadCalls, th)
			for _, c := range source.Calls(trace) {
				sampled := truth(classify.IsSampled(l.t.Region(l.t.Path(c.Path).Region)))
				if !yield(append(l.withPath(row, c.Path), int64(c.Depth), sampled, seconds(c.Begin), seconds(c.End-c.Begin-c.Inner), seconds(c.End-c.Begin)), nil) {
					return
				}
			}
		}
	}
}

var exchangeKinds = map[trial.OperationKind]any{trial.SendOperation: "send", trial.ReceiveOperation: "receive", trial.CollectiveOperation: "collective"}

func (l *loaded) messages(match Match) Rows {
	if !l.t.HasTraces() {
		return noRows
	}
	matcher := waits.NewMatcher(l.t)
	return func(yield func(Row, error) bool) {
		threads := l.matchingThreads(match)
		for i, th := range threads {
			if (i == 0 || threads[i-1].ID.Node != th.ID.Node) && !l.messagesOf(th.ID.Node, matcher, yield) {
				return
			}
		}
	}
}

func (l *loaded) messagesOf(rank int, matcher *waits.Matcher, yield func(Row, error) bool) bool {
	var threads []*trial.Thread
	var traces []*trial.Trace
	for _, th := range l.matchingThreads(Match{rankColumn: int64(rank)}) {
		trace, err := l.t.Trace(th)
		if err != nil {
			yield(nil, err)
			return false
		}
		if len(trace.Exchanges) > 0 {
			threads, traces = append(threads, th), append(traces, trace)
		}
	}
	for t, operations := range matcher.Match(rank, traces) {
		trace, row := traces[t], pathRow(ThreadMessages, threads[t])
		for i, e := range trace.Exchanges {
			var message, peer, tag any
			if op := operations[i]; op.Posts || op.Completes {
				message = int64(op.Match)
			}
			if e.Peer >= 0 {
				peer = int64(e.Peer)
			}
			if e.Kind != trial.CollectiveOperation && e.Tag >= 0 {
				tag = int64(e.Tag)
			}
			start := trace.Times[e.Step]
			if !yield(append(l.withPath(row, trace.Paths[e.Step]), exchangeKinds[e.Kind], message, peer, tag, int64(e.Communicator), int64(e.Bytes),
				truth(e.Posts), truth(e.Completes), seconds(start), seconds(events.StepEnd(trace, e.Step)-start)), nil) {
				return false
			}
		}
	}
	return true
}
