package trial

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
)

// A TimeSeries is how a run went over time. It holds running totals, never rates,
// so any two readings give the exact mean rate between them.
type TimeSeries struct {
	Nodes []*Readings

	// Colours are the user's for the marked phases, as #rrggbb by a name in lower case.
	Colours  map[string]string
	NoMarks  bool     // the user wants no phases shown
	Warnings []string // why the readings of some nodes are missing
}

// Readings are those of the ranks of one node, which are read at the same moments.
type Readings struct {
	Times  []float64 // in seconds since 1970; there are at least two, and they ascend
	Tracks []Track
	// Unfinished says that the node had not ended at its last reading.
	Unfinished bool
}

// A Track is one running total of one rank.
type Track struct {
	Rank int
	// Kind says what is added up, such as "mpi" for the seconds in MPI. docs/live.md lists the kinds.
	Kind   string
	Name   string    // of the counter, user event or phase
	Colour string    // the program's choice for a phase, as #rrggbb
	Values []float64 // one for each of the Times
}

// Validate checks what the fields of Readings promise, and that all numbers are finite.
func (r *Readings) Validate() error {
	notFinite := func(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }
	if len(r.Times) < 2 || slices.ContainsFunc(r.Times, notFinite) {
		return errors.New("the times are too few, or damaged")
	}
	for i, next := range r.Times[1:] {
		if next <= r.Times[i] {
			return errors.New("the times are out of order")
		}
	}
	for _, track := range r.Tracks {
		if len(track.Values) != len(r.Times) || slices.ContainsFunc(track.Values, notFinite) {
			return fmt.Errorf("a reading of rank %d is missing or damaged", track.Rank)
		}
	}
	return nil
}

// SetTimeSeries gives the trial a time series. Load is called once, when it is first needed.
func (t *Trial) SetTimeSeries(load func() (*TimeSeries, error)) {
	t.series = sync.OnceValues(func() (*TimeSeries, error) {
		series, err := load()
		for i := 0; err == nil && i < len(series.Nodes); i++ {
			err = series.Nodes[i].Validate()
		}
		if err != nil {
			return nil, fmt.Errorf("time series: %w", err)
		}
		return series, nil
	})
}

// HasTimeSeries reports whether the trial was given a time series, without loading it.
func (t *Trial) HasTimeSeries() bool { return t.series != nil }

// TimeSeries returns the time series for reading. It has no nodes if the trial has none.
func (t *Trial) TimeSeries() (*TimeSeries, error) {
	if t.series == nil {
		return &TimeSeries{}, nil
	}
	return t.series()
}
