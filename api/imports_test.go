package api_test

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Data flows one way, as ARCHITECTURE.md draws it.
func TestImportRules(t *testing.T) {
	rules := []struct{ importer, forbidden, why string }{
		{`trial|libstint`, `.*`, "everything else stands on it"},
		{``, `format|cubepl|analysis|cca|internal/(launch|toolchain|report)`, "package stint lands in other people's programs"},
		{`internal/formats.*|internal/record/ledger`, `format|cubepl|analysis|internal/(report|launch|store|web)`, "readers know nothing of reports"},
		{`analysis|cubepl|internal/(report.*|web)`, `format|internal/(ledger|launch)`, "reports are given a trial"},
		{`analysis|cubepl`, `internal/formats.*`, "analyses know nothing of formats"},
		{`format|cubepl|analysis|cca|internal/.*`, `internal/cli`, "commands call the rest, never the reverse"},
	}
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports, Dir: ".."}, "./...")
	if err != nil || len(all) == 0 {
		t.Fatalf("the packages do not load: %v", err)
	}
	matches := func(pattern, path string) bool {
		rest, ours := strings.CutPrefix(path, module)
		return ours && regexp.MustCompile("^("+pattern+")$").MatchString(strings.TrimPrefix(rest, "/"))
	}
	for _, p := range all {
		for imported := range p.Imports {
			for _, rule := range rules {
				if matches(rule.importer, p.PkgPath) && matches(rule.forbidden, imported) {
					t.Errorf("%s imports %s, but %s", p.PkgPath, imported, rule.why)
				}
			}
		}
	}
}
