// Package calltable reads a table of library calls, such as libstint/mpi/calls.txt,
// which describes its own syntax, and fills C templates from it.
package calltable

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Table lists calls in the order written.
type Table struct{ Calls []*Call }

// A Call is one function of the library.
type Call struct {
	Name       string // less the library's prefix
	parameters []parameter
	statements map[string][]string // by when they run
}

type parameter struct{ cType, name string }

var (
	typeLine      = regexp.MustCompile(`^(\w[\w *]*?) : ([\w ]+)$`)
	callLine      = regexp.MustCompile(`^(\w[\w+ ]*) \(([\w ]*)\)$`)
	statementLine = regexp.MustCompile(`^ +(before|done|after) +(.+)$`)
)

type parser struct {
	Table
	types      map[string]string
	statements map[string][]string // shared by the calls of the latest line
}

// Parse reads a table.
func Parse(text string) (*Table, error) {
	p := parser{types: map[string]string{}}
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
	if match := typeLine.FindStringSubmatch(line); match != nil {
		return p.addType(match[1], strings.Fields(match[2]))
	}
	if match := callLine.FindStringSubmatch(line); match != nil {
		return p.addCalls(strings.Fields(match[1]), strings.Fields(match[2]))
	}
	if match := statementLine.FindStringSubmatch(line); match != nil && p.statements != nil {
		p.statements[match[1]] = append(p.statements[match[1]], match[2])
		return nil
	}
	return fmt.Errorf("%q is no type, call, or statement of a call", line)
}

func (p *parser) addType(cType string, names []string) error {
	for _, name := range names {
		if p.types[name] != "" {
			return fmt.Errorf("parameter %s already has a type", name)
		}
		p.types[name] = cType
	}
	return nil
}

func (p *parser) addCalls(names, shared []string) error {
	p.statements = map[string][]string{}
	for _, name := range names {
		call, parameters := &Call{Name: strings.TrimSuffix(name, "+"), statements: p.statements}, shared
		if call.Name != name {
			parameters = slices.Concat(shared, []string{"request"})
		}
		if slices.ContainsFunc(p.Calls, func(c *Call) bool { return c.Name == call.Name }) {
			return fmt.Errorf("%s is listed twice", call.Name)
		}
		for _, name := range parameters {
			if p.types[name] == "" {
				return fmt.Errorf("parameter %s has no type", name)
			}
			call.parameters = append(call.parameters, parameter{p.types[name], name})
		}
		p.Calls = append(p.Calls, call)
	}
	return nil
}
