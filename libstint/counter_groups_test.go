package libstint_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
)

func TestCountersInGroups(t *testing.T) {
	mpitest.Need(t, "cc")
	if runtime.NumCPU() < 2 {
		t.Skip("there is one CPU")
	}
	path := filepath.Join(t.TempDir(), "app")
	flags := strings.Fields(warnings + " " + memoryChecks + " -D_GNU_SOURCE -I. -Iinclude testdata/counter_groups.c sources/counters/groups.c -o")
	if output, err := exec.CommandContext(t.Context(), "cc", append(flags, path)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	program(path).run(t, "").warned(t)
}
