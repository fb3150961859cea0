package native

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/stint/stint/trial"
)

// The index describes a trial and says where its columns lie. Each part's
// encoding stands beside its decoding.

func (e *encoder) index(t *trial.Trial, metrics []*trial.Metric, columns []layout) {
	e.trial(t)
	e.regions(t)
	e.paths(t)
	e.threads(t)
	e.metrics(metrics)
	e.count(t.Len(trial.User))
	for id := range trial.ID(t.Len(trial.User)) {
		e.text(t.RowName(trial.User, id))
	}
	e.columns(columns, metrics)
}

func (d *decoder) index() (*trial.Trial, []layout) {
	t := d.trial()
	d.regions(t)
	d.paths(t)
	d.threads(t)
	d.metrics(t)
	for id, name := range d.texts() {
		if t.AddUserEvent(name) != trial.ID(id) {
			d.fail("the user event %q comes twice", name)
		}
	}
	return t, d.columns(t)
}

func (e *encoder) trial(t *trial.Trial) {
	e.text(t.Name)
	e.number(t.ID)
	e.text(cmp.Or(t.Origin, t.Format))
	e.number(int64(t.Shape))
	e.flag(t.Incomplete)
	e.texts(t.Warnings)
	e.pairs(t.Metadata)
	e.count(len(t.Attachments))
	for _, name := range slices.Sorted(maps.Keys(t.Attachments)) {
		e.text(name)
		e.text(string(t.Attachments[name]))
	}
}

func (d *decoder) trial() *trial.Trial {
	t := trial.New()
	t.Name, t.ID, t.Origin = d.text(), d.number(), d.text()
	t.Shape, t.Incomplete, t.Warnings = trial.Shape(d.below(int(trial.CutPaths)+1)), d.flag(), d.texts()
	maps.Copy(t.Metadata, d.pairs())
	for name, content := range d.pairs() {
		if t.Attachments == nil {
			t.Attachments = map[string][]byte{}
		}
		t.Attachments[name] = []byte(content)
	}
	return t
}

func (e *encoder) regions(t *trial.Trial) {
	e.count(t.Len(trial.Flat))
	for id := range trial.ID(t.Len(trial.Flat)) {
		r := t.Region(id)
		e.text(r.Name)
		e.texts(r.Groups)
		e.text(r.Module)
		e.text(r.File)
		e.number(int64(r.Line))
		e.number(int64(r.EndLine))
		e.pairs(r.Attributes)
		e.flag(r.Program)
		e.flag(r.Phase)
		e.flag(r.Repeats)
	}
}

func (d *decoder) regions(t *trial.Trial) {
	d.each(func() {
		t.AppendRegion(trial.Region{
			Name: d.text(), Groups: d.texts(), Module: d.text(), File: d.text(),
			Line: int(d.number()), EndLine: int(d.number()), Attributes: d.pairs(),
			Program: d.flag(), Phase: d.flag(), Repeats: d.flag(),
		})
	})
}

func (e *encoder) paths(t *trial.Trial) {
	paths := t.Len(trial.Tree)
	if t.Shape == trial.FlatList {
		paths = 0
	}
	e.count(paths)
	for id := range trial.ID(paths) {
		e.number(int64(t.Path(id).Parent + 1))
		e.number(int64(t.Path(id).Region))
		e.pairs(t.PathAttributes(id))
	}
}

func (d *decoder) paths(t *trial.Trial) {
	d.each(func() {
		id := t.AppendPath(trial.ID(d.below(t.Len(trial.Tree)+1)-1), trial.ID(d.below(t.Len(trial.Flat))))
		if attributes := d.pairs(); attributes != nil {
			t.SetPathAttributes(id, attributes)
		}
	})
}

func (e *encoder) threads(t *trial.Trial) {
	e.number(int64(t.OriginalThreads()))
	e.count(len(t.Threads()))
	for _, th := range t.Threads() {
		e.number(int64(th.ID.Node))
		e.number(int64(th.ID.Context))
		e.number(int64(th.ID.Thread))
		if e.flag(th.Metadata != nil); th.Metadata != nil { // Finish tells nil from empty
			e.pairs(th.Metadata)
		}
		if e.flag(th.Halt != nil); th.Halt != nil {
			e.text(th.Halt.Reason)
			e.number(int64(th.Halt.Path + 1))
			e.float(th.Halt.Seconds)
		}
	}
}

func (d *decoder) threads(t *trial.Trial) {
	original := d.below(math.MaxInt)
	var last *trial.Thread
	d.each(func() {
		th := t.AddThread(trial.ThreadID{Node: int(d.number()), Context: int(d.number()), Thread: int(d.number())})
		if last != nil && last.ID.Compare(th.ID) >= 0 {
			d.fail("thread %s is out of order", th.ID)
		}
		last = th
		if d.flag() {
			if th.Metadata = d.pairs(); th.Metadata == nil {
				th.Metadata = map[string]string{}
			}
		}
		if d.flag() {
			th.Halt = &trial.Halt{Reason: d.text(), Path: trial.ID(d.below(t.Len(trial.Tree)+1) - 1), Seconds: d.float()}
		}
	})
	if original != len(t.Threads()) {
		t.SetOriginalThreads(original)
	}
}

// metricNumbers counts from 1, so that no metric is 0.
func metricNumbers(metrics []*trial.Metric) map[*trial.Metric]int64 {
	numbers := map[*trial.Metric]int64{}
	for i, m := range metrics {
		numbers[m] = int64(i + 1)
	}
	return numbers
}

func (d *decoder) metric(t *trial.Trial) *trial.Metric {
	if number := d.below(len(t.Metrics()) + 1); number > 0 {
		return t.Metrics()[number-1]
	}
	return nil
}

func (d *decoder) rule() trial.Rule { return trial.Rule(d.below(int(trial.Maximum) + 1)) }

func (e *encoder) metrics(metrics []*trial.Metric) {
	e.count(len(metrics))
	for _, m := range metrics {
		e.text(m.Name)
		e.text(string(m.Unit))
		e.number(int64(m.Rule))
		e.text(m.Description)
		e.flag(m.Hidden)
		e.flag(m.Main)
		e.pairs(m.Attributes)
	}
	numbers := metricNumbers(metrics)
	for _, m := range metrics {
		parent := m.Parent
		for parent != nil && numbers[parent] == 0 { // the nearest that is written
			parent = parent.Parent
		}
		e.number(numbers[parent])
	}
}

func (d *decoder) metrics(t *trial.Trial) {
	d.each(func() {
		m := trial.Metric{
			Name: d.text(), Unit: trial.Unit(d.text()), Rule: d.rule(), Description: d.text(),
			Hidden: d.flag(), Main: d.flag(), Attributes: d.pairs(),
		}
		if t.Metric(m.Name) != nil || len(t.Metrics()) == maxMetrics {
			d.fail("the metric %q comes twice, or is over the limit of %d", m.Name, maxMetrics)
		}
		t.AddMetric(m)
	})
	for _, m := range t.Metrics() {
		m.Parent = d.metric(t)
	}
}

func (e *encoder) columns(columns []layout, metrics []*trial.Metric) {
	numbers := metricNumbers(metrics)
	e.count(len(columns))
	for _, c := range columns {
		e.number(int64(c.view))
		e.number(int64(c.kind))
		e.number(numbers[c.metric])
		e.number(int64(c.rule))
		e.flag(c.zeros)
		e.number(int64(c.base))
		e.count(len(c.blocks))
		for _, b := range c.blocks {
			e.number(int64(b.rows))
			e.number(b.size)
		}
		e.number(c.aggregates.size)
	}
}

// columns works out the offsets, as blocks follow each other from the header on.
func (d *decoder) columns(t *trial.Trial) (columns []layout) {
	offset := int64(headerSize)
	next := func(rows int) block {
		b := block{offset, int64(d.below(maxBlock)), rows}
		offset += b.size
		return b
	}
	d.each(func() {
		c := layout{
			key:  key{trial.View(d.below(int(trial.User) + 1)), trial.Kind(d.below(int(trial.SumSqr) + 1)), d.metric(t)},
			rule: d.rule(), zeros: d.flag(),
		}
		if !d.version1 {
			c.base = base(d.below(int(flatBase) + 1))
		}
		if _, possible := c.base.of(c.key); c.base != noBase && !possible {
			d.fail("a column has a base that does not suit it")
		}
		rowsLeft := len(t.Threads())
		d.each(func() {
			b := next(d.below(rowsLeft + 1))
			c.blocks, rowsLeft = append(c.blocks, b), rowsLeft-b.rows
		})
		if rowsLeft > 0 {
			d.fail("a column lacks %d threads", rowsLeft)
		}
		c.aggregates = next(2)
		columns = append(columns, c)
	})
	return columns
}
