package psrun

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

const (
	rootName   = "Entire application" // as in TAU
	timerEvent = "ITIMER_PROF"
)

var wallTime = trial.Metric{Name: "TIME", Unit: trial.Seconds}

type builder struct {
	t        *trial.Trial
	root     trial.ID
	nodes    map[[2]string]int // by host and process, as a report does not know its rank
	measured map[measurement]bool
}

type measurement struct {
	thread *trial.Thread
	metric *trial.Metric
}

// A sample is what was counted in one region.
type sample struct {
	region trial.Region
	value  float64
}

func newBuilder() *builder {
	t := trial.New()
	t.Shape = trial.FullTree
	root := t.AddPath(trial.None, t.AppendRegion(trial.Region{Name: rootName, Program: true}))
	return &builder{t, root, map[[2]string]int{}, map[measurement]bool{}}
}

func (b *builder) addReports(_ int, found *reports) error {
	formats.WarnDamage(b.t, found.damage)
	for _, r := range found.list {
		th := b.addThread(r)
		b.addCounts(th, r)
		for _, profile := range r.Profiles {
			b.addProfile(th, r, profile.Event.Name, profile.Period, profile.samples())
		}
		for _, profile := range r.Raw {
			b.t.Warn("the samples have no symbols, so they are summed by module; psprocess -x maps them to source lines")
			b.addProfile(th, r, profile.Event.Name, profile.Period, profile.samples())
		}
	}
	return nil
}

func (b *builder) addThread(r *report) *trial.Thread {
	run := &r.Execution
	process := [2]string{strings.TrimSpace(run.Hostname), strings.TrimSpace(run.PID)}
	if _, known := b.nodes[process]; !known {
		b.nodes[process] = len(b.nodes)
	}
	th := b.t.AddThread(trial.ThreadID{Node: b.nodes[process], Thread: int(run.Thread)})
	for key, value := range map[string]string{
		"date": run.Date, "hostname": run.Hostname, "pid": run.PID, "username": run.Username,
		"command": run.Command, "annotation": run.Annotation, "usertime": run.UserTime,
		"systemtime": run.SystemTime, "cpu": cmp.Or(run.CPU.Brand, r.CPU.Brand),
	} {
		setMetadata(th, key, value)
	}
	if seconds, ok := r.wallSeconds(); ok {
		th.SetMetadata("wallclock", strconv.FormatFloat(seconds, 'f', 6, 64))
	}
	return th
}

func setMetadata(th *trial.Thread, key, value string) {
	if value = strings.TrimSpace(value); value != "" {
		th.SetMetadata(key, value)
	}
}

func (r *report) wallSeconds() (float64, bool) {
	clock, megahertz := r.Execution.WallClock, cmp.Or(r.Execution.CPU.MHz, r.CPU.MHz)
	switch {
	case clock != nil && clock.Units == "seconds":
		return float64(clock.Value), true
	case clock != nil && megahertz > 0:
		return float64(clock.Value / megahertz / 1e6), true
	}
	return 0, false
}

// column returns nil if another report has already given these values.
func (b *builder) column(th *trial.Thread, description trial.Metric) *trial.Column {
	key := measurement{th, b.t.AddMetric(description)}
	if b.measured[key] {
		b.t.Warn("two reports give %s for thread %s; the first is read", description.Name, th.ID)
		return nil
	}
	b.measured[key] = true
	return b.t.Store(trial.Tree, trial.Exclusive, key.metric)
}

func (b *builder) addCounts(th *trial.Thread, r *report) {
	if len(r.Counts) == 0 {
		return
	}
	add := func(metric trial.Metric, value float64) {
		if column := b.column(th, metric); column != nil {
			column.Add(th, b.root, value)
		}
	}
	b.t.Store(trial.Tree, trial.Calls, nil).Set(th, b.root, 1)
	if seconds, ok := r.wallSeconds(); ok {
		add(wallTime, seconds)
	}
	for _, counts := range r.Counts {
		setMetadata(th, "domain", counts.Domain)
		setMetadata(th, "multiplexed", counts.Multiplexed)
		for _, event := range counts.Events {
			add(trial.Metric{Name: event.Name, Unit: trial.Count}, float64(event.Count))
		}
	}
}

// addProfile stores samples as they are, but those of a timer as shares of the wall time.
func (b *builder) addProfile(th *trial.Thread, r *report, event, period string, samples []sample) {
	metric, scale := trial.Metric{Name: cmp.Or(event, "samples"), Unit: trial.Count, Description: "samples"}, 1.0
	setMetadata(th, metric.Name+" period", period)
	total := 0.0
	for _, s := range samples {
		total += s.value
	}
	if seconds, ok := r.wallSeconds(); ok && event == timerEvent && total > 0 {
		metric, scale = wallTime, seconds/total
	}
	column := b.column(th, metric)
	if column == nil {
		return
	}
	column.Add(th, b.root, 0)
	for _, s := range samples {
		id, known := b.t.FindRegion(s.region.Name)
		if !known {
			id = b.t.AppendRegion(s.region)
		} else if region := b.t.Region(id); region.Module != s.region.Module {
			region.Module = "" // unknown places recur in several
		}
		column.Add(th, b.t.AddPath(b.root, id), scale*s.value)
	}
}

func (p lineProfile) samples() (samples []sample) {
	for _, module := range p.Modules {
		for _, file := range module.Files {
			for _, function := range file.Functions {
				for _, line := range function.Lines {
					region := trial.Region{Name: fmt.Sprintf("%s:%s:%d", function.Name, file.Name, line.Number), Module: module.Name}
					if file.Name != "??" {
						region.File, region.Line = file.Name, line.Number
					}
					samples = append(samples, sample{region, float64(line.Samples)})
				}
			}
		}
	}
	return samples
}

func (p rawProfile) samples() (samples []sample) {
	for _, module := range p.Modules {
		s := sample{region: trial.Region{Name: module.File, Module: module.File}}
		for _, count := range slices.Concat(module.Samples, module.Wrapped) {
			s.value += float64(count)
		}
		samples = append(samples, s)
	}
	return samples
}
