package trace

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/humanize"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// RootName is that of the region that spans a thread, as TAU's users know it.
const RootName = ".TAU application"

// SentEvent is the user event for the sizes of all messages that a thread sends.
const SentEvent = "Message size sent to all nodes"

// A Profile builds a trial from the folds of its threads. Only the regions and counters that they use get into it.
type Profile struct {
	Trial *trial.Trial

	perSecond float64
	time      *trial.Metric
	columns   []trial.Metric
	regions   []definition
	byName    map[string]Region
	threads   map[[2]int]int // how many each process has so far

	recordings map[trial.ThreadID]recording
	origin     int64 // the first tick of all of those

	unmatched, unfinished, backwards, overlaps int
}

type definition struct {
	trial.Region
	id trial.ID // None until it is used
}

// NewProfile returns an empty profile for a clock with so many ticks a second. The shape
// is FullTree, or FlatList if no call will hold another.
func NewProfile(shape trial.Shape, perSecond float64) *Profile {
	t := trial.New()
	t.Shape = shape
	return &Profile{
		Trial: t, perSecond: perSecond, byName: map[string]Region{}, threads: map[[2]int]int{},
		time:    t.AddMetric(trial.Metric{Name: wellknown.TimeMetric, Unit: trial.Seconds, Main: true}),
		columns: []trial.Metric{{Name: wellknown.SentMetric, Unit: trial.Bytes}, {Name: wellknown.ReceivedMetric, Unit: trial.Bytes}},
	}
}

// Define returns the number of a region. Regions of one name are one, and the first describes it.
func (p *Profile) Define(region trial.Region) Region {
	if region.Name == "" {
		region.Name = "(unnamed)"
	}
	number, known := p.byName[region.Name]
	if !known {
		region.Program = region.Name == RootName
		number = Region(len(p.regions))
		p.byName[region.Name], p.regions = number, append(p.regions, definition{region, trial.None})
	}
	return number
}

// Find returns the region that was defined with a name.
func (p *Profile) Find(name []byte) (Region, bool) {
	number, known := p.byName[string(name)]
	return number, known
}

// DefineCounter returns the number of a counter. Counters of one name are one.
func (p *Profile) DefineCounter(metric trial.Metric) int {
	if slices.Contains([]string{wellknown.TimeMetric, wellknown.SentMetric, wellknown.ReceivedMetric}, metric.Name) {
		metric.Name += " (counter)"
	}
	column := slices.IndexFunc(p.columns, func(m trial.Metric) bool { return m.Name == metric.Name })
	if column < 0 {
		column, p.columns = len(p.columns), append(p.columns, metric)
	}
	return column - firstCounter
}

// Replay is the function [Replay], whose overlaps the profile warns of.
func (p *Profile) Replay(spans []Span, slack int64, h Handler) error {
	overlaps, err := Replay(spans, slack, h)
	p.overlaps += overlaps
	return err
}

// A Thread says where a fold belongs in the run.
type Thread struct {
	Rank, Process int
	Label, Host   string // either may be empty
	Stream        bool   // it is a queue of a GPU, and comes after the process's own threads
	// Rooted puts the calls under a root that lasts from the first event to the last,
	// so that the time between them counts.
	Rooted bool
	Events Source // nil if their order is not known
}

// Add makes a fold the next thread of its process. Calls that are still open end at its last event.
func (p *Profile) Add(thread Thread, f *Fold) *trial.Thread {
	th := p.Trial.AddThread(p.Skip(thread))
	if thread.Stream {
		th.Kind = trial.GPUStream
	}
	if thread.Label != "" {
		th.SetMetadata(wellknown.LabelKey, thread.Label)
	}
	if th.Host = thread.Host; th.Host != "" {
		th.SetMetadata(wellknown.HostKey, th.Host)
	}
	p.unmatched, p.unfinished = p.unmatched+f.unmatched, p.unfinished+len(f.stack)-1
	f.unwind(f.last, 1)
	p.backwards += f.backwards
	f.nodes[0].ticks = ticksBetween(f.first, f.last)
	paths := p.pathsOf(f, thread)
	if p.storeNodes(th, f, paths); thread.Events != nil {
		p.remember(th, thread.Events, f, paths[0])
	}
	p.storeSamples(th, f)
	return th
}

// Skip uses up the next id of a process, as for a thread that cannot be read.
func (p *Profile) Skip(thread Thread) trial.ThreadID {
	process := [2]int{thread.Rank, thread.Process}
	p.threads[process]++
	return trial.ThreadID{Node: thread.Rank, Context: thread.Process, Thread: p.threads[process] - 1}
}

// pathsOf returns the row of each node.
func (p *Profile) pathsOf(f *Fold, thread Thread) []trial.ID {
	t, paths := p.Trial, make([]trial.ID, len(f.nodes))
	if paths[0] = trial.None; thread.Rooted {
		paths[0] = t.AddPath(trial.None, formats.InternRegion(t, trial.Region{Name: RootName, Program: true}))
	}
	for i := 1; i < len(paths); i++ {
		region := &p.regions[f.nodes[i].region]
		if region.id == trial.None {
			if thread.Stream && !classify.OnDevice(&region.Region) {
				region.Groups = append(region.Groups, classify.GPUGroup)
			}
			region.id = formats.InternRegion(t, region.Region)
		}
		if paths[i] = region.id; t.Shape != trial.FlatList {
			paths[i] = t.AddPath(paths[f.nodes[i].parent], region.id)
		}
	}
	return paths
}

func (p *Profile) storeNodes(th *trial.Thread, f *Fold, paths []trial.ID) {
	view := trial.Tree
	if p.Trial.Shape == trial.FlatList {
		view = trial.Flat
	}
	store := func(kind trial.Kind, metric *trial.Metric, valueOf func(i int, n *node) (float64, bool)) {
		row := trial.Row{IDs: make([]trial.ID, 0, len(paths)), Values: make([]float64, 0, len(paths))}
		for i, path := range paths {
			if value, ok := valueOf(i, &f.nodes[i]); ok && path != trial.None {
				row.IDs, row.Values = append(row.IDs, path), append(row.Values, value)
			}
		}
		p.Trial.Store(view, kind, metric).SetRow(th, row)
	}
	// How often a sampled function was called is not known.
	counted := func(i int) bool { return i == 0 || !p.regions[f.nodes[i].region].Class.Sampled }
	inner := make([]struct{ ticks, calls float64 }, len(paths))
	for i, n := range f.nodes[1:] {
		if inner[n.parent].ticks += n.ticks; counted(i + 1) {
			inner[n.parent].calls += n.calls
		}
	}
	store(trial.Inclusive, p.time, func(_ int, n *node) (float64, bool) { return n.ticks / p.perSecond, true })
	store(trial.Exclusive, p.time, func(i int, n *node) (float64, bool) { return max(n.ticks-inner[i].ticks, 0) / p.perSecond, true })
	store(trial.Calls, nil, func(i int, n *node) (float64, bool) { return n.calls, counted(i) })
	if view == trial.Tree {
		store(trial.Subroutines, nil, func(i int, _ *node) (float64, bool) { return inner[i].calls, counted(i) })
	}
	for column, present := range f.counted {
		if !present {
			continue
		}
		metric := p.Trial.AddMetric(p.columns[column])
		p.Trial.Store(view, trial.Exclusive, metric).Zeros = column < firstCounter // a call that moves nothing has no record of it
		store(trial.Exclusive, metric, func(_ int, n *node) (float64, bool) {
			if column >= len(n.values) {
				return 0, false
			}
			return n.values[column], column >= firstCounter || n.values[column] != 0
		})
	}
}

// storeSamples names the sizes of messages as TAU and `stint run` do.
func (p *Profile) storeSamples(th *trial.Thread, f *Fold) {
	add := func(name string, s *statistics) { p.Trial.AddSamples(th, p.Trial.AddUserEvent(name), s.samples()) }
	routes := slices.SortedFunc(maps.Keys(f.sizes), func(a, b route) int { return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.peer, b.peer)) })
	for _, r := range routes {
		all, one := "Message size received from all nodes", "Message size fetched from node "
		if MessageKind(r.kind) == Send {
			all, one = SentEvent, "Message size sent to node "
		}
		if add(all, f.sizes[r]); r.peer != NoPeer {
			add(fmt.Sprint(one, r.peer), f.sizes[r])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.samples)) {
		add(name, f.samples[name])
	}
}

// Finish returns the trial, with a warning for each way in which the events did not fit together.
func (p *Profile) Finish() *trial.Trial {
	for _, doubt := range []struct {
		count int
		words string
	}{
		{p.unfinished, "the trace lacks the end of %s, so the thread's last event stands in for it"},
		{p.unmatched, "the start and the end do not match for %s, so times near there may be wrong"},
		{p.backwards, "the clock goes back during %s, where the time counts as 0"},
		{p.overlaps, "the trace has %s starting within another call and ending after it; both count in full"},
	} {
		if doubt.count > 0 {
			p.Trial.Warn(doubt.words, humanize.Counted(doubt.count, "call"))
		}
	}
	if p.recordings != nil {
		p.offerTraces()
	}
	return p.Trial
}

// LeaveOut warns of the files that could not be read. If that is all of them, it returns the first one's error.
func (p *Profile) LeaveOut(failures []error, files int) error {
	if len(failures) == files {
		return failures[0]
	}
	for _, err := range failures {
		p.Trial.Incomplete = true
		p.Trial.Warn("%v; the file is left out", err)
	}
	return nil
}
