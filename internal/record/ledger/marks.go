package ledger

import (
	"sync"
	"sync/atomic"

	"github.com/stint/stint/internal/profile/timeseries"
)

// A mark is a phase of the whole process. Marks replace each other, and each adds
// up its own time as a node does, so a watcher need not look often to get their shares right.
const (
	kindMark     = 9
	kindMarkName = 10 // text: the label. Its id is the mark's cell, and its flags the colour

	// MaxMarks bounds a process's marks. Further ones count as one.
	MaxMarks = 256

	// NoColour leaves a mark's colour to the viewer. Any other is ColourGiven | 0xRRGGBB.
	NoColour    = 0
	ColourGiven = 1 << 24
)

type markName struct {
	label  string
	colour uint32
}

type marks struct {
	mu      sync.Mutex
	byName  map[markName]*node
	current *node
}

// Mark ends the current mark, and begins one.
func (w *Writer) Mark(label string, colour uint32) error {
	m := &w.marks
	m.mu.Lock()
	defer m.mu.Unlock()
	name := markName{label, colour}
	if m.byName[name] == nil && len(m.byName) >= MaxMarks {
		name = markName{timeseries.OtherMarks, NoColour}
	}
	next := m.byName[name]
	if next == nil {
		cells, number, err := w.allocate(1)
		if err == nil {
			err = w.writeText(kindMarkName, number, name.colour, name.label)
		}
		if err != nil {
			return err
		}
		if m.byName == nil {
			m.byName = map[markName]*node{}
		}
		next = as[node](&cells[0])
		next.Self, m.byName[name] = number, next
		atomic.StoreUint32(&next.Kind, kindMark)
	}
	now := Now()
	if m.current != nil {
		atomic.AddUint64(&m.current.Span, 2*now-1)
	}
	m.current = next
	atomic.AddUint64(&next.Calls, 1)
	atomic.StoreUint64(&next.Started, now)
	atomic.AddUint64(&next.Span, 1-2*now)
	return nil
}
