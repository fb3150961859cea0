package libstint_test

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
)

// runPart builds a program that checks one file of the runtime by itself, and runs it.
func runPart(t *testing.T, files string) {
	t.Helper()
	mpitest.Need(t, "cc")
	path := filepath.Join(t.TempDir(), "app")
	flags := strings.Fields(warnings + " " + memoryChecks + " -D_GNU_SOURCE -I. -Iinclude " + files + " -o")
	if output, err := exec.CommandContext(t.Context(), "cc", append(flags, path)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	program(path).run(t, "").warned(t)
}

func TestCountersInGroups(t *testing.T) {
	if runtime.NumCPU() < 2 {
		t.Skip("there is one CPU")
	}
	runPart(t, "testdata/counter_groups.c sources/counters/groups.c")
}

func TestDelaysMoveALoopAndDoNotSlowIt(t *testing.T) {
	runPart(t, "testdata/phase.c sources/cpu/phase.c")
}
