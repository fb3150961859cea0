package tables

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// matchingThreads finds them without a pass over all, since a join asks once a row.
func (l *loaded) matchingThreads(match Match) []*trial.Thread {
	all := l.t.Threads()
	if name, ok := match[threadColumn].(string); ok {
		if id, err := trial.ParseThreadID(name); err == nil && l.t.Thread(id) != nil {
			return []*trial.Thread{l.t.Thread(id)}
		}
		return nil
	}
	if rank, ok := match[rankColumn].(int64); ok {
		byRank := func(th *trial.Thread, rank int64) int { return cmp.Compare(int64(th.ID.Node), rank) }
		first, _ := slices.BinarySearchFunc(all, rank, byRank)
		count, _ := slices.BinarySearchFunc(all[first:], rank+1, byRank)
		return all[first : first+count]
	}
	return all
}

func (l *loaded) threads(match Match) Rows {
	return func(yield func(Row, error) bool) {
		for _, th := range l.matchingThreads(match) {
			host, halted := classify.Host(l.t, th), ""
			if th.Halt != nil {
				halted = th.Halt.Reason
			}
			if !yield(Row{th.ID.String(), int64(th.ID.Node), textOrNull(host), textOrNull(halted)}, nil) {
				return
			}
		}
	}
}

// cells gives the rows of `stint export --to csv --metric all`.
func (l *loaded) cells(view trial.View, match Match) Rows {
	kinds, metrics := regionKinds, l.metrics()
	if view == trial.User {
		kinds, metrics = []trial.Kind{trial.NumEvents, trial.Min, trial.Max, trial.Mean, trial.SumSqr}, []*trial.Metric{nil}
	} else if name, ok := match[metricColumn].(string); ok {
		metrics = slices.DeleteFunc(metrics, func(m *trial.Metric) bool { return m == nil || Clean(m.Name) != name })
	}
	return func(yield func(Row, error) bool) {
		for _, metric := range metrics {
			columns, err := loadColumns(l.t, view, metric, kinds...)
			if err != nil {
				yield(nil, err)
				return
			}
			lead := Row{nil, nil, nil}
			if metric != nil {
				lead = append(lead, Clean(metric.Name))
			} else if view != trial.User {
				lead = append(lead, nil)
			}
			if !l.namesOf(view).walk(l.matchingThreads(match), columns, match, lead, yield) {
				return
			}
		}
	}
}

// rowNames makes the names of a view's rows once, however many threads have them.
type rowNames struct {
	t    *trial.Trial
	view trial.View
	kept []any
	ids  map[any][]trial.ID
}

func (l *loaded) namesOf(view trial.View) *rowNames {
	if l.names[view] == nil {
		l.names[view] = &rowNames{t: l.t, view: view, kept: make([]any, l.t.Len(view))}
	}
	return l.names[view]
}

func (n *rowNames) name(id trial.ID) any {
	const longestKept = 4096 // the names of a deep recursion grow as the square of its depth
	if n.kept[id] != nil {
		return n.kept[id]
	}
	name := Clean(n.t.RowName(n.view, id))
	if len(name) <= longestKept {
		n.kept[id] = name
	}
	return name
}

func (n *rowNames) named(name any) []trial.ID {
	if n.ids == nil {
		n.ids = map[any][]trial.ID{}
		for id := range trial.ID(len(n.kept)) {
			own := n.name(id)
			n.ids[own] = append(n.ids[own], id)
		}
	}
	return n.ids[name]
}

// walk fills in the thread and name of lead, appends the values, and reports whether to go on.
func (n *rowNames) walk(threads []*trial.Thread, columns []*trial.Column, match Match, lead Row, yield func(Row, error) bool) bool {
	row, cells := slices.Concat(lead, make(Row, len(columns))), make([]trial.Row, len(columns))
	for _, th := range threads {
		row[threadColumn], row[rankColumn] = th.ID.String(), int64(th.ID.Node)
		for i, column := range columns {
			cells[i] = column.Row(th)
		}
		var ids []trial.ID
		if name, ok := match[nameColumn]; ok {
			ids = n.named(name)
		} else {
			ids = union(cells)
		}
		for _, id := range ids {
			found := false
			for i, column := range columns {
				value, present := cells[i].At(id)
				row[len(lead)+i], found = numberOrNull(value, present || column.Zeros), found || present
			}
			if row[nameColumn] = n.name(id); found && !yield(row, nil) {
				return false
			}
		}
	}
	return true
}
