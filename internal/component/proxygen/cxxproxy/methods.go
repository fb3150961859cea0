package cxxproxy

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/stint/stint/internal/component/proxygen"
	"github.com/stint/stint/internal/measure/selection"
)

// A method is one declaration of a member function.
type method struct {
	proxygen.Method
	signature
	decl    *node
	class   *class
	public  bool
	virtual bool

	hidden bool // another class declares the same name, so a call must say whose it means
	exact  bool // the header's spelling of its types does not compile in the proxy
}

func (m *method) fullName() string { return m.class.name + "::" + m.decl.Name }

// A refusal says why a method cannot be proxied.
func (m *method) refusal(format string, args ...any) error {
	return fmt.Errorf("%s: cannot proxy the method %s: %s", m.decl.Loc, m.fullName(), fmt.Sprintf(format, args...))
}

// gatherMethods returns the methods that the proxy overrides. It warns of each
// member whose use will not reach the next object, and fails if a method is beyond any proxy.
func gatherMethods(classes []*class, proxy *proxygen.Proxy) ([]*method, error) {
	declared, err := declaredMethods(classes, proxy)
	if err != nil {
		return nil, err
	}
	var overridden []*method
	var refusals []error
	for _, m := range declared {
		leave := func(why string) {
			proxy.Warn("%s: %s %s, so it runs on the proxy itself, untimed", m.decl.Loc, m.fullName(), why)
		}
		switch {
		case !m.virtual && !m.public:
		case !m.virtual:
			leave("is not virtual")
		case m.decl.has("FinalAttr"):
			leave("is final")
		case !m.public && m.decl.Pure:
			refusals = append(refusals, m.refusal("it is not public, so the proxy may not call it; make it public"))
		case !m.public:
			leave("is not public")
		case m.decl.Variadic:
			refusals = append(refusals, m.refusal("C++ cannot pass on the arguments of a \"...\"; let it take a va_list"))
		default:
			overridden = append(overridden, m)
		}
	}
	return overridden, errors.Join(refusals...)
}

// declaredMethods keeps, of a method and those that it overrides, the most derived.
func declaredMethods(classes []*class, proxy *proxygen.Proxy) ([]*method, error) {
	var methods []*method
	byKey, owners := map[string]*method{}, map[string]*class{}
	shared := map[string]bool{}
	for _, c := range classes {
		for member, public := range c.members() {
			if member.Kind == "FieldDecl" && public {
				proxy.Warn("%s: %s::%s is data, so the proxy has its own", member.Loc, c.name, member.Name)
			}
			if member.Kind == "FunctionTemplateDecl" && public {
				proxy.Warn("%s: %s::%s is a template, so it runs on the proxy itself, untimed", member.Loc, c.name, member.Name)
			}
			if owner := owners[member.Name]; owner != nil && owner != c {
				shared[member.Name] = true
			}
			owners[member.Name] = c
			if member.Kind != "CXXMethodDecl" && member.Kind != "CXXConversionDecl" || member.StorageClass == "static" || member.ExplicitlyDeleted {
				continue
			}
			m := &method{decl: member, class: c, public: public, virtual: member.Virtual || member.Pure}
			var err error
			if m.signature, err = parseSignature(member); err != nil && m.virtual {
				return nil, m.refusal("%v", err)
			} else if err != nil { // such as a helper whose result is yet to be deduced
				m.signature = signature{qualifiers: member.ID}
			}
			key := member.Name + m.key()
			switch derived := byKey[key]; {
			case derived == nil:
				byKey[key], methods = m, append(methods, m)
			case m.virtual:
				derived.virtual = true // an override need not say so
				if !derived.public && m.public {
					derived.class, derived.public = c, true
				}
			}
		}
	}
	for _, m := range methods {
		m.hidden = shared[m.decl.Name]
	}
	return methods, nil
}

// members yields what a class declares in writing, and whether the interface's users can reach it.
func (c *class) members() iter.Seq2[*node, bool] {
	return func(yield func(*node, bool) bool) {
		public := c.TagUsed != "class"
		for _, member := range c.Inner {
			if member.Kind == "AccessSpecDecl" {
				public = member.Access == "public"
			} else if !member.IsImplicit && member.Name != "" && !yield(member, public && c.public) {
				return
			}
		}
	}
}

// describe fills in what the choice of measurements needs.
func (m *method) describe(iface *class) {
	m.Listed, m.File = m.decl.Name+" "+m.timerType(), m.decl.Loc.File
	for _, p := range m.params {
		if p.isNumeric() {
			m.Arguments = append(m.Arguments, p.name)
		}
	}
	declared := func(name string) []string {
		return []string{name, name + m.spelledParams(), m.result + " " + name + m.spelledParams(), declare(m.result, name+m.spelledParams())}
	}
	plain := append(declared(m.decl.Name), m.Listed)
	var qualified []string
	for _, c := range []*class{iface, m.class} {
		qualified = slices.Concat(qualified, declared(c.name+"::"+m.decl.Name), declared(c.Name+"::"+m.decl.Name))
	}
	// A pattern without "::" is kept to the method's own name, so that "#solve#" does not mean all of solvers::Port.
	m.NamedBy = func(p selection.Pattern) bool {
		return slices.ContainsFunc(plain, p.MatchesRoutine) || strings.Contains(p.Text, "::") && slices.ContainsFunc(qualified, p.MatchesRoutine)
	}
}
