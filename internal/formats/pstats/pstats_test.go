package pstats_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/pstats"
	"github.com/stint/stint/trial"
)

type function struct {
	File, Name                  string
	Line                        int
	Calls, Exclusive, Inclusive float64
	Callers                     []function
}

func (f function) nameIn(t *testing.T, tr *trial.Trial) string {
	for id := range trial.ID(tr.Len(trial.Flat)) {
		if r := tr.Region(id); r.File == f.File && r.Line == f.Line && (r.Name == f.Name || strings.HasPrefix(r.Name, f.Name+" (")) {
			return r.Name
		}
	}
	t.Fatalf("there is no region for %+v", f)
	return ""
}

func TestAgreesWithPstats(t *testing.T) {
	for _, module := range []string{"cProfile", "profile"} {
		path := filepath.Join(t.TempDir(), "out.prof")
		var theirs []function
		if err := json.Unmarshal([]byte(formattest.Output(t, ".", "python3", "testdata/record.py", module, path)), &theirs); err != nil {
			t.Fatal(err)
		}
		ours := formattest.Read(t, pstats.Reader, formats.NewFile(path))
		formattest.CheckTable(t, ours, "flat | 0 | fib (record.py) | | calls | 177")
		for _, f := range theirs {
			name := f.nameIn(t, ours)
			formattest.Check(t, ours,
				formattest.Fact{Row: name, Kind: trial.Calls, Value: f.Calls},
				formattest.Fact{Row: name, Kind: trial.Exclusive, Value: f.Exclusive},
				formattest.Fact{Row: name, Kind: trial.Inclusive, Value: f.Inclusive})
			for _, caller := range f.Callers {
				formattest.Check(t, ours, formattest.Fact{View: trial.Tree, Row: caller.nameIn(t, ours) + " => " + name, Kind: trial.Calls, Value: caller.Calls})
			}
		}
	}
}

// python2 has the function f of a.py, which calls itself. Its strings are interned, and its count of calls is a long.
const python2 = "{(\x03\x00\x00\x00t\x04\x00\x00\x00a.pyi\x07\x00\x00\x00t\x01\x00\x00\x00f" +
	"(\x05\x00\x00\x00i\x01\x00\x00\x00l\x02\x00\x00\x00\x01\x00\x02\x00f\x030.5g\x00\x00\x00\x00\x00\x00\x00\x40" +
	"{(\x03\x00\x00\x00R\x00\x00\x00\x00i\x07\x00\x00\x00R\x01\x00\x00\x00" +
	"(\x04\x00\x00\x00I\x00\x00\x01\x00\x00\x00\x00\x00i\x01\x00\x00\x00f\x040.25f\x031.500"

func TestPython2(t *testing.T) {
	file := formattest.Text("a.prof", python2)
	formattest.CheckTable(t, formattest.Read(t, pstats.Reader, file, file), `
		flat | 1 | f (a.py)             | | calls     | 65537
		flat | 1 | f (a.py)             | | exclusive | 0.5
		flat |   | f (a.py)             | | inclusive | 4
		tree | 0 | f (a.py) => f (a.py) | | calls     | 65536
		tree | 0 | f (a.py) => f (a.py) | | inclusive | 1.5`)
}

func TestDamage(t *testing.T) {
	for size := range len(python2) {
		formattest.CheckComplaint(t, pstats.Reader, "the file is cut short", formattest.Text("a.prof", python2[:size]))
	}
	for content, want := range map[string]string{
		"{0": "no functions",
		strings.Replace(python2, "R\x01", "R\x09", 1): "no earlier object 9",
		strings.Replace(python2, "f\x030.5", "N", 1):  "not a function with its counts",
		strings.Repeat("{", 100):                      "nested deeper",
	} {
		formattest.CheckComplaint(t, pstats.Reader, want, formattest.Text("a.prof", content))
	}
}

func Fuzz(f *testing.F) {
	formattest.Fuzz(f, pstats.Reader, "a.prof", python2, "\xfb\xa9\x03\xfa\x01~\xe9\x00\x00\x00\x00\xda\x01f)\x05r\x03\x00\x00\x00r\x03\x00\x00\x00f\x011f\x012{r\x01\x00\x00\x00i\x01\x00\x00\x0000")
}
