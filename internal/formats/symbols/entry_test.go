package symbols

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
)

func TestMainIsFoundWithoutSymbols(t *testing.T) {
	mpitest.Need(t, "cc")
	dir := t.TempDir()
	source, program := filepath.Join(dir, "a.c"), filepath.Join(dir, "a")
	if err := os.WriteFile(source, []byte("int other(int n) { return n + 1; } int main(int n, char **v) { return other(n) * 3; }"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, compiler := range []string{"cc", "aarch64-linux-gnu-gcc"} {
		if _, err := exec.LookPath(compiler); err != nil {
			continue
		}
		for _, linking := range []string{"-pie", "-no-pie", "-static", "-static-pie", "-Wl,--no-relax"} {
			if output, err := exec.Command(compiler, "-fPIE", linking, "-o", program, source).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			file, err := elf.Open(program)
			if err != nil {
				t.Fatal(err)
			}
			symbols, _ := file.Symbols()
			want := symbols[slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "main" })]
			if got := findMain(file); got.Value != want.Value || got.Size != want.Size {
				t.Errorf("%s %s: main has %d bytes at %#x, not %d at %#x", compiler, linking, want.Size, want.Value, got.Size, got.Value)
			}
			file.Close()
		}
	}
}
