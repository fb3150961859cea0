package run

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/stint/stint/internal/profile/timeseries"
)

// curveName is the node's curve in its spool, through which it passes from collector to collector.
const curveName = "curve"

// Trace adds a reading of the ledgers to the node's curve. The next checkpoint takes it to the run folder.
func (m *Member) Trace() error {
	m.tracing.Lock()
	defer m.tracing.Unlock()
	if m.traced {
		return nil
	}
	paths, err := Ledgers(m.Dir(), "")
	if err != nil {
		return err
	}
	if m.curve == nil {
		m.curve = m.spool.curve()
	}
	reading := timeseries.Reading{At: time.Now()}
	for _, path := range paths {
		if image, err := copyLedger(path); err == nil { // a checkpoint reports the cause
			reading.Add(image)
		}
	}
	if m.curve.Append(&reading); len(m.curve.Times) < 2 {
		return nil
	}
	return replace(m.spool.path(curveName), m.curve.Encode(), 0o600)
}

// endTracing waits for a reading that is under way, and allows no more.
func (m *Member) endTracing() {
	m.tracing.Lock()
	defer m.tracing.Unlock()
	m.traced = true
}

func (s spool) curve() *timeseries.Curve {
	c, _ := readCurve(s.path(curveName)) // there is none before the first reading
	return cmp.Or(c, &timeseries.Curve{})
}

// publishCurve copies the curve into the run folder, with a last reading if the parts are final.
// A run that ends before the first reading gets one only for the sake of its marks.
func (s spool) publishCurve(folder string, parts []*part) {
	c := s.curve()
	if parts[0].Final {
		var last timeseries.Reading
		for i, p := range parts {
			for _, own := range p.processes {
				if !own.StandIn || i == 0 {
					last.Add(own.image)
				}
				if end := own.Started.Add(own.sampling.Life); end.After(last.At) && !own.StandIn {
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

// lookAtSpool returns the path of a node's curve if its spool is on this node, and whether anyone still works there.
func lookAtSpool(node *header) (curvePath string, inUse bool) {
	s := spool(node.Spool)
	if !s.belongsTo(node) {
		return "", false
	}
	file, err := os.Open(s.path(lockName))
	if err != nil {
		return "", false
	}
	defer file.Close()
	return s.path(curveName), lockFile{file}.heldByOthers(memberLock) || AnyAlive(string(s))
}
