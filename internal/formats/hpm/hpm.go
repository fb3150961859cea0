// Package hpm reads the text of IBM's hardware performance monitor: libhpm's
// sections, and the whole-program counts of hpmcount and hpmstat.
package hpm

import (
	"fmt"
	"maps"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Reader reads a file for each task.
var Reader = formats.Reader{
	Name:  "hpm",
	Title: "IBM libhpm, hpmcount and hpmstat",
	Sniff: func(file *formats.File) bool { return holdsReport(file.Head()) || holdsReport(file.Tail()) },
	Runs:  formats.OneRun,
	Read:  read,
}

var (
	sectionHeading = lazyregexp.New(`Instrumented section: +\d+ - Label: `)
	programHeading = lazyregexp.New(`Execution time \(wall clock time\) *: *\d`)
	anyCounter     = lazyregexp.New(`PM_\w+ .*: *\d`)
)

func holdsReport(text []byte) bool {
	return formats.HasHeading(text, sectionHeading) || formats.HasHeading(text, programHeading) && anyCounter.Match(text)
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	b := builder{trial.New(), map[int]*formats.File{}}
	if err := formats.ReadEach(b.t, files, parse, b.addReport); err != nil {
		return nil, err
	}
	return b.t, nil
}

type builder struct {
	t      *trial.Trial
	owners map[int]*formats.File // by process
}

func (b builder) addReport(position int, r *report) error {
	formats.WarnDamage(b.t, r.damage)
	type occurrence struct {
		process int
		label   string
	}
	seen := map[occurrence]int{} // a threaded program repeats a label for each thread
	for _, s := range r.sections {
		if s.process == unknownProcess {
			s.process = position
		}
		if owner := b.owners[s.process]; owner != nil && owner != r.file {
			return fmt.Errorf("%s and %s both hold process %d, so they are separate runs; open one of them", owner.Path, r.file.Path, s.process)
		}
		b.owners[s.process] = r.file
		key := occurrence{s.process, s.region.Name}
		th := b.t.AddThread(trial.ThreadID{Node: s.process, Thread: seen[key]})
		if seen[key]++; th.Metadata == nil && th.ID.Thread == 0 {
			th.Metadata = maps.Clone(r.metadata)
		}
		addSection(b.t, th, s)
	}
	return nil
}

func addSection(t *trial.Trial, th *trial.Thread, s *section) {
	id, known := t.FindRegion(s.region.Name)
	if !known {
		id = t.AppendRegion(s.region)
	}
	store := func(kind trial.Kind, metric *trial.Metric, key string) bool {
		value, ok := s.values[key]
		if ok {
			t.Store(trial.Flat, kind, metric).Add(th, id, value)
		}
		return ok
	}
	time := t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	store(trial.Calls, nil, countKey)
	store(trial.Inclusive, time, wallKey)
	if !store(trial.Exclusive, time, exclusiveKey) {
		store(trial.Exclusive, time, wallKey)
	}
	for _, counter := range s.counters { // the file has no exclusive counts
		metric := t.AddMetric(counter)
		store(trial.Inclusive, metric, counter.Name)
		store(trial.Exclusive, metric, counter.Name)
	}
	for key, value := range s.derived {
		if !s.region.Program {
			key = s.region.Name + ": " + key
		}
		th.SetMetadata(key, value)
	}
}
