package native

import (
	"errors"
	"math"
	"slices"

	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/trial"
)

// blockSteps is how many steps or exchanges a block holds.
const blockSteps = 1 << 18

// An eventsLayout has the blocks of one thread's timeline and trace.
type eventsLayout struct {
	timeline         block // its size is 0 if there is none
	steps, exchanges []block
}

func (e *encoder) eventsLayouts(layouts []eventsLayout) {
	e.flag(layouts != nil)
	for _, l := range layouts {
		e.number(l.timeline.size)
		for _, blocks := range [][]block{l.steps, l.exchanges} {
			e.count(len(blocks))
			for _, b := range blocks {
				e.number(b.size)
			}
		}
	}
}

func (d *decoder) eventsLayouts(threads int) (layouts []eventsLayout) {
	if !d.flag() {
		return nil
	}
	list := func() (blocks []block) {
		d.each(func() { blocks = append(blocks, d.block(0)) })
		if len(blocks) > trace.MaxSteps/blockSteps+1 {
			d.fail("%w", trace.ErrTooManySteps)
		}
		return blocks
	}
	for range threads {
		layouts = append(layouts, eventsLayout{d.block(0), list(), list()})
	}
	return layouts
}

func (w *writer) events(t *trial.Trial, traces bool) ([]eventsLayout, error) {
	if !timeline.Has(t) {
		return nil, nil
	}
	timelineOf := t.Timeline
	if !traces {
		timelineOf = func(th *trial.Thread) (*trial.Timeline, error) { return timeline.Of(t, th) }
	}
	layouts, found := make([]eventsLayout, len(t.Threads())), false
	for i, th := range t.Threads() {
		l := &layouts[i]
		binned, err := timelineOf(th)
		if err != nil {
			return nil, err
		}
		if len(binned.Edges) > 0 {
			l.timeline, found = w.encode(func(e *encoder) { e.timeline(binned) }), true
		}
		if !traces {
			continue
		}
		own, err := t.Trace(th)
		if err != nil {
			return nil, err
		}
		if max(len(own.Times), len(own.Exchanges)) > trace.MaxSteps {
			return nil, trace.ErrTooManySteps
		}
		for first := 0; first < len(own.Times); first += blockSteps {
			end := min(first+blockSteps, len(own.Times))
			l.steps, found = append(l.steps, w.encode(func(e *encoder) { e.steps(own.Times[first:end], own.Paths[first:end]) })), true
		}
		for exchanges := range slices.Chunk(own.Exchanges, blockSteps) {
			l.exchanges = append(l.exchanges, w.encode(func(e *encoder) { e.exchanges(exchanges) }))
		}
	}
	if !found {
		return nil, nil
	}
	return layouts, nil
}

// timeline keeps how each edge's bits differ from what the two before suggest, which is next to nothing for equal bins.
func (e *encoder) timeline(binned *trial.Timeline) {
	e.count(len(binned.Edges))
	var last, stride int64
	for _, edge := range binned.Edges {
		bits := int64(math.Float64bits(edge))
		e.number(bits - last - stride)
		last, stride = bits, bits-last
	}
	e.count(len(binned.Shares))
	bin := int32(0)
	for _, share := range binned.Shares {
		e.number(int64(share.Bin - bin))
		e.number(int64(share.Path))
		bin = share.Bin
	}
	for _, field := range shareFields {
		for shift := 0; shift < 32; shift += 8 {
			for i := range binned.Shares {
				e.bytes = append(e.bytes, byte(math.Float32bits(*field(&binned.Shares[i]))>>shift))
			}
		}
	}
}

// shareFields are kept a byte of all shares at a time, as words are in a column's block.
var shareFields = []func(*trial.Share) *float32{
	func(s *trial.Share) *float32 { return &s.Seconds },
	func(s *trial.Share) *float32 { return &s.Calls },
}

func (d *decoder) timeline(paths int) *trial.Timeline {
	binned := &trial.Timeline{}
	var last, stride int64
	d.each(func() {
		stride += d.number()
		last += stride
		binned.Edges = append(binned.Edges, math.Float64frombits(uint64(last)))
	})
	const century = 4e9
	if slices.ContainsFunc(binned.Edges, func(edge float64) bool { return !(math.Abs(edge) < century) }) || !slices.IsSorted(binned.Edges) {
		d.fail("a timeline's edges do not ascend")
	}
	bin := 0
	d.each(func() {
		bin += d.below(len(binned.Edges) - 1 - bin)
		binned.Shares = append(binned.Shares, trial.Share{Bin: int32(bin), Path: trial.ID(d.below(paths))})
	})
	count := len(binned.Shares)
	for _, field := range shareFields {
		planes := d.take(4 * int64(count))
		for i := 0; i < count && d.err == nil; i++ {
			value := math.Float32frombits(uint32(planes[i]) | uint32(planes[count+i])<<8 | uint32(planes[2*count+i])<<16 | uint32(planes[3*count+i])<<24)
			if *field(&binned.Shares[i]) = value; !(value >= 0 && value <= math.MaxFloat32) {
				d.fail("a share of a timeline has the value %g", value)
			}
		}
	}
	return binned
}

func (e *encoder) steps(times []int64, paths []trial.ID) {
	e.count(len(times))
	last := int64(0)
	for _, time := range times {
		e.number(time - last)
		last = time
	}
	for _, path := range paths {
		e.number(int64(path) + 1)
	}
}

func (d *decoder) steps(into *trial.Trace, paths int) {
	count, time := d.below(min(len(d.bytes), blockSteps+1)), 0
	for range count {
		time += d.below(1<<62 - time)
		into.Times = append(into.Times, int64(time))
	}
	for range count {
		into.Paths = append(into.Paths, trial.ID(d.below(paths+1)-1))
	}
}

func (e *encoder) exchanges(exchanges []trial.Exchange) {
	e.count(len(exchanges))
	var last trial.Exchange
	for _, x := range exchanges {
		e.number(int64(x.Step - last.Step))
		e.number(int64(x.Kind))
		e.flag(x.Posts)
		e.flag(x.Completes)
		e.number(int64(x.Communicator))
		e.number(int64(x.Peer))
		e.number(int64(x.Tag))
		e.number(int64(x.Bytes))
		if e.flag(x.Request != 0); x.Request != 0 {
			e.number(int64(x.Request) - int64(last.Request))
			last.Request = x.Request
		}
		last.Step = x.Step
	}
}

func (d *decoder) exchanges(into *trial.Trace) {
	var step int
	var request uint32
	for range d.below(min(len(d.bytes), blockSteps+1)) {
		step += d.below(len(into.Times) - step)
		x := trial.Exchange{
			Step: int32(step), Kind: trial.OperationKind(d.below(int(trial.FinalizeOperation) + 1)), Posts: d.flag(), Completes: d.flag(),
			Communicator: uint64(d.number()), Peer: int32(d.number()), Tag: int32(d.number()), Bytes: uint64(d.number()),
		}
		if d.flag() {
			request += uint32(d.number())
			x.Request = request
		}
		into.Exchanges = append(into.Exchanges, x)
	}
}

// offerEvents gives the trial what any of its threads has.
func (s *source) offerEvents(layouts []eventsLayout) {
	byThread := make(map[*trial.Thread]eventsLayout, len(layouts))
	for i, l := range layouts {
		byThread[s.threads[i]] = l
	}
	if slices.ContainsFunc(layouts, func(l eventsLayout) bool { return l.timeline.size > 0 }) {
		s.trial.SetTimelines(func(th *trial.Thread) (binned *trial.Timeline, err error) {
			if b := byThread[th].timeline; b.size > 0 {
				err = s.decode(b, func(d *decoder) { binned = d.timeline(s.lengths[trial.Tree]) })
			}
			return binned, err
		})
	}
	if slices.ContainsFunc(layouts, func(l eventsLayout) bool { return len(l.steps) > 0 }) {
		s.trial.SetTraces(func(th *trial.Thread) (*trial.Trace, error) { return s.trace(byThread[th]) })
	}
}

func (s *source) trace(l eventsLayout) (*trial.Trace, error) {
	own := &trial.Trace{}
	for _, b := range l.steps {
		if err := s.decode(b, func(d *decoder) { d.steps(own, s.lengths[trial.Tree]) }); err != nil {
			return nil, err
		}
	}
	for _, b := range l.exchanges {
		if err := s.decode(b, func(d *decoder) { d.exchanges(own) }); err != nil {
			return nil, err
		}
	}
	if err := checkTrace(own); err != nil {
		return nil, s.file.Errorf("%w", err)
	}
	return own, nil
}

// checkTrace looks at what no single block can tell.
func checkTrace(t *trial.Trace) error {
	if len(t.Paths) > 0 && t.Paths[len(t.Paths)-1] != trial.None || !slices.IsSorted(t.Times) ||
		!slices.IsSortedFunc(t.Exchanges, func(a, b trial.Exchange) int { return int(a.Step - b.Step) }) {
		return errors.New("a trace's blocks do not fit together")
	}
	return nil
}
