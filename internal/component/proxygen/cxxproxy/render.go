package cxxproxy

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stint/stint/internal/base/lazyregexp"
	"github.com/stint/stint/internal/component/proxygen"
)

// A file is a proxy as it is to be written.
type file struct {
	Request
	iface   *class
	isPort  bool
	methods []*method

	link, describe string // the proxy's own members

	text   strings.Builder
	owners []*method // of each line, or nil
}

// line adds one, and notes the method that it belongs to.
func (f *file) line(owner *method, format string, args ...any) {
	fmt.Fprintf(&f.text, format+"\n", args...)
	f.owners = append(f.owners, owner)
}

func (f *file) print(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		f.line(nil, "%s", line)
	}
}

func (f *file) fullName() string {
	return strings.Join(slices.Concat(f.iface.namespaces, []string{f.Name}), "::")
}

// render puts the proxy into its interface's namespace, where the header's
// spelling of a type mostly means the same.
func (f *file) render(include string) string {
	f.text.Reset()
	f.owners = nil
	guard := "STINT_PROXY_FOR_" + strings.ReplaceAll(f.fullName(), "::", "_")
	f.print("%s\n#ifndef %s\n#define %[2]s\n\n#include \"%s\"\n\n#include <stint_proxy.h>\n", proxygen.Marker, guard, include)
	for _, namespace := range f.iface.namespaces {
		f.print("namespace %s {", namespace)
	}
	if len(f.iface.namespaces) > 0 {
		f.print("")
	}
	f.renderClass()
	for _, namespace := range slices.Backward(f.iface.namespaces) {
		f.print("} // namespace %s", namespace)
	}
	if len(f.iface.namespaces) > 0 {
		f.print("")
	}
	if f.isPort {
		f.renderFactories()
	}
	f.print("#endif")
	return f.text.String()
}

func (f *file) renderClass() {
	base := "::" + f.iface.name
	link := fmt.Sprintf("DirectLink<%s, %s>", base, f.Name)
	if f.isPort {
		link = "PortLink<" + base + ">"
		f.print(`// A component that times each call and passes it on.
// It provides %q, and uses %q and "MeasurementPort".
class %s : public %s, public virtual ::classic::gov::cca::Component {
public:
    %[3]s() : %[5]s(%[6]s, %[7]s, %[8]s) {}

    void setServices(::classic::gov::cca::Services *services) override { %[5]s.setServices(services, this); }`,
			f.Port+"Provide", f.Port+"Use", f.Name, base, f.link, strconv.Quote(f.Port), strconv.Quote(f.TypeName), f.describe)
	} else {
		f.print(`// Times each call and passes it on to next, which must outlive it.
class %s : public %s {
public:
    explicit %[1]s(%[2]s &next) : %[3]s(next, %[4]s) {}`, f.Name, base, f.link, f.describe)
	}
	var timed []*method
	for _, m := range f.methods {
		f.print("")
		f.renderMethod(m, len(timed))
		if m.Timed {
			timed = append(timed, m)
		}
	}
	f.print("\nprivate:\n    static ::std::vector<::stint::proxy::Method> %s() {\n        return {", f.describe)
	for _, m := range timed {
		var arguments []string
		for _, name := range m.Arguments {
			arguments = append(arguments, strconv.Quote(name))
		}
		f.print("            {%s, %s, %s, {%s}},", strconv.Quote(m.decl.Name), strconv.Quote(m.timerType()), strconv.Quote(f.Name), strings.Join(arguments, ", "))
	}
	f.print("        };\n    }\n\n    ::stint::proxy::%s %s;\n};\n", link, f.link)
}

func (f *file) renderMethod(m *method, meter int) {
	locals := proxygen.NewScope()
	var passed []string
	for _, p := range m.params {
		locals.Take(p.name)
		passed = append(passed, p.passed())
	}
	call := fmt.Sprintf(".%s(%s)", m.decl.Name, strings.Join(passed, ", "))
	f.line(m, "    %s override {", f.head(m, call))
	link := f.link
	if strings.Contains(m.qualifiers, "volatile") {
		link = fmt.Sprintf("const_cast<const %s *>(this)->%s", f.Name, link)
	}
	if m.Arguments != nil {
		f.line(m, "        const ::stint::proxy::Cost<%d> %s(%s.meter(%d), %s);", len(m.Arguments), locals.Take("cost"), link, meter, strings.Join(m.Arguments, ", "))
	} else if m.Timed {
		f.line(m, "        const ::stint::proxy::Timing %s(%s.meter(%d));", locals.Take("timing"), link, meter)
	}
	next := link + ".next()"
	if receiver := f.receiverType(m); receiver != "::"+f.iface.name+" &" {
		next = fmt.Sprintf("static_cast<%s>(%s)", receiver, next)
	}
	f.line(m, "        return %s%s;", next, call)
	f.line(m, "    }")
}

// head declares a method whose body makes this call.
func (f *file) head(m *method, call string) string {
	var declared []string
	for _, p := range m.params {
		declared = append(declared, declare(m.spell(p), p.name))
	}
	receiver, exceptions := f.receiverType(m), m.exceptions
	sampleCall := fmt.Sprintf("std::declval<%s>()%s", receiver, call) // for the compiler to work out what it is like
	// In a template's instance, clang prints no noexcept(...) that it has not yet had to work out.
	if m.exact && (strings.HasPrefix(exceptions, " noexcept(") || exceptions == "" && strings.Contains(m.class.name, "<")) {
		exceptions = " noexcept(noexcept(" + sampleCall + "))"
	}
	head := fmt.Sprintf("%s(%s)%s%s", m.decl.Name, strings.Join(declared, ", "), m.qualifiers, exceptions)
	switch {
	case m.decl.Kind == "CXXConversionDecl":
		return head
	case m.exact && !isUniversal(m.result):
		return fmt.Sprintf("auto %s -> decltype(%s)", head, sampleCall)
	}
	return declare(m.result, head)
}

// receiverType is the reference through which a call reaches this overload and no other.
func (f *file) receiverType(m *method) string {
	owner := f.iface
	if m.hidden {
		owner = m.class
	}
	cv, reference := strings.TrimRight(m.qualifiers, " &"), "&"
	if strings.HasSuffix(m.qualifiers, "&&") {
		reference = "&&"
	}
	return strings.TrimSpace(fmt.Sprintf("%s ::%s %s", cv, owner.name, reference))
}

// renderFactories writes the three names that classic .cca files use. They are
// weak, since two proxies of one port have the last in common.
func (f *file) renderFactories() {
	for _, name := range slices.Compact([]string{"create_" + f.Name, "create" + f.Name, "create" + f.iface.Name + "Proxy"}) {
		f.print(`extern "C" __attribute__((weak, visibility("default"))) ::classic::gov::cca::Component *%s() {
    return new ::%s;
}
`, name, f.fullName())
	}
}

func (m *method) spell(p param) string {
	if m.exact && !isUniversal(p.spelled) {
		return p.exact()
	}
	return p.spelled
}

var universalWords = lazyregexp.New(`\b(std(::\w+)+|const|volatile|void|bool|char|short|int|long|signed|unsigned|float|double|size_t|va_list|u?int\d+_t|\d+)\b`)

// isUniversal reports whether a type is spelled the same in any scope.
func isUniversal(typ string) bool {
	return strings.Trim(universalWords.ReplaceAllString(typ, ""), " *&<>,()[]") == ""
}
