package formattest

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv"
)

// Output runs a real tool in a folder, and returns what it prints. Without the tool the test is skipped, or in CI fails.
func Output(tb testing.TB, dir string, command ...string) string {
	tb.Helper()
	_, err := exec.LookPath(command[0])
	testenv.Require(tb, err)
	var complaints strings.Builder
	cmd := exec.CommandContext(tb.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	text, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%q: %v\n%s", command, err, &complaints)
	}
	return string(text)
}
