package perf

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/trial"
)

// maxEvents is above the number of a kernel's tracepoints.
const maxEvents = 4096

// An event is what made perf take samples.
type event struct {
	name      string // as perf spells it, such as cycles:u
	hasPeriod bool
	sampled   bool

	periods, ownSamples, allSamples *trial.Column // the first two may be nil
	clock                           bool
}

// Modifiers differ with the user's rights, and terms say how to sample. Runs should compare regardless of either.
var (
	modifiers  = lazyregexp.New(`(:|(/))[ukhIGHpPSDWebR]+$`)
	terms      = lazyregexp.New(`/((period|freq|call-graph|stack-size|max-stack)=\w+,?)+/$`)
	clockNames = lazyregexp.New(`^(cpu|task)-clock($|[:/])`)
)

func (e *event) plainName() string {
	return terms.ReplaceAllString(modifiers.ReplaceAllString(e.name, "$2"), "")
}

func (e *event) isClock() bool { return clockNames.MatchString(e.name) }

func (e *event) isTracepoint() bool { return strings.Contains(e.plainName(), ":") }

func (e *event) scale(period float64) float64 {
	if e.clock {
		return period / 1e9
	}
	return period
}

// addMetrics leaves the events that have samples, the main one first.
func (r *recording) addMetrics(view trial.View) {
	r.events = slices.DeleteFunc(r.events, func(e *event) bool { return !e.sampled })
	putFirst := func(is func(*event) bool) {
		if i := slices.IndexFunc(r.events, is); i > 0 {
			r.events = slices.Concat(r.events[i:i+1], r.events[:i], r.events[i+1:])
		}
	}
	putFirst(func(e *event) bool { return e.hasPeriod })
	putFirst(func(e *event) bool { return e.hasPeriod && e.isClock() })
	column := func(metric trial.Metric) *trial.Column {
		metric.Main = len(r.trial.Metrics()) == 0
		c := r.trial.Store(view, trial.Exclusive, r.trial.AddMetric(metric))
		c.Zeros = true
		return c
	}
	names := r.metricNames()
	for i, e := range r.events {
		metric := trial.Metric{Name: names[i], Unit: trial.Count, Description: "estimated from samples of " + cmp.Or(e.name, "an event")}
		if e.clock = e.isClock(); e.clock {
			metric.Unit, metric.Description = trial.Seconds, "CPU time, from samples of "+e.name
		}
		if e.clock && i == 0 {
			metric.Name = "time"
		}
		if e.hasPeriod {
			e.periods = column(metric)
		}
	}
	all := column(trial.Metric{Name: "samples", Unit: trial.Count})
	for i, e := range r.events {
		if e.allSamples = all; len(r.events) > 1 {
			e.ownSamples = column(trial.Metric{Name: "samples of " + names[i], Unit: trial.Count, Parent: r.trial.Metric("samples")})
		}
	}
}

// metricNames keeps the modifiers only of events that differ in nothing else, and numbers those that differ in nothing.
func (r *recording) metricNames() []string {
	names, plain, taken := make([]string, len(r.events)), map[string]int{}, map[string]int{"samples": 1, "time": 1}
	for _, e := range r.events {
		plain[e.plainName()]++
	}
	for i, e := range r.events {
		if names[i] = cmp.Or(e.name, "period"); plain[e.plainName()] == 1 {
			names[i] = cmp.Or(e.plainName(), names[i])
		}
		if taken[names[i]]++; taken[names[i]] > 1 {
			names[i] += " (" + strconv.Itoa(taken[names[i]]) + ")"
		}
	}
	return names
}

func (e *event) store(th *trial.Thread, row trial.ID, samples, period float64) {
	e.allSamples.Add(th, row, samples)
	if e.ownSamples != nil {
		e.ownSamples.Add(th, row, samples)
	}
	if e.periods != nil {
		e.periods.Add(th, row, e.scale(period))
	}
}
