package ledger

import (
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

// Timelines gathers the threads' timelines and traces. Its zero value is ready.
type Timelines struct {
	TraceDir string // where the files of the process that is added next would be

	traces map[*trial.Thread]*processTrace
	drafts map[*trial.Thread]*draft
	origin int64 // when the first process started, in nanoseconds since 1970
	sums   timeline.Sums
}

// mostShares bounds the memory of a whole job's timelines.
const mostShares = 64 << 20

// A draft has its edges in seconds since its own process started.
type draft struct {
	timeline.Draft
	started int64
	totals  trial.Row
	pending []trial.Share // of the bin that is being read
}

// Store gives the timelines to the trial, once that has all its times.
func (all *Timelines) Store(t *trial.Trial) {
	if len(all.drafts) == 0 {
		return
	}
	totals, drafts := t.Store(trial.Tree, trial.Exclusive, t.TimeMetric()), all.drafts
	for th, own := range drafts {
		own.totals = totals.Row(th)
		for i := range own.Edges {
			own.Edges[i] += float64(own.started-all.origin) / 1e9
		}
	}
	isSampled := func(path trial.ID) bool { return t.Region(t.Path(path).Region).Class.Sampled }
	t.SetTimelines(func(th *trial.Thread) (*trial.Timeline, error) {
		if drafts[th] == nil {
			return nil, nil
		}
		return drafts[th].Fit(drafts[th].totals, isSampled), nil
	})
	all.storeTraces(t)
}

// A timelineReader turns the changes of cells into shares of call paths.
type timelineReader struct {
	*decoder
	drafts map[*trial.Thread]*draft
	edges  []float64

	// These are by the cell of a timer, for the bin that is being read.
	own, sampled []float64
	touched      []uint32
	inRegions    map[uint32]float64 // OpenMP's, with their callees
}

func (d *decoder) addTimelines() {
	all, h := d.place.Timelines, d.header()
	if all == nil || len(d.history) == 0 {
		return
	}
	recorded := timeline.Span{Until: math.Inf(1)}
	for _, r := range each[recordedSpan](d.Image, kindRecorded) {
		recorded = timeline.Span{From: d.seconds(less(r.From, h.Started)), Until: d.seconds(less(r.Until, h.Started))}
	}
	r := timelineReader{decoder: d, drafts: map[*trial.Thread]*draft{}, own: make([]float64, len(d.cells)), sampled: make([]float64, len(d.cells))}
	r.inRegions = map[uint32]float64{}
	var whole timeline.Span
	for _, next := range d.history {
		whole = timeline.Span{From: whole.Until, Until: d.seconds(less(next.at, h.Started))}
		if bin := whole.Within(recorded); bin.Length() > 0 {
			r.addBin(bin, next.changes, bin.Length()/whole.Length())
		}
	}
	if len(r.drafts) == 0 {
		return
	}
	r.addStreams()
	if all.drafts == nil {
		all.drafts, all.origin = map[*trial.Thread]*draft{}, h.StartedUnix
	}
	all.origin = min(all.origin, h.StartedUnix)
	room := mostShares / max(d.process.Ranks, 1) / len(r.drafts)
	for _, own := range r.drafts {
		own.Edges, own.started = slices.Clone(r.edges), h.StartedUnix
		own.Alive = append(own.Alive, make([]float32, len(r.edges)-1-len(own.Alive))...)
		for len(own.Shares) > room && len(own.Alive) > 1 {
			own.Halve(&all.sums)
		}
		own.Shares, own.pending = slices.Clone(own.Shares), nil
	}
	maps.Copy(all.drafts, r.drafts)
}

// withoutPurged drops all that a total had before it last fell.
func withoutPurged(readings []reading) []reading {
	purged := map[uint32]bool{}
	for i, r := range slices.Backward(readings) {
		readings[i].changes = slices.DeleteFunc(r.changes, func(c change) bool {
			if c.amount < 0 {
				purged[c.total] = true
			}
			return len(purged) > 0 && purged[c.total]
		})
	}
	return readings
}

// addBin takes some part of each change.
func (r *timelineReader) addBin(bin timeline.Span, changes []change, part float64) {
	if len(r.edges) == 0 {
		r.edges = append(r.edges, bin.From)
	}
	r.edges = append(r.edges, bin.Until)
	for _, c := range changes {
		amount := part * float64(c.amount) * (1 << unitBits)
		switch timer, kind := r.tallyAt(uint64(c.cell())), as[node](&r.cells[c.cell()]).Kind; {
		case timer != nil && c.total%2 == 1 && timer.dissolved:
		case timer != nil && c.total%2 == 1:
			r.add(timer.thread, trial.Share{Path: timer.path, Calls: float32(part * float64(c.amount))})
		case timer != nil:
			r.addTimed(c.cell(), amount*r.rate)
		case kind == kindFrame, kind == kindCall:
			r.addSampled(c.cell(), amount/1e9)
		}
	}
	r.moveToIdle()
	for _, cell := range r.touched {
		own, timer := r.own[cell], &r.tallies[cell]
		if t := r.stacks.byTimer[cell]; t != nil && t.all > 0 {
			// A trace of it stays in every bin, for the fitting to scale.
			own = max(own-r.sampled[cell], own/100)
			r.estimate(timer)
		}
		r.add(timer.thread, trial.Share{Path: timer.path, Seconds: float32(own)})
		r.own[cell], r.sampled[cell] = 0, 0
	}
	r.touched = r.touched[:0]
	sums := &r.place.Timelines.sums
	for _, own := range r.drafts {
		for _, s := range own.pending {
			sums.Add(s.Path, float64(s.Seconds), float64(s.Calls))
		}
		own.Shares, own.pending = sums.Take(own.Shares, len(r.edges)-2), own.pending[:0]
	}
}

func (r *timelineReader) addTimed(cell uint32, seconds float64) {
	r.addOwn(cell, seconds)
	if r.stacks.teams[cell] != 0 {
		r.inRegions[cell] += seconds
	}
	switch n := as[node](&r.cells[cell]); n.Kind {
	case kindNode:
		r.addOwn(n.Parent, -seconds)
	case kindLeaf:
		r.addOwn(r.stacks.sites[cell].trunk.timer, -seconds)
	default:
		own := r.draftOf(r.tallies[cell].thread)
		own.Alive = append(own.Alive, make([]float32, len(r.edges)-1-len(own.Alive))...)
		own.Alive[len(own.Alive)-1] += float32(seconds)
	}
}

func (r *timelineReader) addOwn(cell uint32, seconds float64) {
	if r.tallyAt(uint64(cell)) != nil {
		r.own[cell], r.touched = r.own[cell]+seconds, append(r.touched, cell)
	}
}

func (r *timelineReader) addSampled(cell uint32, seconds float64) {
	var in *trunk
	if f := as[frame](&r.cells[cell]); f.Kind == kindCall { // a poll that is no longer timed
		poll, site := r.tallyAt(f.Address), r.stacks.sites[uint32(f.Address)]
		if poll == nil || site == nil {
			return
		}
		in = site.trunk
		r.add(poll.thread, trial.Share{Path: poll.path, Seconds: float32(seconds)})
		r.estimate(poll)
	} else if work := r.stacks.ends[cell]; work != nil && work.function != nil && r.grafts[work.trunk].thread != nil {
		in = work.trunk
		r.add(r.grafts[in].thread, trial.Share{Path: work.path, Seconds: float32(seconds)})
	}
	if in != nil && r.tallyAt(uint64(in.timer)) != nil {
		r.sampled[in.timer], r.touched = r.sampled[in.timer]+seconds, append(r.touched, in.timer)
	}
}

func (r *timelineReader) draftOf(thread *trial.Thread) *draft {
	if r.drafts[thread] == nil {
		r.drafts[thread] = &draft{}
	}
	return r.drafts[thread]
}

func (r *timelineReader) add(thread *trial.Thread, s trial.Share) {
	if s.Seconds+s.Calls > 0 {
		own := r.draftOf(thread)
		own.pending = append(own.pending, s)
	}
}

func (r *timelineReader) estimate(timer *tally) {
	if !timer.estimated {
		own := r.draftOf(timer.thread)
		own.Estimated, timer.estimated = append(own.Estimated, timer.path), true
	}
}
