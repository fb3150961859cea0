package taupprof

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/tau"
	"github.com/stint/stint/internal/formats/tau/tauwrite"
	"github.com/stint/stint/internal/profile/aggregate"
	"github.com/stint/stint/trial"
)

// FromFiles reads TAU's profile files of one metric. For a summary it keeps no
// thread's rows.
func FromFiles(files []*formats.File, options Options) (*Report, error) {
	files, ids, _ := tau.Order(files)
	chosen, err := chooseNodes(ids, options.Nodes)
	if err != nil {
		return nil, err
	}
	wanted := make([]*formats.File, len(chosen))
	for i, index := range chosen {
		wanted[i] = files[index]
	}

	l := fileLoader{Report: &Report{options: options}, doubts: trial.New()}
	l.timerOf.Make = func(label *tau.Label) int { return l.timers.add(label.Name, label.Groups, options.Locations) }
	l.eventOf.Make = func(label *tau.Label) int { return l.events.add(label.Name, "", options.Locations) }
	var parser tau.Parser
	err = formats.ReadEach(l.doubts, wanted, parser.Parse, func(i int, profile *tau.Profile) error {
		defer parser.Release(profile)
		if options.Progress != nil {
			options.Progress(int64(i+1), int64(len(wanted)))
		}
		return l.add(wanted[i], ids[chosen[i]], profile)
	})
	l.Warnings = l.doubts.Warnings
	return l.Report, err
}

type fileLoader struct {
	*Report
	timerOf, eventOf tau.LabelMap[int]
	thread           thread
	doubts           *trial.Trial // only gathers warnings
}

func (l *fileLoader) add(file *formats.File, id trial.ThreadID, p *tau.Profile) error {
	if l.tag == "" {
		l.tag = p.Tag
	}
	if p.Tag != l.tag {
		return file.Errorf("the metric is %s, but that of the files before it is %s", tau.MetricName(p.Tag), tau.MetricName(l.tag))
	}
	p.Warn(l.doubts)
	l.hasDeviations = l.hasDeviations || len(p.SumExclSqr) > 0
	l.thread.id = id
	for i, label := range p.Timers {
		r := row{l.timerOf.Get(label), p.Calls[i], p.Subroutines[i], p.Exclusive[i], p.Inclusive[i], 0}
		if len(p.SumExclSqr) > 0 && r.calls > 0 {
			mean := r.exclusive / r.calls
			r.deviation = math.Sqrt(math.Abs(p.SumExclSqr[i]/r.calls - mean*mean))
		}
		l.addRow(&l.thread, &r)
	}
	for i, label := range p.Events {
		l.addEvent(&l.thread, event{l.eventOf.Get(label), p.Samples[i]})
	}
	l.endThread(&l.thread)
	return nil
}

// FromTrial reports what the original would, had a metric been exported to TAU's files.
func FromTrial(t *trial.Trial, metric *trial.Metric, options Options) (*Report, error) {
	column, err := t.Values(trial.Flat, trial.Exclusive, metric)
	if err != nil {
		return nil, err
	}
	isFormula := column.Aggregates != nil
	if isFormula {
		t, options.Locations = mergeNamesakes(t), true // without locations, further rows would be added
		metric = t.Metric(metric.Name)
	}
	source, err := tauwrite.NewTable(t, []*trial.Metric{metric}, nil)
	if err != nil {
		return nil, err
	}
	var ids []trial.ThreadID
	for _, th := range t.Threads() {
		ids = append(ids, th.ID)
	}
	chosen, err := chooseNodes(ids, options.Nodes)
	if err != nil {
		return nil, err
	}
	r := &Report{options: options, tag: source.Tag(0)}
	timers := make([]int, len(source.Timers))
	for i := range timers {
		timers[i] = -1 // only those that a chosen thread has are listed
	}
	var current thread
	var threads []*trial.Thread
	for _, index := range chosen {
		th := t.Threads()[index]
		current.id, threads = th.ID, append(threads, th)
		for _, values := range source.Rows(th) {
			if timer := source.Timers[values.Timer]; timers[values.Timer] < 0 {
				timers[values.Timer] = r.timers.add(timer.Name, strings.Join(timer.Groups, "|"), options.Locations)
			}
			own := rowOf(timers[values.Timer], values)
			r.addRow(&current, &own)
		}
		for id, samples := range source.Samples(th) {
			r.addEvent(&current, event{r.events.add(source.Events[id], "", options.Locations), samples})
		}
		r.endThread(&current)
	}
	if isFormula {
		set := aggregate.Of(t, threads...)
		r.summary.total, r.formulaMean = *evaluate(source, timers, set, aggregate.Sum), evaluate(source, timers, set, aggregate.Mean)
	}
	if source.Uncounted {
		r.Warnings = append(r.Warnings, "rows whose calls were not counted are shown with 1")
	}
	return r, nil
}

func rowOf(timer int, values tauwrite.Row) row {
	return row{timer, values.Calls, values.Subroutines, values.Exclusive[0], values.Inclusive[0], 0}
}

// chooseNodes returns the indices of the nodes' threads, in the order of the
// nodes. The ids ascend.
func chooseNodes(ids []trial.ThreadID, nodes []int) ([]int, error) {
	var chosen []int
	if len(nodes) == 0 {
		for i := range ids {
			chosen = append(chosen, i)
		}
	}
	for _, node := range nodes {
		i, found := slices.BinarySearchFunc(ids, node, func(id trial.ThreadID, node int) int { return id.Node - node })
		if !found {
			return nil, fmt.Errorf("there is no node %d; the profile's nodes run from %d to %d", node, ids[0].Node, ids[len(ids)-1].Node)
		}
		for ; i < len(ids) && ids[i].Node == node; i++ {
			chosen = append(chosen, i)
		}
	}
	return chosen, nil
}
