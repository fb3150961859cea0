package collector

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/profile/timeseries"
)

// Trace adds a reading of the ledgers to the node's curve. The next checkpoint takes it to the run folder.
func (m *Member) Trace() error {
	m.tracing.Lock()
	defer m.tracing.Unlock()
	if m.traced {
		return nil
	}
	paths, err := run.Ledgers(m.Dir(), "")
	if err != nil {
		return err
	}
	if m.curve == nil {
		m.curve = m.spool.curve()
	}
	reading := timeseries.Reading{At: time.Now()}
	for _, path := range paths {
		if image, err := run.CopyLedger(path); err == nil { // a checkpoint reports the cause
			reading.Add(image)
		}
	}
	if m.curve.Append(&reading); len(m.curve.Times) < 2 {
		return nil
	}
	return replace(m.spool.Path(run.CurveName), m.curve.Encode(), 0o600)
}

// endTracing waits for a reading that is under way, and allows no more.
func (m *Member) endTracing() {
	m.tracing.Lock()
	defer m.tracing.Unlock()
	m.traced = true
}

func (s spool) curve() *timeseries.Curve {
	c, _ := run.ReadCurve(s.Path(run.CurveName)) // there is none before the first reading
	return cmp.Or(c, &timeseries.Curve{})
}

// publishCurve copies the curve into the run folder, with a last reading if the parts are final.
// A run that ends before the first reading gets one only for the sake of its marks.
func (s spool) publishCurve(folder string, parts []*run.Part) {
	c := s.curve()
	if parts[0].Final {
		var last timeseries.Reading
		for i, p := range parts {
			for _, own := range p.Processes {
				if !own.StandIn || i == 0 {
					last.Add(own.Image)
				}
				if end := own.Started.Add(own.Sampling.Life); end.After(last.At) && !own.StandIn {
					last.At = end
				}
			}
		}
		if len(c.Times) > 0 || last.HasMarks() {
			c.Conclude(&last)
		}
	}
	if len(c.Times) >= 2 {
		_ = replace(filepath.Join(folder, parts[0].Node+timeseries.Extension), c.Encode(), 0o666) // the parts meet the same fault, and report it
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
