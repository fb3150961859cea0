package main

import (
	"fmt"
	"math/rand/v2"

	"github.com/stint/stint/cca"
)

// Driver asks for three integrals.
type Driver struct{ integrator *cca.Uses[Integrator] }

// SetServices provides Go and uses IntegratorPort.
func (d *Driver) SetServices(services *cca.Services) {
	cca.Provide[cca.GoPort](services, "Go", d)
	d.integrator = cca.Use[Integrator](services, "IntegratorPort")
}

// Go prints the integrals.
func (d *Driver) Go() error {
	integrator, err := d.integrator.Get()
	if err != nil {
		return err
	}
	for _, upBound := range []int{1, 10, 100} {
		count := 1000 * upBound
		integral, err := integrator.Integrate(0, float64(upBound), count)
		if err != nil {
			return err
		}
		fmt.Printf("integral(0, %d, %d) = %.6g\n", upBound, count, integral)
	}
	return nil
}

// MidpointIntegrator takes the function's value in the middle of each of count steps.
type MidpointIntegrator struct{ function *cca.Uses[Function] }

// SetServices provides IntegratorPort and uses FunctionPort.
func (m *MidpointIntegrator) SetServices(services *cca.Services) {
	cca.Provide[Integrator](services, "IntegratorPort", m)
	m.function = cca.Use[Function](services, "FunctionPort")
}

// Integrate applies the midpoint rule.
func (m *MidpointIntegrator) Integrate(lowBound, upBound float64, count int) (float64, error) {
	function, err := m.function.Get()
	if err != nil {
		return 0, err
	}
	step, sum := (upBound-lowBound)/float64(count), 0.0
	for i := range count {
		sum += function.Evaluate(lowBound + (float64(i)+0.5)*step)
	}
	return sum * step, nil
}

// PiFunction is 4/(1+x²), whose integral from 0 to 1 is π.
type PiFunction struct{}

// SetServices provides FunctionPort.
func (f PiFunction) SetServices(services *cca.Services) {
	cca.Provide[Function](services, "FunctionPort", f)
}

// Evaluate returns the function's value.
func (PiFunction) Evaluate(x float64) float64 { return 4 / (1 + x*x) }

// SeededGenerator draws the same numbers in every run.
type SeededGenerator struct{ source *rand.Rand }

// NewSeededGenerator returns one at the start of its numbers.
func NewSeededGenerator() SeededGenerator { return SeededGenerator{rand.New(rand.NewPCG(1, 2))} }

// SetServices provides RandomGeneratorPort.
func (g SeededGenerator) SetServices(services *cca.Services) {
	cca.Provide[RandomGenerator](services, "RandomGeneratorPort", g)
}

// GetRandomNumber returns the next number.
func (g SeededGenerator) GetRandomNumber() float64 { return g.source.Float64() }
