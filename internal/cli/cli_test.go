package cli

import (
	"io"
	"strings"
	"syscall"
	"testing"
)

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	for _, cmd := range commands() {
		var help strings.Builder
		status := Run(t.Context(), []string{"help", cmd.Name()}, nil, &help, io.Discard)
		if !cmd.Hidden && (status != 0 || !strings.Contains(help.String(), "Examples:")) {
			t.Errorf("%s: exit %d with\n%s", cmd.Name(), status, help.String())
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestAClosedPipeIsQuietButAFullDiskIsNot(t *testing.T) {
	for _, line := range []string{"report", "report --threads each", "info", "info --json", "export --to csv", "export --to json", "export --to folded"} {
		args := append(strings.Fields(line), ring)
		var stderr strings.Builder
		if status := Run(t.Context(), args, nil, failingWriter{syscall.EPIPE}, &stderr); status != 0 || stderr.Len() > 0 {
			t.Errorf("%s into a closed pipe: exit %d, %q", line, status, stderr.String())
		}
		if status := Run(t.Context(), args, nil, failingWriter{syscall.ENOSPC}, &stderr); status != exitFailure || !strings.Contains(stderr.String(), syscall.ENOSPC.Error()) {
			t.Errorf("%s onto a full disk: exit %d, %q", line, status, stderr.String())
		}
	}
}
