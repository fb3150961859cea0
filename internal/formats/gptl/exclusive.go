package gptl

import (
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

// subtractChildren works out the exclusive values. A timer with several parents
// has only its totals, which are shared out among them by their calls. Where the
// file does not list those calls, each parent that it is printed under bears it all.
func (t *table) subtractChildren() {
	rowOf := t.markRepeats()
	for _, child := range t.timers {
		callers := t.callers[child.name]
		if len(callers) == 0 && child.parent >= 0 && !t.timers[child.parent].repeat {
			t.subtract(t.timers[child.parent], child, 1)
		}
		if child.repeat {
			continue
		}
		calls := 0.0
		for _, c := range callers {
			calls += c.calls
		}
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
