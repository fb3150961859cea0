package goproxy

import (
	"testing"

	"github.com/stint/stint/internal/component/proxygen"
	"github.com/stint/stint/internal/component/proxygen/proxytest"
	"github.com/stint/stint/internal/measure/selection"
)

func generate(t *testing.T, r proxygen.Request) *proxygen.Proxy {
	t.Helper()
	proxy, err := Generate(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	proxytest.Write(t, proxy.Path, string(proxy.Source))
	return proxy
}

func excluding(patterns ...string) (rules selection.Rules) {
	for _, text := range patterns {
		rules.Routines.Exclude = append(rules.Routines.Exclude, selection.Pattern{Text: text})
	}
	return rules
}

// TestProxiesWork runs the tests in testdata/app against fresh proxies.
func TestProxiesWork(t *testing.T) {
	t.Chdir(proxytest.Module(t, "testdata/app"))
	proxytest.Write(t, "solverproxy.go", proxygen.Marker+"\npackage app\nfunc NewSolverProxy() { out of date")
	for _, r := range []proxygen.Request{
		{Interface: "Solver"},
		{Interface: "example.com/app.Solver", Name: "Mind", MasterMind: true, Select: excluding("Skip#", "Solver#")},
		{Interface: "iterator"},
		{Interface: "error", Name: "TimedError"},
		{Interface: "./lib.Table", MasterMind: true},
		{Interface: "./lib.Ints", Output: "new-folder/deep/ints.go"},
		{Interface: "./lib.Slices", Output: "new-folder/deep/slices.go"},
		{Interface: "./lib.Sealed", Output: "lib/sealed.go"},
	} {
		generate(t, r)
	}
	awkward := proxygen.Request{Interface: "example.com/app/lib.Awkward", MasterMind: true}
	if first, second := generate(t, awkward), generate(t, awkward); string(first.Source) != string(second.Source) {
		t.Errorf("a second run wrote\n%s\nafter\n%s", second.Source, first.Source)
	}
	proxytest.Run(t, ".", "go", "vet", "./...")
	proxytest.Run(t, ".", "go", "test", "-vet=off", ".")
}

func TestBadInput(t *testing.T) {
	dir := proxytest.Module(t, "testdata/app")
	t.Chdir(dir)
	proxytest.Write(t, "typo/a.go", "package typo\ntype A interface{ M(Missing) }\ntype B interface {\n\tGone\n\tM()\n}\n")
	proxytest.Write(t, "syntax/a.go", "package syntax\ntype A interface{ M(; N() }\n")
	proxytest.Write(t, "user/a.go", "package user\nimport \"example.com/app/lib\"\ntype A interface{ M(lib.Token) }\n")
	for _, c := range []struct {
		proxygen.Request
		want string
	}{
		{proxygen.Request{Interface: "io.Reeder"}, `package io has no interface Reeder; did you mean "Reader"?`},
		{proxygen.Request{Interface: "net/http"}, `does not have the form import/path.Interface`},
		{proxygen.Request{Interface: "./lib.Pair[int]"}, `name ./lib.Pair without type arguments`},
		{proxygen.Request{Interface: "example.com/app/none.A"}, `cannot load the package example.com/app/none: `},
		{proxygen.Request{Interface: "./lib.Fault"}, `lib/lib.go:21: Fault is not an interface`},
		{proxygen.Request{Interface: "./lib.Helper"}, `Helper is not a type`},
		{proxygen.Request{Interface: "./lib.Number"}, `Number is a constraint`},
		{proxygen.Request{Interface: "./lib.private"}, `cannot proxy private: private is not exported`},
		{proxygen.Request{Interface: "./lib.Sealed"}, `lib/lib.go:56: cannot proxy the method seal: seal is not exported, so the proxy would have to be in package example.com/app/lib`},
		{proxygen.Request{Interface: "./lib.Leaky"}, "method Field: x is not exported…method Hidden: hidden is not exported…" +
			"method Internal: Key is in example.com/app/lib/internal/secret, which example.com/app may not import"},
		{proxygen.Request{Interface: "./typo.A"}, `typo/a.go:2: cannot proxy the method M: it does not compile: typo/a.go:2:21: undefined: Missing`},
		{proxygen.Request{Interface: "./typo.B"}, `typo/a.go:3: B embeds a type that does not compile: typo/a.go:4:2: undefined: Gone`},
		{proxygen.Request{Interface: "./syntax.A"}, `syntax/a.go:2:`},
		{proxygen.Request{Interface: "./user.A", Output: "lib/a.go"}, `would close a cycle`},
		{proxygen.Request{Interface: "Solver", Name: "iterator"}, `app.go:12: iterator is declared here already`},
		{proxygen.Request{Interface: "Solver", Name: "a b"}, `is not an identifier`},
		{proxygen.Request{Interface: "Solver", Output: "app.go"}, `app.go holds code that was not generated`},
		{proxygen.Request{Interface: "Solver", Output: "proxy.cc"}, `give -h for a C++ class`},
	} {
		t.Run(c.Interface, func(t *testing.T) {
			_, err := Generate(t.Context(), c.Request)
			proxytest.CheckError(t, err, c.want)
		})
	}
}
