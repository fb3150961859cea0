package goproxy

import (
	"fmt"
	"go/types"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/stint/stint/internal/component/proxygen"
	"github.com/stint/stint/internal/component/proxygen/proxytest"
)

// TestStandardLibrary loads the library once, and compiles all proxies as one package.
func TestStandardLibrary(t *testing.T) {
	dir := proxytest.Module(t, t.TempDir())
	std, err := packages.Load(&packages.Config{Context: t.Context(), Mode: packages.NeedName | packages.NeedTypes}, "std")
	if err != nil {
		t.Fatal(err)
	}
	target := &packages.Package{Name: "app", PkgPath: "example.com/app", Types: types.NewPackage("example.com/app", "app")}
	written := 0
	for _, source := range std {
		if !mayImport(target.PkgPath, source.PkgPath) {
			continue
		}
		for _, name := range source.Types.Scope().Names() {
			object, isType := source.Types.Scope().Lookup(name).(*types.TypeName)
			if !isType || !object.Exported() || !types.IsInterface(object.Type()) {
				continue
			}
			request := proxygen.Request{Name: fmt.Sprintf("%s%d", name, written), Port: "Port", MasterMind: written%2 == 0}
			proxy, err := generateFor(request, target, source, name)
			if implementable(object) != (err == nil) {
				t.Errorf("%s.%s: got the error %v", source.PkgPath, name, err)
			} else if err == nil {
				proxytest.Write(t, filepath.Join(dir, request.Name+".go"), string(proxy.Source))
				written++
			}
		}
	}
	if t.Logf("%d proxies", written); written < 150 {
		t.Errorf("only %d interfaces were found", written)
	}
	proxytest.Run(t, dir, "go", "build", "-gcflags=-N -l", ".")
}

func implementable(object *types.TypeName) bool {
	iface := object.Type().Underlying().(*types.Interface)
	return iface.IsMethodSet() && !slices.ContainsFunc(slices.Collect(iface.Methods()), func(m *types.Func) bool { return !m.Exported() })
}
