package waitstest

import (
	"time"

	"github.com/stint/stint/internal/profile/recorded"
	"github.com/stint/stint/trial"
)

// MessageBytes is the size of every exchange in a trace.
const MessageBytes = 64

var blocking = trial.Exchange{Posts: true, Completes: true}

// Traced starts a job that also has a trace of each rank.
func Traced(ranks int) *Job {
	j := New(ranks)
	for range ranks {
		j.Traces = append(j.Traces, &trial.Trace{Times: []int64{0, 0}, Paths: []trial.ID{j.root, trial.None}})
	}
	j.SetTraces(func(th *trial.Thread) (*trial.Trace, error) { return j.Traces[th.ID.Node], nil })
	return j
}

// step puts a call in place of the trace's end.
func (j *Job) step(rank int, path trial.ID, until int64) {
	if j.Traces != nil {
		t := j.Traces[rank]
		t.Times, t.Paths = append(t.Times, until-epoch, until-epoch), append(t.Paths[:len(t.Paths)-1], path, j.root, trial.None)
	}
}

// exchange belongs to the rank's next call.
func (j *Job) exchange(rank int, kind trial.OperationKind, peer int, e trial.Exchange) {
	if j.Traces != nil {
		t := j.Traces[rank]
		e.Kind, e.Peer, e.Bytes, e.Step = kind, int32(peer), MessageBytes, int32(len(t.Times)-1)
		t.Exchanges = append(t.Exchanges, e)
	}
}

// Pause empties the steps of a rank's trace that begin in some span, as MPI_Pcontrol empties the bins of a timeline.
func (j *Job) Pause(rank int, from, until time.Duration) {
	recorded.Span{Paused: true}.Store(j.Trial)
	for step, at := range j.Traces[rank].Times {
		if int64(from) <= at && at < int64(until) {
			j.Traces[rank].Paths[step] = trial.None
		}
	}
}

// Mixed returns a finished job with traces. In each step, its ranks work and meet in every way that a Job knows.
func Mixed(ranks, steps int) *Job {
	j := Traced(ranks)
	for step := range steps {
		j.Halo(func(rank int) { j.Work(rank, "solve", time.Duration(1+(rank+step)%3)*time.Millisecond) })
		j.Send(0, 1, 0)
		j.Bcast(step % ranks)
		j.Allreduce()
	}
	j.Finalize()
	return j
}
