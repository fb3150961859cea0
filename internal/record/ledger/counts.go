package ledger

import (
	"slices"

	"github.com/stint/stint/trial"
)

// A counter is a user event whose samples hang from the timer that was innermost,
// rather than from the root. Their sum is that path's exclusive count.

// A CounterKind is the flags of a counter's name.
type CounterKind uint32

// The kinds of counter.
const (
	OwnCount     CounterKind = 2 // the program adds to it, so a path without a cell has 0
	MachineCount CounterKind = 4
	MachineTime  CounterKind = 8 // in nanoseconds
)

// NameCounter names a counter, which takes an id as an event does.
func (w *Writer) NameCounter(id uint32, name string, kind CounterKind) error {
	return w.writeText(kindEvent, id, uint32(kind), name)
}

// Count adds to a counter in the innermost timer.
func (l *Lane) Count(id uint32, amount float64) error { return l.sample(l.innermost(), id, amount) }

// Size returns the number of the lane's cells.
func (l *Lane) Size() int { return int(l.entries) }

type event struct {
	name string
	kind CounterKind // 0 unless it is a counter
}

// addCount makes the metric with its first value, so that a counter which never counted does not show as 0.
func (d *decoder) addCount(c event, path *tally, amount float64) {
	metric := trial.Metric{Name: c.name, Unit: trial.Count}
	if c.kind == MachineTime {
		metric.Unit, amount = trial.Seconds, amount/1e9
	}
	d.timeMetric() // it comes first
	column := d.t.Store(trial.Tree, trial.Exclusive, d.t.AddMetric(metric))
	column.Zeros = c.kind == OwnCount
	if summary, added := d.summary(), d.t.Metric(c.name); len(d.stacks.sites) > 0 && !slices.Contains(summary.Counters, added) {
		summary.Counters = append(summary.Counters, added)
	}
	column.Add(path.thread, path.path, amount)
}
