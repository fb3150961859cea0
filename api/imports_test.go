package api_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// stages are those of ARCHITECTURE.md, in order. A package may reach its own stage and those before it.
var stages = []string{
	`internal/base|libstint`,
	`internal/profile|trial|cubepl`,
	`internal/record`,
	`internal/formats|format|stint`,
	`internal/analyze|analysis`,
	`internal/measure`,
	`internal/component|cca`,
	`internal/db`,
	`internal/ui`,
	`internal/cli|cmd|packaging|examples|api`,
	`internal/testenv|internal/formats/formattest|internal/component/proxygen/proxytest`,
}

// apart names what a package must not reach, although its stage allows it.
var apart = []struct{ from, to, why string }{
	{`stint`, `format|cubepl|.*\..*`, "it lands in other people's programs, so it has no dependency but golang.org/x/sys"},
	{`analysis|internal/analyze`, `internal/record|format|internal/formats/.*`, "an analysis is given a trial"},
	{`internal/ui`, `internal/(record|measure|formats/run)|format`, "what is shown is a trial"},
	{`internal/db`, `internal/(measure|component)`, "a store is given a trial"},
	{`internal/ui/web`, `internal/ui/report`, "what text and page share belongs in an earlier stage"},
	{`internal/ui/report`, `internal/ui/web`, "what text and page share belongs in an earlier stage"},
}

func within(folders, path string) bool {
	return regexp.MustCompile("^(" + folders + ")(/|$)").MatchString(path)
}

// shortPath leaves out the module, and is "" for what any package may use.
func shortPath(p *packages.Package) string {
	switch {
	case p.PkgPath == module:
		return "stint"
	case p.Module == nil, p.Module.Path == "golang.org/x/sys":
		return ""
	}
	return strings.TrimPrefix(p.PkgPath, module+"/")
}

func stageOf(path string) int {
	for stage, folders := range slices.Backward(stages) {
		if within(folders, path) {
			return stage
		}
	}
	return -1
}

// reach returns a shortest chain of imports to each package that p imports, directly or not.
func reach(p *packages.Package) map[string]string {
	chains := map[string]string{shortPath(p): shortPath(p)}
	for queue := []*packages.Package{p}; len(queue) > 0; queue = queue[1:] {
		for _, imported := range queue[0].Imports {
			if path := shortPath(imported); path != "" && chains[path] == "" {
				chains[path], queue = chains[shortPath(queue[0])]+" → "+path, append(queue, imported)
			}
		}
	}
	return chains
}

func TestImportsRunOneWay(t *testing.T) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedModule, Dir: ".."}, "./...")
	if err != nil || len(all) == 0 {
		t.Fatalf("the packages do not load: %v", err)
	}
	stage := map[string]int{}
	for _, p := range all {
		if stage[shortPath(p)] = stageOf(shortPath(p)); stage[shortPath(p)] < 0 {
			t.Errorf("%s belongs to no stage", p.PkgPath)
		}
	}
	for _, p := range all {
		from, chains := shortPath(p), reach(p)
		for to, chain := range chains {
			if stage[to] > stage[from] {
				t.Errorf("%s leads to a later stage", chain)
			}
		}
		for _, rule := range apart {
			if !within(rule.from, from) {
				continue
			}
			for to, chain := range chains {
				if within(rule.to, to) {
					t.Errorf("%s, but %s", chain, rule.why)
				}
			}
		}
	}
}
