package perf

import (
	"os"
	"path/filepath"
	"testing"
)

func TestKernelOfAnotherBoot(t *testing.T) {
	cache := t.TempDir()
	t.Setenv("PERF_BUILDID_DIR", cache)
	const symbols = "1000 T _text\n1100 t read\n1200 D table\n1300 T _etext\n9000 t lookup\t[xfs]\n"
	if err := os.MkdirAll(filepath.Join(cache, ".build-id/ab/cd"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(cache, ".build-id/ab/cd/kallsyms"), []byte(symbols), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		buildID                string
		text, mapping, address uint64
		want                   string
	}{
		{"abcd", 0x1000, 0x1000, 0x1110, "read"},
		{"abcd", 0x1000, 0x9000, 0x9010, "lookup"},
		{"abcd", 0x1000, 0xa000, 0xa010, ""},
		{"abcd", 0x3000, 0x3000, 0x3110, "read"},
		{"abcd", 0x3000, 0x9000, 0x9010, ""},
		{"abce", 0x1000, 0x1000, 0x1110, ""},
	} {
		if got := newBinaries(nil).findKernel(c.buildID, "", "_text", c.text).name(&mapping{start: c.mapping}, c.address); got != c.want {
			t.Errorf("%+v: the name is %q", c, got)
		}
	}
}
