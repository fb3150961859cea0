package trial

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/internal/base/parallel"
)

// Finish ends the building of a trial. It checks that the trial is consistent,
// so that its users need not, and moves metadata that all threads share to the
// trial. Call it before reading from several goroutines.
func (t *Trial) Finish() error {
	if err := t.checkStructure(); err != nil {
		return err
	}
	var keys []columnKey
	for key, lazy := range t.stored {
		if lazy.column != nil {
			lazy.column.settle() // before the others read, as two keys may have one column
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b columnKey) int {
		return cmp.Or(cmp.Compare(a.view, b.view), cmp.Compare(a.kind, b.kind), slices.Index(t.metrics, a.metric)-slices.Index(t.metrics, b.metric))
	})
	faults := make([]error, len(keys))
	parallel.Do(len(keys), func(i int) {
		column := t.stored[keys[i]].column
		if faults[i] = t.checkRows(keys[i], column); faults[i] == nil {
			faults[i] = t.checkNumbers(keys[i], column)
		}
	})
	if err := cmp.Or(faults...); err != nil {
		return err
	}
	t.hoistMetadata()
	return nil
}

func (t *Trial) checkStructure() error {
	if len(t.Threads()) == 0 {
		return errors.New("the profile has no threads")
	}
	if t.Shape == FlatList && len(t.paths) > 0 {
		return errors.New("a flat profile has call paths")
	}
	for id, path := range t.paths {
		if path.Parent < None || int(path.Parent) >= id || path.Region < 0 || int(path.Region) >= len(t.regions) {
			return fmt.Errorf("call path %d has no such parent or region", id)
		}
	}
	for _, th := range t.Threads() {
		if th.Halt != nil && (th.Halt.Path < None || int(th.Halt.Path) >= t.Len(Tree)) {
			return fmt.Errorf("thread %s halted in a call path that does not exist", th.ID)
		}
	}
	for _, m := range t.metrics {
		for up, steps := m.Parent, 0; up != nil; up, steps = up.Parent, steps+1 {
			if steps > len(t.metrics) {
				return fmt.Errorf("the parents of the metric %s form a circle", m.Name)
			}
		}
	}
	return nil
}

func (t *Trial) checkRows(key columnKey, column *Column) error {
	for _, th := range t.Threads() {
		row := column.Row(th)
		if n := len(row.IDs); n != len(row.Values) || n > 0 && (row.IDs[0] < 0 || int(row.IDs[n-1]) >= t.Len(key.view)) {
			return fmt.Errorf("thread %s has %s values for rows that do not exist", th.ID, key.kind)
		}
	}
	return nil
}

func (t *Trial) checkNumbers(key columnKey, column *Column) error {
	for _, th := range t.Threads() {
		row := column.Row(th)
		for i, value := range row.Values {
			if math.IsNaN(value) {
				return fmt.Errorf("thread %s: the %s value of %q is not a number", th.ID, key.kind, t.RowName(key.view, row.IDs[i]))
			}
		}
	}
	return nil
}

// hoistMetadata ignores threads without metadata, since many tools describe
// only the first thread of a process. One whose map is merely empty has given
// all it had to the trial, and still counts, so that a second call changes nothing.
func (t *Trial) hoistMetadata() {
	var common map[string]string
	for _, th := range t.Threads() {
		switch {
		case th.Metadata == nil:
		case common == nil:
			common = maps.Clone(th.Metadata)
		default:
			maps.DeleteFunc(common, func(key, value string) bool {
				own, ok := th.Metadata[key]
				return !ok || own != value
			})
		}
	}
	for key, value := range common {
		if known, ok := t.Metadata[key]; ok && known != value {
			continue
		}
		t.Metadata[key] = value
		for _, th := range t.Threads() {
			delete(th.Metadata, key)
		}
	}
}
