package callgrind

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/callgraph"
	"github.com/stint/stint/internal/formats/namesakes"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A builder adds up the parts of each thread. Each process is a rank.
type builder struct {
	trial     *trial.Trial
	functions namesakes.Table
	nodes     map[process]int
	ranks     int
	dumps     map[dump]int // the file that each is in
	lines     []partLines
}

type process struct{ pid, command string }

type dump struct {
	node           int
	thread, number int
}

func newBuilder() *builder {
	return &builder{trial: trial.New(), nodes: map[process]int{}, dumps: map[dump]int{}}
}

func (b *builder) addFile(index int, p *profile) error {
	formats.WarnDamage(b.trial, p.damage)
	for _, doubt := range p.doubts {
		b.trial.Warn("%v", doubt)
	}
	hasCalls := slices.ContainsFunc(p.parts, func(part *part) bool {
		return len(part.calls) > 0 || part.lastLine() == "totals" && part.creator != creator
	})
	regions := b.regions(p, hasCalls)
	for _, part := range p.parts {
		s := storer{b.trial, b.thread(index, part.header), part, p.activations, regions, nil}
		for _, e := range part.events {
			e.Main = len(b.trial.Metrics()) == 0
			s.metrics = append(s.metrics, b.trial.AddMetric(e.Metric))
		}
		for _, id := range slices.Sorted(maps.Keys(part.self)) {
			s.addCosts(trial.Flat, trial.Exclusive, regions[id], part.self[id])
		}
		if hasCalls {
			s.addCalls()
		}
		if s.metrics[0].Main {
			b.lines = append(b.lines, partLines{s.thread, part.events[0], regions, part.lines})
		}
	}
	return nil
}

// thread takes a dump that another file has too for that of another process with the same id, as on another host.
func (b *builder) thread(file int, h header) *trial.Thread {
	node, known := b.nodes[process{h.pid, h.command}]
	if earlier, seen := b.dumps[dump{node, h.thread, h.number}]; !known || seen && earlier != file {
		node = b.ranks
		b.nodes[process{h.pid, h.command}] = node
		b.ranks++
	}
	b.dumps[dump{node, h.thread, h.number}] = file
	th := b.trial.AddThread(trial.ThreadID{Node: node, Thread: max(h.thread-1, 0)})
	metadata := map[string]string{"creator": h.creator, "pid": h.pid, "Command Line": h.command}
	if program, _, _ := strings.Cut(h.command, " "); program != "" {
		metadata[wellknown.ProgramKey] = path.Base(program)
	}
	maps.Copy(metadata, h.descriptions)
	for key, value := range metadata {
		if value != "" {
			th.SetMetadata(key, value)
		}
	}
	return th
}

// regions returns the region of each activation.
func (b *builder) regions(p *profile, hasCalls bool) []trial.ID {
	own, byName := map[namesakes.Function]bool{}, map[string][]namesakes.Function{}
	function := func(a activation) namesakes.Function {
		return namesakes.Function{Name: a.name, Module: a.module, File: a.file}
	}
	for _, a := range p.activations {
		if f := function(a); a.defined && !own[f] {
			own[f], byName[a.name] = true, append(byName[a.name], f)
		}
	}
	// Cachegrind lists a function again under each file that was inlined into it. Its home is where most of its lines are.
	homes := map[string]namesakes.Function{}
	if !hasCalls && p.parts[0].lastLine() == "summary" {
		lines, most := make([]int, len(p.activations)), map[string]int{}
		for _, line := range p.parts[0].lines {
			lines[line.activation]++
		}
		for id, a := range p.activations {
			if _, seen := homes[a.name]; !seen || lines[id] > most[a.name] {
				homes[a.name], most[a.name] = function(a), lines[id]
			}
		}
	}
	regions := make([]trial.ID, len(p.activations))
	for id, a := range p.activations {
		f := cmp.Or(homes[a.name], function(a))
		if !own[f] && len(byName[a.name]) == 1 { // many tools do not say where a callee is
			f = byName[a.name][0]
		}
		regions[id] = b.functions.ID(f)
	}
	return regions
}

func (b *builder) finish() {
	b.functions.AddRegions(b.trial)
	callgraph.TotalCallers(b.trial)
	attachLines(b.trial, b.lines)
}

// A storer adds one part to the trial.
type storer struct {
	trial       *trial.Trial
	thread      *trial.Thread
	part        *part
	activations []activation
	regions     []trial.ID
	metrics     []*trial.Metric
}

func (s storer) addCosts(view trial.View, kind trial.Kind, id trial.ID, values costs) {
	for i, metric := range s.metrics {
		column := s.trial.Store(view, kind, metric)
		if column.Zeros = view == trial.Flat; values[i] != 0 || view == trial.Tree {
			column.Add(s.thread, id, s.part.events[i].scale(values[i]))
		}
	}
}

// totals are a function's, within one part.
type totals struct {
	spent, given     costs // by it and its callees, and by its callers in it
	calls, callsMade float64
	called           bool
}

// addCalls counts only the outermost activations towards inclusive costs, as those hold the nested ones'.
func (s storer) addCalls() {
	functions, cycles := map[trial.ID]*totals{}, s.cycles()
	of := func(activation int) *totals {
		region := s.regions[activation]
		if functions[region] == nil {
			functions[region] = &totals{spent: make(costs, len(s.metrics)), given: make(costs, len(s.metrics))}
		}
		return functions[region]
	}
	for id, self := range s.part.self {
		if f := of(id); !s.activations[id].nested {
			f.spent.add(self)
		}
	}
	for _, c := range s.part.calls {
		caller, callee := of(c.caller), of(c.callee)
		pair := callgraph.Pair(s.trial, s.regions[c.caller], s.regions[c.callee])
		s.count(trial.Tree, trial.Calls, pair, c.count)
		caller.callsMade, callee.calls, callee.called = caller.callsMade+c.count, callee.calls+c.count, true
		fromNested, toNested := s.activations[c.caller].nested, s.activations[c.callee].nested
		if fromNested && toNested || caller == callee && !toNested {
			continue // these calls may lie within each other
		}
		cycles[s.regions[c.caller]].bound(c.inclusive)
		if s.addCosts(trial.Tree, trial.Inclusive, pair, c.inclusive); !fromNested {
			caller.spent.add(c.inclusive)
		}
		if !toNested {
			callee.given.add(c.inclusive)
		}
	}
	for _, region := range slices.Sorted(maps.Keys(functions)) {
		s.addTotals(region, functions[region], cycles[region])
	}
}

func (s storer) addTotals(region trial.ID, f *totals, within *cycle) {
	if s.count(trial.Flat, trial.Subroutines, region, f.callsMade); f.called {
		s.count(trial.Flat, trial.Calls, region, f.calls)
	}
	for i, given := range f.given { // a function may also be a root, or have callees that the file leaves out
		f.spent[i] = max(f.spent[i], given)
	}
	if within.bound(f.spent) {
		s.trial.Warn("some functions call each other in a cycle, and have its inclusive cost for their own; the exclusive costs hold")
	}
	s.addCosts(trial.Flat, trial.Inclusive, region, f.spent)
}

func (s storer) count(view trial.View, kind trial.Kind, id trial.ID, calls float64) {
	if s.part.descriptions[uncountedKey] != uncounted {
		s.trial.Store(view, kind, nil).Add(s.thread, id, calls)
	}
}
