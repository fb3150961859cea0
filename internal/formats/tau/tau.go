// Package tau reads and writes TAU's profile files: profile.N.C.T, one for each
// thread and metric.
package tau

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/tau/taurows"
	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/trial"
)

// Reader reads profile files and dumps, of one metric or several.
var Reader = formats.Reader{Name: "tau", Title: "TAU profile files", Sniff: sniff, Runs: runs, Read: read}

// Writer writes a folder of profile files.
var Writer = formats.Writer{
	Name: "tau", Title: "TAU profile files, for ParaProf and pprof",
	Foreign: true,
	Folder: func(dir string, t *trial.Trial, metrics []*trial.Metric) ([]string, error) {
		return tauwrite.Profiles(dir, "profile", t, metrics, nil)
	},
}

func sniff(file *formats.File) bool {
	head := file.Head()
	return firstLine.Match(head[:min(len(head), 256)])
}

// A loader gathers files, which come in order of thread, into a trial.
type loader struct {
	*taurows.Builder
	timers LabelMap[taurows.Timer]
	events LabelMap[trial.ID]
	rows   []taurows.Timer

	// Each metric's file repeats the thread's counts and user events.
	thread  *trial.Thread
	sources map[*trial.Metric]string // the thread's files so far
	counted int                      // the most timers that any of them had
	sampled int                      // and the most user events
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	l := loader{Builder: taurows.New(), sources: map[*trial.Metric]string{}}
	l.timers.Make = func(label *Label) taurows.Timer { return l.Timer(label.Name, label.Groups) }
	l.events.Make = func(label *Label) trial.ID { return l.EventID(label.Name) }

	files, ids, guessed := Order(files)
	if guessed {
		l.Trial.Warn("not all file names end in node.context.thread, so ranks are numbered in the order of the files")
	}
	var parser Parser
	var fullest atomic.Pointer[[]attribute] // of the files so far
	fullest.Store(new([]attribute))
	parse := func(file *formats.File) (*Profile, error) {
		p, err := parser.Parse(file)
		if err != nil {
			return nil, err
		}
		other := *fullest.Load()
		if p.attributes = appendAttributes(p.attributes, p.Metadata, other); len(p.attributes) > len(other) {
			longest := slices.Clone(p.attributes)
			fullest.Store(&longest)
		}
		return p, nil
	}
	err := formats.ReadEach(l.Trial, files, parse, func(i int, p *Profile) error {
		defer parser.Release(p)
		return l.add(files[i].Path, ids[i], p)
	})
	if err != nil {
		return nil, err
	}
	return l.Finish(), nil
}

func (l *loader) add(path string, id trial.ThreadID, p *Profile) error {
	th := l.Trial.AddThread(id)
	if th != l.thread {
		l.thread, l.counted, l.sampled = th, 0, 0
		clear(l.sources)
	}
	name := MetricName(p.Tag)
	for _, a := range p.attributes {
		if a.key == taurows.MetricKey && a.value != "" {
			name = a.value
		}
		l.SetMetadata(th, a.key, a.value)
	}
	metric := l.Metric(name)
	if other, ok := l.sources[metric]; ok {
		return fmt.Errorf("%s and %s both hold %s of thread %s; name the files of one run", other, path, metric.Name, id)
	}
	l.sources[metric] = path
	p.Warn(l.Trial)

	l.rows = l.rows[:0]
	for _, label := range p.Timers {
		l.rows = append(l.rows, l.timers.Get(label))
	}
	l.Set(th, trial.Exclusive, metric, l.rows, p.Exclusive)
	l.Set(th, trial.Inclusive, metric, l.rows, p.Inclusive)
	if len(l.rows) > l.counted {
		l.counted = len(l.rows)
		l.Set(th, trial.Calls, nil, l.rows, p.Calls)
		l.Set(th, trial.Subroutines, nil, l.rows, p.Subroutines)
	}
	if len(p.Events) > l.sampled {
		l.sampled = len(p.Events)
		events := make([]taurows.Event, len(p.Events))
		for i, label := range p.Events {
			events[i] = taurows.Event{ID: l.events.Get(label), Samples: p.Samples[i]}
		}
		l.SetEvents(th, events)
	}
	return nil
}
