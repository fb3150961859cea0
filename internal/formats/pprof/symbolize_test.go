//go:build linux

package pprof_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/pprof"
)

// selfProfiler prints a CPU profile of one stack, with its own addresses and map.
const selfProfiler = `
#include <stdio.h>
void leaf(void) {}
int main(void) {
  size_t words[] = {0, 3, 0, 10000, 0, 7, 2, (size_t)leaf + 1, (size_t)main + 4, 0, 1, 0};
  fwrite(words, sizeof words, 1, stdout);
  FILE *maps = fopen("/proc/self/maps", "r");
  for (int c; (c = getc(maps)) != EOF;) putchar(c);
}`

func TestAddressesAreNamedFromTheExecutable(t *testing.T) {
	for _, linking := range []string{"-pie", "-no-pie"} {
		program := filepath.Join(t.TempDir(), "heat")
		cc := exec.Command("cc", "-fPIE", linking, "-xc", "-o", program, "-")
		cc.Stdin, cc.Stderr = strings.NewReader(selfProfiler), os.Stderr
		if err := cc.Run(); err != nil {
			t.Fatal(err)
		}
		content, err := exec.Command(program).Output()
		if err != nil {
			t.Fatal(err)
		}
		const facts = `tree | 0 | main => leaf | | exclusive | 0.07`
		file := formattest.Text("cpu.prof", string(content))
		formattest.CheckTable(t, formattest.Read(t, pprof.Reader, file), facts)
		if err := os.Rename(program, program+".moved"); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(program+".prof", content, 0o666); err != nil {
			t.Fatal(err)
		}
		named, err := format.Open(program+".moved", program+".prof")
		if err != nil {
			t.Fatal(err)
		}
		formattest.CheckTable(t, named, facts)
	}
}
