package cubepl

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/stint/stint/internal/profile/cubemodel"
)

// An evaluation is a term compiled for one cell at a time.
type evaluation func(*machine) value

func (p *program) compile() *program {
	p.run = compile(p.root)
	if p.part == formulaPart {
		p.plan = newPlan(p)
	}
	return p
}

func compile(t *term) evaluation {
	args := make([]evaluation, len(t.args))
	for i, arg := range t.args {
		args[i] = compile(arg)
	}
	switch t.op {
	case opUnary, opBinary:
		return compileArithmetic(t, args)
	case opText, opEqualText, opMatch, opGet, opSet:
		return compileText(t, args)
	case opRead, opSize, opAssign, opStored:
		return compileVariable(t, args)
	case opSelect, opSequence, opWhile, opEvaluation:
		return compileControl(t, args)
	}
	return compileInput(t, args)
}

func compileInput(t *term, args []evaluation) evaluation {
	slot := t.slot
	switch t.op {
	case opArgument:
		return func(m *machine) value { return number(m.arguments[slot]) }
	case opContext:
		return func(m *machine) value { return t.context.at(m, index(args[0](m).number)) }
	case opCell:
		return func(m *machine) value { return number(m.cells[slot][m.lane]) }
	case opWhole:
		return func(m *machine) value { return number(m.inputs[slot].whole()) }
	case opAtPath:
		if len(args) == 2 {
			return func(m *machine) value { return number(m.atElement(slot, args[0](m).number, args[1](m).number)) }
		}
		return func(m *machine) value { return number(m.atPath(slot, args[0](m).number)) }
	}
	constant := t.constant
	return func(*machine) value { return constant }
}

func compileArithmetic(t *term, args []evaluation) evaluation {
	left := args[0]
	if t.op == opUnary {
		function := unaryFunctions[t.name]
		return func(m *machine) value { return number(function(left(m).number)) }
	}
	right, function := args[1], binaryFunctions[t.name]
	if stopsAtZero(t) {
		return func(m *machine) value {
			if a := left(m).number; a != 0 {
				return number(function(a, right(m).number))
			}
			return number(0)
		}
	}
	return func(m *machine) value { return number(function(left(m).number, right(m).number)) }
}

// stopsAtZero reports whether a zero on the left leaves the right side unevaluated.
func stopsAtZero(t *term) bool { return t.op == opBinary && (t.name == "*" || t.name == "and") }

var textFunctions = map[string]func(string) string{"lowercase": strings.ToLower, "uppercase": strings.ToUpper, "env": os.Getenv}

var textComparisons = map[string]func(a, b string) bool{
	"eq":    func(a, b string) bool { return a == b },
	"seq":   strings.EqualFold,
	"never": func(string, string) bool { return false },
}

// textSteps is the cost of handling a text, besides a step for each byte.
const textSteps = 8

func compileText(t *term, args []evaluation) evaluation {
	text := func(m *machine, arg int) string {
		text := args[arg](m).String()
		m.spend(textSteps + int64(len(text)))
		return text
	}
	switch t.op {
	case opText:
		function := textFunctions[t.name]
		return func(m *machine) value { return literal(function(text(m, 0))) }
	case opEqualText:
		equal := textComparisons[t.name]
		return func(m *machine) value { return number(truth(m.report.world.sameName(equal, text(m, 0), text(m, 1)))) }
	case opMatch:
		return func(m *machine) value { return number(truth(m.matches(t, text(m, 0)))) }
	case opGet:
		return func(m *machine) value { return literal(t.target.property(text(m, 0))) }
	}
	return func(m *machine) value {
		if property, setting := text(m, 0), text(m, 1); property == "value" {
			t.target.value = setting
		}
		return unset
	}
}

func (t *target) property(name string) string {
	m := t.metric
	switch name {
	case "unique name":
		return m.Name
	case "display name":
		return cmp.Or(m.Attributes[cubemodel.DisplayName], m.Name)
	case "uom":
		return cubemodel.UnitOf(m)
	case "dtype":
		return cmp.Or(m.Attributes[cubemodel.DataType], "DOUBLE")
	case "url":
		return m.Attributes[cubemodel.URL]
	case "description":
		return m.Description
	case "value":
		return t.value
	}
	return ""
}

type matchKey struct {
	term *term
	text string
}

// matches remembers its answers, since many call paths share a region's name.
func (m *machine) matches(t *term, text string) bool {
	const maxKept = 1 << 18
	matched, known := m.matched[matchKey{t, text}]
	if known {
		return matched
	}
	start := time.Now()
	matched, err := t.pattern.MatchString(text)
	if err != nil {
		failf("the pattern /%.60s/ takes over %v on %.60q", t.pattern, matchTimeout, text)
	}
	m.spend(int64(time.Since(start) / stepTime))
	if m.matched == nil || len(m.matched) == maxKept {
		m.matched = map[matchKey]bool{}
	}
	m.matched[matchKey{t, text}] = matched
	return matched
}

func compileVariable(t *term, args []evaluation) evaluation {
	slot := t.slot
	switch t.op {
	case opRead:
		return func(m *machine) value { return m.arrays[slot].at(index(args[0](m).number)) }
	case opSize:
		return func(m *machine) value { return number(float64(len(m.arrays[slot].numbers))) }
	case opStored:
		return func(m *machine) value { return m.store(args[0](m)) }
	}
	return func(m *machine) value {
		m.assign(slot, args[0](m).number, m.store(args[1](m)))
		return unset
	}
}

func compileControl(t *term, args []evaluation) evaluation {
	switch t.op {
	case opSelect:
		return func(m *machine) value {
			if holds(args[0](m).number) {
				return args[1](m)
			}
			return args[2](m)
		}
	case opWhile:
		cost := t.args[0].size + 1
		return func(m *machine) value {
			for m.spend(cost); holds(args[0](m).number); m.spend(cost) {
				args[1](m)
			}
			return unset
		}
	case opEvaluation:
		cost := sequenceCost(t)
		return func(m *machine) value {
			m.spend(cost)
			m.unsetLocals()
			return args[0](m)
		}
	}
	cost := sequenceCost(t)
	return func(m *machine) (last value) {
		m.spend(cost)
		for _, statement := range args {
			last = statement(m)
		}
		return last
	}
}

// sequenceCost leaves out the bodies within, which pay for themselves if they run.
func sequenceCost(t *term) (cost int64) {
	for _, arg := range t.args {
		if arg.op != opSequence {
			cost += 1 + sequenceCost(arg)
		}
	}
	return cost
}
