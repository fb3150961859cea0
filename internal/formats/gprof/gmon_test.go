//go:build linux

package gprof_test

import (
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/gprof"
	"github.com/stint/stint/trial"
)

func output(tb testing.TB, dir string, command ...string) string {
	tb.Helper()
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	text, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%q: %v", command, err)
	}
	return string(text)
}

// record runs a program that is built for gprof. Its gmon.out lies beside it.
func record(tb testing.TB) (program, gmon string) {
	tb.Helper()
	dir := tb.TempDir()
	program = filepath.Join(dir, "cycle")
	output(tb, ".", "cc", "-O0", "-pg", "-o", program, "testdata/cycle.c")
	output(tb, dir, program)
	content, err := os.ReadFile(filepath.Join(dir, "gmon.out"))
	if err != nil {
		tb.Fatal(err)
	}
	return program, string(content)
}

func TestGmonAgreesWithGprof(t *testing.T) {
	program, _ := record(t)
	dir := filepath.Dir(program)
	ours := formattest.Read(t, gprof.Reader, formats.NewFile(filepath.Join(dir, "gmon.out")))
	formattest.CheckTable(t, ours, `
		flat | 0 | leaf         | | calls | 8
		flat | 0 | ping         | | calls | 7
		tree | 0 | pong => leaf | | calls | 6`)
	theirs := formattest.Read(t, gprof.Reader, formattest.Text("report", output(t, dir, "gprof", program)))
	for _, fact := range []formattest.Fact{
		{Row: "leaf", Kind: trial.Exclusive}, {Row: "main"}, {Row: "pong"},
		{View: trial.Tree, Row: "main => ping"}, {View: trial.Tree, Row: "main => leaf"},
	} {
		const rounding = 0.0111 // of self and of children
		if got, want := fact.Measure(t, ours), fact.Measure(t, theirs); !(math.Abs(got-want) <= rounding) {
			t.Errorf("%s: got %g s, and gprof prints %g s", fact.Row, got, want)
		}
	}
}

func TestDamagedGmon(t *testing.T) {
	program, gmon := record(t)
	const highPC, bins = 29, 37
	patched := func(offset int) string {
		content := []byte(gmon)
		binary.NativeEndian.PutUint32(content[offset:], math.MaxInt32)
		return string(content)
	}
	for _, c := range []struct{ content, want string }{
		{gmon[:len(gmon)-1], "the file is cut short"},
		{patched(bins), "offset 20: the file is cut short"},
		{patched(highPC), "not written by this build"},
		{gmon + "\x09", "no record has the tag 9"},
	} {
		formattest.CheckComplaint(t, gprof.Reader, c.want, formats.NewFile(program), formattest.Text("gmon.out", c.content))
	}
}

func FuzzGmon(f *testing.F) {
	program, gmon := record(f)
	formattest.Fuzz(f, gprof.Reader, filepath.Join(filepath.Dir(program), "gmon.out"), gmon)
}

func TestGmonBesideARebuiltProgram(t *testing.T) {
	program, _ := record(t)
	output(t, ".", "cc", "-O0", "-pg", "-falign-functions=512", "-o", program, "testdata/cycle.c")
	formattest.CheckComplaint(t, gprof.Reader, "written by another build than "+program, formats.NewFile(filepath.Join(filepath.Dir(program), "gmon.out")))
}
