package cca

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"

	"github.com/stint/stint/internal/base/spell"
	"github.com/stint/stint/internal/component/wiring"
)

// A Framework knows classes of components, and runs scripts that create and
// connect them. The zero value is ready, and knows TauMeasurement.
type Framework struct {
	classes map[string]func() Component
}

// Register makes a class known to scripts, in place of any earlier one of that name.
func (f *Framework) Register(class string, create func() Component) {
	if f.classes == nil {
		f.classes = map[string]func() Component{}
	}
	f.classes[class] = create
}

// Run runs a Ccaffeine script, on instances of its own, up to the first error.
// The name stands for the script in errors. Since Go's classes are linked in,
// `path append` has no effect.
func (f *Framework) Run(name string, script io.Reader) error {
	parsed, err := wiring.Parse(name, script)
	if err != nil {
		return err
	}
	h := &host{
		classes:   map[string]func() Component{"TauMeasurement": func() Component { return TauMeasurement{} }},
		instances: map[string]*Services{},
	}
	maps.Copy(h.classes, f.classes)
	return parsed.Run(h)
}

// RunFile is [Framework.Run] for the script in a file.
func (f *Framework) RunFile(path string) error {
	script, err := os.Open(path)
	if err != nil {
		return err
	}
	defer script.Close()
	return f.Run(path, script)
}

// host is a [wiring.Host].
type host struct {
	classes   map[string]func() Component
	instances map[string]*Services
}

func (*host) AppendPath(string) error { return nil }

func (h *host) Load(class string) error {
	if h.classes[class] == nil {
		return fmt.Errorf("no class %q is registered; %s", class, spell.Suggest(class, slices.Sorted(maps.Keys(h.classes))))
	}
	return nil
}

func (h *host) Create(class, instance string) error {
	services := &Services{instance: instance, uses: map[string]*port{}, provides: map[string]*port{}}
	h.instances[instance] = services
	h.classes[class]().SetServices(services)
	if services.err != nil {
		return fmt.Errorf("cannot create a %s: %w", class, services.err)
	}
	return nil
}

func (h *host) Ports(instance string) (uses, provides map[string]string, err error) {
	return typeNames(h.instances[instance].uses), typeNames(h.instances[instance].provides), nil
}

func typeNames(ports map[string]*port) map[string]string {
	names := map[string]string{}
	for name, p := range ports {
		names[name] = p.typ.String()
	}
	return names
}

func (h *host) Connect(user, provider wiring.End) error {
	uses, provides := h.instances[user.Instance].uses[user.Port], h.instances[provider.Instance].provides[provider.Port]
	if !fits(provides.typ, uses.typ) {
		return wiring.ErrWrongType
	}
	if provides.dependsOn(uses, map[*port]bool{}) {
		return errors.New("this closes a ring of proxies; connect the last one to the component that does the work")
	}
	uses.provider = provides
	return nil
}

func fits(provided, used reflect.Type) bool {
	return provided == used || used.Kind() == reflect.Interface && provided.Implements(used)
}

func (h *host) Go(end wiring.End) error {
	provides := h.instances[end.Instance].provides[end.Port]
	if !fits(provides.typ, reflect.TypeFor[GoPort]()) {
		return wiring.ErrWrongType
	}
	entry, err := provides.get()
	if err != nil {
		return err
	}
	return entry.(GoPort).Go()
}
