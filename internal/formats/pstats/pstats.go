// Package pstats reads what Python's cProfile and profile modules write: a
// marshalled dict from each function to its counts, times and callers.
package pstats

import (
	"bufio"
	"errors"
	"math"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/callgraph"
	"github.com/stint/stint/internal/formats/namesakes"
	"github.com/stint/stint/internal/formats/parts"
	"github.com/stint/stint/trial"
)

// Reader reads one file a process.
var Reader = formats.Reader{
	Name:  "pstats",
	Title: "Python's cProfile and profile",
	Sniff: sniff,
	Runs:  parts.Numbered,
	Read:  read,
}

// sniff looks for a dict whose first key is a file, a line and a name.
func sniff(file *formats.File) bool {
	head := file.Head()
	if len(head) < 3 || head[0]&^flagRef != typeDict || head[2] != 3 {
		return false
	}
	return head[1]&^flagRef == typeTuple || head[1]&^flagRef == typeSmallTuple
}

// A profile is one file.
type profile struct {
	entries []entry
	damage  error
}

// An entry is a function's cost, in all or when called by one caller.
type entry struct {
	function             namesakes.Function
	calls                float64 // the recursive ones too
	exclusive, inclusive float64
	timed                bool
	callers              []entry
}

func read(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	t, functions := trial.New(), &namesakes.Table{WithFile: true}
	time := t.AddMetric(trial.Metric{Name: "time", Unit: trial.Seconds, Main: true})
	err := formats.ReadEach(t, files, parse, func(index int, p profile) error {
		formats.WarnDamage(t, p.damage)
		th := t.AddThread(trial.ThreadID{Node: index})
		add := func(view trial.View, id trial.ID, e entry) {
			t.Store(view, trial.Calls, nil).Add(th, id, e.calls)
			if e.timed {
				t.Store(view, trial.Exclusive, time).Add(th, id, e.exclusive)
				t.Store(view, trial.Inclusive, time).Add(th, id, e.inclusive)
			}
		}
		subroutines := t.Store(trial.Flat, trial.Subroutines, nil)
		for _, e := range p.entries {
			callee := functions.ID(e.function)
			add(trial.Flat, callee, e)
			subroutines.Add(th, callee, 0)
			for _, from := range e.callers {
				caller := functions.ID(from.function)
				add(trial.Tree, callgraph.Pair(t, caller, callee), from)
				subroutines.Add(th, caller, from.calls)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	functions.AddRegions(t)
	callgraph.TotalCallers(t)
	return t, nil
}

func parse(file *formats.File) (p profile, err error) {
	r, err := file.Open()
	if err != nil {
		return p, err
	}
	defer r.Close()
	u := &unmarshaler{r: bufio.NewReader(file.Held(r))}
	var pairs int64
	u.eachItem(func(i item) {
		e, ok := toEntry(i)
		// By references, a small file could give one long list of callers to every function.
		if pairs += int64(len(e.callers)); ok && pairs <= u.offset {
			p.entries = append(p.entries, e)
		} else {
			u.fail("this is not a function with its counts, times and callers")
		}
	})
	if u.err != nil {
		p.damage = file.Errorf("%w", u.err)
	}
	switch {
	case len(p.entries) > 0 && !errors.Is(p.damage, formats.ErrOverLimit):
		return p, nil
	case p.damage != nil:
		return p, p.damage
	}
	return p, file.Errorf("the profile has no functions")
}

// toEntry takes (file, line, name): (primitive calls, calls, exclusive, inclusive, callers).
func toEntry(i item) (e entry, ok bool) {
	function, named := toFunction(i.key)
	fields, _ := i.value.(tuple)
	if !named || len(fields) != 5 {
		return e, false
	}
	n, counted := toNumbers(fields[:4])
	callers, listed := fields[4].(dict)
	if !counted || !listed {
		return e, false
	}
	e = entry{function, n[1], n[2], n[3], true, make([]entry, len(callers))}
	for k, caller := range callers {
		if e.callers[k], ok = toCaller(caller); !ok {
			return e, false
		}
	}
	return e, true
}

// toCaller takes cProfile's (calls, primitive calls, exclusive, inclusive), or the bare count of the module profile.
func toCaller(i item) (e entry, ok bool) {
	function, named := toFunction(i.key)
	fields, timed := i.value.(tuple)
	if !timed {
		fields = tuple{i.value}
	}
	n, counted := toNumbers(fields)
	return entry{function: function, calls: n[0], exclusive: n[2], inclusive: n[3], timed: timed}, named && counted && (!timed || len(fields) == 4)
}

func toNumbers(fields tuple) (numbers [4]float64, ok bool) {
	for i, field := range fields[:min(len(fields), len(numbers))] {
		if numbers[i], ok = field.(float64); !ok || math.IsNaN(numbers[i]) || math.IsInf(numbers[i], 0) {
			return numbers, false
		}
	}
	return numbers, true
}

func toFunction(key object) (f namesakes.Function, ok bool) {
	fields, _ := key.(tuple)
	if len(fields) != 3 {
		return f, false
	}
	file, hasFile := fields[0].(string)
	line, _ := fields[1].(float64)
	name, hasName := fields[2].(string)
	if file == "~" { // a built-in function
		file = ""
	}
	if !(line > 0 && line <= math.MaxInt32) {
		line = 0
	}
	return namesakes.Function{Name: name, File: file, Line: int(line)}, hasFile && hasName
}
