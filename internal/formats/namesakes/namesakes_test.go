package namesakes

import (
	"testing"

	"github.com/stint/stint/trial"
)

func TestNamesGetOnlyWhatTellsThemApart(t *testing.T) {
	want := map[Function]string{
		{"alone", "/bin/app", "src/a.c", 1}:     "alone",
		{"init", "/bin/app", "src/a.c", 2}:      "init (a.c)",
		{"init", "/bin/app", "src/io/b.c", 3}:   "init (io/b.c)",
		{"init", "/bin/app", `src\net\b.c`, 4}:  `init (net\b.c)`,
		{"copy", "/lib/libc.so", "", 0}:         "copy [libc.so]",
		{"copy", "/lib/ld.so", "", 0}:           "copy [ld.so]",
		{"<lambda>", "", "pkg/__init__.py", 5}:  "<lambda> (pkg/__init__.py:5)",
		{"<lambda>", "", "pkg/__init__.py", 60}: "<lambda> (pkg/__init__.py:60)",
	}
	var table Table
	for f := range want {
		table.ID(f)
	}
	tr := trial.New()
	table.AddRegions(tr)
	for f, name := range want {
		if got := tr.Region(table.ID(f)).Name; got != name {
			t.Errorf("%+v is named %q, want %q", f, got, name)
		}
	}
}
