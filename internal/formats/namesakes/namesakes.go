// Package namesakes keeps apart the functions that share a name. Runs are compared
// by name, so each gets only as much of its place as it needs to be told from the others.
package namesakes

import (
	"fmt"
	"strings"

	"github.com/stint/stint/trial"
)

// A Function is what tells one function from another. All but its name may be unknown.
type Function struct {
	Name, Module, File string
	Line               int
}

// A Table numbers functions before their names are settled. The zero Table is empty.
type Table struct {
	// WithFile puts the file into every name, for a language in which that is its module.
	WithFile bool

	functions []Function
	ids       map[Function]trial.ID
}

// ID returns the id that a function's region will have.
func (t *Table) ID(f Function) trial.ID {
	id, known := t.ids[f]
	if !known {
		if t.ids == nil {
			t.ids = map[Function]trial.ID{}
		}
		id = trial.ID(len(t.functions))
		t.ids[f], t.functions = id, append(t.functions, f)
	}
	return id
}

// AddRegions adds the functions to a trial that has no regions yet.
func (t *Table) AddRegions(to *trial.Trial) {
	names := make([]string, len(t.functions))
	all := make([]int, len(names))
	for i := range all {
		all[i] = i
	}
	first := 0
	if t.WithFile {
		first = 1
	}
	t.name(names, all, spellings[first:])
	for i, f := range t.functions {
		to.AppendRegion(trial.Region{Name: names[i], Module: f.Module, File: f.File, Line: f.Line})
	}
}

// name spells some functions in the first way, and goes on to the next for those that are still alike.
func (t *Table) name(names []string, functions []int, ways []spelling) {
	alike := map[string][]int{}
	for _, i := range functions {
		names[i] = ways[0].spell(t.functions[i])
		alike[names[i]] = append(alike[names[i]], i)
	}
	for _, group := range alike {
		if len(group) > 1 && len(ways) > 1 {
			t.name(names, group, ways[1:])
		}
	}
}

// A spelling shows so many of the last parts of a function's file and module.
type spelling struct {
	file, module int
	line         bool
}

const whole = 1 << 10

var spellings = []spelling{{}, {file: 1}, {file: 2}, {file: 1, module: 1}, {file: whole}, {file: 1, line: true}, {whole, whole, true}}

func (s spelling) spell(f Function) string {
	name, file := f.Name, lastParts(f.File, s.file)
	if file == "__init__.py" { // which stands for its folder
		file = lastParts(f.File, 2)
	}
	if s.line && f.Line > 0 {
		file = fmt.Sprintf("%s:%d", file, f.Line)
	}
	if file != "" {
		name += " (" + file + ")"
	}
	if module := lastParts(f.Module, s.module); module != "" {
		name += " [" + module + "]"
	}
	return name
}

func lastParts(path string, n int) string {
	start := len(path)
	for ; n > 0 && start >= 0; n-- {
		start = strings.LastIndexAny(path[:start], `/\`)
	}
	return path[min(start+1, len(path)):]
}
