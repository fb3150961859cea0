package syntax

import "slices"

// An Entry is one definition in a file of them:
//
//	[kind] name = program { property } [;]
//
// or an init program that stands alone, which has no Name.
type Entry struct {
	Kind, Name string
	// Properties holds the text of "formula", and of each property by its keyword.
	Properties map[string]string
}

var (
	kinds             = []string{"postderived", "exclusive", "inclusive"}
	textProperties    = []string{"unit", "description", "parent"}
	programProperties = []string{"init", "plus", "minus", "aggr"}
)

// ParseFile reads a file of definitions.
func ParseFile(source Source) ([]Entry, error) {
	return parse(source, func(p *parser) (entries []Entry) {
		for p.rest() != "" {
			entries = append(entries, p.entry())
			p.accept(";")
		}
		return entries
	})
}

// keyword passes one of some words, unless it is the name of the next metric.
func (p *parser) keyword(choices ...string) (word string) {
	ahead := *p
	if word = p.word(); !slices.Contains(choices, word) {
		return ""
	}
	if ahead.advance(len(word)); ahead.sees("=") {
		return ""
	}
	*p = ahead
	return word
}

func (p *parser) programText() string {
	start := p.at
	p.expression()
	return p.Text[start:p.end]
}

func (p *parser) entry() Entry {
	if p.keyword("init") != "" {
		return Entry{Properties: map[string]string{"init": p.programText()}}
	}
	e := Entry{Kind: p.keyword(kinds...), Name: p.word()}
	switch {
	case p.sees(`"`):
		e.Name = p.quoted()
	case e.Name != "":
		p.advance(len(e.Name))
	}
	if e.Name == "" {
		p.expected("a definition, such as name = formula")
	}
	p.expect("=")
	e.Properties = map[string]string{"formula": p.programText()}
	for more := true; more; {
		more = p.property(e.Properties)
	}
	return e
}

func (p *parser) property(properties map[string]string) (found bool) {
	if _, given := properties[p.word()]; given {
		return false // such as a second init program, which then stands alone
	}
	if word := p.keyword(textProperties...); word != "" {
		properties[word] = p.quoted()
	} else if word := p.keyword(programProperties...); word != "" {
		properties[word] = p.programText()
	} else if word := p.keyword("hidden"); word != "" {
		properties[word] = word
	} else {
		return false
	}
	return true
}
