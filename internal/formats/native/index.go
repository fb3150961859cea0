package native

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stint/stint/trial"
)

// The index describes a trial and says where its blocks lie. Each part's
// encoding stands beside its decoding.

func (e *encoder) index(t *trial.Trial, metrics []*trial.Metric, c contents) {
	e.trial(t)
	e.regions(t)
	e.paths(t)
	e.threads(t)
	e.metrics(metrics)
	e.count(t.Len(trial.User))
	for id := range trial.ID(t.Len(trial.User)) {
		e.text(t.RowName(trial.User, id))
	}
	e.columns(c.columns, metrics)
	e.eventsLayouts(c.events)
	e.linesLayout(c.lines)
	e.seriesLayout(c.series)
	e.absences(t.Absences)
}

func (d *decoder) index() (*trial.Trial, contents) {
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
	d.offset = int64(headerSize)
	c := contents{columns: d.columns(t)}
	if d.version2 {
		upgradeVersion2(t)
	} else {
		c.events = d.eventsLayouts(len(t.Threads()))
		c.lines, c.series, t.Absences = d.linesLayout(t), d.seriesLayout(), d.absences()
	}
	return t, c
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
		e.class(r.Class)
	}
}

func (d *decoder) regions(t *trial.Trial) {
	d.each(func() {
		t.AppendRegion(trial.Region{
			Name: d.text(), Groups: d.texts(), Module: d.text(), File: d.text(),
			Line: int(d.number()), EndLine: int(d.number()), Attributes: d.pairs(),
			Program: d.flag(), Phase: d.flag(), Repeats: d.flag(), Class: d.class(),
		})
	})
}

func (e *encoder) class(c trial.Class) {
	e.text(string(c.Paradigm))
	e.number(int64(c.Activity))
	e.text(string(c.Role))
	e.text(c.Call)
	e.flag(c.Sampled)
}

func (d *decoder) class() trial.Class {
	if d.version2 {
		return trial.Class{}
	}
	return trial.Class{
		Paradigm: trial.Paradigm(d.text()), Activity: trial.Activity(d.below(int(trial.Starting) + 1)),
		Role: trial.Role(d.text()), Call: d.text(), Sampled: d.flag(),
	}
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
		e.blocks(c.blocks)
		e.number(c.aggregates.size)
	}
}

func (d *decoder) columns(t *trial.Trial) (columns []layout) {
	d.each(func() {
		c := layout{
			key:  key{trial.View(d.below(int(trial.User) + 1)), trial.Kind(d.below(int(trial.SumSqr) + 1)), d.metric(t)},
			rule: d.rule(), zeros: d.flag(), base: base(d.below(int(flatBase) + 1)),
		}
		if _, possible := c.base.of(c.key); c.base != noBase && !possible {
			d.fail("a column has a base that does not suit it")
		}
		c.blocks, c.aggregates = d.blocks(len(t.Threads())), d.block(2)
		columns = append(columns, c)
	})
	return columns
}

func (e *encoder) blocks(blocks []block) {
	e.count(len(blocks))
	for _, b := range blocks {
		e.number(int64(b.rows))
		e.number(b.size)
	}
}

// blocks returns those of a column, which have a row for each thread.
func (d *decoder) blocks(threads int) (blocks []block) {
	d.each(func() {
		b := d.block(d.below(threads + 1))
		blocks, threads = append(blocks, b), threads-b.rows
	})
	if threads > 0 {
		d.fail("a column lacks %d threads", threads)
	}
	return blocks
}

// block reads a size and works out the offset, as blocks follow each other from the header on.
func (d *decoder) block(rows int) block {
	b := block{d.offset, int64(d.below(maxBlock)), rows}
	d.offset += b.size
	return b
}
