package gptl

import (
	"cmp"
	"slices"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// A caller is one parent of a timer that has several.
type caller struct {
	name  string
	calls float64
}

var (
	callerLine  = lazyregexp.New(`^ *(\d[\d.e+]*) (  )?(\S.*?) *$`)
	callersNote = lazyregexp.New(`^(Columns are|Rows are|Count next) `)
)

// readCallers reads groups of lines "count parent", each closed by "total   child".
func (p *parser) readCallers(thread int) {
	callers := map[string][]caller{}
	var group []caller
	for text, _, ok := p.nextText(); ok; text, _, ok = p.nextText() {
		if callersNote.MatchString(text) {
			continue
		}
		match := callerLine.FindStringSubmatch(text)
		if match == nil {
			p.lines.Unread()
			break
		}
		if name, isChild := unquote(match[3]), match[2] != ""; isChild {
			callers[name], group = group, nil
		} else if calls, err := formats.ParsePrinted(match[1]); err == nil && calls > 0 {
			group = append(group, caller{name, calls})
		}
	}
	for _, t := range slices.Backward(p.tables) {
		if t.id.Node != p.rank {
			return
		}
		if t.id.Thread == thread {
			t.callers = callers
			return
		}
	}
}

// markRepeats finds the rows that the print method full_tree lists again, with
// the same numbers, under a further parent. They share the first one's values.
func (t *table) markRepeats() (rowOf map[string]int) {
	rowOf = make(map[string]int, len(t.timers))
	for i := range t.timers {
		row := &t.timers[i]
		first, seen := rowOf[row.name]
		switch {
		case !seen:
			rowOf[row.name] = i
		case t.timers[first].calls == row.calls && slices.Equal(t.timers[first].inclusive, row.inclusive):
			row.repeat, row.exclusive = true, t.timers[first].exclusive
		}
	}
	return rowOf
}

// divideRepeats gives each row its share of the timer: by its parents' calls, or evenly where the file lacks those.
func (t *table) divideRepeats() {
	parts := map[[2]string]float64{} // of a timer's calls, by its parent and itself
	for name, callers := range t.callers {
		all := allCalls(callers)
		for _, c := range callers {
			parts[[2]string{c.name, name}] = c.calls / all
		}
	}
	sums, isRepeated := map[string]float64{}, map[string]bool{}
	for i := range t.timers {
		row, parent := &t.timers[i], timer{name: "GPTL_ROOT", share: 1}
		if row.parent >= 0 {
			parent = t.timers[row.parent]
		}
		row.share = parent.share * cmp.Or(parts[[2]string{parent.name, row.name}], 1)
		sums[row.name], isRepeated[row.name] = sums[row.name]+row.share, isRepeated[row.name] || row.repeat
	}
	for i := range t.timers {
		if row := &t.timers[i]; isRepeated[row.name] && sums[row.name] > 0 {
			row.share /= sums[row.name]
		} else {
			row.share = 1
		}
	}
}

func allCalls(callers []caller) (calls float64) {
	for _, c := range callers {
		calls += c.calls
	}
	return calls
}

// subtractChildren works out the exclusive values. A timer with several parents
// has only its totals, which are shared out among them.
func (t *table) subtractChildren() {
	rowOf := t.markRepeats()
	t.divideRepeats()
	for _, child := range t.timers {
		callers := t.callers[child.name]
		if len(callers) == 0 && child.parent >= 0 {
			t.subtract(t.timers[child.parent], child, child.share)
		}
		if child.repeat {
			continue
		}
		calls := allCalls(callers)
		for _, c := range callers {
			if row, ok := rowOf[c.name]; ok && c.name != child.name {
				t.subtract(t.timers[row], child, c.calls/calls)
			}
		}
	}
}

func (t *table) subtract(parent, child timer, share float64) {
	if parent.withheld || child.withheld {
		return
	}
	for i, metric := range t.layout.metrics {
		if metric.Rule == trial.Sum {
			parent.exclusive[i] = max(0, parent.exclusive[i]-share*child.inclusive[i])
		}
	}
}
