package cxxproxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const portClass = "classic::gov::cca::Port"

// A class is the interface, or one of its bases.
type class struct {
	*node
	name       string   // in full, with any template arguments
	namespaces []string // around it
	public     bool     // whether the interface inherits it publicly
}

// A reader finds classes in one header.
type reader struct {
	*clang
	header string // as #include names it
}

// hierarchy returns a class and its bases, each before those that it derives from.
func (r reader) hierarchy(ctx context.Context, name string) (classes []*class, isPort bool, err error) {
	known := map[string]*class{}
	var visit func(name string, public bool) error
	visit = func(name string, public bool) error {
		if name == portClass { // it has no methods, which saves a run of clang
			isPort = isPort || public
			return nil
		}
		if c := known[name]; c != nil {
			c.public = c.public || public
			return nil
		}
		c, err := r.class(ctx, name)
		if err != nil {
			return err
		}
		known[name], c.public = c, public
		for _, base := range slices.Backward(c.Bases) {
			if err := visit(base.Type.resolved(), public && base.Access == "public"); err != nil {
				return err
			}
		}
		classes = append(classes, c)
		return nil
	}
	err = visit(name, true)
	slices.Reverse(classes)
	return classes, isPort, err
}

// The parts of a probe bear these file names, so that an error says which question it answers.
const (
	includePart = "stint-include"
	classPart   = "stint-class"
	scopesPart  = "stint-scopes"
)

// class asks clang for one class. A dump of all that a header includes runs to
// hundreds of megabytes, so it is filtered by name. The probe's own namespace
// ends in that name too, and its alias says which declaration is meant.
func (r reader) class(ctx context.Context, name string) (*class, error) {
	path, _, _ := strings.Cut(name, "<")
	scopes := strings.Split(strings.TrimSpace(path), "::")
	var probe strings.Builder
	probe.WriteString(r.include())
	fmt.Fprintf(&probe, "#line 1 %q\nusing stint_class = ::%s; static_assert(sizeof(stint_class), \"\");\n", classPart, name)
	fmt.Fprintf(&probe, "namespace stint_probe { namespace %s { using stint_probed = stint_class; %s\n",
		strings.Join(scopes, " { namespace "), strings.Repeat("}", len(scopes)+1))
	fmt.Fprintf(&probe, "#line 1 %q\n", scopesPart)
	for depth := 1; depth < len(scopes); depth++ { // an error here marks a scope that is a class
		fmt.Fprintf(&probe, "namespace stint_scope%d = ::%s;\n", depth, strings.Join(scopes[:depth], "::"))
	}
	fmt.Fprintf(&probe, "#line 1 %q\n;\n", classPart) // for a brace that the header left open

	var roots []*node
	read := func(dump io.Reader) (err error) {
		roots, err = readAST(dump)
		return err
	}
	problems, err := r.check(ctx, probe.String(), read, "-Xclang", "-ast-dump=json", "-Xclang", "-ast-dump-filter="+strings.Join(scopes, "::"))
	if err != nil {
		return nil, err
	}
	c := &class{name: name, namespaces: scopes[:len(scopes)-1]}
	for _, problem := range problems {
		if problem.file != scopesPart {
			return nil, r.explain(ctx, name, problem)
		}
		c.namespaces = c.namespaces[:min(len(c.namespaces), problem.line-1)]
	}

	alias := search(roots, func(n *node) bool { return n.Name == "stint_probed" })
	if alias == nil {
		return nil, fmt.Errorf("%s: clang's dump lacks %s", r.header, name)
	}
	record := alias
	for record.Kind != "RecordType" && len(record.Inner) > 0 && record.Kind != "PointerType" {
		record = record.Inner[len(record.Inner)-1] // sugar holds what it stands for last
	}
	if record.Kind != "RecordType" {
		return nil, fmt.Errorf("%s: %s is %s, not a class", r.header, name, alias.Type.resolved())
	}
	if c.node = search(roots, func(n *node) bool { return n.ID == record.Decl.ID && n.CompleteDefinition }); c.node != nil {
		return c, nil
	}
	if actual := record.Type.QualType; actual != name { // the name is a typedef's
		return r.class(ctx, actual)
	}
	return nil, fmt.Errorf("%s: clang's dump lacks %s", r.header, name)
}

// explain words the failure of a probe. It tries the header alone, since a
// fault at a header's end shows in whatever follows.
func (r reader) explain(ctx context.Context, name string, failure diagnostic) error {
	const shown = 5
	problems, err := r.check(ctx, r.include(), nil)
	switch {
	case err != nil:
		return err
	case len(problems) == 0 && strings.HasSuffix(failure.message, "in the global namespace"):
		return fmt.Errorf("%s: cannot use the class %s: %s; if it lies in another, write -c NAMESPACE::%[2]s", r.header, name, failure.message)
	case len(problems) == 0:
		return fmt.Errorf("%s: cannot use the class %s: %s", r.header, name, failure.message)
	case problems[0].file == includePart && strings.Contains(problems[0].message, "not found"):
		return fmt.Errorf("cannot find the header %s; name its folder with -I", r.header)
	}
	text := r.header + " does not compile; correct it, or pass the flags that it needs with -I, -D or after --:"
	for _, problem := range problems[:min(len(problems), shown)] {
		if problem.file == includePart {
			text += fmt.Sprintf("\n%s, at its end: %s", r.header, problem.message)
		} else {
			text += "\n" + problem.String()
		}
	}
	return errors.New(text)
}

func (r reader) include() string {
	return fmt.Sprintf("#line 1 %q\n#include \"%s\"\n", includePart, r.header)
}
