package cca

import (
	"reflect"
	"sync"
)

// NewProxy returns a component that stands between the user of a port and its
// provider. For the port IntegratorPort it provides IntegratorPortProvide, and
// uses IntegratorPortUse and MeasurementPort.
//
// When its port is first asked for, it calls wrap with the two that it uses. So
// a call through it does not pass the framework.
func NewProxy[P any](port string, wrap func(next P, measurement Measurement) P) Component {
	return proxy[P]{port, wrap}
}

type proxy[P any] struct {
	port string
	wrap func(P, Measurement) P
}

func (p proxy[P]) SetServices(services *Services) {
	next := Use[P](services, p.port+"Use")
	measurement := Use[Measurement](services, measurementPort)
	var (
		wrapping sync.Mutex
		wrapper  any
	)
	get := func() (any, error) {
		wrapping.Lock()
		defer wrapping.Unlock()
		if wrapper != nil {
			return wrapper, nil
		}
		provider, err := next.Get()
		if err != nil {
			return nil, err
		}
		m, err := measurement.Get()
		if err != nil {
			return nil, err
		}
		wrapper = p.wrap(provider, m)
		return wrapper, nil
	}
	services.declare(services.provides, p.port+"Provide", &port{typ: reflect.TypeFor[P](), get: get, needs: []*port{&next.port, &measurement.port}})
}
