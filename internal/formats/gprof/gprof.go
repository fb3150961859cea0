// Package gprof reads the reports that gprof prints, and gmon.out itself where
// its executable can be found.
package gprof

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/callgraph"
	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/trial"
)

// Reader reads one file a process. An executable among the files serves every gmon.out.
var Reader = formats.Reader{
	Name:  "gprof",
	Title: "gprof reports, and gmon.out with its executable",
	Sniff: sniff,
	Runs: func(files []*formats.File) [][]*formats.File {
		return parts.Numbered(slices.DeleteFunc(slices.Clone(files), (*formats.File).IsExecutable))
	},
	Read: read,
}

func sniff(file *formats.File) bool {
	head := file.Head()
	if file.IsExecutable() {
		return bytes.Contains(head, []byte("monstartup\x00")) // which only cc -pg links to
	}
	return isGmon(file) || isReport(head)
}

func isGmon(file *formats.File) bool {
	return file.StartsWith("gmon\x01\x00\x00\x00") || file.StartsWith("gmon\x00\x00\x00\x01")
}

func read(files []*formats.File, options formats.Options) (*trial.Trial, error) {
	profiles, given, err := formats.SplitExecutables(files)
	if err != nil {
		return nil, err
	}
	executables := &executables{given: given}
	return parts.Read(profiles, func(file *formats.File) (parts.Part, error) {
		t := trial.New()
		var graphs []*graph
		var err error
		if isGmon(file) {
			graphs, err = readGmon(t, file, executables)
		} else {
			graphs, err = readReports(t, file)
		}
		// Reports that follow one another are the ranks of a run, unless the files are.
		for i, g := range graphs {
			id := trial.ThreadID{Node: i}
			if len(profiles) > 1 {
				id = trial.ThreadID{Context: i}
			}
			g.store(t, t.AddThread(id), options.FixNames)
		}
		callgraph.TotalCallers(t)
		return parts.Part{Trial: t}, err
	})
}

// A graph is what gprof knows of one process. Several functions may have one name.
type graph struct {
	metric  trial.Metric
	flat    []function // the flat table
	entries []function // the primary lines of the call graph
	arcs    []arc
}

type function struct {
	name string
	cost
}

type arc struct {
	caller, callee string
	recursive      bool // from a function to itself, not just to one of its name
	cost
}

type cost struct {
	self, children, calls float64
	timed, counted        bool
}

var timeMetric = trial.Metric{Name: "time", Unit: trial.Seconds, Description: "CPU time, sampled", Main: true}

// A storer adds a graph to a trial.
type storer struct {
	trial    *trial.Trial
	thread   *trial.Thread
	metric   *trial.Metric
	fixNames bool
}

func (g *graph) store(t *trial.Trial, th *trial.Thread, fixNames bool) {
	s := storer{t, th, t.AddMetric(g.metric), fixNames}
	inFlat, inGraph := map[string]bool{}, map[string]bool{}
	for _, f := range g.flat {
		inFlat[f.name] = true
		s.add(trial.Flat, trial.Exclusive, s.region(f.name), f.self)
	}
	for _, f := range g.entries {
		inGraph[f.name] = true
		s.addEntry(f, !inFlat[f.name])
	}
	for _, f := range g.flat {
		if f.counted && !inGraph[f.name] { // the graph's count has the recursive calls too
			s.add(trial.Flat, trial.Calls, s.region(f.name), f.calls)
		}
	}
	for _, a := range g.arcs {
		s.addArc(a)
	}
}

func (s storer) add(view trial.View, kind trial.Kind, id trial.ID, value float64) {
	if math.IsNaN(value) {
		s.trial.Warn("gprof printed times of nan or inf, which are left out; the counts of calls still hold")
		return
	}
	s.trial.Store(view, kind, s.metric).Add(s.thread, id, value)
}

func (s storer) addEntry(f function, withSelf bool) {
	region := s.region(f.name)
	if withSelf {
		s.add(trial.Flat, trial.Exclusive, region, f.self)
	}
	s.add(trial.Flat, trial.Inclusive, region, f.self+f.children)
	s.add(trial.Flat, trial.Subroutines, region, 0)
	if f.counted {
		s.add(trial.Flat, trial.Calls, region, f.calls)
	}
}

func (s storer) addArc(a arc) {
	caller, callee := s.region(a.caller), s.region(a.callee)
	pair := callgraph.Pair(s.trial, caller, callee)
	s.add(trial.Flat, trial.Subroutines, caller, a.calls)
	s.add(trial.Tree, trial.Calls, pair, a.calls)
	if !a.timed {
		return
	}
	s.add(trial.Tree, trial.Exclusive, pair, a.self)
	s.add(trial.Tree, trial.Inclusive, pair, a.self+a.children)
	if caller == callee && !a.recursive { // as when one destructor calls another: both entries hold this time
		s.add(trial.Flat, trial.Inclusive, caller, -(a.self + a.children))
	}
}

// sourceLine is what gprof -l appends to a name.
var sourceLine = lazyregexp.New(` \((.+):(\d+) @ [0-9a-f]+\)$`)

func (s storer) region(name string) trial.ID {
	if s.fixNames {
		name = fixName(name)
	}
	if id, known := s.trial.FindRegion(name); known {
		return id
	}
	region := trial.Region{Name: strings.Clone(name)}
	if strings.Contains(name, " @ ") {
		if match := sourceLine.FindStringSubmatch(region.Name); match != nil {
			region.File = match[1]
			region.Line, _ = strconv.Atoi(match[2]) // digits
		}
	}
	return s.trial.AppendRegion(region)
}

// fixName strips what AIX and PowerPC put before a name or, failing that, the
// underscore that Fortran puts after it.
func fixName(name string) string {
	for _, fixed := range []string{strings.TrimPrefix(name, ".*"), strings.TrimPrefix(name, "."), strings.TrimSuffix(name, "_")} {
		if fixed != name && fixed != "" {
			return fixed
		}
	}
	return name
}
