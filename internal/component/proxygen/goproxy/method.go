package goproxy

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/stint/stint/internal/component/proxygen"
	"github.com/stint/stint/internal/measure/selection"
)

// A method is what the template needs to know of one.
type method struct {
	proxygen.Method
	Name, Signature string
	Call            string   // the arguments, as they are passed on
	Values          []string // the variables that hold Arguments
	Returns         bool
	Results         string   // their names, if there are Errors
	Errors          []string // the results that are errors
}

func (g *generator) method(function *types.Func, f *file) *method {
	g.fail(g.reach(function))
	signature := function.Signature()
	m := &method{Name: function.Name(), Returns: signature.Results().Len() > 0}
	m.Listed, m.File = g.Name+"."+m.Name, g.source.Fset.Position(function.Pos()).Filename
	m.NamedBy = g.namedBy(m.Name)

	// A parameter hides nothing in the signature, so it need avoid only what the body uses.
	scope := proxygen.NewScope(slices.Concat(g.typeParams, []string{f.Receiver, "float64", "nil"})...)
	params := nameAll(scope, signature.Params(), "arg")
	for i, name := range params {
		if param := signature.Params().At(i); isNumeric(param.Type()) {
			m.Values = append(m.Values, name)
			if hasName(param) {
				name = param.Name()
			}
			m.Arguments = append(m.Arguments, name)
		}
	}
	if m.Call = strings.Join(params, ", "); signature.Variadic() {
		m.Call += "..."
	}

	results := nameAll(scope, signature.Results(), "result")
	for i, name := range results {
		if isError(signature.Results().At(i).Type()) {
			m.Errors = append(m.Errors, name)
		}
	}
	if m.Errors == nil {
		results = nil
	}
	m.Results, m.Signature = strings.Join(results, ", "), g.signature(signature, params, results)
	return m
}

// namedBy keeps a pattern without a dot to the method's own name, so that
// "Read#" does not mean all of ReadWriter.
func (g *generator) namedBy(method string) func(selection.Pattern) bool {
	inInterface := g.iface.Name() + "." + method
	qualified := []string{g.Name + "." + method, inInterface, g.source.Name + "." + inInterface, g.source.PkgPath + "." + inInterface}
	return func(p selection.Pattern) bool {
		return p.MatchesRoutine(method) || strings.Contains(p.Text, ".") && slices.ContainsFunc(qualified, p.MatchesRoutine)
	}
}

// nameAll keeps the names that are given and free, and makes up the rest.
func nameAll(scope proxygen.Scope, tuple *types.Tuple, kind string) []string {
	names := make([]string, tuple.Len())
	for i := range names {
		if v := tuple.At(i); hasName(v) && !scope[v.Name()] {
			names[i] = scope.Take(v.Name())
		}
	}
	for i := range names {
		switch v := tuple.At(i); {
		case names[i] != "":
		case hasName(v):
			names[i] = scope.Take(v.Name())
		case isError(v.Type()):
			names[i] = scope.Take("err")
		default:
			names[i] = scope.Take(fmt.Sprint(kind, i+1))
		}
	}
	return names
}

// hasName is false as well for names such as #rv1, which export data makes up.
func hasName(v *types.Var) bool { return v.Name() != "_" && token.IsIdentifier(v.Name()) }

// isNumeric includes named numbers such as time.Duration, and type parameters that admit only numbers.
func isNumeric(t types.Type) bool {
	return types.ConvertibleTo(t, types.Typ[types.Float64]) && t.Underlying() != types.Typ[types.Uintptr]
}

// isError includes the pointers and interfaces that implement error.
func isError(t types.Type) bool {
	return types.AssignableTo(types.Typ[types.UntypedNil], t) &&
		types.Implements(t, types.Universe.Lookup("error").Type().Underlying().(*types.Interface))
}
