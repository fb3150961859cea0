package syntax

import (
	"maps"
	"slices"
	"strings"

	"github.com/stint/stint/internal/base/spell"
)

// Parse reads a program, which is one expression.
func Parse(source Source) (*Node, error) { return parse(source, (*parser).expression) }

// Precedence, loosest first. All levels group to the left.
const (
	logical = iota
	comparison
	additive
	multiplicative
	power
)

// operators lists each symbol before those that it starts with.
var operators = []struct {
	token string
	level int
}{
	{"and", logical}, {"or", logical}, {"xor", logical},
	{"==", comparison}, {"!=", comparison}, {"<=", comparison}, {">=", comparison}, {"<", comparison},
	{">", comparison}, {"=~", comparison}, {"eq", comparison}, {"seq", comparison},
	{"+", additive}, {"-", additive}, {"*", multiplicative}, {"/", multiplicative}, {"^", power},
}

// Arity is the number of arguments of each function.
var Arity = map[string]int{
	"sin": 1, "cos": 1, "tan": 1, "cot": 1, "asin": 1, "acos": 1, "atan": 1, "acot": 1,
	"exp": 1, "log": 1, "ln": 1, "sqrt": 1, "abs": 1, "floor": 1, "ceil": 1, "sgn": 1, "pos": 1, "neg": 1,
	"min": 2, "max": 2, "random": 1, "lowercase": 1, "uppercase": 1, "env": 1,
}

func (p *parser) expression() *Node { return p.binary(logical) }

// operator returns the operator that comes next, or a level below all.
func (p *parser) operator() (token string, level int) {
	for _, op := range operators {
		if p.sees(op.token) && !p.sees(">>") {
			return op.token, op.level
		}
	}
	return "", logical - 1
}

// binary reads operands that are joined at this level or tighter.
func (p *parser) binary(loosest int) *Node {
	defer p.descend()()
	left := p.operand()
	for compared := false; ; {
		offset := p.at
		token, level := p.operator()
		if level < loosest {
			return left
		}
		if compared && level == comparison {
			p.failAt(offset, `comparisons do not chain; join them with "and"`)
		}
		compared = level == comparison
		p.advance(len(token))
		if token == "=~" {
			left = p.node(offset, Node{Op: Match, Text: p.delimited('/', "a /pattern/"), Args: []*Node{left}})
		} else {
			left = p.call(offset, token, left, p.binary(level+1))
		}
	}
}

func (p *parser) call(offset int, name string, args ...*Node) *Node {
	return p.node(offset, Node{Op: Call, Text: name, Args: args})
}

func (p *parser) enclosed(closing string) *Node {
	inner := p.expression()
	p.expect(closing)
	return inner
}

func (p *parser) operand() *Node {
	offset := p.at
	switch {
	case p.accept("("):
		return p.enclosed(")")
	case p.accept("|"):
		return p.call(offset, "abs", p.enclosed("|"))
	case p.accept("-"): // it takes in the whole product after it
		return p.call(offset, Negate, p.binary(multiplicative))
	case p.accept("not"):
		return p.call(offset, "not", p.binary(comparison))
	case p.sees("{"):
		return p.block()
	case p.sees("$"):
		return p.variable()
	case p.sees(`"`):
		return p.node(offset, Node{Op: String, Text: p.quoted()})
	case p.sees(".") || p.rest() != "" && isDigit(p.rest()[0]):
		return p.node(offset, Node{Op: Number, Number: p.number()})
	case p.acceptPrefix("metric::"):
		return p.reference(offset)
	case p.acceptPrefix("cube::metric::get::"):
		return p.node(offset, Node{Op: Get, Text: p.metricName(), Args: p.arguments(offset, "get", 1)})
	}
	return p.named()
}

var constants = map[string]Node{
	"true": {Op: Number, Number: 1}, "false": {Op: Number},
	"arg1": {Op: Argument}, "arg2": {Op: Argument, Number: 1},
}

// named reads an operand that starts with a word.
func (p *parser) named() *Node {
	offset, word := p.at, p.word()
	if word == "" || word == "return" {
		p.expected("a value")
	}
	p.advance(len(word))
	if constant, known := constants[word]; known {
		return p.node(offset, constant)
	}
	if arity, known := Arity[word]; known {
		return p.call(offset, word, p.arguments(offset, word, arity)...)
	}
	if word == "sizeof" || word == "defined" {
		return p.aboutVariable(offset, Inquiry, word)
	}
	nearest := spell.Nearest(word, append(slices.Sorted(maps.Keys(Arity)), "sizeof", "defined"))
	if nearest != "" && p.sees("(") {
		p.failAt(offset, "no function %.40q; did you mean %q?", word, nearest)
	}
	p.failAt(offset, "no function %.40q; a metric is written metric::%.40[1]s(), and a variable ${%.40[1]s}", word)
	return nil
}

func (p *parser) aboutVariable(offset int, op Op, form string) *Node {
	p.expect("(")
	name := p.variableName()
	p.expect(")")
	return p.node(offset, Node{Op: op, Form: form, Text: name})
}

func (p *parser) arguments(offset int, name string, arity int) (args []*Node) {
	p.expect("(")
	for more := !p.sees(")"); more; more = p.accept(",") {
		args = append(args, p.expression())
	}
	p.expect(")")
	if len(args) != arity {
		p.failAt(offset, "%s takes %s, not %d", name, [...]string{1: "1 argument", 2: "2 arguments"}[arity], len(args))
	}
	return args
}

func (p *parser) variable() *Node {
	offset := p.at
	p.expect("${")
	n := Node{Op: Variable, Text: p.variableName()}
	p.expect("}")
	if p.accept("[") {
		n.Args = []*Node{p.enclosed("]")}
	}
	return p.node(offset, n)
}

func (p *parser) reference(offset int) *Node {
	n := Node{Op: Reference}
	for _, form := range []string{"fixed", "call"} {
		if n.Form == "" && p.acceptPrefix(form+"::") {
			n.Form = form
		}
	}
	if n.Form == "" {
		p.acceptPrefix("context::")
	}
	n.Text = p.metricName()
	if !p.accept("(") {
		p.expected(`"(" after the metric's name (a name with other characters goes in quotes)`)
	}
	for more := n.Form == "call" || !p.sees(")"); more; more = len(n.Mods) < 2 && p.accept(",") {
		if n.Form == "call" {
			n.Args = append(n.Args, p.enclosed(","))
		}
		n.Mods += p.modifier("i", "e", "*")
	}
	p.expect(")")
	return p.node(offset, n)
}

func (p *parser) modifier(choices ...string) string {
	for _, choice := range choices {
		if p.accept(choice) {
			return choice
		}
	}
	p.expected(strings.Join(choices, " or "))
	return ""
}
