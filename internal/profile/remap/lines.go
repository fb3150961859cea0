package remap

import (
	"slices"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A LineMover carries source lines over to a trial whose call paths are numbered differently.
type LineMover struct {
	from, into *trial.Lines
	path       func(trial.Line) (trial.ID, bool)
	to         []trial.ID
}

// unmet stands in a LineMover's table until a line is first met, so that none is added that has no time.
const unmet = trial.None - 1

// NewLineMover takes a function that returns a line's new call path, and whether the line is kept.
func NewLineMover(from, into *trial.Lines, path func(trial.Line) (trial.ID, bool)) *LineMover {
	return &LineMover{from, into, path, slices.Repeat([]trial.ID{unmet}, len(from.All()))}
}

// Move returns a row with the new ids. They may repeat and be out of order, which SetRow puts right.
func (m *LineMover) Move(row trial.Row) trial.Row {
	for _, id := range row.IDs {
		if m.to[id] != unmet {
			continue
		}
		line := m.from.All()[id]
		m.to[id] = trial.None
		if path, kept := m.path(line); kept {
			line.Path = path
			m.to[id] = m.into.Add(line)
		}
	}
	return translate(row, m.to, false)
}

// lines keeps those on the paths that count. Sums that name no path cannot be divided among them.
func (m *Map) lines() (*trial.Lines, error) {
	from, err := m.source.Lines()
	if err != nil {
		return nil, err
	}
	into := &trial.Lines{}
	if from.Summed != nil {
		into.Summed = &trial.Row{}
	}
	mover := NewLineMover(from, into, func(line trial.Line) (trial.ID, bool) {
		if line.Path == trial.None || m.Shape == trial.FlatList {
			return trial.None, line.Path != trial.None && m.To[line.Path] != trial.None
		}
		return m.To[line.Path], m.To[line.Path] != trial.None
	})
	for _, th := range m.source.Threads() {
		into.Seconds.SetRow(m.Thread(th.ID), mover.Move(from.Seconds.Row(th)))
	}
	return into, nil
}

// givesLines is false of a part that has no time left, of which the lines' would be a share.
func (p *Part) givesLines() bool {
	counted := wellknown.CountedLines(p.Trial)
	return p.HasLines() && slices.ContainsFunc(p.Metrics, func(m *trial.Metric) bool {
		return m.Name == counted || counted == "" && m.Unit == trial.Seconds
	})
}

func (p *Part) lineMover(t *trial.Trial, from, into *trial.Lines) *LineMover {
	return NewLineMover(from, into, func(line trial.Line) (trial.ID, bool) {
		switch {
		case line.Path == trial.None:
			return trial.None, p.keeps(line.Function)
		case t.Shape == trial.FlatList:
			return trial.None, p.to[trial.Flat][p.Path(line.Path).Region] != trial.None
		}
		return p.to[trial.Tree][line.Path], p.to[trial.Tree][line.Path] != trial.None
	})
}

func assembleLines(t *trial.Trial, parts []*Part) (*trial.Lines, error) {
	sources, summed := make([]*trial.Lines, len(parts)), false
	for i, p := range parts {
		var err error
		if sources[i], err = p.Lines(); err != nil {
			return nil, err
		}
		summed = summed || sources[i].Summed != nil
	}
	if summed {
		return assembleSums(t, parts, sources), nil
	}
	into := &trial.Lines{}
	for i, p := range parts {
		mover := p.lineMover(t, sources[i], into)
		for _, source := range p.Only {
			th := t.Thread(source.ID)
			into.Seconds.SetRow(th, overlay(into, into.Seconds.Row(th), mover.Move(sources[i].Seconds.Row(source))))
		}
	}
	return into, nil
}

// overlay lets the later lines of a call path replace all its earlier ones, as its later time does.
func overlay(lines *trial.Lines, earlier, later trial.Row) trial.Row {
	if len(earlier.IDs) == 0 {
		return later
	}
	replaced := map[trial.ID]bool{}
	for _, id := range later.IDs {
		replaced[lines.All()[id].Path] = true
	}
	for i, id := range earlier.IDs {
		if !replaced[lines.All()[id].Path] {
			later.IDs, later.Values = append(later.IDs, id), append(later.Values, earlier.Values[i])
		}
	}
	return later
}

// assembleSums leaves the sums empty if any would hold a thread that is left out, or replaced.
func assembleSums(t *trial.Trial, parts []*Part, sources []*trial.Lines) *trial.Lines {
	unknown, into, seen := &trial.Lines{Summed: &trial.Row{}}, &trial.Lines{}, map[trial.ThreadID]bool{}
	var sums trial.Row
	for i, p := range parts {
		from := sources[i]
		mover := p.lineMover(t, from, into)
		add := func(row trial.Row) {
			row = mover.Move(row)
			sums.IDs, sums.Values = append(sums.IDs, row.IDs...), append(sums.Values, row.Values...)
		}
		for _, th := range p.Only {
			if seen[th.ID] {
				return unknown
			}
			seen[th.ID] = true
			add(from.Seconds.Row(th))
		}
		if from.Summed != nil {
			if !p.hasAllThreads() || len(from.Summed.IDs) == 0 {
				return unknown
			}
			add(*from.Summed)
		}
	}
	sums = inOrder(sums)
	into.Summed = &sums
	return into
}
