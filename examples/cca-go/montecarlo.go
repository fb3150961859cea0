package main

import (
	"errors"
	"fmt"

	"github.com/stint/stint/cca"
)

// MonteCarloIntegrator takes the function's value at random points, and measures itself.
type MonteCarloIntegrator struct {
	function    *cca.Uses[Function]
	random      *cca.Uses[RandomGenerator]
	measurement *cca.Uses[cca.Measurement]
}

// SetServices provides IntegratorPort, and uses a function, a generator and MeasurementPort.
func (m *MonteCarloIntegrator) SetServices(services *cca.Services) {
	cca.Provide[Integrator](services, "IntegratorPort", m)
	m.function = cca.Use[Function](services, "FunctionPort")
	m.random = cca.Use[RandomGenerator](services, "RandomGeneratorPort")
	m.measurement = cca.Use[cca.Measurement](services, "MeasurementPort")
}

// Integrate averages count random values.
func (m *MonteCarloIntegrator) Integrate(lowBound, upBound float64, count int) (float64, error) {
	function, functionErr := m.function.Get()
	random, randomErr := m.random.Get()
	measurement, measurementErr := m.measurement.Get()
	if err := errors.Join(functionErr, randomErr, measurementErr); err != nil {
		return 0, err
	}

	whole := measurement.CreateTimerWithName("IntegrateTimer")
	whole.Start()
	defer whole.Stop()
	measurement.CreateEventWithName("Samples").Trigger(float64(count))

	// A timer costs more than one sample, so it is on for the first hundred only.
	sample := measurement.CreateTimerWithNameTypeGroup("sample", "", "Monte")
	control := measurement.CreateControl()
	control.EnableGroupName("Monte")
	sum := 0.0
	for i := range count {
		if i == 100 {
			control.DisableGroupName("Monte")
		}
		sample.Start()
		sum += function.Evaluate(lowBound + (upBound-lowBound)*random.GetRandomNumber())
		sample.Stop()
	}
	return (upBound - lowBound) * sum / float64(count), showProgress(measurement.CreateQuery())
}

func showProgress(query cca.Query) error {
	names := query.GetTimerNames()
	data := query.GetTimerData(names)
	for i, name := range names {
		fmt.Printf("  %s: calls %d, child calls %d\n", name, data.NumCalls[i], data.NumChildCalls[i])
	}
	return errors.Join(query.DumpProfileData(), query.DumpTimerNames())
}
