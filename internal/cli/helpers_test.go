package cli

import (
	"os"
	"strings"
	"testing"
)

func TestHelpersTakeTheirArgumentsAsTheyAre(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("--help", []byte("BEGIN_EXCLUDE_LIST\nsolve#\nEND_EXCLUDE_LIST\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		call, stdout, stderr string
		status               int
	}{
		{call: "stint-answer-1 selection --help", stdout: "\x00rsolve#\x00\x00end\x00"},
		{call: "stint-answer-1 weather --help", stderr: "stint: libstint has no question \"weather\"\n", status: 1},
		{call: "stint-build-wrappers . mpi -h", stderr: "lstat -h: no such file or directory", status: 1},
		{call: "stint-build-wrappers . pvm -h", stderr: `libstint has no source "pvm" with wrappers`, status: 1},
	} {
		var stdout, stderr strings.Builder
		status := Run(t.Context(), strings.Fields(test.call), nil, &stdout, &stderr)
		if status != test.status || stdout.String() != test.stdout || stderr.String() != test.stderr {
			t.Errorf("%s: status %d, output %q, error %q", test.call, status, &stdout, &stderr)
		}
	}
}
