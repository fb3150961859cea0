package cca

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
)

// A Component is a part of an application that meets the others only through ports.
type Component interface {
	// SetServices is called once, when the component is created. In it the
	// component declares its ports, with [Provide] and [Use].
	SetServices(*Services)
}

// A GoPort is where a script's go command enters an application.
type GoPort interface {
	Go() error
}

// Services are one component's link to the framework.
type Services struct {
	instance       string
	uses, provides map[string]*port
	err            error // of a declaration
}

type port struct {
	typ      reflect.Type
	provider *port               // of a uses port, once it is connected
	get      func() (any, error) // of a provides port
	needs    []*port             // of a provides port: the uses ports that get asks for
}

// dependsOn reports whether getting a provides port leads to a uses port.
func (p *port) dependsOn(uses *port, seen map[*port]bool) bool {
	if p == nil || seen[p] {
		return false
	}
	seen[p] = true
	return slices.ContainsFunc(p.needs, func(need *port) bool { return need == uses || need.provider.dependsOn(uses, seen) })
}

// Provide offers a port of type P under a name:
//
//	cca.Provide[Integrator](services, "IntegratorPort", m)
func Provide[P any](services *Services, name string, implementation P) {
	if any(implementation) == nil {
		services.err = errors.Join(services.err, fmt.Errorf("it provides nil as %s", name))
	}
	services.declare(services.provides, name, &port{
		typ: reflect.TypeFor[P](),
		get: func() (any, error) { return implementation, nil },
	})
}

// Use declares that the component uses a port of type P under a name. It can be
// connected to a provided port whose type is P, or implements P.
func Use[P any](services *Services, name string) *Uses[P] {
	uses := &Uses[P]{instance: services.instance, name: name, port: port{typ: reflect.TypeFor[P]()}}
	services.declare(services.uses, name, &uses.port)
	return uses
}

func (s *Services) declare(ports map[string]*port, name string, p *port) {
	if ports[name] != nil {
		s.err = errors.Join(s.err, fmt.Errorf("it declares the port %s twice", name))
	}
	ports[name] = p
}

// Uses is a port that a component uses.
type Uses[P any] struct {
	instance, name string
	port           port
}

// Get returns what the port is connected to, or an error if it is not connected.
// A script connects ports after SetServices, so call it when the port is needed.
// There is nothing to release.
func (u *Uses[P]) Get() (P, error) {
	var none P
	if u.port.provider == nil {
		return none, fmt.Errorf("%s's %s is not connected; add `connect %[1]s %[2]s PROVIDER PORT` to the script", u.instance, u.name)
	}
	implementation, err := u.port.provider.get()
	if err != nil {
		return none, err
	}
	return implementation.(P), nil
}
