package formattest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"testing"

	"github.com/stint/stint/trial"
)

// Describe returns lines that cover all of a trial but its name and format, so
// that two trials are equal if their lines are. Values appear as checksums.
func Describe(t *trial.Trial) []string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	add("id %d, shape %d, incomplete %v, %d original threads", t.ID, t.Shape, t.Incomplete, t.OriginalThreads())
	add("warnings %q", t.Warnings)
	add("absences %+v", t.Absences)
	add("metadata %q", t.Metadata)
	add("attachments %q", t.Attachments)
	for _, th := range t.Threads() {
		add("thread %s %q on %q, of kind %d, for %v", th.ID, th.Metadata, th.Host, th.Kind, th.Parent)
		if h := th.Halt; h != nil {
			describeHalt(add, h)
		}
	}
	for id := range trial.ID(t.Len(trial.Flat)) {
		add("region %+v", *t.Region(id))
	}
	for id := range trial.ID(t.Len(trial.Tree)) {
		add("path %v %q", t.Path(id), t.PathAttributes(id))
	}
	for id := range trial.ID(t.Len(trial.User)) {
		add("user event %q", t.RowName(trial.User, id))
	}
	for _, view := range []trial.View{trial.Flat, trial.Tree} {
		for _, m := range t.Metrics() {
			add("%s %s", m.Name, describeColumn(t, view, trial.Inclusive, m))
			add("%s %s", m.Name, describeColumn(t, view, trial.Exclusive, m))
		}
		lines = append(lines, describeColumn(t, view, trial.Calls, nil), describeColumn(t, view, trial.Subroutines, nil))
	}
	for kind := trial.NumEvents; kind <= trial.SumSqr; kind++ {
		lines = append(lines, describeColumn(t, trial.User, kind, nil))
	}
	for _, m := range t.Metrics() {
		plain := *m
		plain.Parent, plain.Load = nil, nil
		if add("metric %+v", plain); m.Parent != nil {
			add("metric %s is part of %s", m.Name, m.Parent.Name)
		}
	}
	return slices.Concat(lines, describeSourceLines(t), describeTimeSeries(t), describeEvents(t))
}

func describeSourceLines(t *trial.Trial) []string {
	source, err := t.Lines()
	if err != nil {
		return []string{err.Error()}
	}
	lines := []string{fmt.Sprintf("source lines %+v, summed %v", source.All(), source.Summed)}
	for _, th := range t.Threads() {
		if row := source.Seconds.Row(th); len(row.IDs) > 0 {
			lines = append(lines, fmt.Sprintf("source lines of %s %v", th.ID, row))
		}
	}
	return lines
}

func describeTimeSeries(t *trial.Trial) (lines []string) {
	series, err := t.TimeSeries()
	if err != nil {
		return []string{err.Error()}
	}
	for _, node := range series.Nodes {
		lines = append(lines, fmt.Sprintf("readings %+v, coloured %q, no marks %v", *node, series.Colours, series.NoMarks))
	}
	return append(lines, series.Warnings...)
}

func describeEvents(t *trial.Trial) (lines []string) {
	for _, th := range t.Threads() {
		timeline, timelineErr := t.Timeline(th)
		trace, traceErr := t.Trace(th)
		if err := errors.Join(timelineErr, traceErr); err != nil {
			return []string{err.Error()}
		}
		sum := crc32.NewIEEE()
		for _, part := range []any{timeline.Edges, timeline.Shares, trace.Times, trace.Paths, trace.Exchanges} {
			_ = binary.Write(sum, binary.LittleEndian, part) // all have a fixed size
		}
		if len(timeline.Edges)+len(trace.Times) > 0 {
			lines = append(lines, fmt.Sprintf("thread %s has %d shares and %d steps, checksum %x", th.ID, len(timeline.Shares), len(trace.Times), sum.Sum32()))
		}
	}
	return lines
}

func describeColumn(t *trial.Trial, view trial.View, kind trial.Kind, metric *trial.Metric) string {
	if !t.Stores(view, kind, metric) {
		return fmt.Sprintf("%s %s is derived", view, kind)
	}
	column, err := t.Values(view, kind, metric)
	if err != nil {
		return fmt.Sprintf("%s %s: %v", view, kind, err)
	}
	var rows []trial.Row
	for _, th := range t.Threads() {
		rows = append(rows, column.Row(th))
	}
	if column.Aggregates != nil {
		rows = append(rows, column.Total(), column.Mean(len(t.Threads())))
	}
	sum, cells := crc32.NewIEEE(), 0
	var bytes []byte
	for _, row := range rows {
		bytes = binary.AppendUvarint(bytes[:0], uint64(len(row.IDs)))
		for i, id := range row.IDs {
			bytes = binary.LittleEndian.AppendUint64(binary.AppendUvarint(bytes, uint64(id)), math.Float64bits(row.Values[i]))
		}
		sum.Write(bytes)
		cells += len(row.IDs)
	}
	return fmt.Sprintf("%s %s: rule %d, zeros %v, %d cells, checksum %x", view, kind, column.Rule, column.Zeros, cells, sum.Sum32())
}

// CheckSame reports the first line in which two descriptions differ.
func CheckSame(tb testing.TB, got, want []string) {
	tb.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			tb.Errorf("the trials differ:\n got %.600s\nwant %.600s", got[i], want[i])
			return
		}
	}
	if len(got) != len(want) {
		tb.Errorf("the trial is described in %d lines, want %d", len(got), len(want))
	}
}

func describeHalt(add func(string, ...any), h *trial.Halt) {
	stack := func(f *trial.Frame) {
		for ; f != nil; f = f.Caller {
			add("in %q at %q:%d, library %t", f.Function, f.File, f.Line, f.Library)
		}
	}
	add("halted %q by %#v in path %d after %v, in state %d at %v: %q", h.Reason, h.Cause, h.Path, h.Seconds, h.State, h.Seen, h.Detail)
	stack(h.Stack)
	for _, pending := range h.Pending {
		for op := &pending; op != nil; op = op.Stray {
			add("operation %d with %d, tag %d, number %d, matched %t", op.Kind, op.Peer, op.Tag, op.Number, op.Matched)
			if op.Communicator == nil {
				continue
			}
			add("on %q of %v", op.Communicator.Name, op.Communicator.Ranks)
			for _, c := range op.Communicator.Collectives {
				add("collective %d is %q with root %d on %v", c.Number, c.Call, c.Root, c.Ranks)
				stack(c.Stack)
			}
		}
	}
	for _, other := range h.Others {
		describeHalt(add, other)
	}
}
