package collector

import (
	"os"
	"strconv"
	"time"

	"github.com/stint/stint/internal/formats/run"
)

// Run returns what the run's folder was claimed with, which holds for all its ranks.
func (m *Member) Run() run.Description { return m.node.Run }

// MarkOrigin notes that a program starts now, if it is the node's first and the run records only a span.
func (m *Member) MarkOrigin() {
	if m.Run().Delay > 0 || m.Run().Duration > 0 {
		_ = os.Symlink(strconv.FormatInt(time.Now().UnixNano(), 10), m.spool.Path(run.OriginName)) // the first one stays
	}
}

// SaveEdges saves each edge of the span that is due, unless another member does, and calls flush before that.
// It returns the time until the next one, if there is any.
func (m *Member) SaveEdges(flush func()) (next time.Duration, more bool) {
	origin, started := m.spool.Origin()
	for _, edge := range []struct {
		name       string
		flag, from time.Duration
	}{{run.BeginName, m.Run().Delay, 0}, {run.EndName, m.Run().Duration, m.Run().Delay}} {
		if !started || edge.flag == 0 {
			continue
		}
		if wait := time.Until(origin.Add(edge.from + edge.flag)); wait > 0 {
			return wait, true
		}
		if m.First(edge.name) {
			flush()
			if err := m.spool.SaveEdge(edge.name); err != nil {
				m.Warn("the " + edge.name + " of the recorded span could not be saved: " + err.Error())
			}
		}
	}
	return 0, false
}
