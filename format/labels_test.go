package format_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/testenv/mpitest"
)

var labelForms = map[string]string{
	"srun":                 "%2d: ",
	"MPICH":                "[%d] ",
	"Open MPI 4":           "[1,%d]<stdout>:",
	"Open MPI 4 with time": "Mon Jan  5 07:44:47 2026[1,%d]<stdout>:",
	"Open MPI 5":           "[1,%d]<stdout>: ",
	"Open MPI 5 with time": "[Mon Jan  5 07:44:47 2026][prterun-n1-77@1,%d]<stdout>: ",
}

// labelled gives text to rank 1, among the lines of other ranks and of the job's script.
func labelled(form string, text []byte, random *rand.Rand) []byte {
	out := []byte("starting on 12 nodes\n")
	for line := range bytes.Lines(text) {
		if random.IntN(4) == 0 {
			out = fmt.Appendf(out, form+"step %d of 100\n", []int{0, 2, 11}[random.IntN(3)], random.IntN(100))
		}
		out = append(fmt.Appendf(out, form, 1), line...)
	}
	return out
}

func TestCorpusLabelled(t *testing.T) {
	eachCase(t, func(t *testing.T, c corpusCase) {
		files := c.files(t)
		content := readFile(t, filepath.Join(c.folder, files[0]))
		if len(files) > 1 || isGzip(content) || bytes.IndexByte(content, 0) >= 0 || len(content) > 64<<10 {
			return
		}
		for launcher, form := range labelForms {
			random := rand.New(rand.NewPCG(1, 0))
			t.Log(launcher)
			c.check(t, format.Options{Stdin: bytes.NewReader(labelled(form, bytes.TrimPrefix(content, []byte("\ufeff")), random))}, "-")
		}
	})
}

// A decimal comma changes no value: the file is read as it was, or the comma is named.
func TestCorpusWithDecimalCommas(t *testing.T) {
	number := regexp.MustCompile(`([\s=>"]-?\d+)\.(\d+(?:[eE][+-]?\d+)?(?:[\s%<",=]|m?s\b))`)
	eachCase(t, func(t *testing.T, c corpusCase) {
		changed := false
		c = c.changed(t, func(name string, content []byte) (string, []byte) {
			if len(content) > 200<<10 || bytes.IndexByte(content, 0) >= 0 {
				return name, content
			}
			var out []byte
			for line := range bytes.Lines(content) {
				if !bytes.Contains(bytes.ToLower(line[:min(len(line), 100)]), []byte("version")) && number.Match(line) {
					line, changed = number.ReplaceAll(number.ReplaceAll(line, []byte("$1,$2")), []byte("$1,$2")), true
				}
				out = append(out, line...)
			}
			return name, out
		})
		if !changed {
			return
		}
		tr, err := format.Open(c.paths()...)
		if err == nil {
			err = loadAll(tr)
		}
		if err != nil && !strings.Contains(err.Error(), "decimal comma") {
			t.Errorf("the cause is not named: %v", err)
		}
		if err == nil && !strings.Contains(strings.Join(tr.Warnings, " "), "decimal comma") {
			for _, fault := range c.faults(tr) {
				t.Error(fault)
			}
		}
	})
}

// The launchers break long output at any byte, and put a label there too.
func TestOutputOfRealLaunchers(t *testing.T) {
	var stacks strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&stacks, "main;solve;level %d;smooth %d\n", i%50, i)
	}
	plain := filepath.Join(t.TempDir(), "stacks")
	writeFile(t, plain, stacks.String())
	want, err := format.Open(plain)
	must(t, err)
	for _, launch := range [][]string{
		{"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--tag-output"},
		{"mpirun.mpich", "-prepend-rank"},
	} {
		t.Run(launch[0], func(t *testing.T) {
			mpitest.Need(t, launch[0])
			output, err := exec.Command(launch[0], slices.Concat(launch[1:], []string{"-n", "3", "sed", "-n", "p", plain})...).Output()
			must(t, err)
			got, err := format.Options{Stdin: bytes.NewReader(output)}.Open("-")
			must(t, err)
			if len(got.Threads()) != 3 || !slices.Equal(got.Events(), want.Events()) || len(got.Warnings) > 0 {
				t.Errorf("got %d threads, %d rows and the warnings %q", len(got.Threads()), len(got.Events()), got.Warnings)
			}
			for rank := range 3 {
				formattest.CheckTable(t, got, fmt.Sprintf("flat | %d | smooth | samples | exclusive | %d", rank, 2999*3000/2))
			}
		})
	}
}

func TestLabels(t *testing.T) {
	long := strings.Repeat("x", 1024-len("main;"))
	for _, test := range []struct{ output, facts, warning string }{
		{"5: main;a 1\n2: main;a 2\n", "flat | 2 | a | samples | exclusive | 2\nflat | 5 | a | samples | exclusive | 1", ""},
		{"0: main;" + long + "\n1: done\n0: ;a 3\n", "flat | 0 | main | samples | inclusive | 3", ""},
		{"[0] main;[0] a 3\n[0] main;b[1] 4\n", "flat | 0 | a | samples | exclusive | 3\nflat | 0 | b[1] | samples | exclusive | 4", ""},
		{"[1,0]<stdout>:main;[1,0]<stderr>:careful\n[1,0]<stdout>:a 3\n", "flat | 0 | a | samples | exclusive | 3", ""},
		{"[1,0]<stdout>:main;a 1\n[1,0]<st[1,0]<stdout>:main;a 2\n", "flat | 0 | a | samples | exclusive | 3", "standard input:2: mpirun cut a label"},
		{"main;a 1\n7: main;a 2\n", "flat | 0 | 7: main | samples | inclusive | 2", ""},
		{"1: hello\n" + strings.Repeat("0: main;a 1\n", 3) + "0: oops\n", "flat | 0 | a | samples | exclusive | 3", "standard input:5: not a stack"},
	} {
		for _, from := range []string{"", "folded"} {
			got, err := format.Options{From: from, Stdin: strings.NewReader(test.output)}.Open("-")
			must(t, err)
			formattest.CheckTable(t, got, test.facts)
			if warnings := strings.Join(got.Warnings, "\n"); !strings.Contains(warnings, test.warning) || test.warning == "" && warnings != "" {
				t.Errorf("%.40q: the warnings are %q", test.output, warnings)
			}
		}
	}
}
