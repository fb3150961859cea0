package launch_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stint/stint/internal/testenv/mpitest"
)

// Each script of testdata/unchanged drives programs that the system came with. Its second
// line names them. It runs in an empty folder, and prints nothing that differs from run to run.
func TestRealProgramsBehaveAsWithoutStint(t *testing.T) {
	scripts, _ := filepath.Glob("testdata/unchanged/*.sh")
	if len(scripts) == 0 {
		t.Fatal("no scripts")
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(filepath.Base(script), ".sh"), func(t *testing.T) {
			plain := newSite(t)
			text, err := os.ReadFile(script)
			plain.must(err)
			mpitest.Need(t, strings.Fields(strings.TrimPrefix(strings.Split(string(text), "\n")[1], "# Needs:"))...)
			script, err = filepath.Abs(script)
			plain.must(err)
			measured, out := *plain, filepath.Join(t.TempDir(), "out")
			measured.dir = t.TempDir()

			want, got := plain.run("bash", script), measured.run("stint", "run", "-q", "-o", out, "--", "bash", script)
			if !strings.HasSuffix(want.stdout, "done\n") {
				t.Fatalf("the script fails by itself:\n%s%s", want.stdout, want.stderr)
			}
			got.expect(want.status).prints(want.stdout)
			if ownLines.ReplaceAllString(got.stderr, "") != want.stderr {
				t.Errorf("standard error is\n%s\nwant\n%s", got.stderr, want.stderr)
			}
			if p := measured.open(out).complete(); p.Metadata["Samples"] == "" {
				t.Error("nothing was sampled")
			}
		})
	}
}

// ownLines are those that stint may add: at first use, and for the database's user, who cannot write to root's ledgers.
var ownLines = regexp.MustCompile(`(?m)^stint: (building|warning: the command used) .*\n`)
