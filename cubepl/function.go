package cubepl

import (
	"math"
	"math/rand/v2"

	"github.com/stint/stint/cubepl/internal/syntax"
)

// Cube keeps arithmetic finite: where C gives infinity, it gives the largest number.
const largest = math.MaxFloat64

var unaryFunctions = map[string]func(float64) float64{
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
	"exp": math.Exp, "abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "log": log, "ln": log,

	"cot":    func(x float64) float64 { return divide(1, math.Tan(x)) },
	"acot":   func(x float64) float64 { return math.Pi/2 - math.Atan(x) },
	"sqrt":   func(x float64) float64 { return math.Sqrt(max(x, 0)) },
	"pos":    func(x float64) float64 { return max(x, 0) },
	"neg":    func(x float64) float64 { return min(x, 0) },
	"sgn":    sign,
	"random": func(x float64) float64 { return x * rand.Float64() },
	"not":    func(x float64) float64 { return truth(!holds(x)) },

	syntax.Negate: func(x float64) float64 { return 0 - x },
}

var binaryFunctions = map[string]func(a, b float64) float64{
	"+": func(a, b float64) float64 { return a + b },
	"-": subtract, "*": multiply, "/": divide, "^": math.Pow, "min": math.Min, "max": math.Max,

	"==":  func(a, b float64) float64 { return truth(a == b) },
	"!=":  func(a, b float64) float64 { return truth(a < b || a > b) },
	"<":   func(a, b float64) float64 { return truth(a < b) },
	"<=":  func(a, b float64) float64 { return truth(a <= b) },
	">":   func(a, b float64) float64 { return truth(a > b) },
	">=":  func(a, b float64) float64 { return truth(a >= b) },
	"and": func(a, b float64) float64 { return truth(holds(a) && holds(b)) },
	"or":  func(a, b float64) float64 { return truth(holds(a) || holds(b)) },
	"xor": func(a, b float64) float64 { return truth(holds(a) != holds(b)) },
}

func log(x float64) float64 {
	if x < 0 {
		return 0
	}
	return max(math.Log(x), -largest)
}

func sign(x float64) float64 {
	if !holds(x) {
		return x
	}
	return math.Copysign(1, x)
}

// subtract gives 0 for a difference that is only rounding.
func subtract(a, b float64) float64 {
	const epsilon = 0x1p-52
	difference := a - b
	if math.Abs(difference) < math.Abs(2*epsilon*a+2*epsilon*b) {
		return 0
	}
	return difference
}

// multiply gives 0 for a zero on the left, whatever is on the right, which is how masks work.
func multiply(a, b float64) float64 {
	if a == 0 {
		return 0
	}
	return finite(a * b)
}

func divide(a, b float64) float64 {
	switch {
	case b != 0:
		return a / b
	case holds(a):
		return math.Copysign(largest, a)
	}
	return a
}

func finite(x float64) float64 {
	if math.Abs(x) > largest {
		return math.Copysign(largest, x)
	}
	return x
}

// applyToRows sets each cell of out to the function of the cells of a and b.
// The four commonest get loops of their own, in which they are inlined.
func applyToRows(name string) func(out, a, b []float64) {
	if apply := rowFunctions[name]; apply != nil {
		return apply
	}
	function := binaryFunctions[name]
	return func(out, a, b []float64) {
		for i := range out {
			out[i] = function(a[i], b[i])
		}
	}
}

var rowFunctions = map[string]func(out, a, b []float64){
	"+": func(out, a, b []float64) {
		for i := range out {
			out[i] = a[i] + b[i]
		}
	},
	"-": func(out, a, b []float64) {
		for i := range out {
			out[i] = subtract(a[i], b[i])
		}
	},
	"*": func(out, a, b []float64) {
		for i := range out {
			out[i] = multiply(a[i], b[i])
		}
	},
	"/": func(out, a, b []float64) {
		for i := range out {
			out[i] = divide(a[i], b[i])
		}
	},
}
