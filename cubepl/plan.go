package cubepl

import "maps"

// A plan evaluates a formula for a whole row of cells at a time.
//
// Most formulas, once their variables are substituted and each if has become a
// choice between two values, are a little arithmetic on a thread's values, and
// much that is the same for all threads. The first becomes tight loops, and the
// second is evaluated once for each call path. What cannot be taken apart, such
// as a loop over a thread's values, is one step that runs cell by cell.
type plan struct {
	steps []step // each after its operands; the last gives the result
}

type step struct {
	kind     stepKind
	operands []int
	slot     int        // of a cellStep
	evaluate evaluation // of a uniformStep, threadStep or laneStep
	apply    func(out []float64, operands [][]float64)
	op       op
	masks    bool // its first operand, if 0, gives 0 or the third
}

type stepKind uint8

const (
	uniformStep stepKind = iota // the same for all threads
	threadStep                  // the same for all rows of a thread
	cellStep                    // a thread's values of a metric
	rowStep                     // arithmetic on other steps
	laneStep                    // anything else
)

func newPlan(p *program) *plan {
	root := p.root
	if !root.uniform() && !root.has(stateful) {
		if flat := flatten(p); flat != nil {
			root = flat
		}
	}
	result := &plan{}
	result.add(root, map[*term]int{})
	return result
}

func (p *plan) add(t *term, added map[*term]int) int {
	if at, known := added[t]; known {
		return at
	}
	s := step{kind: rowStep, slot: t.slot, op: t.op, apply: rowFunction(t), masks: t.op == opSelect || stopsAtZero(t)}
	switch {
	case t.uniform():
		s = step{kind: uniformStep, evaluate: compile(t)}
	case !t.has(byRow | stateful):
		s = step{kind: threadStep, evaluate: compile(t)}
	case t.op == opCell:
		s.kind = cellStep
	case s.apply == nil:
		s = step{kind: laneStep, evaluate: compile(t)}
	default:
		for _, arg := range t.args {
			s.operands = append(s.operands, p.add(arg, added))
		}
	}
	added[t], p.steps = len(p.steps), append(p.steps, s)
	return added[t]
}

// rowFunction returns nil for a term that is not arithmetic.
func rowFunction(t *term) func(out []float64, operands [][]float64) {
	switch t.op {
	case opUnary:
		function := unaryFunctions[t.name]
		return func(out []float64, operands [][]float64) {
			for i, x := range operands[0] {
				out[i] = function(x)
			}
		}
	case opBinary:
		apply := applyToRows(t.name)
		return func(out []float64, operands [][]float64) { apply(out, operands[0], operands[1]) }
	case opSelect:
		return selectRows
	}
	return nil
}

func selectRows(out []float64, operands [][]float64) {
	yes, no := operands[1][:len(out)], operands[2][:len(out)]
	for i, condition := range operands[0][:len(out)] {
		if out[i] = no[i]; holds(condition) {
			out[i] = yes[i]
		}
	}
}

// maxFlatSize bounds the work of flattening, since substitution can double a term's size with each statement.
const maxFlatSize = 4000

// A flattener rewrites a program as one expression without statements.
type flattener struct {
	program *program
	prelude []*term       // leading statements that are the same for all threads, and may hold loops
	locals  map[int]*term // what the statements since then have set
	failed  bool
}

// flatten returns nil if it cannot.
func flatten(p *program) *term {
	if p.root.size > maxFlatSize {
		return nil
	}
	f := &flattener{program: p, locals: map[int]*term{}}
	root := p.root.args[0]
	if root.op == opSequence {
		statements := root.args[0].args
		for len(statements) > 0 && statements[0].uniform() {
			f.prelude, statements = append(f.prelude, statements[0]), statements[1:]
		}
		root = root.with(root.args[0].with(statements...), root.args[1])
	}
	if flat := f.rewrite(root); !f.failed {
		return flat
	}
	return nil
}

func (f *flattener) rewrite(t *term) *term {
	switch {
	case f.failed:
		return t
	case t.op == opSequence:
		last := constant(unset)
		for _, statement := range t.args {
			last = f.rewrite(statement)
		}
		return last
	case t.op == opSelect:
		return f.branch(t)
	case t.op == opWhile, stopsAtZero(t) && t.args[1].has(writesLocal):
		f.failed = true
		return t
	}
	args := make([]*term, len(t.args))
	for i, arg := range t.args {
		args[i] = f.rewrite(arg)
	}
	if (t.op == opRead || t.op == opSize || t.op == opAssign) && f.program.variables[t.slot].shared == nil {
		return f.local(t, args)
	}
	return f.bounded(t.with(args...))
}

func (f *flattener) bounded(t *term) *term {
	f.failed = f.failed || t.size > maxFlatSize
	return t
}

// local substitutes a local variable, provided that it is not used as an array.
func (f *flattener) local(t *term, args []*term) *term {
	if t.op == opSize || args[0].op != opConstant || args[0].constant.number != 0 {
		f.failed = true
		return t
	}
	if t.op == opRead {
		return f.valueOf(t.slot, f.locals)
	}
	f.locals[t.slot] = args[1]
	if op := args[1].op; op != opUnary && op != opBinary && op != opCell {
		f.locals[t.slot] = newTerm(term{op: opStored}, args[1])
	}
	return constant(unset)
}

func (f *flattener) valueOf(slot int, locals map[int]*term) *term {
	if locals[slot] == nil {
		read := newTerm(term{op: opRead, slot: slot}, constant(number(0)))
		locals[slot] = newTerm(term{op: opEvaluation}, newTerm(term{op: opSequence}, newTerm(term{op: opSequence}, f.prelude...), read))
	}
	return locals[slot]
}

// branch follows both ways, and makes each variable a choice between their results.
func (f *flattener) branch(t *term) *term {
	condition := f.rewrite(t.args[0])
	before := maps.Clone(f.locals)
	f.rewrite(t.args[1])
	yes := f.locals
	f.locals = before
	f.rewrite(t.args[2])
	for slot := range yes {
		f.valueOf(slot, f.locals)
	}
	for slot, no := range f.locals {
		if chosen := f.valueOf(slot, yes); chosen != no {
			f.locals[slot] = f.bounded(newTerm(term{op: opSelect}, condition, chosen, no))
		}
	}
	return constant(unset)
}
