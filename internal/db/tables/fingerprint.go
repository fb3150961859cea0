package tables

import (
	"bufio"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/internal/profile/tags"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// fingerprint sums up what was measured, and not where the files lay or how they were
// tagged. Stores and archives recognise a trial by it, so it must never change.
func fingerprint(t *trial.Trial) (string, error) {
	sum := sha256.New()
	d := digest{bufio.NewWriterSize(sum, 64<<10)}
	d.names(t)
	for _, view := range []trial.View{trial.Flat, trial.Tree, trial.User} {
		if view == trial.Tree && t.Shape == trial.FlatList {
			continue
		}
		for kind := range trial.SumSqr + 1 {
			metrics := []*trial.Metric{nil}
			if kind <= trial.Exclusive {
				metrics = measuredMetrics(t)
			}
			for i, metric := range metrics {
				if (view == trial.User) != (kind >= trial.NumEvents) || !t.Stores(view, kind, metric) {
					continue
				}
				column, err := t.Values(view, kind, metric)
				if err != nil {
					return "", err
				}
				d.numbers(int(view), int(kind), i)
				d.column(column, t.Threads())
			}
		}
	}
	err := d.Flush()
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

type digest struct{ *bufio.Writer }

func (d digest) put(bytes []byte) { _, _ = d.Write(bytes) } // a hash does not fail

func (d digest) numbers(numbers ...int) {
	for _, n := range numbers {
		d.put(binary.AppendVarint(d.AvailableBuffer(), int64(n)))
	}
}

func (d digest) text(text string) {
	d.numbers(len(text))
	d.WriteString(text)
}

// workedOut is the metadata that a run's reader derives from what was measured.
var workedOut = []string{wellknown.WallTimeKey, wellknown.CoreWaitKey, wellknown.MergedThreadsKey, wellknown.OverheadKey,
	wellknown.ReplayedKey, wellknown.TransferEfficiencyKey, wellknown.ClockErrorKey}

// measuredMetrics leaves out what a replay derives.
func measuredMetrics(t *trial.Trial) []*trial.Metric {
	return slices.DeleteFunc(slices.Clone(t.Metrics()), func(m *trial.Metric) bool {
		return t.Metadata[wellknown.TransferEfficiencyKey] != "" && (m.Name == wellknown.CriticalPathMetric || slices.Contains(wellknown.WaitMetrics, m.Name))
	})
}

func (d digest) pairs(pairs map[string]string) {
	pairs = maps.Clone(pairs)
	for _, key := range workedOut {
		delete(pairs, key)
	}
	d.numbers(len(pairs))
	for _, key := range slices.Sorted(maps.Keys(pairs)) {
		d.text(key)
		d.text(pairs[key])
	}
}

func (d digest) names(t *trial.Trial) {
	d.numbers(int(truth(t.Incomplete)), len(t.Threads()), t.Len(trial.Flat), t.Len(trial.Tree), t.Len(trial.User), len(measuredMetrics(t)))
	d.pairs(tags.Others(t))
	for _, th := range t.Threads() {
		d.numbers(th.ID.Node, th.ID.Context, th.ID.Thread)
		d.pairs(th.Metadata)
	}
	for _, view := range []trial.View{trial.Flat, trial.User} {
		for id := range trial.ID(t.Len(view)) {
			d.text(t.RowName(view, id))
		}
	}
	for id := range trial.ID(t.Len(trial.Tree)) {
		d.numbers(int(t.Path(id).Parent), int(t.Path(id).Region))
	}
	for _, m := range measuredMetrics(t) {
		d.text(m.Name)
		d.text(string(m.Unit))
	}
}

func (d digest) column(column *trial.Column, threads []*trial.Thread) {
	var cells []byte
	for _, th := range threads {
		row := column.Row(th)
		cells = cells[:0]
		for i, id := range row.IDs {
			cells = binary.LittleEndian.AppendUint64(binary.AppendUvarint(cells, uint64(id)), math.Float64bits(row.Values[i]))
		}
		d.numbers(len(row.IDs))
		d.put(cells)
	}
}
