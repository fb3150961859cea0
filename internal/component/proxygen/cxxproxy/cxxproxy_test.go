package cxxproxy

import (
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/component/proxygen"
	"github.com/stint/stint/internal/component/proxygen/proxytest"
	"github.com/stint/stint/internal/measure/selection"
	"github.com/stint/stint/internal/measure/toolchain"
	"github.com/stint/stint/internal/profile/costs"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

func TestMain(m *testing.M) {
	mpitest.ShareCache()
	m.Run()
}

const solve = "solve app::Server::Store::Real (app::Server::Store::Real, const std::size_t &, bool, int &)"

func TestWrapperWorks(t *testing.T) {
	mpitest.Need(t, "clang++", "g++")
	t.Chdir(proxytest.Copy(t, "testdata"))
	r := Request{Header: "store.h", ClangFlags: []string{"-Iinclude", "-DEXTRA"}}
	r.Interface, r.Output, r.MasterMind = "app::Server::Store", "out/proxy.h", true
	r.Select.Routines.Exclude = []selection.Pattern{{Text: "int app::Server::Store::extra()"}, {Text: "#Store"}, {Text: "choose"}}
	proxy, err := Generate(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	proxytest.Write(t, proxy.Path, string(proxy.Source))
	checkWarnings(t, proxy, "store.h:47: app::Server::Store::data is data", "store.h:45: app::Server::Store::helper is not virtual",
		"store.h:46: app::Server::Store::sealed is final", "store.h:50: app::Server::Store::hook is not public")

	core, err := toolchain.BuildCore(t.Context(), io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	compile := strings.Fields("g++ -std=c++11 -Wall -Wextra -Werror -o app main.cc")
	proxytest.Run(t, ".", slices.Concat(compile, r.ClangFlags, core.CompileFlags(), core.LinkFlags())...)
	run, wantEvents := tolerances()
	proxytest.Run(t, ".", append([]string{"./app"}, run...)...)
	profile, err := format.Open("profile.0.0.0")
	if err != nil {
		t.Fatal(err)
	}
	checkCalls(t, profile, float64(len(run)))

	var events []string
	for id := range trial.ID(profile.Len(trial.User)) {
		if name := profile.RowName(trial.User, id); strings.HasPrefix(name, "Cost of solve") {
			events = append(events, name)
		}
	}
	if slices.Sort(events); !slices.Equal(events, wantEvents) {
		t.Errorf("got the events\n%s\nwant\n%s", strings.Join(events, "\n"), strings.Join(wantEvents, "\n"))
	}
}

// tolerances returns arguments that fill every kind of bin, and the events that Go would make of them.
func tolerances() (arguments, events []string) {
	names := map[string]bool{costs.EventName(solve, "rows", costs.Bin{Low: 12, High: 12}): true}
	add := func(value float64, bin costs.Bin) {
		arguments, names[costs.EventName(solve, "tolerance", bin)] = append(arguments, fmt.Sprint(value)), true
	}
	for i := range costs.ExactBins {
		value := math.Pow(-7, float64(i-10))
		add(value, costs.Bin{Low: value, High: value})
	}
	for _, value := range []float64{0, math.NaN(), math.Inf(1), math.Inf(-1), 1e-300, -1e-300, 0x1p-40, 0x1p63, 0x1p64, 0.3, -5, 1000, 1023, 1024} {
		add(value, costs.RangeOf(value))
	}
	return arguments, slices.Sorted(maps.Keys(names))
}

func checkCalls(t *testing.T, profile *trial.Trial, solves float64) {
	t.Helper()
	calls, _ := profile.Values(trial.Flat, trial.Calls, nil)
	children, _ := profile.Values(trial.Flat, trial.Subroutines, nil)
	for name, want := range map[string]float64{
		solve: solves, "fail void ()": 1, "size int (int)": 1, "size int (const char *)": 1, "usual int ()": 1, "extra int ()": 0,
		"which std::string () const &": 1, "which std::string () &&": 1, "operator bool bool () const": 1, "fromMacro int ()": 1,
		"take long (long &&)": 1, "serve std::vector<Request> (const std::vector<Request> &)": 1,
	} {
		var got, inside float64
		if region, found := profile.FindRegion(name); found {
			got, _ = calls.At(profile.Threads()[0], region)
			inside, _ = children.At(profile.Threads()[0], region)
		}
		if got != want || inside != 0 {
			t.Errorf("%s has %v calls and %v child calls, want %v and 0", name, got, inside, want)
		}
	}
}

func checkWarnings(t *testing.T, proxy *proxygen.Proxy, want ...string) {
	t.Helper()
	if !slices.EqualFunc(proxy.Warnings, want, strings.HasPrefix) {
		t.Errorf("got the warnings\n%s\nwant\n%s", strings.Join(proxy.Warnings, "\n"), strings.Join(want, "\n"))
	}
}

func generateFrom(t *testing.T, class, header string) (*proxygen.Proxy, error) {
	t.Helper()
	mpitest.Need(t, "clang++")
	r := Request{Header: filepath.Join(t.TempDir(), "a.h")}
	r.Interface = class
	proxytest.Write(t, r.Header, header)
	return Generate(t.Context(), r)
}

func TestTypedefOfATemplatePort(t *testing.T) {
	t.Parallel()
	proxy, err := generateFrom(t, "::Reals", `#include <cca.h>
		namespace n { template <class T> struct Sink : virtual classic::gov::cca::Port { virtual void put(T) = 0; }; }
		typedef n::Sink<double> Reals;`)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"void put(double arg1) override", `link_("RealsPort", "Reals", `, "*create_RealsProxy()"} {
		if !strings.Contains(string(proxy.Source), want) {
			t.Errorf("%s is not in\n%s", want, proxy.Source)
		}
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ class, header, want string }{
		{"n::Shpe", "namespace n { struct Shape {}; }", "a.h: cannot use the class n::Shpe: no type named 'Shpe' in namespace 'n'; did you mean 'Shape'?"},
		{"A", "namespace n { struct A {}; }", "a.h: cannot use the class A: …n::A"},
		{"Z", "namespace n { struct A {}; }", "a.h: cannot use the class Z: …write -c NAMESPACE::Z"},
		{"A", "struct A;", "cannot use the class A: …incomplete type"},
		{"A", "template <class> struct A {};", "cannot use the class A: …requires template arguments"},
		{"A", "struct B {}; typedef B *A;", "A is B *, not a class"},
		{"A", "enum A {};", "not a class"},
		{"A", "\nstruct A { virtual void f(); };", "a.h:2: A is not an interface"},
		{"A", "\nstruct A { virtual Missing f() = 0; };", "a.h does not compile…a.h:2: unknown type name 'Missing'"},
		{"n::A", "namespace n { struct A { virtual void f() = 0; };", "a.h does not compile…at its end: expected '}'"},
		{"A", "#include <missing.h>", "pass the flags that it needs with -I…a.h:1: 'missing.h' file not found"},
		{"A", "class A {\nvirtual void f() = 0;\npublic: virtual void g(int, ...) = 0; };",
			"a.h:2: cannot proxy the method A::f: it is not public…a.h:3: cannot proxy the method A::g: C++ cannot pass on"},
		{"A", "struct Pinned { Pinned(Pinned &&) = delete; };\nstruct A { virtual void f(Pinned) = 0; };", "a.h:2: cannot proxy the method A::f: call to deleted constructor"},
		{"A", "struct A { A(int); virtual void f() = 0; };", "a.h:1: cannot derive AProxy from A: …default constructor"},
		{"A; int b", "", "does not have the form of a class's name"},
	} {
		t.Run(c.class, func(t *testing.T) {
			_, err := generateFrom(t, c.class, c.header)
			proxytest.CheckError(t, err, c.want)
		})
	}
	_, err := Generate(t.Context(), Request{Request: proxygen.Request{Interface: "A"}, Header: "none.h"})
	proxytest.CheckError(t, err, "cannot find the header none.h; name its folder with -I")
}

func FuzzSplit(f *testing.F) {
	f.Add("int (*(double) const noexcept(a > (b)))(char)", "double")
	f.Add("auto () && -> decltype(f())", "")
	f.Fuzz(func(t *testing.T, text, params string) {
		var s signature
		if s.split(text, []string{params}) && len(s.result)+len(s.qualifiers) > len(text) {
			t.Errorf("%q gives %+v", text, s)
		}
	})
}
