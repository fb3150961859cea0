package callgrind

import (
	"cmp"
	"maps"
	"slices"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// A lineTable holds the first event's cost at each source line, until the functions have their names.
type lineTable struct {
	ids     map[regionLine]trial.ID
	all     []regionLine
	values  trial.Column
	first   map[trial.ID]int // the first line seen of each region
	several bool             // some region has more than one, so the tool knows lines, and not just where functions start
}

type regionLine struct {
	region trial.ID
	file   string
	number int
}

func (l *lineTable) add(s storer) {
	if l.ids == nil {
		l.ids, l.first = map[regionLine]trial.ID{}, map[trial.ID]int{}
	}
	inOrder := func(a, b sourceLine) int {
		if order := cmp.Or(cmp.Compare(a.activation, b.activation), cmp.Compare(a.number, b.number)); order != 0 {
			return order
		}
		return cmp.Compare(textOf(a.file), textOf(b.file))
	}
	for _, source := range slices.SortedFunc(maps.Keys(s.part.lines), inOrder) {
		line := regionLine{s.regions[source.activation], textOf(source.file), source.number}
		if line.file == "" {
			continue
		}
		id, known := l.ids[line]
		if !known {
			id = trial.ID(len(l.all))
			l.ids[line], l.all = id, append(l.all, line)
			l.first[line.region] = cmp.Or(l.first[line.region], line.number)
			l.several = l.several || l.first[line.region] != line.number
		}
		l.values.Add(s.thread, id, s.part.events[0].scale(s.part.lines[source]))
	}
}

func (l *lineTable) attach(t *trial.Trial) {
	if !l.several {
		return
	}
	if main := t.Metrics()[0]; main.Unit != trial.Seconds {
		t.Metadata[wellknown.LinesMetricKey] = main.Name
	}
	t.SetLines(func() (*trial.Lines, error) {
		lines := &trial.Lines{}
		ids := make([]trial.ID, len(l.all))
		for i, line := range l.all {
			ids[i] = lines.Add(trial.Line{Path: trial.None, Function: t.Region(line.region).Name, File: line.file, Number: line.number})
		}
		for _, th := range t.Threads() {
			row := l.values.Row(th)
			for i, id := range row.IDs {
				lines.Seconds.Add(th, ids[id], row.Values[i])
			}
		}
		return lines, nil
	})
}
