package cubepl

import (
	"github.com/dlclark/regexp2/v2"
)

// A term is an expression or a statement whose names have been resolved.
type term struct {
	op   op
	args []*term

	name     string // of a function
	constant value
	slot     int // of a variable, a reference or an argument
	pattern  *regexp2.Regexp
	context  *contextVariable
	target   *target

	traits traits // its own and those of its args
	size   int64  // the number of terms in it, which is also its cost in steps
}

type op uint8

const (
	opConstant op = iota
	opArgument
	opUnary
	opBinary
	opText       // a function from text to text
	opEqualText  // eq or seq
	opMatch      // args: the subject
	opRead       // a variable; args: the index
	opSize       // of a variable
	opContext    // args: the index
	opCell       // a reference to the present row
	opWhole      // a reference to the whole run
	opAtPath     // a reference by args: a call path, and perhaps a system id
	opGet        // args: the property
	opStored     // args: a value, converted as by putting it in a variable
	opSelect     // args: a condition and two values, or two statements
	opSequence   // args, of which the last gives the value
	opEvaluation // args: a program, run with its local variables unset
	opAssign     // args: the index and the value
	opWhile      // args: the condition and the body
	opSet        // args: the property and the value
)

// traits say what a term depends on, and what it does.
type traits uint8

const (
	byRow      traits = 1 << iota
	byValues          // of the present thread
	byIdentity        // of the present thread, or of something else that no row of values shows
	writesLocal
	stateful // each evaluation may differ from the last

	byThread = byValues | byIdentity
)

func (t *term) has(some traits) bool { return t.traits&some != 0 }

// uniform reports whether the term is the same for all threads.
func (t *term) uniform() bool { return !t.has(byThread | stateful) }

// newTerm completes a term with its args.
func newTerm(t term, args ...*term) *term {
	t.args, t.size = args, 1
	for _, arg := range args {
		t.traits |= arg.traits
		t.size = min(t.size+arg.size, maxSteps)
	}
	if t.op == opEvaluation {
		t.traits &^= writesLocal
	}
	return &t
}

// with returns the term with other args.
func (t *term) with(args ...*term) *term {
	twin := *t
	twin.traits &^= writesLocal
	return newTerm(twin, args...)
}

func constant(v value) *term { return newTerm(term{op: opConstant, constant: v}) }

// A variable is a program's name for an array.
type variable struct {
	name    string
	shared  *array // nil for a local one
	written bool
}

// A reference is a program's use of a metric.
type reference struct {
	target *target
	mod    byte // 'i', 'e' or '*', along the call tree
	reach  reach
}

// A reach says which values a reference means.
type reach uint8

const (
	thisCell     reach = iota
	thisLocation       // as thisCell, but 0 for several threads together
	allThreads         // of this row
	wholeRun
	anyPath
	anyLocation // as anyPath, but 0 for several threads together
)

// A program is a formula, an init program or an aggregation expression.
type program struct {
	part       string
	root       *term
	variables  []variable
	references []reference

	run  evaluation
	plan *plan
}
