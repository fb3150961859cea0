package chrome

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// A collector sorts a file's events by thread. They must be held, since a caller may come after its callees.
type collector struct {
	profile   *trace.Profile
	processes map[string]*process
	last      *track
	calls     int
	held      int
	totals    []total
}

type process struct {
	id, name string
	tracks   map[string]*track
	callsMPI bool
}

// A track is the events of one pid and tid.
type track struct {
	process  *process
	id, name string
	stream   bool
	spans    []trace.Span // of X events
	marks    []mark       // of B and E events
}

type mark struct {
	time   int64
	region trace.Region // Innermost for an end
}

// A total is an event that only repeats the time of others.
type total struct {
	name    string
	seconds float64
}

func newCollector(profile *trace.Profile) *collector {
	return &collector{profile: profile, processes: map[string]*process{}}
}

func (c *collector) process(id []byte) *process {
	p := c.processes[string(id)]
	if p == nil {
		p = &process{id: string(id), tracks: map[string]*track{}}
		c.processes[p.id] = p
	}
	return p
}

func (c *collector) track(e *event) *track {
	if c.last == nil || c.last.id != string(e.tid) || c.last.process.id != string(e.pid) {
		p := c.process(e.pid)
		if c.last = p.tracks[string(e.tid)]; c.last == nil {
			c.last = &track{process: p, id: string(e.tid)}
			p.tracks[c.last.id] = c.last
		}
	}
	return c.last
}

func (c *collector) add(e *event) error {
	phase := string(e.phase)
	if phase == "M" {
		c.addName(e)
	}
	if phase != "X" && phase != "B" && phase != "E" {
		return nil
	}
	if c.held++; c.held > trace.MaxSpans {
		return trace.ErrTooManySpans
	}
	start, err := parseTime(e.start)
	if err != nil {
		return fmt.Errorf("the event %.40q: its ts %w", e.name, err)
	}
	switch t := c.track(e); phase {
	case "B":
		t.marks = append(t.marks, mark{start, c.region(e, t)})
	case "E":
		t.marks = append(t.marks, mark{start, trace.Innermost})
	default:
		return c.addSpan(e, t, start)
	}
	return nil
}

func (c *collector) addSpan(e *event, t *track, start int64) error {
	end := int64(trace.Unfinished)
	if len(e.duration) > 0 {
		duration, err := parseTime(e.duration)
		if err != nil {
			return fmt.Errorf("the event %.40q: its dur %w", e.name, err)
		}
		if duration >= 0 && repeatsOthers(e) {
			c.totals = append(c.totals, total{string(e.name), float64(duration) / nanosecondsPerSecond})
			return nil
		}
		if duration >= 0 { // Perfetto writes -1 for an unfinished one
			end = start + duration
		}
	}
	t.spans = append(t.spans, trace.Span{Start: start, End: end, Region: c.region(e, t), Leaf: deviceRegion(e, t) != nil})
	return nil
}

// repeatsOthers knows clang's sums, PyTorch's span of the whole trace, and PyTorch's copy of a host's wait on a stream.
func repeatsOthers(e *event) bool {
	return bytes.HasPrefix(e.name, []byte("Total ")) && bytes.Contains(e.args, []byte(`"avg ms"`)) ||
		string(e.category) == "Trace" && bytes.HasPrefix(e.name, []byte("PyTorch Profiler")) || string(e.category) == "cuda_sync"
}

const copyCategory = "gpu_memcpy"

// deviceRegion goes by PyTorch's categories, and by stint's. It is nil for an event that is not known to run on a GPU.
func deviceRegion(e *event, t *track) func(name string) trial.Region {
	switch string(e.category) {
	case classify.GPUGroup:
		if t.stream {
			return classify.Kernel
		}
	case "kernel", "Kernel":
		if bytes.Contains(e.args, []byte(`"stream"`)) { // others mean the operating system
			return classify.Kernel
		}
	case copyCategory, "gpu_memset", "Memcpy", "Memset":
		return classify.Copy
	}
	return nil
}

// region counts a call, and notes what it tells of its track.
func (c *collector) region(e *event, t *track) trace.Region {
	c.calls++
	onDevice := deviceRegion(e, t)
	t.stream = t.stream || onDevice != nil || string(e.category) == "gpu_user_annotation"
	region, known := c.profile.Find(e.name)
	switch {
	case known:
	case onDevice != nil:
		region = c.profile.Define(onDevice(string(e.name)))
	default:
		groups := strings.FieldsFunc(string(e.category), func(r rune) bool { return r == ',' })
		region = c.profile.Define(trial.Region{Name: string(e.name), Groups: slices.Clip(groups)})
	}
	if !t.process.callsMPI && bytes.HasPrefix(e.name, []byte("MPI_")) {
		t.process.callsMPI = classify.ByName(string(e.name)).IsMPI()
	}
	return region
}

func (c *collector) addName(e *event) {
	var args struct {
		Name   string
		Stream bool `json:"gpu_stream"` // stint's own
	}
	if json.Unmarshal(e.args, &args) != nil {
		return
	}
	switch name := strings.TrimSpace(args.Name); string(e.name) {
	case "process_name":
		c.process(e.pid).name = name
	case "thread_name":
		t := c.track(e)
		t.name, t.stream = name, t.stream || args.Stream
	}
}

// replay gives a handler the track's calls as enter and leave events.
func (t *track) replay(h trace.Handler, replaySpans func([]trace.Span, int64, trace.Handler) error) error {
	slices.SortStableFunc(t.marks, func(a, b mark) int { return cmp.Compare(a.time, b.time) })
	if len(t.spans) > 0 {
		return replaySpans(t.pairMarks(h), microsecond, h)
	}
	for _, m := range t.marks { // their order tells the nesting even where their times are equal
		if m.region == trace.Innermost {
			h.Leave(m.time, m.region)
		} else if err := h.Enter(m.time, m.region); err != nil {
			return err
		}
	}
	return nil
}

// pairMarks returns all calls as spans. The handler, which has no call open, gets the ends that lack a beginning.
func (t *track) pairMarks(h trace.Handler) []trace.Span {
	spans := make([]trace.Span, 0, len(t.marks)/2)
	var open []int
	for _, m := range t.marks {
		switch {
		case m.region != trace.Innermost:
			open, spans = append(open, len(spans)), append(spans, trace.Span{Start: m.time, End: trace.Unfinished, Region: m.region})
		case len(open) == 0:
			h.Leave(m.time, m.region)
		default:
			spans[open[len(open)-1]].End, open = m.time, open[:len(open)-1]
		}
	}
	if len(spans) == 0 {
		return t.spans
	}
	return append(spans, t.spans...)
}
