package cli

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
)

// runBoth returns standard output and standard error as a terminal would mix them.
func runBoth(t *testing.T, args ...string) string {
	var output strings.Builder
	Run(t.Context(), args, strings.NewReader(""), &output, &output)
	return output.String()
}

func TestCubePLReference(t *testing.T) {
	page, err := os.ReadFile("../../docs/cubepl.md")
	folder := t.TempDir()
	if err != nil || os.CopyFS(filepath.Join(folder, "ring"), os.DirFS(ring)) != nil {
		t.Fatal("cannot set up: ", err)
	}
	t.Chdir(folder)
	for _, file := range regexp.MustCompile("(?s)```cubepl\n// (\\S+)(.*?)```").FindAllSubmatch(page, -1) {
		if err := os.WriteFile(string(file[1]), file[2], 0o600); err != nil {
			t.Fatal(err)
		}
	}
	examples := regexp.MustCompile("(?m)^\\$ stint (.*)\n((?:[^$`].*\n)*)").FindAllStringSubmatch(string(page), -1)
	if len(examples) < 10 {
		t.Errorf("only %d examples were found", len(examples))
	}
	for _, example := range examples {
		args := regexp.MustCompile(`'[^']*'|\S+`).FindAllString(example[1], -1)
		for i := range args {
			args[i] = strings.Trim(args[i], "'")
		}
		if got := runBoth(t, args...); got != example[2] {
			t.Errorf("stint %s prints\n%s\nbut the page shows\n%s", example[1], got, example[2])
		}
	}
}

// The examples of Cube's manual are the indented paragraphs of its text.
func TestCubeManualExamples(t *testing.T) {
	manual, err := os.ReadFile(formattest.Corpus(t, "..", "sources", "cubepl-examples.txt"))
	if err != nil {
		t.Fatal(err)
	}
	var examples []string
	for paragraph := range strings.SplitSeq(string(manual), "\n\n") {
		if regexp.MustCompile(`^ +([{a-z]|\d\d)`).MatchString(paragraph) {
			examples = append(examples, paragraph)
		}
	}
	// The run took 400.532 s, of which 0.634 s in MPI, and its root was visited twice.
	profile := formattest.Corpus(t, "cube", "btmz-summary-derived", "data")
	wanted := []struct {
		flag  string
		value float64
	}{
		{"--derive", -171.6}, {"--derive", math.Sin(23 + math.Log(12))}, {"--derive", 24}, {"--derive", math.Sin(1)}, {"--derive", 123},
		{"--derive", 400.532390339}, {"--derive", 123 * 400.532390339}, {"--derive-exclusive", 0.634349735062}, {"--derive", 400.532390339 / 2},
	}
	if len(examples) != len(wanted)+2 {
		t.Fatalf("found %d examples", len(examples))
	}
	check := func(want float64, args ...string) {
		output := runBoth(t, append([]string{"eval", "metric::x()", profile}, args...)...)
		if got, err := strconv.ParseFloat(strings.TrimSpace(output), 64); err != nil || math.Abs(got-want) > 1e-6*math.Abs(want) || got == 0 {
			t.Errorf("%s gives %s, want %v", args, output, want)
		}
	}
	for i, want := range wanted {
		check(want.value, want.flag, "x="+examples[i])
	}
	barriers, _ := strconv.ParseFloat(strings.TrimSpace(runBoth(t, "eval", "metric::mpi_sync_collective()", profile)), 64)
	check(barriers, "--derive-init", examples[9], "--derive-exclusive", "x="+examples[10])
}
