package inherit

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestACommandGetsTheOriginalState(t *testing.T) {
	defer func(usual State) { Original = usual }(Original)
	Original.Ignored, Original.Blocked, Original.Files = bit(syscall.SIGPIPE), bit(syscall.SIGUSR1), 321
	// cp copies what the kernel says of cp itself.
	dir, forked := t.TempDir(), 0
	child, err := Command{Path: "/bin/cp", Args: []string{"cp", "/proc/self/status", "/proc/self/limits", dir}}.Start(func(pid int) { forked = pid })
	if err != nil {
		t.Fatal(err)
	}
	if state, err := child.Wait(); err != nil || !state.Success() || forked != state.Pid() {
		t.Fatalf("process %d ended with %v, %v", forked, state, err)
	}
	status, _ := os.ReadFile(dir + "/status") // then nothing is found in it
	limits, _ := os.ReadFile(dir + "/limits")
	got := strings.Join(strings.Fields(fmt.Sprintf("%s %s", status, limits)), " ")
	for _, want := range []string{"SigIgn: 0000000000001000", "SigBlk: 0000000000000200", "Max open files 321 "} {
		if !strings.Contains(got, want) {
			t.Errorf("the command lacks %q: %s", want, got)
		}
	}
	if !Original.Deaf(syscall.SIGPIPE) || !Original.Deaf(syscall.SIGUSR1) || Original.Deaf(syscall.SIGTERM) {
		t.Error("Deaf disagrees with the masks")
	}
}

func TestStartReturnsTheErrorOfExec(t *testing.T) {
	for path, want := range map[string]error{"/no/such/program": syscall.ENOENT, "/dev/null": syscall.EACCES} {
		if _, err := (Command{Path: path, Args: []string{path}}).Start(nil); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
}
