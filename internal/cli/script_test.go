package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	if IsHelper() {
		Main()
	}
	testscript.Main(m, map[string]func(){
		"stint": Main,
	})
}

// ring is a small run of TAU's, with round numbers: two ranks of 10 s.
var ring = filepath.Join("..", "..", "examples", "profiles", "ring")

// TestScripts runs each script in a folder that holds copies of some profiles.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:   filepath.Join("testdata", "script"),
		Setup: copyProfiles,
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// copyProfiles adds to ring a sampled run of the first release's, as its folder and as its trial file.
func copyProfiles(env *testscript.Env) error {
	summed, err := os.ReadFile(filepath.Join("..", "formats", "native", "testdata", "version2", "run.stint"))
	return errors.Join(err,
		os.CopyFS(filepath.Join(env.WorkDir, "ring"), os.DirFS(ring)),
		os.CopyFS(filepath.Join(env.WorkDir, "sampled"), os.DirFS(filepath.Join("..", "db", "store", "testdata", "version1", "run"))),
		os.WriteFile(filepath.Join(env.WorkDir, "summed.stint"), summed, 0o666))
}

// exits is the script command "exits STATUS PROGRAM ARGS...".
func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits STATUS PROGRAM ARGS...")
	}
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); !errors.As(err, &exit) || strconv.Itoa(exit.ExitCode()) != args[0] {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}
