package trial

import (
	"math"
	"strings"
)

// Samples summarises the values that a user event was given. A field that the
// source lacks is NaN.
type Samples struct {
	Count, Min, Max, Mean, SumSqr float64
}

// Merge summarises both sets of samples.
func (s Samples) Merge(other Samples) Samples {
	if s.Count == 0 {
		return other
	}
	if other.Count == 0 {
		return s
	}
	count := s.Count + other.Count
	return Samples{
		Count:  count,
		Min:    min(s.Min, other.Min),
		Max:    max(s.Max, other.Max),
		Mean:   (s.Mean*s.Count + other.Mean*other.Count) / count,
		SumSqr: s.SumSqr + other.SumSqr,
	}
}

// StdDev returns the population standard deviation.
func (s Samples) StdDev() float64 { return math.Sqrt(math.Abs(s.SumSqr/s.Count - s.Mean*s.Mean)) }

// fields lists the values in the order of their kinds, from NumEvents on.
func (s *Samples) fields() [5]*float64 {
	return [5]*float64{&s.Count, &s.Max, &s.Min, &s.Mean, &s.SumSqr}
}

// AddUserEvent returns the user event with this name, adding it if it is new.
func (t *Trial) AddUserEvent(name string) ID {
	id, ok := t.userIDs[name]
	if !ok {
		id, name = ID(len(t.userEvents)), strings.Clone(name)
		t.userEvents, t.userIDs[name] = append(t.userEvents, name), id
	}
	return id
}

// FindUserEvent returns the user event with this name.
func (t *Trial) FindUserEvent(name string) (ID, bool) {
	id, ok := t.userIDs[name]
	return id, ok
}

// AddSamples merges samples into what a thread has for a user event.
func (t *Trial) AddSamples(th *Thread, event ID, samples Samples) {
	var columns [5]*Column
	for i := range columns {
		columns[i] = t.Store(User, NumEvents+Kind(i), nil)
	}
	if before, ok := samplesIn(columns, th, event); ok {
		samples = before.Merge(samples)
	}
	for i, value := range samples.fields() {
		if math.IsNaN(*value) {
			columns[i].remove(th, event)
		} else {
			columns[i].Set(th, event, *value)
		}
	}
}

// Samples returns what a thread has for a user event, and whether it has anything.
func (t *Trial) Samples(th *Thread, event ID) (samples Samples, found bool) {
	var columns [5]*Column
	for i := range columns {
		lazy := t.cached(t.stored, columnKey{User, NumEvents + Kind(i), nil}, t.load)
		if columns[i] = lazy.column; lazy.err != nil {
			t.Warn("%v", lazy.err)
		}
	}
	return samplesIn(columns, th, event)
}

func samplesIn(columns [5]*Column, th *Thread, event ID) (samples Samples, found bool) {
	for i, field := range samples.fields() {
		if *field = math.NaN(); columns[i] != nil {
			if value, ok := columns[i].At(th, event); ok {
				*field, found = value, true
			}
		}
	}
	return samples, found
}
