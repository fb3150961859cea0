package cli

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/run"
)

func TestTheJobsOfAScriptAreNotRepeats(t *testing.T) {
	first, err := run.ReadPart(filepath.Join("..", "db", "store", "testdata", "version1", "run", "node1-5020361e.stint"))
	if err != nil {
		t.Fatal(err)
	}
	second, folder := *first, t.TempDir()
	first.Jobs, second.Jobs, second.Job = 2, 2, 2
	if err := run.WriteParts(folder, []*run.Part{first, &second}, false); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]int{"diff": exitFailure, "check": exitNoVerdict} {
		var stderr strings.Builder
		if status := Run(t.Context(), []string{command, folder, folder}, nil, io.Discard, &stderr); status != want || !strings.Contains(stderr.String(), "holds 2 jobs") {
			t.Errorf("%s: exit %d, %q", command, status, stderr.String())
		}
	}
	if status := Run(t.Context(), append([]string{"diff"}, run.NodeFiles(folder)...), nil, io.Discard, io.Discard); status != 0 {
		t.Errorf("the two jobs by name: exit %d", status)
	}
}
