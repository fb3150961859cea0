// Package snap reads TAU's XML: snapshot.N.C.T, which is one thread's series of
// states, and tauprofile.xml, which merges all threads' last ones.
package snap

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/tau"
	"github.com/stint/stint/internal/formats/tau/taurows"
	"github.com/stint/stint/trial"
)

// Reader reads each thread's last snapshot.
var Reader = formats.Reader{
	Name: "snap", Title: "TAU's snapshots and merged XML",
	Sniff: func(file *formats.File) bool { return file.XMLRoot() == "profile_xml" },
	Runs:  runs,
	Read:  read,
}

// runs makes a run of each merged file, and one of the snapshots that are named alike.
func runs(files []*formats.File) [][]*formats.File {
	var found [][]*formats.File
	places := map[string]int{}
	for _, file := range files {
		stem, _, numbered := tau.SplitName(file.Name())
		if !numbered && bytes.Contains(file.WithHead(make([]byte, 1024)).Head(), []byte(`thread="*"`)) {
			stem = file.Name()
		}
		key := filepath.Dir(file.Path) + "\x00" + stem
		if _, ok := places[key]; !ok {
			places[key], found = len(found), append(found, nil)
		}
		run := &found[places[key]]
		if n := len(*run); n == 0 || (*run)[n-1].Name() != file.Name() { // not a gzipped copy
			*run = append(*run, file)
		}
	}
	return found
}

type loader struct {
	*taurows.Builder
	sources map[trial.ThreadID]string // the file that had each thread's values
	columns taurows.Columns
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	l := loader{Builder: taurows.New(), sources: map[trial.ThreadID]string{}}
	files, _, _ = tau.Order(files)
	err := formats.ReadEach(l.Trial, files, parse, func(i int, d *document) error {
		if d.damage != nil {
			l.doubt("%v; the profiles before it are kept", d.damage)
		}
		slices.SortStableFunc(d.threads, func(a, b *thread) int { return a.id.Compare(b.id) })
		for _, th := range d.threads {
			if err := l.addThread(files[i].Path, th); err != nil {
				return err
			}
		}
		// A merged file that ends between two blocks is good XML, but rank 0 writes its own last.
		if len(d.shared.timers) > 0 && d.damage == nil && d.threads[0].id.Node > 0 {
			l.doubt("%s has no rank 0, so it is probably cut short", files[i].Path)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l.Finish(), nil
}

func (l *loader) doubt(format string, args ...any) {
	l.Trial.Incomplete = true
	l.Trial.Warn(format, args...)
}

func (l *loader) addThread(path string, source *thread) error {
	p := source.last
	if p == nil && l.Trial.Thread(source.id) == nil {
		l.doubt("%s: thread %s has no whole profile, and is left out", path, source.id)
		return nil
	}
	th := l.Trial.AddThread(source.id)
	for _, attribute := range source.metadata {
		l.SetMetadata(th, attribute[0], attribute[1])
	}
	if p == nil {
		return nil
	}
	source.last = nil // a merged file's numbers need not be held twice
	if other, ok := l.sources[th.ID]; ok {
		return fmt.Errorf("%s: thread %s is also in %s; name the files of one run", path, th.ID, other)
	}
	l.sources[th.ID] = path
	if p.name != "" && !strings.EqualFold(p.name, "final") { // merged files name none
		l.doubt("a series ends with snapshot %q rather than \"final\", so the program was still running", p.name)
	}

	metrics := make([]*trial.Metric, len(p.metrics))
	for i, name := range p.metrics {
		if metrics[i] = l.Metric(name); len(l.Trial.Metrics()) > taurows.MaxMetrics {
			return fmt.Errorf("%s: the metrics are over the limit of %d", path, taurows.MaxMetrics)
		}
	}
	width := 2 + 2*len(metrics)
	for i, timer := range p.timers {
		l.columns.Add(l.Place(timer), p.values[i*width:][:width])
	}
	l.SetAll(th, metrics, &l.columns)

	events := make([]taurows.Event, len(p.events))
	for i, name := range p.events {
		events[i] = taurows.Event{ID: l.EventID(name), Samples: p.samples[i]}
	}
	l.SetEvents(th, events)
	return nil
}
