package goproxy

import (
	"errors"
	"fmt"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/stint/stint/internal/component/proxygen"
)

// A speller writes types as the output's package must, and gathers the imports
// that they need. Unlike [types.TypeString], it notices a name that is out of
// that package's reach, and looks for another.
type speller struct {
	home    string            // the import path of the output's package
	aliases *types.Scope      // whose aliases may stand in for hidden types
	scope   proxygen.Scope    // of the file
	imports map[string]string // the name of each package in the file, by its path
	err     error             // why a type could not be spelled; the caller knows the place
}

var errInvalid = errors.New("invalid type")

func (s *speller) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// use imports a package, and returns its name in the file.
func (s *speller) use(path, name string) string {
	if s.imports[path] == "" {
		s.imports[path] = s.scope.Take(name)
	}
	return s.imports[path]
}

// importLines puts the standard library first, as goimports does.
func (s *speller) importLines() string {
	var standard, others []string
	for imported, name := range s.imports {
		line := fmt.Sprintf("%q\n", imported)
		if name != path.Base(imported) {
			line = name + " " + line
		}
		if first, _, _ := strings.Cut(imported, "/"); strings.Contains(first, ".") {
			others = append(others, line)
		} else {
			standard = append(standard, line)
		}
	}
	return strings.Join(standard, "") + "\n" + strings.Join(others, "") // gofmt sorts each group
}

func (s *speller) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Basic:
		if t.Kind() == types.UnsafePointer {
			return s.use("unsafe", "unsafe") + ".Pointer"
		}
		if t.Kind() == types.Invalid {
			s.fail(errInvalid)
		}
	case *types.Alias:
		if s.reach(t.Obj()) != nil {
			return s.spell(t.Rhs())
		}
		return s.name(t.Obj(), t.TypeArgs())
	case *types.Named:
		return s.named(t)
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.spell(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.spell(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Chan:
		return s.channel(t)
	case *types.Signature:
		return "func" + s.signature(t, nil, nil)
	case *types.Struct:
		return s.structure(t)
	case *types.Interface:
		return s.literalInterface(t)
	case *types.Union:
		return s.union(t)
	}
	return t.String() // a basic type or a type parameter
}

func (s *speller) named(t *types.Named) string {
	hidden := s.reach(t.Obj())
	if hidden == nil {
		return s.name(t.Obj(), t.TypeArgs())
	}
	for _, name := range s.aliases.Names() {
		alias, isType := s.aliases.Lookup(name).(*types.TypeName)
		if isType && s.reach(alias) == nil && types.Identical(alias.Type(), t) {
			return s.name(alias, nil)
		}
	}
	s.fail(hidden)
	return t.String()
}

func (s *speller) name(object *types.TypeName, args *types.TypeList) string {
	name := object.Name()
	if object.Type().Underlying() == types.Typ[types.Invalid] && object.IsAlias() {
		s.fail(errInvalid)
	}
	if pkg := object.Pkg(); pkg != nil && pkg.Path() != s.home {
		name = s.use(pkg.Path(), pkg.Name()) + "." + name
	}
	if args.Len() == 0 {
		return name
	}
	var spelled []string
	for arg := range args.Types() {
		spelled = append(spelled, s.spell(arg))
	}
	return name + "[" + strings.Join(spelled, ", ") + "]"
}

// reach says why the output's package cannot name a type, a field or a method.
func (s *speller) reach(object types.Object) error {
	pkg := object.Pkg()
	_, isType := object.(*types.TypeName)
	switch {
	case pkg == nil || pkg.Path() == s.home:
		return nil
	case !object.Exported():
		return fmt.Errorf("%s is not exported, so the proxy would have to be in package %s", object.Name(), pkg.Path())
	case isType && (pkg.Name() == "main" || !mayImport(s.home, pkg.Path())):
		return fmt.Errorf("%s is in %s, which %s may not import", object.Name(), pkg.Path(), s.home)
	}
	return nil
}

// mayImport applies the go command's rule for internal and vendor folders.
func mayImport(importer, imported string) bool {
	elements := strings.Split(imported, "/")
	for i, element := range slices.Backward(elements) {
		if element == "internal" || element == "vendor" && i == 0 {
			return strings.HasPrefix(importer+"/", strings.Join(elements[:i], "/")+"/")
		}
	}
	return true
}

func (s *speller) channel(t *types.Chan) string {
	element := s.spell(t.Elem())
	if strings.HasPrefix(element, "<-") { // the arrow would bind to the outer chan
		element = "(" + element + ")"
	}
	return map[types.ChanDir]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + element
}

// signature spells what follows "func", with these names unless they are nil.
func (s *speller) signature(t *types.Signature, params, results []string) string {
	list := func(tuple *types.Tuple, names []string, variadic bool) string {
		items := make([]string, tuple.Len())
		for i := range items {
			items[i] = s.spell(tuple.At(i).Type())
			if variadic && i == len(items)-1 {
				items[i] = "..." + strings.TrimPrefix(items[i], "[]")
			}
			if names != nil {
				items[i] = names[i] + " " + items[i]
			}
		}
		return "(" + strings.Join(items, ", ") + ")"
	}
	return list(t.Params(), params, t.Variadic()) + list(t.Results(), results, false) // gofmt drops needless parentheses
}

func (s *speller) structure(t *types.Struct) string {
	fields := make([]string, t.NumFields())
	for i := range fields {
		field := t.Field(i)
		s.fail(s.reach(field))
		if fields[i] = s.spell(field.Type()); !field.Embedded() {
			fields[i] = field.Name() + " " + fields[i]
		}
		if t.Tag(i) != "" {
			fields[i] += fmt.Sprintf(" %#q", t.Tag(i))
		}
	}
	return "struct{" + strings.Join(fields, "; ") + "}"
}

func (s *speller) literalInterface(t *types.Interface) string {
	var elements []string
	for embedded := range t.EmbeddedTypes() {
		elements = append(elements, s.spell(embedded))
	}
	for method := range t.ExplicitMethods() {
		s.fail(s.reach(method))
		elements = append(elements, method.Name()+s.signature(method.Signature(), nil, nil))
	}
	if len(elements) == 0 {
		return "any"
	}
	return "interface{" + strings.Join(elements, "; ") + "}"
}

func (s *speller) union(t *types.Union) string {
	terms := make([]string, t.Len())
	for i := range terms {
		if terms[i] = s.spell(t.Term(i).Type()); t.Term(i).Tilde() {
			terms[i] = "~" + terms[i]
		}
	}
	return strings.Join(terms, " | ")
}
