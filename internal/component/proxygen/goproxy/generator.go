package goproxy

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/go/packages"

	"github.com/stint/stint/internal/component/proxygen"
)

const ccaPath = "github.com/stint/stint/cca"

//go:embed proxy.tmpl
var fileTemplate string

type generator struct {
	proxygen.Request
	target, source *packages.Package
	iface          *types.TypeName
	speller
	typeParams []string
}

// A file is what the template is filled with. Each name in it is clear of those around it.
type file struct {
	Marker, Package, Imports, Port        string
	Name, New, NewComponent, Interface    string
	Meters, NewMeters, SharedMeters       string
	TypeParams, TypeArgs                  string // with their brackets
	NextField, MetersField                string
	Receiver, NextParam, MeasurementParam string
	CCA, Sync                             string // packages
	Methods                               []*method
}

func (g *generator) generate() (*proxygen.Proxy, error) {
	f, err := g.declarations()
	if err != nil {
		return nil, err
	}
	proxy := &proxygen.Proxy{Name: g.Name, Path: g.Output}
	functions := slices.Collect(g.iface.Type().Underlying().(*types.Interface).Methods())
	fields := proxygen.NewScope()
	for _, function := range functions {
		fields.Take(function.Name())
	}
	f.NextField, f.MetersField = fields.Take("next"), fields.Take("meters")

	var failures []error
	for _, function := range functions {
		m := g.method(function, f)
		if err := g.spellingError(function); err != nil {
			failures = append(failures, errorAt(g.source, function, "cannot proxy the method %s: %v", function.Name(), err))
		}
		f.Methods, proxy.Methods = append(f.Methods, m), append(proxy.Methods, &m.Method)
	}
	if failures != nil {
		return nil, errors.Join(failures...)
	}
	proxy.Choose(&g.Request)
	f.Imports = g.importLines()

	var text bytes.Buffer
	if err := template.Must(template.New("").Parse(fileTemplate)).Execute(&text, f); err != nil {
		return nil, err
	}
	proxy.Source, err = format.Source(text.Bytes())
	return proxy, err
}

// declarations names all that the file declares or imports for itself.
func (g *generator) declarations() (*file, error) {
	f := &file{Marker: proxygen.Marker, Package: g.target.Name, Port: g.Port, Name: g.Name, New: constructorOf(g.Name)}
	f.NewComponent = f.New + "Component"
	scope := proxygen.NewScope(slices.Concat(types.Universe.Names(), g.target.Types.Scope().Names())...)
	for _, name := range []string{f.Name, f.New, f.NewComponent} {
		if other := g.target.Types.Scope().Lookup(name); other != nil {
			return nil, errorAt(g.target, other, "%s is declared here already; give the proxy another name with -n", name)
		}
		scope[name] = true
	}
	g.speller = speller{home: g.target.PkgPath, aliases: g.source.Types.Scope(), scope: scope, imports: map[string]string{}}

	var params []*types.TypeParam
	if generic, ok := g.iface.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
		params = slices.Collect(generic.TypeParams().TypeParams())
	}
	for _, param := range params {
		scope[param.Obj().Name()] = true
	}
	f.CCA, f.Sync = g.use(ccaPath, "cca"), g.use("sync", "sync")
	f.Meters, f.NewMeters, f.SharedMeters = scope.Take("metersOf"+f.Name), scope.Take("newMetersOf"+f.Name), scope.Take("sharedMetersOf"+f.Name)

	var declared []string
	for _, param := range params {
		name := param.Obj().Name()
		if name == "_" {
			name = scope.Take("T")
		}
		g.typeParams, declared = append(g.typeParams, name), append(declared, name+" "+g.spell(param.Constraint()))
	}
	if params != nil {
		f.TypeParams, f.TypeArgs = "["+strings.Join(declared, ", ")+"]", "["+strings.Join(g.typeParams, ", ")+"]"
	}
	g.fail(g.reach(g.iface))
	f.Interface = g.name(g.iface, nil) + f.TypeArgs
	if err := g.spellingError(g.iface); err != nil {
		return nil, errorAt(g.source, g.iface, "cannot proxy %s: %v", g.iface.Name(), err)
	}
	if g.source.Imports[g.target.PkgPath] != nil {
		return nil, fmt.Errorf("%s imports %s, so a proxy there would close a cycle; write it into another folder", g.source.PkgPath, g.target.PkgPath)
	}
	locals := proxygen.NewScope(slices.Concat(g.typeParams, []string{f.Name, f.CCA})...)
	f.Receiver, f.NextParam, f.MeasurementParam = locals.Take("proxy"), locals.Take("next"), locals.Take("m")
	return f, nil
}

// spellingError returns and clears the speller's failure.
func (g *generator) spellingError(object types.Object) error {
	err := g.err
	if g.err = nil; errors.Is(err, errInvalid) {
		return fmt.Errorf("it %w", notCompiling(g.source, object))
	}
	return err
}

func constructorOf(name string) string {
	if token.IsExported(name) {
		return "New" + name
	}
	first, size := utf8.DecodeRuneInString(name)
	return "new" + string(unicode.ToUpper(first)) + name[size:]
}
