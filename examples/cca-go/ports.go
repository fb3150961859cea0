package main

//go:generate stint proxy -c Integrator -p IntegratorPort

// An Integrator integrates some function, from count of its values.
type Integrator interface {
	Integrate(lowBound, upBound float64, count int) (float64, error)
}

// A Function maps numbers to numbers.
type Function interface {
	Evaluate(x float64) float64
}

// A RandomGenerator draws numbers evenly from 0 to 1.
type RandomGenerator interface {
	GetRandomNumber() float64
}
