package collector

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/profile/timeseries"
	"github.com/stint/stint/trial"
)

// AddReading adds to the node's time series. The next checkpoint takes it to the run folder.
func (m *Member) AddReading(reading *timeseries.Reading) error {
	m.reading.Lock()
	defer m.reading.Unlock()
	if m.readingsEnded {
		return nil
	}
	if m.readings == nil {
		m.readings = m.spool.readings()
	}
	if timeseries.Append(m.readings, reading); len(m.readings.Times) < 2 {
		return nil
	}
	return replace(m.spool.Path(run.SeriesName), run.EncodeReadings(m.readings), 0o600)
}

// endReadings waits for a reading that is under way, and allows no more.
func (m *Member) endReadings() {
	m.reading.Lock()
	defer m.reading.Unlock()
	m.readingsEnded = true
}

func (s spool) readings() *trial.Readings {
	node, _ := run.OpenReadings(s.Path(run.SeriesName)) // there is none before the first reading
	return cmp.Or(node, &trial.Readings{})
}

// publishSeries copies the time series into the run folder, with a last reading if the parts are final.
// A run that ends before the first reading gets one only for the sake of its marks.
func (s spool) publishSeries(folder string, parts []*run.Part) {
	node := s.readings()
	if parts[0].Final {
		var last timeseries.Reading
		for i, p := range parts {
			for _, own := range p.Processes {
				if !own.StandIn || i == 0 {
					own.Whole().AddTotals(&last)
				}
				if end := own.Started.Add(own.Sampling.Life); end.After(last.At) && !own.StandIn {
					last.At = end
				}
			}
		}
		if len(node.Times) > 0 || last.HasMarks() {
			timeseries.Conclude(node, &last)
		}
	}
	if len(node.Times) >= 2 {
		_ = replace(filepath.Join(folder, parts[0].Node+run.SeriesExtension), run.EncodeReadings(node), 0o666) // the parts meet the same fault, and report it
	}
}

// replace writes a file at a stroke. Only one may call it at a time.
func replace(path string, content []byte, mode os.FileMode) error {
	draft := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".draft")
	if err := os.WriteFile(draft, content, mode); err != nil {
		_ = os.Remove(draft) // the first error is the one to report
		return err
	}
	return os.Rename(draft, path)
}
