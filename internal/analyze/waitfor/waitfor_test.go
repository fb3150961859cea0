package waitfor

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

// A job is a live run of 10 seconds, whose ranks have finished until a test stops them.
type job struct {
	*trial.Trial
	t     *testing.T
	world *trial.Communicator
}

func newJob(t *testing.T, ranks int) job {
	j := job{trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"solve": 1}}), t, &trial.Communicator{Name: "MPI_COMM_WORLD", Ranks: span(0, ranks-1)}}
	j.Metadata[wellknown.WallTimeKey] = "10"
	for rank := range ranks {
		j.AddThread(trial.ThreadID{Node: rank})
	}
	return j
}

func span(first, last int) []trial.RankRange { return []trial.RankRange{{First: first, Last: last}} }

func (j job) stop(thread, call string, state trial.State, stack *trial.Frame) *trial.Halt {
	trialtest.Stop(j.t, j.Trial, thread, trial.Cause{Kind: trial.Running}, call, 5)
	h := trialtest.Thread(j.t, j.Trial, thread).Halt
	h.State, h.Stack, h.Seen = state, stack, 1000
	return h
}

func (j job) waits(rank int, call string, pending ...trial.Operation) *trial.Halt {
	h := j.stop(strconv.Itoa(rank), call, trial.StateInCall, &trial.Frame{Function: call, Caller: &trial.Frame{Function: "step", File: "/src/a.c", Line: 7}})
	h.Pending = pending
	return h
}

func (j job) computes(thread string) {
	j.stop(thread, "", trial.StateComputing, &trial.Frame{Function: "solve", File: "/src/a.c", Line: 3})
}

func (j job) from(peer int) trial.Operation {
	return trial.Operation{Kind: trial.ReceiveOperation, Communicator: j.world, Peer: peer, Tag: 4}
}

func (j job) to(peer int) trial.Operation {
	return trial.Operation{Kind: trial.SendOperation, Communicator: j.world, Peer: peer, Tag: 4}
}

// enter must be called in order of number.
func (j job) enter(first, last, number int, call string, root int) {
	j.world.Collectives = append(j.world.Collectives, trial.Collective{Number: number, Call: call, Root: root, Ranks: span(first, last)})
	for rank := first; rank <= last; rank++ {
		j.waits(rank, call, trial.Operation{Kind: trial.CollectiveOperation, Communicator: j.world, Number: number})
	}
}

func (j job) cycle() {
	j.waits(0, "MPI_Recv", j.from(1))
	j.waits(1, "MPI_Recv", j.from(0))
}

func matched(op trial.Operation) trial.Operation {
	op.Matched = true
	return op
}

func TestExplain(t *testing.T) {
	const large = 20_000
	for name, c := range map[string]struct {
		ranks int
		plant func(job)
		want  string // a pattern for the title and the evidence, or "" for no hang
	}{
		"two receives": {2, job.cycle, `^Deadlock: ranks 0-1 in MPI_Recv from step \(a.c:7\) wait for each other\nRank 0 waits .* from rank 1 with tag 4 on MPI_COMM_WORLD`},
		"a cycle behind a chain": {4, func(j job) {
			j.waits(0, "MPI_Recv", j.from(1))
			j.waits(1, "MPI_Recv", j.from(2))
			j.waits(2, "MPI_Recv", j.from(1))
			j.computes("3")
		}, `(?s)^Deadlock: ranks 1-2 .*1 more rank cannot go on`},
		"a large ring of sends": {large, func(j job) {
			for rank := range large {
				j.waits(rank, "MPI_Send", j.to((rank+1)%large))
			}
		}, `(?s)^Deadlock: ranks 0-19999 wait for each other in a cycle.*after 19,996 more ranks.*MPI_Sendrecv`},
		"one of many misses a barrier": {large, func(j job) {
			j.enter(1, large-1, 1, "MPI_Barrier", trial.Any)
			j.waits(0, "MPI_Recv", j.from(trial.Any))
		}, `(?s)^Deadlock: rank 0 in MPI_Recv .* and rank 1 in MPI_Barrier .*from any rank.*for rank 0 to enter collective no. 1`},
		"a long pipeline of broadcasts": {large, func(j job) {
			for rank := 1; rank < large; rank++ {
				j.enter(rank, rank, rank, "MPI_Bcast", 0)
			}
			j.computes("0")
		}, `^The job is held up: rank 0 in solve \(a.c:3\), and ranks 1-19999 in MPI_Bcast`},
		"different collectives": {3, func(j job) {
			j.enter(0, 1, 3, "MPI_Barrier", trial.Any)
			j.enter(2, 2, 3, "MPI_Allreduce", trial.Any)
		}, `^Deadlock through mismatched collectives: rank 2 called MPI_Allreduce, but ranks 0-1 called MPI_Barrier\n.*no. 3`},
		"different roots": {2, func(j job) {
			j.enter(0, 0, 1, "MPI_Bcast", 1)
			j.enter(1, 1, 1, "MPI_Bcast", 0)
		}, `rank 0 called MPI_Bcast with root 1, but rank 1 called MPI_Bcast with root 0`},
		"a wrong tag": {2, func(j job) {
			op := j.from(1)
			op.Stray = &trial.Operation{Kind: trial.SendOperation, Communicator: j.world, Peer: 1, Tag: 5}
			j.waits(0, "MPI_Recv", op)
			j.waits(1, "MPI_Finalize", trial.Operation{Kind: trial.FinalizeOperation})
		}, `(?s)for rank 1, which has called MPI_Finalize, probably through a wrong tag.*Rank 1 has sent rank 0 a message with tag 5.*the same tag`},
		"a partner that has finished": {3, func(j job) {
			j.waits(0, "MPI_Recv", j.from(1))
			j.computes("2")
		}, `(?s)^Deadlock: rank 0 waits .* for rank 1, which has finished.*Find out why rank 1`},
		"a script that has gone on": {2, func(j job) {
			j.cycle()
			j.Metadata[wellknown.WallTimeKey], j.Metadata[wellknown.StartedKey] = "3600", "990000000"
		}, `^Deadlock`},
		"polling": {2, func(j job) {
			j.cycle()
			j.waits(1, "MPI_Test", j.from(0)).State = trial.StatePolling
		}, `^Probably a deadlock`},

		"the end of a chain": {4, func(j job) {
			j.waits(0, "MPI_Recv", j.from(1))
			j.waits(1, "MPI_Recv", j.from(2))
			j.computes("2")
			j.computes("3")
		}, `^The job is held up: rank 2 in solve`},
		"a wildcard that a worker can satisfy": {3, func(j job) {
			j.waits(0, "MPI_Recv", j.from(trial.Any))
			j.waits(1, "MPI_Recv", j.from(0))
			j.computes("2")
		}, `^The job is held up: rank 2`},
		"polling while another computes": {3, func(j job) {
			j.cycle()
			j.waits(1, "MPI_Test", j.from(0)).State = trial.StatePolling
			j.computes("2")
		}, `^The job is held up: rank 2`},
		"a slow transfer": {2, func(j job) {
			j.waits(0, "MPI_Recv", matched(j.from(1)))
			j.waits(1, "MPI_Recv", j.from(0))
		}, ""},
		"a slow collective": {4, func(j job) { j.enter(0, 3, 1, "MPI_Alltoall", trial.Any) }, ""},
		"slow files": {2, func(j job) {
			j.waits(0, "MPI_File_write_all")
			j.waits(1, "MPI_File_write_all")
		}, ""},
		"a slow start": {2, func(j job) {
			j.waits(0, "MPI_Init")
			j.waits(1, "MPI_Init")
		}, ""},
		"short calls": {2, func(j job) {
			j.cycle()
			j.Threads()[1].Halt.Seconds = 0.5
		}, ""},
		"checkpoints of different ages": {2, func(j job) {
			j.cycle()
			j.Threads()[1].Halt.Seen -= 20
		}, ""},
		"a partner that the trial lacks": {2, func(j job) {
			j.world.Ranks = span(0, 2)
			j.enter(0, 0, 1, "MPI_Barrier", trial.Any)
			j.waits(1, "MPI_Recv", j.from(2))
		}, ""},
		"another thread that may send": {2, func(j job) {
			j.cycle()
			j.Metadata[wellknown.ThreadLevelKey] = "multiple"
			j.computes("1.0.1")
		}, ""},
		"another thread that may not": {2, func(j job) {
			j.cycle()
			j.computes("1.0.1")
		}, `^Deadlock`},
		"a crash": {3, func(j job) {
			j.cycle()
			trialtest.Stop(j.t, j.Trial, "2", trialtest.Signal(11), "", 0)
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, c.ranks)
			c.plant(j)
			got := ""
			if hang := Explain(j.Trial); hang != nil {
				got = hang.Title + "\n" + strings.Join(hang.Evidence, "\n") + "\n" + hang.Advice
				if hang.Advice == "" {
					t.Error("no advice")
				}
			}
			if (got == "") != (c.want == "") || !regexp.MustCompile(c.want).MatchString(got) {
				t.Errorf("got\n%s\nwant %s", got, c.want)
			}
		})
	}
}
