package app

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stint/stint"
	"github.com/stint/stint/cca"
	"github.com/stint/stint/trial"
)

var errNegative = errors.New("negative")

type solver struct{}

func (solver) Crash()         { panic("crash") }
func (solver) Skipped() error { return errNegative }

func (solver) Solve(rows int, _ time.Duration, label string, more ...int) (int, error) {
	if rows < 0 {
		return -1, errNegative
	}
	return rows + len(label) + len(more), nil
}

func calls(timer string) int64 { return stint.Query(timer)[0].Calls }

func triggers(event string) (count float64) {
	t := stint.Snapshot()
	for id := range trial.ID(t.Len(trial.User)) {
		for _, th := range t.Threads() {
			if samples, ok := t.Samples(th, id); ok && strings.HasPrefix(t.RowName(trial.User, id), event) {
				count += samples.Count
			}
		}
	}
	return count
}

func TestCallsPassAndErrorsAreCounted(t *testing.T) {
	p := NewSolverProxy(solver{})
	if n, err := p.Solve(10, 0, "ab", 1, 2, 3); n != 15 || err != nil {
		t.Errorf("got %v, %v", n, err)
	}
	if n, err := p.Solve(-1, 0, ""); n != -1 || err != errNegative {
		t.Errorf("got %v, %v", n, err)
	}
	if n, failed := calls("SolverProxy.Solve"), triggers("Errors from SolverProxy.Solve"); n != 2 || failed != 1 {
		t.Errorf("%v calls and %v errors", n, failed)
	}
}

func TestPanicPassesAndStopsTheTimer(t *testing.T) {
	defer func() {
		if got := recover(); got != "crash" {
			t.Errorf("recovered %v", got)
		}
		stint.Start("after").Stop()
		if data := stint.Query("SolverProxy.Crash")[0]; data.Calls != 1 || data.ChildCalls != 0 {
			t.Errorf("got %+v", data)
		}
	}()
	NewSolverProxy(solver{}).Crash()
}

func TestExcludedMethodIsOnlyPassedOn(t *testing.T) {
	if err := NewMind(solver{}).Skipped(); err != errNegative || calls("Mind.Skipped") != 0 {
		t.Errorf("got %v, and %d calls", err, calls("Mind.Skipped"))
	}
}

func TestMasterMind(t *testing.T) {
	for _, rows := range []int{5, 5, 70} {
		NewMind(solver{}).Solve(rows, time.Second, "")
	}
	for event, want := range map[string]float64{"rows = 5 ]": 2, "rows = 70 ]": 1, "limit = 1000000000 ]": 3, "": 6} {
		if got := triggers("Cost of Mind.Solve [ " + event); got != want {
			t.Errorf("%s: got %v, want %v", event, got, want)
		}
	}
	if got := calls("Mind.Solve"); got != 3 {
		t.Errorf("%d calls", got)
	}
}

func TestNoAllocation(t *testing.T) {
	for _, p := range []Solver{NewSolverProxy(solver{}), NewMind(solver{})} {
		if n := testing.AllocsPerRun(100, func() { p.Solve(1, 1, ""); p.Solve(-1, 1, "") }); n != 0 {
			t.Errorf("%T allocates %v times", p, n)
		}
	}
}

var _ func() cca.Component = NewSolverProxyComponent
