package run

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/profile/timeseries"
)

// Progress is how a run has gone so far.
type Progress struct {
	Running  bool
	Curves   []*timeseries.Curve // one for each node that has one
	Going    []*timeseries.Curve // those of them that are not finished
	Palette  timeseries.Palette
	Warnings []string
}

// Follow reads the curves of a run folder, or of the folder of a file. It unpacks no ledger.
func Follow(path string) (p Progress) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		path = filepath.Dir(path)
	}
	seen := map[string]bool{}
	for _, file := range NodeFiles(path) {
		node, err := decode(formats.NewFile(file), headerOnly)
		if err != nil || node.isClaim() || seen[node.Node] { // the profile's reader reports the cause
			continue
		}
		seen[node.Node], p.Palette = true, node.Run.Palette
		curvePath, going := filepath.Join(path, node.Node+timeseries.Extension), false
		if saved := rescued(&node.Header, headerOnly); saved != nil && !node.Final {
			curvePath, node = filepath.Join(node.Rescue, node.Node+timeseries.Extension), saved
		}
		if !node.Final {
			// A node that has missed several checkpoints is taken for lost.
			going = time.Since(node.Written) < 3*node.Run.Checkpoint+30*time.Second
			if local, inUse := lookAtSpool(&node.Header); local != "" {
				curvePath, going = local, inUse
			}
		}
		p.Running = p.Running || going
		switch c, err := ReadCurve(curvePath); {
		case err == nil:
			if p.Curves = append(p.Curves, c); !node.Final {
				p.Going = append(p.Going, c)
			}
		case !errors.Is(err, fs.ErrNotExist):
			p.Warnings = append(p.Warnings, err.Error())
		}
	}
	return p
}

// ReadCurve reads a curve's file.
func ReadCurve(path string) (*timeseries.Curve, error) {
	data, err := formats.NewFile(path).Bytes()
	if err != nil {
		return nil, err
	}
	c, err := timeseries.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}
