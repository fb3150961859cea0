package cxxproxy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/stint/stint/internal/base/lazyregexp"
)

// A signature is a method's type, both as the header spells it and as the linker
// knows it. The first reads better; the second tells an override from an
// overload, and means the same in any scope.
type signature struct {
	result     string // as spelled
	params     []param
	qualifiers string // such as " const &"
	exceptions string // such as " noexcept"
}

type param struct {
	name, spelled string
	linked        demangle.AST
}

func parseSignature(n *node) (signature, error) {
	var s signature
	var spelled []string
	for _, child := range n.Inner {
		if child.Kind == "ParmVarDecl" {
			s.params, spelled = append(s.params, param{name: child.Name, spelled: child.Type.QualType}), append(spelled, child.Type.QualType)
		}
	}
	if n.Variadic {
		spelled = append(spelled, "...")
	}
	// A method may be declared through a typedef of its whole type.
	if !s.split(n.Type.QualType, spelled) && !s.split(n.Type.DesugaredQualType, spelled) {
		return s, fmt.Errorf("its type %s is not understood", n.Type.QualType)
	}
	linked, err := linkedParams(n.MangledName)
	if err != nil || len(linked) < len(s.params) {
		return s, fmt.Errorf("its symbol %q is not understood", n.MangledName)
	}
	for i := range s.params {
		s.params[i].linked = linked[i]
		if strings.HasSuffix(s.params[i].spelled, "__va_list_tag *") { // what it decays to has no name in a program
			s.params[i].spelled = "va_list"
		}
	}
	return s, nil
}

var qualifiers = lazyregexp.New(`^( const)?( volatile)?( __restrict)?( &&?)?`)

// split takes a function's type apart around its parameters. They may stand
// within the result, as in "int (*(double) const)(char)".
func (s *signature) split(text string, params []string) bool {
	list := "(" + strings.Join(params, ", ") + ")"
	start := -1
	for i, angles := 0, 0; i < len(text) && start < 0; i++ {
		switch {
		case text[i] == '<':
			angles++
		case text[i] == '>' && !strings.HasSuffix(text[:i], "-"):
			angles--
		case strings.HasPrefix(text[i:], "decltype("):
			i += len("decltype") + groupLength(text[i+len("decltype"):]) - 1
		case angles == 0 && strings.HasPrefix(text[i:], list):
			start = i
		}
	}
	if start < 0 {
		return false
	}
	before, rest := text[:start], text[start+len(list):]
	take := func(keyword string) string {
		if !strings.HasPrefix(rest, keyword) {
			return ""
		}
		taken := rest[:len(keyword)+groupLength(rest[len(keyword):])]
		rest = rest[len(taken):]
		return taken
	}
	for take(" __attribute__") != "" { // an override need not repeat them
		continue
	}
	s.qualifiers = take(qualifiers.FindString(rest))
	if s.exceptions = take(" noexcept") + take(" throw"); s.exceptions == " throw()" {
		s.exceptions = " noexcept" // C++20 has only this
	}
	if _, trailing, found := strings.Cut(rest, " -> "); found && before == "auto " {
		before, rest = trailing, ""
	}
	s.result = strings.TrimSpace(before + rest)
	return true
}

// groupLength returns the length of the parentheses with which a text begins, or 0.
func groupLength(text string) int {
	depth := 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case depth == 0:
			return 0
		case c == ')':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

func linkedParams(symbol string) ([]demangle.AST, error) {
	ast, err := demangle.ToAST("_" + strings.TrimLeft(symbol, "_")) // macOS adds an underscore
	for err == nil {
		switch part := ast.(type) {
		case *demangle.Typed:
			ast = part.Type
		case *demangle.MethodWithQualifiers:
			ast = part.Method
		case *demangle.FunctionType:
			return part.Args, nil
		default:
			err = errors.New("not a function")
		}
	}
	return nil, err
}

// key is the same for a method and those that override it.
func (s signature) key() string {
	var key strings.Builder
	for _, p := range s.params {
		key.WriteString(p.exact() + ",")
	}
	return key.String() + s.qualifiers
}

func (s signature) spelledParams() string {
	var types []string
	for _, p := range s.params {
		types = append(types, p.spelled)
	}
	return "(" + strings.Join(types, ", ") + ")" + s.qualifiers
}

// timerType has TAU's form: "double (double, double, int)".
func (s signature) timerType() string { return s.result + " " + s.spelledParams() }

var libraryDetail = lazyregexp.New(`\b__(cxx11|1)::|\[abi:\w+\]|\(anonymous namespace\)::`)

// exact spells the type without typedefs, and with every namespace.
func (p param) exact() string {
	return libraryDetail.ReplaceAllString(demangle.ASTToString(p.linked), "")
}

var numbers = strings.Split("short,unsigned short,int,unsigned int,long,unsigned long,long long,unsigned long long,"+
	"signed char,unsigned char,__int128,unsigned __int128,float,double,long double", ",")

// isNumeric leaves out a reference through which the method may return a number, as that may not be set yet.
func (p param) isNumeric() bool {
	return slices.Contains(numbers, strings.TrimSuffix(p.exact(), " const&"))
}

// passed returns the expression that hands the parameter on.
func (p param) passed() string {
	switch p.linked.(type) {
	case *demangle.BuiltinType, *demangle.PointerType, *demangle.ReferenceType:
		return p.name
	}
	return "std::move(" + p.name + ")"
}

// wrapsName matches types such as "int (*)(char)" and "int (&) [3]", which a name cannot follow.
var wrapsName = lazyregexp.New(`\) ?[(\[]`)

// declare puts a name after a type.
func declare(typ, name string) string {
	switch {
	case wrapsName.MatchString(typ):
		return "::stint::proxy::Type<" + typ + "> " + name
	case strings.HasSuffix(typ, "*") || strings.HasSuffix(typ, "&"):
		return typ + name
	}
	return typ + " " + name
}
