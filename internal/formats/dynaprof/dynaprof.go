// Package dynaprof reads what DynaProf's papiprobe and wallclockprobe write: for
// each metric, a block of functions, each followed by its direct children.
package dynaprof

import (
	"strconv"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads a file for each thread.
var Reader = formats.Reader{
	Name:  "dynaprof",
	Title: "DynaProf's papiprobe and wallclockprobe",
	Sniff: func(file *formats.File) bool { return formats.HasHeading(file.Head(), totalLines) },
	Runs:  formats.OneRun,
	Read:  read,
}

var (
	// A table of any kind may have a row TOTAL, so the next must be a function's.
	totalLines = lazyregexp.New(`TOTAL(` + nextNumber + `){9}\s*\n.+(` + nextNumber + `){9}`)
	nameEnd    = lazyregexp.New(`\.(\d+)(?:\.(\d{1,9}))?$`) // process and thread
)

const nextNumber = `[,\t] *-?\d[\d.eE+]*`

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	b := builder{t: trial.New(), nodes: map[string]int{}, filled: map[block]bool{}}
	b.t.Shape = trial.CutPaths
	if err := formats.ReadEach(b.t, files, parse, b.addReport); err != nil {
		return nil, err
	}
	return b.t, nil
}

type builder struct {
	t      *trial.Trial
	nodes  map[string]int // by process
	filled map[block]bool
}

// A block is one metric of one thread; with no metric, its calls.
type block struct {
	thread *trial.Thread
	metric *trial.Metric
}

// claim reports whether a block is still to be filled.
func (b *builder) claim(th *trial.Thread, metric *trial.Metric) bool {
	free := !b.filled[block{th, metric}]
	b.filled[block{th, metric}] = true
	return free
}

func (b *builder) thread(file *formats.File) *trial.Thread {
	process, id := file.Path, trial.ThreadID{}
	match := nameEnd.FindStringSubmatch(file.Name())
	if match != nil {
		process = match[1]
		id.Thread, _ = strconv.Atoi(match[2])
	}
	if _, known := b.nodes[process]; !known {
		b.nodes[process] = len(b.nodes)
	}
	id.Node = b.nodes[process]
	th := b.t.AddThread(id)
	if match != nil {
		th.SetMetadata("pid", process)
	}
	return th
}

func (b *builder) addReport(_ int, r *report) error {
	formats.WarnDamage(b.t, r.damage)
	th := b.thread(r.file)
	for i, functions := range r.blocks {
		metric := b.t.AddMetric(r.metrics[i])
		if !b.claim(th, metric) {
			b.t.Warn("%s: thread %s already has %s; this is left out", r.file.Path, th.ID, metric.Name)
			continue
		}
		withCalls := b.claim(th, nil) // every block repeats them
		for _, f := range functions {
			b.addFunction(th, metric, f, withCalls)
		}
	}
	return nil
}

// addFunction stores a function in both views, as the root of its pairs.
func (b *builder) addFunction(th *trial.Thread, metric *trial.Metric, f function, withCalls bool) {
	if f.calls == 0 { // instrumented, but never run
		return
	}
	divisor := 1.0
	if metric.Unit == trial.Seconds {
		divisor = 1e6
	}
	add := func(view trial.View, kind trial.Kind, id trial.ID, value float64) {
		switch {
		case kind == trial.Inclusive || kind == trial.Exclusive:
			b.t.Store(view, kind, metric).Add(th, id, value/divisor)
		case withCalls:
			b.t.Store(view, kind, nil).Add(th, id, value)
		}
	}
	region := b.t.AddRegion(f.name)
	root := b.t.AddPath(trial.None, region)
	for view, id := range [...]trial.ID{trial.Flat: region, trial.Tree: root} {
		add(trial.View(view), trial.Exclusive, id, f.exclusive)
		add(trial.View(view), trial.Inclusive, id, f.inclusive)
		add(trial.View(view), trial.Calls, id, f.calls)
		add(trial.View(view), trial.Subroutines, id, f.subroutines)
	}
	for _, child := range f.children {
		pair := b.t.AddPath(root, b.t.AddRegion(child.name))
		add(trial.Tree, trial.Inclusive, pair, child.inclusive)
		add(trial.Tree, trial.Calls, pair, child.calls)
	}
}
