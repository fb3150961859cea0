package wiring

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/stint/stint/internal/base/spell"
)

// A Host holds the components that a script makes. [Script.Run] hands it only
// instances and ports that exist.
type Host interface {
	// AppendPath takes the folder as the script spells it, with any variables.
	AppendPath(dir string) error
	// Load makes a class ready. It may be asked again for the same one.
	Load(class string) error
	Create(class, instance string) error
	// Ports returns the types of an instance's ports, by name.
	Ports(instance string) (uses, provides map[string]string, err error)
	// Connect may return [ErrWrongType].
	Connect(user, provider End) error
	// Go may return [ErrWrongType].
	Go(port End) error
}

// An End is one port of one instance.
type End struct{ Instance, Port, Type string }

func (e End) String() string { return e.Instance + "'s " + e.Port }

// ErrWrongType is how a host refuses a port for its type. Run words the message.
var ErrWrongType = errors.New("the port has the wrong type")

// Run runs the script up to its first error, which names the line.
func (s *Script) Run(host Host) error {
	state := &session{host: host, created: map[string]int{}, connected: map[End]int{}}
	for _, c := range s.commands {
		state.line = c.line
		if err := c.form.run(state, c.args); err != nil {
			return s.errorAt(c.line, err)
		}
	}
	return nil
}

type session struct {
	host      Host
	line      int
	created   map[string]int // the line of each instance
	connected map[End]int    // the line of each uses port's connection
}

func (s *session) appendPath(args []string) error { return s.host.AppendPath(args[0]) }

func (s *session) load(args []string) error { return s.host.Load(args[0]) }

func (s *session) create(args []string) error {
	class, instance := args[0], args[1]
	if line, taken := s.created[instance]; taken {
		return fmt.Errorf("line %d has already created %q; choose another name", line, instance)
	}
	if err := s.host.Load(class); err != nil {
		return err
	}
	s.created[instance] = s.line
	return s.host.Create(class, instance)
}

func (s *session) connect(args []string) error {
	user, err := s.find(args[0], uses, args[1])
	if err != nil {
		return err
	}
	provider, err := s.find(args[2], provides, args[3])
	if err != nil {
		return err
	}
	if line, taken := s.connected[user]; taken {
		return fmt.Errorf("line %d has already connected %s; remove one of the two", line, user)
	}
	s.connected[user] = s.line
	err = s.host.Connect(user, provider)
	if errors.Is(err, ErrWrongType) {
		return fmt.Errorf("the ports differ in type: %s is %s, but %s is %s", user, user.Type, provider, provider.Type)
	}
	return err
}

func (s *session) start(args []string) error {
	port, err := s.find(args[0], provides, args[1])
	if err != nil {
		return err
	}
	switch err := s.host.Go(port); {
	case errors.Is(err, ErrWrongType):
		return fmt.Errorf("%s is %s, not a GoPort", port, port.Type)
	case err != nil:
		return fmt.Errorf("go %s %s: %w", port.Instance, port.Port, err)
	}
	return nil
}

// A role is what an instance does with a port.
type role string

const (
	uses     role = "uses"
	provides role = "provides"
)

func (s *session) find(instance string, wanted role, port string) (End, error) {
	if _, exists := s.created[instance]; !exists {
		return End{}, fmt.Errorf("no instance %q has been created; %s", instance, spell.Suggest(instance, slices.Sorted(maps.Keys(s.created))))
	}
	types, others, err := s.host.Ports(instance)
	if err != nil {
		return End{}, err
	}
	otherRole := provides
	if wanted == provides {
		types, others, otherRole = others, types, uses
	}
	if portType, exists := types[port]; exists {
		return End{instance, port, portType}, nil
	}
	if _, exists := others[port]; exists {
		return End{}, fmt.Errorf("%s %s the port %q, but here stands an instance that %s it", instance, otherRole, port, wanted)
	}
	return End{}, fmt.Errorf("%s %s no port %q; %s", instance, wanted, port, spell.Suggest(port, slices.Sorted(maps.Keys(types))))
}
