package runstate

import (
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func describe(groups []*Group) (lines []string) {
	for _, g := range groups {
		lines = append(lines, strings.TrimSpace(humanize.ThreadList(g.Threads)+": "+g.State()+" "+g.Stack))
	}
	return lines
}

func TestGroupsPutTheOddOneFirst(t *testing.T) {
	run := trialtest.Tree(t, map[string]trialtest.Seconds{"0.0.1": nil, "4": nil, "4.0.1": nil})
	if Groups(run) != nil {
		t.Error("a finished run has groups")
	}
	for rank, seconds := range map[string]float64{"0": 8, "1": 9, "2": 8.5} {
		trialtest.Stop(t, run, rank, trialtest.Signal(15), "solve/MPI_Recv", seconds)
	}
	trialtest.Stop(t, run, "3", trialtest.Signal(15), "", 0)
	want := []string{ // thread 0.0.1 was idle in a process that was stopped
		"rank 3: killed by SIGTERM, with no timer open",
		"threads 4.0.0-1: finished",
		"ranks 0-2: killed by SIGTERM, after 8.00 s to 9.00 s in app => solve => MPI_Recv",
	}
	groups := Groups(run)
	if got := describe(groups); !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	if smaller, rest, largest := Cut(groups, 2); len(smaller) != 1 || smaller[0] != groups[0] || rest != "2 more in 1 other place" || largest != groups[2] {
		t.Errorf("two groups are %v, %q and %v", smaller, rest, largest)
	}
}

func TestAStackTellsThreadsInOneTimerApart(t *testing.T) {
	run := trialtest.Tree(t, nil)
	for rank, line := range map[string]int{"0": 12, "1": 30, "2": 12} {
		trialtest.Stop(t, run, rank, trial.Cause{Kind: trial.Running}, "MPI_Recv", 0)
		trialtest.Thread(t, run, rank).Halt.Stack = &trial.Frame{Function: "MPI_Recv", Caller: &trial.Frame{Function: "main", File: "a.c", Line: line}}
	}
	want := []string{"rank 1: still running, in main (a.c:30) => MPI_Recv", "ranks 0,2: still running, in main (a.c:12) => MPI_Recv"}
	if got := describe(Groups(run)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongPathsAreAbridged(t *testing.T) {
	for path, want := range map[string]string{
		"f/f/f/g/f":               "app => f ×3 => g => f",
		"a/b/c/d/e/f/g/h/i/j/k/l": "app => a => b => (2 more) => e => f => g => h => i => j => k => l",
	} {
		run := trialtest.Tree(t, nil)
		if got := pathText(run, trialtest.Path(run, path)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestCulprit(t *testing.T) {
	term, kill := trialtest.Signal(15), trialtest.Signal(9)
	for _, c := range []struct {
		one, others trial.Cause
		blamed      bool
	}{
		{trialtest.Signal(11), term, true},
		{trialtest.Signal(6), term, true},
		{trial.Cause{Kind: trial.Exited}, term, true},
		{trial.Cause{Kind: trial.Aborted, Code: 3}, kill, true},
		{trial.Cause{Kind: trial.GlobalExit}, kill, true},
		{kill, term, true},
		{kill, kill, false},
		{trialtest.Signal(2), term, false},
		{trial.Cause{Kind: trial.Died}, trial.Cause{Kind: trial.Running}, false},
	} {
		run := trialtest.Tree(t, nil)
		trialtest.Stop(t, run, "0", c.others, "MPI_Recv", 1)
		trialtest.Stop(t, run, "1", c.one, "solve", 1)
		trialtest.Stop(t, run, "2", c.others, "MPI_Recv", 1)
		if g := Culprit(Groups(run)); (g != nil) != c.blamed || g != nil && g.Threads[0].ID.Node != 1 {
			t.Errorf("one %v and the others %v: the culprit is %+v", c.one, c.others, g)
		}
	}
}

func TestARankThatExitedInACallComesFirst(t *testing.T) {
	run := trialtest.Tree(t, nil)
	trialtest.Stop(t, run, "0", trialtest.Signal(15), "MPI_Recv", 1)
	trialtest.Stop(t, run, "1", trial.Cause{Kind: trial.Exited, Code: 6}, "MPI_Send", 1)
	if got := Groups(run)[0].Who(); got != "rank 1" {
		t.Errorf("the first is %s", got)
	}
}

func TestTheCulpritIsTheFirstToFail(t *testing.T) {
	run := trialtest.Tree(t, nil)
	for thread, seen := range map[string]float64{"0": 12, "1": 11, "2": 11.5, "2.0.1": 10.5, "3.0.1": 10, "3": 9} {
		trialtest.Stop(t, run, thread, trialtest.Signal(11), "", 0)
		h := trialtest.Thread(t, run, thread).Halt
		if h.Seen = seen; strings.HasSuffix(thread, ".1") {
			h.State, h.Stack = trial.StateFailed, &trial.Frame{Function: "store"}
		} else {
			h.Stack = &trial.Frame{Function: "on " + thread}
		}
	}
	if got := Culprit(Groups(run)).Earliest().ID.String(); got != "3.0.1" {
		t.Errorf("the culprit is %s", got)
	}
}

func TestThreadsThatComputeInOneFunctionAreOneGroup(t *testing.T) {
	run := trialtest.Tree(t, nil)
	for rank, line := range map[string]int{"0": 12, "1": 13} {
		trialtest.Stop(t, run, rank, trial.Cause{Kind: trial.Running}, "", 0)
		h := trialtest.Thread(t, run, rank).Halt
		h.State, h.Stack = trial.StateComputing, &trial.Frame{Function: "solve", File: "a.c", Line: line, Caller: &trial.Frame{Function: "main", File: "/src/a.c", Line: 40}}
		idle := &trial.Halt{Cause: h.Cause, Path: trial.None, State: trial.StateBlocked, Seconds: 2, Stack: &trial.Frame{Function: "read"}}
		h.Others = []*trial.Halt{idle, idle}
	}
	want := []string{"ranks 0-1: still running, computing in main (a.c:40) => solve", "4 more threads of ranks 0-1: still running, blocked for 2.00 s in read"}
	if got := Lines(Groups(run)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPythonsInterpreterIsNotTheUsersSource(t *testing.T) {
	eval := &trial.Frame{Function: "_PyEval_EvalFrameDefault", File: "/b/py/Python/ceval.c", Line: 9}
	call := &trial.Frame{Function: "cfunction_call", File: "/b/py/Objects/methodobject.c", Line: 5, Caller: eval}
	for want, innermost := range map[string]trial.Frame{"": {Function: "recv"}, "/src/a.c:3": {Function: "kernel", File: "/src/a.c", Line: 3}} {
		innermost.Caller = call
		if got := Source(&trial.Halt{Stack: &innermost}); got != want || OwnFrame(&innermost) != &innermost {
			t.Errorf("the source is %q, want %q", got, want)
		}
	}
}
