package analysis

import (
	"math"

	"github.com/stint/stint/internal/align"
	"github.com/stint/stint/trial"
)

// A series holds the regions' mean exclusive values in several runs. A region that
// a run lacks took no time in it.
type series struct {
	trials  []*trial.Trial
	metrics []*trial.Metric
	rows    *align.Rows
	values  [][]float64 // by row, then run
	totals  []float64   // by run: the longest thread's time, or all of another metric
	wholes  []float64   // by run: a thread's mean
}

func tabulate(trials []*trial.Trial, metrics []*trial.Metric) (*series, error) {
	s := &series{trials: trials, metrics: metrics, rows: align.Regions(trials...)}
	s.values = make([][]float64, s.rows.Len())
	for row := range s.values {
		s.values[row] = make([]float64, len(trials))
	}
	for run, t := range trials {
		column, err := ownValues(t, metrics[run])
		if err != nil {
			return nil, err
		}
		summed := ranksInThread(t, metrics[run])
		means := column.Mean(len(t.Threads()) * summed)
		for i, id := range means.IDs {
			if !t.Region(id).Repeats && finite(means.Values[i]) {
				s.values[s.rows.Of[run][id]][run] += means.Values[i]
			}
		}
		all, err := extentOf(t, metrics[run])
		if err != nil {
			return nil, err
		}
		s.totals = append(s.totals, all.total(metrics[run])/float64(summed))
		s.wholes = append(s.wholes, all.sum/float64(len(t.Threads())*summed))
	}
	return s, nil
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
