// Package calltable reads a table of a library's calls, and fills C templates from it.
//
// A table has comments that start with #, and these lines:
//
//	prefix TEXT                     is put before the names of the calls
//	fortran                         says that the calls also have MPI's Fortran bindings
//	hot CALL...                     names earlier calls whose C wrappers are worth inlining everything into
//	TYPE : NAME...                  gives the C type of the parameters with these names
//	TYPE / LARGE : NAME...          also gives their type in MPI's large-count calls
//	{SET} = MEMBER...               adds words, or the members of other sets, to a set
//	MEMBER = TEXT                   says what a member stands for, if not for itself
//	CALL... (PARAMETER...) -> TYPE  lists calls that share a signature; the result is optional
//	    before STATEMENT            runs before those calls,
//	    done STATEMENT              if they succeed,
//	    after STATEMENT             or however they end, with their `result`
//	    late CONDITION              says when a hot call will not block; it then skips `before`, and checks its callers afterwards
//	    quick COUNT, REQUESTS, FLAG, STATUSES  gives a hot poll a short way for when it finds nothing
//
// A call with {SET} in its name is one call for each member, for which $ stands in
// types and statements. A call that has a parameter with a LARGE type has a twin
// whose name ends in _c. A mark may follow a call's name:
//
//	'+'  it takes a request last
//	'?'  it is a poll, which returns at once whether or not it finds anything
//	'-'  it is not timed, and its statements have no `call`
//	'*'  it takes an info and a request last, and is a persistent collective
//	'^'  it has a twin, with ctx_ after the first word of its name, that takes a context first
//	'!'  it is also reached by its profiling name, which starts with P
package calltable

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// A Table lists calls in the order written.
type Table struct {
	Calls   []*Call
	fortran bool
}

// A Call is one function of the library.
type Call struct {
	Name       string
	Timer      string // the name without _c
	Result     string // void where the table gives none
	Persistent bool
	Immediate  bool // it has the mark +
	Polls      bool
	hot        bool
	Untimed    bool
	shifted    bool   // the profiling name is an entry too
	member     string // what $ stands for
	parameters []parameter
	statements map[string][]string // by when they run
}

type parameter struct{ cType, name string }

type parser struct {
	Table
	prefix          string
	types, meanings map[string]string
	largeTypes      map[string]string
	sets            map[string][]string
	listed          map[string]bool
	statements      map[string][]string // shared by the calls of the latest line
}

var grammar = []struct {
	line *lazyregexp.Regexp
	add  func(p *parser, parts []string) error
}{
	{lazyregexp.New(`^prefix (\w+)$`), func(p *parser, parts []string) error { p.prefix = parts[0]; return nil }},
	{lazyregexp.New(`^fortran$`), func(p *parser, _ []string) error { p.fortran = true; return nil }},
	{lazyregexp.New(`^hot ([\w ]+)$`), (*parser).markHot},
	{lazyregexp.New(`^(\w+) = (.+)$`), func(p *parser, parts []string) error { p.meanings[parts[0]] = parts[1]; return nil }},
	{lazyregexp.New(`^(\{\w+\}) = (.+)$`), (*parser).addMembers},
	{lazyregexp.New(`^([\w$][\w$ *]*?)(?: / ([\w *]+?))? : ([\w ]+)$`), (*parser).addType},
	{lazyregexp.New(`^(\w[\w{}+*^!? -]*) \(([\w ]*)\)(?: -> (.+))?$`), (*parser).addCalls},
	{lazyregexp.New(`^ +(before|done|after|late|quick) +(.+)$`), (*parser).addStatement},
}

// Parse reads a table.
func Parse(text string) (*Table, error) {
	p := parser{
		types: map[string]string{}, largeTypes: map[string]string{}, meanings: map[string]string{},
		sets: map[string][]string{}, listed: map[string]bool{},
	}
	for i, line := range strings.Split(text, "\n") {
		if err := p.parseLine(strings.TrimRight(line, " \r")); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return &p.Table, nil
}

func (p *parser) parseLine(line string) error {
	if line == "" || line[0] == '#' {
		return nil
	}
	for _, rule := range grammar {
		if match := rule.line.FindStringSubmatch(line); match != nil {
			return rule.add(p, match[1:])
		}
	}
	return fmt.Errorf("%q is no type, set, call or statement", line)
}

var setName = lazyregexp.New(`\{\w+\}`)

// members returns those of the set that a word names, if any, and that set.
func (p *parser) members(word string) (members []string, set string, err error) {
	set = setName.FindString(word)
	switch {
	case set == "":
		return []string{word}, word, nil
	case p.sets[set] == nil:
		return nil, "", fmt.Errorf("there is no set %s", set)
	}
	return p.sets[set], set, nil
}

func (p *parser) addMembers(parts []string) error {
	set := parts[0]
	for word := range strings.FieldsSeq(parts[1]) {
		members, _, err := p.members(word)
		if err != nil {
			return err
		}
		for _, member := range members {
			if slices.Contains(p.sets[set], member) {
				return fmt.Errorf("%s is in %s twice", member, set)
			}
			p.sets[set] = append(p.sets[set], member)
		}
	}
	return nil
}

func (p *parser) markHot(parts []string) error {
	for name := range strings.FieldsSeq(parts[0]) {
		at := slices.IndexFunc(p.Calls, func(c *Call) bool { return c.Name == p.prefix+name })
		if at < 0 {
			return fmt.Errorf("there is no call %s", name)
		}
		p.Calls[at].hot = true
	}
	return nil
}

func (p *parser) addType(parts []string) error {
	for name := range strings.FieldsSeq(parts[2]) {
		if p.types[name] != "" {
			return fmt.Errorf("parameter %s already has a type", name)
		}
		p.types[name], p.largeTypes[name] = parts[0], parts[1]
	}
	return nil
}

func (p *parser) addCalls(parts []string) error {
	p.statements = map[string][]string{}
	parameters, result := strings.Fields(parts[1]), cmp.Or(parts[2], "void")
	for word := range strings.FieldsSeq(parts[0]) {
		members, set, err := p.members(word)
		if err != nil {
			return err
		}
		for _, member := range members {
			for _, form := range forms(strings.Replace(word, set, member, 1), parameters) {
				if err := p.addCall(form, cmp.Or(p.meanings[member], member), result); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

type form struct {
	name       string
	parameters []string
	mark       byte
}

// forms spells out the mark at the end of a name.
func forms(word string, parameters []string) []form {
	switch name, mark := word[:len(word)-1], word[len(word)-1]; mark {
	case '+':
		return []form{{name, slices.Concat(parameters, []string{"request"}), mark}}
	case '*':
		return []form{{name, slices.Concat(parameters, []string{"info", "request"}), mark}}
	case '^':
		return []form{{name, parameters, mark}, {strings.Replace(name, "_", "_ctx_", 1), slices.Concat([]string{"context"}, parameters), mark}}
	case '!', '?', '-':
		return []form{{name, parameters, mark}}
	}
	return []form{{name: word, parameters: parameters}}
}

func (p *parser) addCall(f form, member, result string) error {
	name := p.prefix + f.name
	if p.listed[name] {
		return fmt.Errorf("%s is listed twice", name)
	}
	call := &Call{Name: name, Timer: name, Untimed: f.mark == '-', member: member, statements: p.statements}
	call.Persistent, call.Immediate, call.Polls, call.shifted = f.mark == '*', f.mark == '+', f.mark == '?', f.mark == '!'
	p.listed[name], call.Result = true, call.spell(result)
	large := *call
	large.Name += "_c"
	for _, name := range f.parameters {
		if p.types[name] == "" {
			return fmt.Errorf("parameter %s has no type", name)
		}
		call.parameters = append(call.parameters, parameter{call.spell(p.types[name]), name})
		large.parameters = append(large.parameters, parameter{call.spell(cmp.Or(p.largeTypes[name], p.types[name])), name})
	}
	if p.Calls = append(p.Calls, call); !slices.Equal(large.parameters, call.parameters) {
		p.Calls = append(p.Calls, &large)
	}
	return nil
}

func (c *Call) spell(text string) string { return strings.ReplaceAll(text, "$", c.member) }

func (p *parser) addStatement(parts []string) error {
	if p.statements == nil {
		return fmt.Errorf("%q comes before any call", parts[1])
	}
	p.statements[parts[0]] = append(p.statements[parts[0]], parts[1])
	return nil
}
