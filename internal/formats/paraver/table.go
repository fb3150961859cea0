package paraver

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// A table is one exported statistic, by thread and name.
type table struct {
	metric      trial.Metric
	calls       bool    // the statistic counts bursts, and is no metric
	duration    float64 // of the trace, in seconds; 0 if it is not stated
	metadata    map[string]string
	entries     []entry
	cut         error // set if the file ends early
	assumed     bool  // the unit is a guess
	percentages bool  // of the duration
}

type entry struct {
	thread object
	name   string
	value  float64
}

var threadLabel = lazyregexp.New(`^THREAD (\d{1,9})\.(\d{1,9})\.(\d{1,9})$`)

func parseObject(label string) (o object, ok bool) {
	match := threadLabel.FindStringSubmatch(label)
	if match == nil {
		return o, false
	}
	for i, number := range []*int{&o.application, &o.task, &o.thread} {
		*number, _ = strconv.Atoi(match[i+1]) // digits
	}
	return o, min(o.application, o.task, o.thread) > 0
}

func readTables(files []*formats.File, unit string) (*trial.Trial, error) {
	if _, isTime := perSecond[unit]; !isTime && !slices.Contains([]string{"", "count", "bytes"}, unit) {
		return nil, fmt.Errorf("the unit of a table is ns, us, ms, s, min, h, count or bytes, not %q", unit)
	}
	t := trial.New()
	var tables []*table
	parse := func(file *formats.File) (*table, error) {
		if kindOf(file.Head()) == headedTable {
			return readHeaded(file)
		}
		return readPlain(file, unit)
	}
	err := formats.ReadEach(t, files, parse, func(i int, tab *table) error {
		if tab.cut != nil {
			t.Incomplete = true
			t.Warn("%v", tab.cut)
		}
		if tab.assumed {
			t.Warn("%s: the table states no unit, so it is read as microseconds; --table-unit names another", files[i].Path)
		}
		if !tab.calls && t.Metric(tab.metric.Name) != nil { // tables must not be added up
			tab.metric.Name, tab.metric.Main = strings.TrimSuffix(files[i].Name(), filepath.Ext(files[i].Name())), false
		}
		if tab.calls && slices.ContainsFunc(tables, func(other *table) bool { return other.calls }) || !tab.calls && t.Metric(tab.metric.Name) != nil {
			return files[i].Errorf("another of the tables holds the same statistic")
		}
		if tables = append(tables, tab); !tab.calls {
			t.AddMetric(tab.metric)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	threads := addTableThreads(t, tables)
	for _, tab := range tables {
		tab.store(t, threads, len(t.Metrics()) == 0)
	}
	return t, nil
}

// addTableThreads numbers the tasks on from one application to the next.
func addTableThreads(t *trial.Trial, tables []*table) map[object]*trial.Thread {
	threads := map[object]*trial.Thread{}
	for _, tab := range tables {
		for _, e := range tab.entries {
			threads[e.thread] = nil
		}
	}
	var last object
	before := 0
	for _, o := range slices.SortedFunc(maps.Keys(threads), func(a, b object) int {
		return cmp.Or(a.application-b.application, a.task-b.task, a.thread-b.thread)
	}) {
		if o.application != last.application {
			before += last.task
		}
		threads[o], last = t.AddThread(trial.ThreadID{Node: before + o.task - 1, Thread: o.thread - 1}), o
	}
	return threads
}

// store makes a metric of bursts too if they are all there is, so that there is something to show.
func (tab *table) store(t *trial.Trial, threads map[object]*trial.Thread, alone bool) {
	maps.Copy(t.Metadata, tab.metadata)
	var metric *trial.Metric
	var kinds []trial.Kind
	if tab.calls {
		kinds = append(kinds, trial.Calls)
	}
	if !tab.calls || alone {
		metric, kinds = t.AddMetric(tab.metric), append(kinds, trial.Exclusive, trial.Inclusive)
	}
	sums := map[*trial.Thread]float64{}
	for _, e := range tab.entries {
		sums[threads[e.thread]] += e.value
		for _, kind := range kinds {
			t.Store(trial.Flat, kind, metric).Add(threads[e.thread], t.AddRegion(e.name), e.value)
		}
	}
	if !tab.metric.Main || tab.duration == 0 {
		return
	}
	root := addRoot(t)
	for th, sum := range sums {
		t.Store(trial.Flat, trial.Inclusive, metric).Add(th, root, tab.duration)
		t.Store(trial.Flat, trial.Exclusive, metric).Add(th, root, max(0, tab.duration-sum))
	}
}
