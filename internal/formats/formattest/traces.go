package formattest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/trial"
)

// CheckTraces loads every trace, and checks what [trial.Trace] promises.
func CheckTraces(tb testing.TB, t *trial.Trial) {
	tb.Helper()
	for _, th := range t.Threads() {
		trace, err := t.Trace(th)
		if err != nil {
			tb.Fatal(err)
		}
		checkSteps(tb, t, trace)
	}
}

func checkSteps(tb testing.TB, t *trial.Trial, trace *trial.Trace) {
	tb.Helper()
	steps := len(trace.Times)
	switch {
	case steps != len(trace.Paths):
		tb.Errorf("a trace has %d times and %d paths", steps, len(trace.Paths))
	case steps > 0 && (trace.Times[0] < 0 || !slices.IsSorted(trace.Times)):
		tb.Errorf("a trace's times go back: %.100v", fmt.Sprint(trace.Times))
	case steps > 0 && (trace.Paths[steps-1] != trial.None || slices.Min(trace.Paths) < trial.None || int(slices.Max(trace.Paths)) >= t.Len(trial.Tree)):
		tb.Errorf("a trace has the paths %.100v", fmt.Sprint(trace.Paths))
	}
	step := int32(0)
	for _, e := range trace.Exchanges {
		if e.Step < step || int(e.Step) >= steps {
			tb.Errorf("the exchange %+v follows one in step %d of %d", e, step, steps)
		}
		step = e.Step
	}
}

// Steps returns a line for each step of a thread's trace: its nanoseconds, its innermost region, and its exchanges.
func Steps(tb testing.TB, t *trial.Trial, thread string) (lines []string) {
	tb.Helper()
	id, err := trial.ParseThreadID(thread)
	if err != nil || t.Thread(id) == nil {
		tb.Fatalf("no thread %s", thread)
	}
	trace, err := t.Trace(t.Thread(id))
	if err != nil {
		tb.Fatal(err)
	}
	for i, path := range trace.Paths {
		name := "-"
		if path != trial.None {
			name = t.Region(t.Path(path).Region).Name
		}
		lines = append(lines, fmt.Sprint(trace.Times[i], " ", name))
	}
	for _, e := range trace.Exchanges {
		verb := "does"
		if !e.Posts {
			verb = "completes"
		} else if !e.Completes {
			verb = "posts"
		}
		kind := map[trial.OperationKind]string{trial.SendOperation: "send", trial.ReceiveOperation: "receive", trial.CollectiveOperation: "collective"}[e.Kind]
		lines[e.Step] += fmt.Sprintf(", %s %s with %d tag %d of %d bytes", verb, kind, e.Peer, e.Tag, e.Bytes)
	}
	return lines
}

// CheckSteps compares a thread's [Steps] with the lines of a text.
func CheckSteps(tb testing.TB, t *trial.Trial, thread, want string) {
	tb.Helper()
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if got := Steps(tb, t, thread); !slices.Equal(got, lines) {
		tb.Errorf("thread %s has the steps\n%s\nwant\n%s", thread, strings.Join(got, "\n"), strings.Join(lines, "\n"))
	}
}
