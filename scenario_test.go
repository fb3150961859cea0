package stint_test

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stint/stint"
	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// A process has one profile and warns once, so each test measures in a process of its own.

const scenarioVariable = "STINT_TEST_SCENARIO"

// testThread is where a scenario records, since a test is not the main goroutine.
var testThread = trial.ThreadID{Thread: 1}

type outcome struct {
	dir      string
	warnings []string
}

// measure runs the calling test again in a child, which goes no further than the scenario and Close.
func measure(t *testing.T, scenario func(), env ...string) outcome {
	t.Helper()
	if os.Getenv(scenarioVariable) != "" {
		scenario()
		_ = stint.Close() // it prints its failure
		if t.Failed() {
			t.FailNow()
		}
		t.SkipNow()
	}
	t.Parallel()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Dir = t.TempDir()
	child.Env = append(append(os.Environ(), scenarioVariable+"=1", "PROFILEDIR=", "GORACE=atexit_sleep_ms=0"), env...)
	var stdout, stderr bytes.Buffer
	child.Stdout, child.Stderr = &stdout, &stderr
	if err := child.Run(); err != nil {
		t.Fatalf("%v\n%s%s", err, &stdout, &stderr)
	}
	return outcome{child.Dir, strings.FieldsFunc(stderr.String(), func(r rune) bool { return r == '\n' })}
}

// warned checks that the program printed one warning for each of these texts, and no other.
func (o outcome) warned(t *testing.T, texts ...string) outcome {
	t.Helper()
	if len(o.warnings) != len(texts) {
		t.Fatalf("want %d warnings, got %q", len(texts), o.warnings)
	}
	for i, text := range texts {
		if !strings.Contains(o.warnings[i], text) {
			t.Errorf("warning %q lacks %q", o.warnings[i], text)
		}
	}
	return o
}

func (o outcome) profile(t *testing.T) *trial.Trial {
	t.Helper()
	return open(t, o.dir)
}

func open(t *testing.T, path string) *trial.Trial {
	t.Helper()
	profile, err := format.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

// calls is the fact that all threads together took a path so often.
func calls(count float64, path ...string) formattest.Fact {
	row := strings.Join(append([]string{".TAU application"}, path...), trial.Separator)
	return formattest.Fact{View: trial.Tree, Row: row, Kind: trial.Calls, Value: count}
}

func within(name string, work func()) {
	defer stint.Start(name).Stop()
	work()
}

func tick(name string) { stint.Start(name).Stop() }
