package trace

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/stint/stint/trial"
)

// A Source gives a recorder the same events that a thread's fold was given.
type Source func(*Recorder) error

// ErrChanged is the error for a file that reads differently the second time.
var ErrChanged = errors.New("the file has changed since it was opened")

// A Recorder is the handler that keeps the order of one thread's events. It follows them
// with a fold of its own.
type Recorder struct {
	fold  *Fold
	trace trial.Trace // in ticks and nodes, until it is finished

	pending  map[uint64]int // the exchange that posted each open request
	requests uint32
}

// newRecorder starts outside all calls. It makes room for what the thread's fold suggests.
func newRecorder(known recording) *Recorder {
	r := &Recorder{fold: NewFold(), pending: map[uint64]int{}}
	r.trace.Times, r.trace.Paths = append(make([]int64, 0, known.steps), known.first), append(make([]trial.ID, 0, known.steps), 0)
	r.trace.Exchanges = make([]trial.Exchange, 0, known.exchanges)
	return r
}

// step lets a call that overlaps the one before it begin where that has ended.
func (r *Recorder) step(time int64) {
	t := &r.trace
	t.Times, t.Paths = append(t.Times, max(time, t.Times[len(t.Times)-1])), append(t.Paths, trial.ID(r.fold.top()))
}

// Enter implements [Handler].
func (r *Recorder) Enter(time int64, region Region) error {
	if len(r.trace.Times) >= MaxSteps {
		return ErrTooManySteps
	}
	err := r.fold.Enter(time, region)
	r.step(time)
	return err
}

// Leave implements [Handler].
func (r *Recorder) Leave(time int64, region Region) {
	depth := len(r.fold.stack)
	if r.fold.Leave(time, region); len(r.fold.stack) < depth {
		r.step(time)
	}
}

// Message implements [Handler]. A reader that knows both ends also calls [Recorder.Exchange].
func (*Recorder) Message(int64, Message) {}

// Count implements [Handler].
func (*Recorder) Count(int64, int, float64) {}

// Sample implements [Handler].
func (*Recorder) Sample(int64, string, float64) {}

// Alive implements [Handler].
func (*Recorder) Alive(int64) {}

// Exchange notes one that the current call both posts and completes.
func (r *Recorder) Exchange(e trial.Exchange) {
	e.Posts, e.Completes = true, true
	r.add(e)
}

func (r *Recorder) add(e trial.Exchange) {
	e.Step = int32(len(r.trace.Times) - 1)
	r.trace.Exchanges = append(r.trace.Exchanges, e)
}

// Post notes an exchange that a later call completes. Either may leave out its Kind, and is then described by the other.
func (r *Recorder) Post(request uint64, e trial.Exchange) {
	r.requests = r.requests%math.MaxUint32 + 1
	e.Posts, e.Request, r.pending[request] = true, r.requests, len(r.trace.Exchanges)
	r.add(e)
}

// Complete ends a request. One that another thread has posted counts as posted here.
func (r *Recorder) Complete(request uint64, e trial.Exchange) {
	at, posted := r.pending[request]
	if !posted {
		if e.Kind != trial.OtherOperation {
			r.Exchange(e)
		}
		return
	}
	delete(r.pending, request)
	post := &r.trace.Exchanges[at]
	if e.Kind == trial.OtherOperation {
		e = *post
	}
	e.Step, e.Request, e.Posts = post.Step, post.Request, true
	*post = e
	e.Posts, e.Completes = false, true
	r.add(e)
}

// Cancel ends a request that has moved nothing.
func (r *Recorder) Cancel(request uint64) {
	if at, posted := r.pending[request]; posted {
		r.trace.Exchanges[at].Kind = trial.OtherOperation
		delete(r.pending, request)
	}
}

// A recording is what a profile remembers of a thread, in order to record it later.
type recording struct {
	source           Source
	root             trial.ID
	first, last      int64
	steps, exchanges int
}

func (p *Profile) remember(th *trial.Thread, source Source, f *Fold, root trial.ID) {
	steps := 1.0
	for _, n := range f.nodes {
		steps += 2 * n.calls
	}
	if p.recordings == nil {
		p.recordings, p.origin = map[trial.ThreadID]recording{}, f.first
	}
	p.origin = min(p.origin, f.first)
	p.recordings[th.ID] = recording{source, root, f.first, f.last, int(min(steps, MaxSteps)), min(2*f.messages, MaxSteps)}
}

// offerTraces is for a profile that has all of its threads.
func (p *Profile) offerTraces() {
	t, regions := p.Trial, p.regions
	byStep := sync.OnceValue(func() map[trial.Path]trial.ID {
		paths := make(map[trial.Path]trial.ID, t.Len(trial.Tree))
		for id := range trial.ID(t.Len(trial.Tree)) {
			paths[t.Path(id)] = id
		}
		return paths
	})
	t.SetTraces(func(th *trial.Thread) (*trial.Trace, error) {
		known, found := p.recordings[th.ID]
		if !found {
			return nil, nil
		}
		return p.record(known, regions, byStep())
	})
}

func (p *Profile) record(known recording, regions []definition, byStep map[trial.Path]trial.ID) (*trial.Trace, error) {
	r := newRecorder(known)
	if err := known.source(r); err != nil {
		return nil, err
	}
	paths := []trial.ID{known.root}
	for _, n := range r.fold.nodes[1:] {
		if int(n.region) >= len(regions) {
			return nil, ErrChanged
		}
		path, found := byStep[trial.Path{Parent: paths[n.parent], Region: regions[n.region].id}]
		if !found {
			return nil, ErrChanged
		}
		paths = append(paths, path)
	}
	r.step(known.last)
	t := &r.trace
	for i, node := range t.Paths {
		t.Times[i], t.Paths[i] = Nanoseconds(ticksBetween(p.origin, t.Times[i]), p.perSecond), paths[node]
	}
	t.Paths[len(t.Paths)-1] = trial.None
	t.Exchanges = slices.DeleteFunc(t.Exchanges, func(e trial.Exchange) bool { return e.Kind == trial.OtherOperation })
	return t, nil
}

// Nanoseconds converts the ticks since a run began.
func Nanoseconds(ticks, perSecond float64) int64 {
	const century = 100 * 365 * 24 * 3600e9 // which leaves room for sums
	return int64(min(ticks*(1e9/perSecond)+0.5, century))
}
