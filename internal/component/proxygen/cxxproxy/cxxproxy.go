// Package cxxproxy writes proxies for abstract C++ classes, which it reads
// through clang's JSON AST: a CCA component for a port, and a plain wrapper for any other.
package cxxproxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/component/proxygen"
)

// A Request adds what only C++ has.
type Request struct {
	proxygen.Request
	Header     string
	TypeName   string // of the port; by default the class's full name, with dots
	ClangFlags []string
}

// Generate returns a proxy that clang has found to compile. The default output is proxy.cc.
func Generate(ctx context.Context, r Request) (*proxygen.Proxy, error) {
	if err := r.settle(); err != nil {
		return nil, err
	}
	compiler, err := newClang(r.ClangFlags)
	if err != nil {
		return nil, err
	}
	defer compiler.close()
	classes, isPort, err := reader{compiler, r.Header}.hierarchy(ctx, r.Interface)
	if err != nil {
		return nil, err
	}
	f := &file{Request: r, iface: classes[0], isPort: isPort}
	if !f.iface.DefinitionData.IsAbstract {
		return nil, fmt.Errorf("%s: %s is not an interface, as it has no pure virtual method; name the abstract class that its callers use", f.iface.Loc, r.Interface)
	}
	proxy := &proxygen.Proxy{Name: r.Name, Path: r.Output}
	if f.methods, err = gatherMethods(classes, proxy); err != nil {
		return nil, err
	}
	f.chooseNames(classes)
	for _, m := range f.methods {
		m.describe(f.iface)
		proxy.Methods = append(proxy.Methods, &m.Method)
	}
	proxy.Choose(&r.Request)
	if err := f.verify(ctx, compiler); err != nil {
		return nil, err
	}
	proxy.Source = []byte(f.render(r.include()))
	return proxy, nil
}

var (
	identifier = lazyregexp.New(`^[\pL_][\pL\d_]*$`)
	className  = lazyregexp.New(`^(?:[\pL_][\pL\d_]*::)*([\pL_][\pL\d_]*)(?: ?<[-\pL\d_:<>, *&()\[\]]*>)?$`)
)

// settle fills in the defaults, and refuses text that would not stay in its place in the source.
func (r *Request) settle() error {
	r.Interface = strings.TrimPrefix(r.Interface, "::")
	parts := className.FindStringSubmatch(r.Interface)
	if parts == nil {
		return fmt.Errorf("%q does not have the form of a class's name, as integrators::ccaports::Integrator does", r.Interface)
	}
	r.Name, r.Port, r.Output = cmp.Or(r.Name, parts[1]+"Proxy"), cmp.Or(r.Port, parts[1]+"Port"), cmp.Or(r.Output, "proxy.cc")
	r.TypeName = cmp.Or(r.TypeName, strings.ReplaceAll(r.Interface, "::", "."))
	if !identifier.MatchString(r.Name) {
		return fmt.Errorf("the proxy's name %q is not an identifier", r.Name)
	}
	for _, text := range []string{r.Header, r.Port, r.TypeName} {
		if strings.ContainsFunc(text, func(c rune) bool { return c == '"' || !unicode.IsPrint(c) }) {
			return fmt.Errorf("%q holds a quote or a control character", text)
		}
	}
	if old, err := os.Stat(r.Output); err == nil && old.Mode().IsRegular() && old.Size() > 0 {
		if source, err := os.ReadFile(r.Output); err == nil && !bytes.Contains(source, []byte(proxygen.Marker)) {
			return fmt.Errorf("%s holds code that was not generated; remove it, or name another file with -o", r.Output)
		}
	}
	return nil
}

// include names the header so that the output finds it from its own folder.
func (r *Request) include() string {
	if _, err := os.Stat(r.Header); err == nil && !filepath.IsAbs(r.Header) {
		if relative, err := filepath.Rel(filepath.Dir(r.Output), r.Header); err == nil {
			return relative
		}
	}
	return r.Header
}

// chooseNames names the unnamed parameters, and keeps the proxy's members clear of all else.
func (f *file) chooseNames(classes []*class) {
	taken := proxygen.NewScope()
	for _, c := range classes {
		for member := range c.members() {
			taken[member.Name] = true
		}
	}
	for _, m := range f.methods {
		scope := proxygen.NewScope()
		for _, p := range m.params {
			scope[p.name], taken[p.name] = true, true
		}
		for i, p := range m.params {
			if p.name == "" {
				m.params[i].name = scope.Take(fmt.Sprint("arg", i+1))
			}
		}
	}
	f.link, f.describe = taken.Take("link_"), taken.Take("describe_")
}

// verify has clang compile the proxy. A type that a method inherits from another
// scope may not be found as the header spells it, so a method that fails gets a
// second try with exact types.
func (f *file) verify(ctx context.Context, compiler *clang) error {
	const part = "stint-proxy"
	for {
		source := fmt.Sprintf("#line 1 %q\n%s", part, f.render(f.Header))
		if !f.isPort { // a port's factories make one
			source += fmt.Sprintf("void stint_make(::%s &next) { ::%s proxy(next); }\n", f.iface.name, f.fullName())
		}
		problems, err := compiler.check(ctx, source, nil)
		if err != nil || len(problems) == 0 {
			return err
		}
		retry := false
		var failures []error
		blamed := map[*method]bool{}
		for _, problem := range problems {
			if problem.file != part || problem.line > len(f.owners) {
				continue
			}
			if m := f.owners[problem.line-1]; m != nil && !blamed[m] {
				retry, m.exact, blamed[m] = retry || !m.exact, true, true
				failures = append(failures, m.refusal("%s", problem.message))
			}
		}
		switch {
		case retry:
		case failures != nil:
			return errors.Join(failures...)
		default:
			return fmt.Errorf("%s: cannot derive %s from %s: %s", f.iface.Loc, f.Name, f.iface.name, problems[0].message)
		}
	}
}
