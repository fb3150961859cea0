package analysis

import (
	"math"

	"github.com/stint/stint/internal/analyze/breakdown"
	"github.com/stint/stint/internal/profile/align"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// A series holds the regions' mean values in several runs. A region that a run
// lacks took no time in it.
type series struct {
	*basis
	rows   *align.Rows
	names  []string    // by row
	values [][]float64 // by row, then run
	totals []float64   // by run, as headline.Total gives them
	wholes []float64   // by run: a thread's mean

	startup map[int]bool // the rows of MPI_Init and MPI_Finalize, once they are separated
}

func tabulate(b *basis) (*series, error) {
	s := &series{basis: b, rows: align.Regions(b.trials...)}
	for row := range s.rows.Len() {
		s.addRow(s.rows.Name(row))
	}
	for run, t := range b.trials {
		means, err := b.mean(run, trial.Flat, b.kind)
		if err != nil {
			return nil, err
		}
		for i, id := range means.IDs {
			if !t.Region(id).Repeats && finite(means.Values[i]) {
				s.values[s.rows.Of[run][id]][run] += means.Values[i]
			}
		}
		total, mean, err := b.amount(run)
		if err != nil {
			return nil, err
		}
		s.totals, s.wholes = append(s.totals, total), append(s.wholes, mean)
	}
	return s, nil
}

func (s *series) addRow(name string) []float64 {
	s.names, s.values = append(s.names, name), append(s.values, make([]float64, len(s.trials)))
	return s.values[len(s.values)-1]
}

// separateStartup marks the calls that start and end MPI, and gives them the time of what they call.
func (s *series) separateStartup() error {
	s.startup = map[int]bool{}
	for run, t := range s.trials {
		classes := classify.Regions(t)
		for id, class := range classes {
			if class.Activity == trial.Starting {
				s.startup[s.rows.Of[run][id]] = true
			}
		}
		if t.Shape != trial.FullTree || s.kind != trial.Exclusive {
			continue
		}
		means, err := s.mean(run, trial.Tree, trial.Exclusive)
		if err != nil {
			return err
		}
		for _, values := range s.values {
			values[run] = 0
		}
		owners := classify.Owners(t, classes)
		for i, id := range means.IDs {
			region := t.Path(id).Region
			if t.Region(region).Repeats || !finite(means.Values[i]) {
				continue
			}
			if owner := t.Path(owners[id]).Region; classes[owner].Activity == trial.Starting {
				region = owner
			}
			s.values[s.rows.Of[run][region]][run] += means.Values[i]
		}
	}
	return nil
}

// groupWaiting makes one row of MPI and all waiting, with what those call. Which
// call a delay shows in is an accident of how the program is written.
func (s *series) groupWaiting() error {
	for _, values := range s.values {
		clear(values)
	}
	group := s.addRow(Waiting)
	for run, t := range s.trials {
		b, err := breakdown.Open(t, s.metrics[run])
		if err != nil {
			return err
		}
		threads := float64(s.threads(run))
		for _, thread := range b.Threads {
			attributed := b.Attributed(thread)
			for i, id := range attributed.IDs {
				into := group
				if b.IsUseful(id) {
					into = s.values[s.rows.Of[run][id]]
				}
				into[run] += attributed.Values[i] / threads
			}
		}
	}
	return nil
}

// totalAtRoot gives a metric that does not add up, such as a rate, its value for
// the whole run: the inclusive one of the region that takes longest.
func (s *series) totalAtRoot() error {
	for run, t := range s.trials {
		main, err := metricOf(t, "")
		if err != nil {
			return err
		}
		times, err := t.Values(trial.Flat, trial.Inclusive, main)
		if err != nil {
			return err
		}
		means, err := s.mean(run, trial.Flat, trial.Inclusive)
		if err != nil {
			return err
		}
		longest, total := math.Inf(-1), times.Total()
		for i, id := range total.IDs {
			if value, ok := means.At(id); ok && finite(value) && total.Values[i] > longest {
				s.totals[run], longest = value, total.Values[i]
			}
		}
	}
	return nil
}

// shares returns each row's part of all runs together.
func (s *series) shares() []float64 {
	shares, sum := make([]float64, len(s.values)), 0.0
	for row, values := range s.values {
		for _, value := range values {
			shares[row], sum = shares[row]+math.Abs(value), sum+math.Abs(value)
		}
	}
	for row := 0; row < len(shares) && sum > 0; row++ {
		shares[row] /= sum
	}
	return shares
}
