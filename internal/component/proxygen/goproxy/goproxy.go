// Package goproxy writes proxies for Go interfaces.
package goproxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/stint/stint/internal/base/spell"
	"github.com/stint/stint/internal/component/proxygen"
)

// Generate returns a proxy for the package of the output's folder. The default
// output is the proxy's name in lower case, in the current folder.
func Generate(ctx context.Context, r proxygen.Request) (*proxygen.Proxy, error) {
	path, base, err := splitName(r.Interface)
	if err != nil {
		return nil, err
	}
	r.Name, r.Port = cmp.Or(r.Name, base+"Proxy"), cmp.Or(r.Port, base+"Port")
	if !token.IsIdentifier(r.Name) || r.Name == "_" {
		return nil, fmt.Errorf("the proxy's name %q is not an identifier", r.Name)
	}
	r.Output = cmp.Or(r.Output, strings.ToLower(r.Name)+".go")
	if filepath.Ext(r.Output) != ".go" {
		return nil, fmt.Errorf("%s is not a Go file; name one with -o, or give -h for a C++ class", r.Output)
	}
	output, err := filepath.Abs(r.Output)
	if err != nil {
		return nil, err
	}
	if err := checkReplaceable(output); err != nil {
		return nil, err
	}
	target, source, err := load(ctx, output, path)
	if err != nil {
		return nil, err
	}
	return generateFor(r, target, source, base)
}

func generateFor(r proxygen.Request, target, source *packages.Package, name string) (*proxygen.Proxy, error) {
	iface, err := findInterface(source, name, source == target)
	if err != nil {
		return nil, err
	}
	g := generator{Request: r, target: target, source: source, iface: iface}
	return g.generate()
}

func findInterface(pkg *packages.Package, name string, local bool) (*types.TypeName, error) {
	scope := pkg.Types.Scope()
	object := scope.Lookup(name)
	if object == nil && local {
		object = types.Universe.Lookup(name)
	}
	if object == nil {
		interfaces := slices.DeleteFunc(scope.Names(), func(name string) bool {
			t, isType := scope.Lookup(name).(*types.TypeName)
			return !isType || !types.IsInterface(t.Type()) || !local && !t.Exported()
		})
		return nil, fmt.Errorf("package %s has no interface %s; %s", pkg.PkgPath, name, spell.Suggest(name, interfaces))
	}
	iface, isType := object.(*types.TypeName)
	if !isType {
		return nil, errorAt(pkg, object, "%s is not a type; name an interface", name)
	}
	switch underlying := iface.Type().Underlying().(type) {
	case *types.Interface:
		if embedsInvalid(underlying) {
			return nil, errorAt(pkg, iface, "%s embeds a type that %v", name, notCompiling(pkg, iface))
		}
		if !underlying.IsMethodSet() {
			return nil, errorAt(pkg, iface, "%s is a constraint, which no value can have as its type; name an interface of methods alone", name)
		}
		return iface, nil
	default:
		if underlying == types.Typ[types.Invalid] {
			return nil, errorAt(pkg, iface, "%s %v", name, notCompiling(pkg, iface))
		}
		return nil, errorAt(pkg, iface, "%s is not an interface; declare one with the methods to time, and name that", name)
	}
}

// embedsInvalid finds what the type checker passes over when it gathers methods.
func embedsInvalid(iface *types.Interface) bool {
	for embedded := range iface.EmbeddedTypes() {
		inner, isInterface := embedded.Underlying().(*types.Interface)
		if embedded.Underlying() == types.Typ[types.Invalid] || isInterface && embedsInvalid(inner) {
			return true
		}
	}
	return false
}

// notCompiling quotes the error most likely to be the object's: the first from its place on.
func notCompiling(pkg *packages.Package, object types.Object) error {
	if len(pkg.TypeErrors) == 0 {
		return errors.New("does not compile")
	}
	cause := pkg.TypeErrors[max(slices.IndexFunc(pkg.TypeErrors, func(e types.Error) bool { return e.Pos >= object.Pos() }), 0)]
	return fmt.Errorf("does not compile: %s", relative(cause.Error()))
}

func errorAt(pkg *packages.Package, object types.Object, format string, args ...any) error {
	if !object.Pos().IsValid() {
		return fmt.Errorf(format, args...)
	}
	place := pkg.Fset.Position(object.Pos())
	return fmt.Errorf("%s:%d: %s", relative(place.Filename), place.Line, fmt.Sprintf(format, args...))
}
