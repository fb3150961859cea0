package symtab

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
)

func TestAnAddressGetsTheNameThatUsersKnow(t *testing.T) {
	for _, flags := range []string{"-no-pie", "-no-pie -rdynamic -s"} {
		program := mpitest.Compile(t, "cc", "testdata/aliases.c", strings.Fields(flags)...)
		printed, _ := exec.Command(program).Output() // what is missing cannot be scanned
		var address uint64
		if _, err := fmt.Sscan(string(printed), &address); err != nil {
			t.Fatal(err)
		}
		table, err := Open(program)
		if err != nil {
			t.Fatal(err)
		}
		at := table.Before(address)
		if name := table.Functions[at].Name; name != "solve" || table.Before(address+1) != at || table.Before(address-1) != at-1 || table.Before(0) != -1 {
			t.Errorf("%s: the address of solve is in %s, function %d of %v", flags, name, at, table.Functions)
		}
	}
}

func TestAPipeIsNotOpened(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "app")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(pipe); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("got %v", err)
	}
}

// The expected names are c++filt's.
func TestDemangle(t *testing.T) {
	for name, want := range map[string]string{"_ZN4Grid6smoothEid": "Grid::smooth(int, double)", "solve_": "solve_", "_Zbroken": "_Zbroken"} {
		if got := Demangle(name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}
