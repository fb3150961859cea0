package otf2

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/trace"
	"github.com/stint/stint/trial"
)

const (
	maxCounters = 1024

	accumulatedFromStart = 0 // a member's mode
	asynchronous         = 2 // a class's occurrence
	binaryBase           = 0

	signedType, doubleType = 8, 10 // any other value is unsigned
)

// A meter is one of the values in a metric event. It is a counter if it grows from
// the start and is read at enters and leaves, and otherwise a user event.
type meter struct {
	name    string
	scale   float64
	counter int // or -1
}

func (a *archive) defineMeters(profile *trace.Profile) error {
	a.meters = map[uint64][]meter{}
	for _, id := range slices.Sorted(maps.Keys(a.classes)) {
		for _, member := range a.classes[id].members {
			definition := a.members[member]
			metric, scale := a.describeMember(definition)
			m := meter{metric.Name, scale, -1}
			if definition.mode == accumulatedFromStart && a.classes[id].occurrence != asynchronous {
				if m.counter = profile.DefineCounter(metric); m.counter >= maxCounters {
					return fmt.Errorf("the counters are over the limit of %d", maxCounters)
				}
			}
			a.meters[id] = append(a.meters[id], m)
		}
	}
	for id, class := range a.instances { // these measure something else than the thread, such as its node
		a.meters[id] = nil
		for _, member := range a.classes[class].members {
			metric, scale := a.describeMember(a.members[member])
			a.meters[id] = append(a.meters[id], meter{metric.Name, scale, -1})
		}
	}
	return nil
}

func (a *archive) describeMember(m metricMember) (metric trial.Metric, scale float64) {
	metric = trial.Metric{Name: a.strings[m.name], Description: a.strings[m.description]}
	if metric.Name == "" {
		metric.Name = "(unnamed)"
	}
	if scale = math.Pow(10, float64(m.exponent)); m.base == binaryBase {
		scale = math.Pow(2, float64(m.exponent))
	}
	switch unit := a.strings[m.unit]; {
	case unit == "#":
		metric.Unit = trial.Count
	case unit == "B", strings.EqualFold(unit, "bytes"):
		metric.Unit = trial.Bytes
	case formats.PerSecond[unit] > 0:
		metric.Unit, scale = trial.Seconds, scale/formats.PerSecond[unit]
	case unit != "":
		metric.Attributes = map[string]string{"unit": unit}
	}
	return metric, scale
}

// A reading is a counter's last value, as the event has it.
type reading struct {
	bits  uint64
	taken bool
}

func (d *decoder) metric(f *fields) error {
	id := d.global(metricMapping, f.number())
	meters, known := d.meters[id]
	if count := int(f.byte()); !known && count > 0 || count != len(meters) {
		return fmt.Errorf("the metric %d is not defined with %d values", id, count)
	}
	for _, m := range meters {
		kind, bits := f.byte(), f.number()
		if f.broken {
			return errRecord
		}
		if m.counter < 0 {
			if value := m.scale * valueOf(kind, bits); isFinite(value * value) {
				d.handler.Sample(d.time, m.name, value)
			}
			continue
		}
		if m.counter >= len(d.readings) {
			d.readings = append(d.readings, make([]reading, m.counter+1-len(d.readings))...)
		}
		last := &d.readings[m.counter]
		increase := float64(int64(bits - last.bits)) // exact, however large the counter has grown
		if kind == doubleType {
			increase = valueOf(kind, bits) - valueOf(kind, last.bits)
		}
		if last.taken && isFinite(m.scale*increase) {
			d.handler.Count(d.time, m.counter, m.scale*increase)
		}
		*last = reading{bits, true}
	}
	return nil
}

func valueOf(kind byte, bits uint64) float64 {
	switch kind {
	case doubleType:
		return math.Float64frombits(bits)
	case signedType:
		return float64(int64(bits))
	}
	return float64(bits)
}

func isFinite(value float64) bool { return math.Abs(value) <= math.MaxFloat64 }
