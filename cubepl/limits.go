package cubepl

import (
	"fmt"
	"time"

	"github.com/stint/stint/cubepl/internal/syntax"
)

// MaxSource bounds the bytes of a formula, a file of definitions or a remapping specification.
const MaxSource = syntax.MaxSource

// Formulas arrive inside data files, so none may take all time or memory. A step
// is one operation, or about 5 ns of a longer one.
const (
	// maxSteps bounds one evaluation of a formula, and all init programs together.
	maxSteps = 200_000_000
	// stepsPerCell is what each evaluation adds back to that allowance, and so
	// bounds the average over a metric's cells.
	stepsPerCell = 100_000
	// initStepsPerPath is the extra allowance of init programs, which loop over call paths.
	initStepsPerPath = 2000
	stepTime         = 5 * time.Nanosecond

	// maxCells bounds the cells of all arrays that one program fills.
	maxCells = 1 << 25

	maxPattern   = 64 << 10
	matchTimeout = time.Second
)

// A budget is what a program may still use.
type budget struct {
	steps int64
	cells int // in use
}

// A fault carries an error up through closures, which have no room for one in their results.
type fault struct{ error }

func failf(format string, args ...any) { panic(fault{fmt.Errorf(format, args...)}) }

func check(err error) {
	if err != nil {
		panic(fault{err})
	}
}

// catch is deferred where a fault becomes an error again.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case fault:
		*err = cause.error
	default:
		panic(cause)
	}
}
