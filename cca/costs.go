package cca

import (
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stint/stint/internal/profile/costs"
)

// Costs runs a method's timer, and records what each call costs by the value of
// each numeric argument, for `stint report --view costs`. MasterMind proxies use it.
//
// An argument's first 32 values are kept apart, and the others are binned by
// powers of two, so its memory is bounded. It is safe for concurrent use.
type Costs struct {
	measurement Measurement
	timer       Timer
	arguments   []argument
}

// An argument's bins are read without a lock, and added under one.
type argument struct {
	name   string
	adding sync.Mutex
	kept   atomic.Int32 // how many of values and exact are filled
	values [costs.ExactBins]float64
	exact  [costs.ExactBins]Event
	ranges [costs.Ranges]atomic.Pointer[Event]
}

// NewCosts returns the record of the method that has this timer and these numeric arguments.
func NewCosts(measurement Measurement, timer Timer, arguments ...string) *Costs {
	c := &Costs{measurement, timer, make([]argument, len(arguments))}
	for i, name := range arguments {
		c.arguments[i].name = name
	}
	return c
}

// Start begins a call, and returns what [Costs.Stop] needs.
func (c *Costs) Start() time.Duration {
	c.timer.Start()
	return time.Since(epoch)
}

// Since reads one clock, where Now would read two.
var epoch = time.Now()

// Stop ends a call. It takes one value for each argument:
//
//	defer costs.Stop(costs.Start(), float64(rows), tolerance)
func (c *Costs) Stop(start time.Duration, values ...float64) {
	seconds := (time.Since(epoch) - start).Seconds()
	c.timer.Stop()
	for i, value := range values[:min(len(values), len(c.arguments))] {
		a := &c.arguments[i]
		event := a.find(value)
		if event == nil {
			event = c.add(a, value)
		}
		event.Trigger(seconds)
	}
}

func (a *argument) find(value float64) Event {
	kept := a.kept.Load()
	for i, known := range a.values[:kept] {
		if known == value {
			return a.exact[i]
		}
	}
	if event := a.ranges[costs.RangeIndex(value)].Load(); event != nil {
		return *event
	}
	return nil
}

func (c *Costs) add(a *argument, value float64) Event {
	a.adding.Lock()
	defer a.adding.Unlock()
	if event := a.find(value); event != nil {
		return event
	}
	kept := a.kept.Load()
	if kept == costs.ExactBins || value == 0 || math.IsNaN(value) { // those two are ranges of one value
		event := c.newEvent(a, costs.RangeOf(value))
		a.ranges[costs.RangeIndex(value)].Store(&event)
		return event
	}
	a.values[kept] = value
	a.exact[kept] = c.newEvent(a, costs.Bin{Low: value, High: value})
	a.kept.Add(1)
	return a.exact[kept]
}

func (c *Costs) newEvent(a *argument, bin costs.Bin) Event {
	method := strings.TrimSpace(c.timer.GetName() + " " + c.timer.GetType())
	return c.measurement.CreateEventWithName(costs.EventName(method, a.name, bin))
}
