package callgrind_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/callgrind"
	"github.com/stint/stint/internal/formats/folded"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

var annotatedRow = regexp.MustCompile(`^ *([\d,]+)(?: +\( *[\d.]+%\))? +[^ :]+:(.+?)(?: \[.*\])?$`)

// annotate returns one event's cost for each name, by the tool's own report.
func annotate(t *testing.T, command ...string) map[string]float64 {
	costs := map[string]float64{}
	for line := range strings.SplitSeq(formattest.Output(t, t.TempDir(), slices.Insert(command, 1, "--auto=no")...), "\n") {
		if match := annotatedRow.FindStringSubmatch(line); match != nil {
			cost, _ := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
			costs[match[2]] += cost
		}
	}
	return costs
}

// byBareName adds up the functions that we keep apart by their places.
func byBareName(t *testing.T, tr *trial.Trial, kind trial.Kind, event string) map[string]float64 {
	column, err := tr.Values(trial.Flat, kind, tr.Metric(event))
	if err != nil {
		t.Fatal(err)
	}
	costs, total := map[string]float64{}, column.Total()
	for i, id := range total.IDs {
		name, _, _ := strings.Cut(tr.Region(id).Name, " [")
		name, _, _ = strings.Cut(name, " (")
		costs[name] += total.Values[i]
	}
	return costs
}

func record(t *testing.T, options ...string) (tr *trial.Trial, paths []string) {
	dir := t.TempDir()
	formattest.Output(t, dir, slices.Concat([]string{"valgrind"}, options)...)
	paths, _ = filepath.Glob(filepath.Join(dir, "*grind.out.*"))
	var files []*formats.File
	for _, path := range paths {
		if file := formats.NewFile(path); file.Size() > 0 {
			files = append(files, file)
		}
	}
	if runs := callgrind.Reader.Runs(files); len(runs) != 1 {
		t.Fatalf("the files %q are %d runs", paths, len(runs))
	}
	if tr = formattest.Read(t, callgrind.Reader, files...); len(tr.Warnings) > 0 {
		t.Errorf("the warnings are %q", tr.Warnings)
	}
	return tr, paths
}

func checkExclusive(t *testing.T, tr *trial.Trial, event string, theirs map[string]float64) {
	merged := map[string]float64{}
	for name, cost := range theirs {
		merged[strings.TrimSuffix(name, "'2")] += cost
	}
	ours := byBareName(t, tr, trial.Exclusive, event)
	for name, want := range merged {
		if ours[name] != want {
			t.Errorf("%s has %v of %s, and %v in the tool's report", name, ours[name], event, want)
		}
	}
	if len(merged) < 20 {
		t.Errorf("the tool's report has only %v", merged)
	}
}

func TestAgreesWithCallgrindAnnotate(t *testing.T) {
	tr, paths := record(t, "--tool=callgrind", "--cache-sim=yes", "--dump-instr=yes", "--collect-jumps=yes", "ls", "-l", "/")
	for _, event := range []string{"Ir", "D1mw"} {
		checkExclusive(t, tr, event, annotate(t, "callgrind_annotate", "--threshold=100", "--show="+event, paths[0]))
	}
}

func TestAgreesWithCgAnnotate(t *testing.T) {
	tr, paths := record(t, "--tool=cachegrind", "--cache-sim=no", "ls", "-l", "/")
	theirs := annotate(t, "cg_annotate", "--threshold=0", paths[0])
	if len(theirs) == 0 {
		t.Skip("from Valgrind 3.21 on, cg_annotate prints other tables")
	}
	checkExclusive(t, tr, "Ir", theirs)
}

func TestDumpsAndThreadsAddUpToOneFile(t *testing.T) {
	program := filepath.Join(t.TempDir(), "work")
	formattest.Output(t, ".", "cc", "-pthread", "-Wl,-z,now", "-o", program, "testdata/work.c")
	_, paths := record(t, "--tool=callgrind", program)
	inclusive := annotate(t, "callgrind_annotate", "--threshold=100", "--inclusive=yes", paths[0])
	for _, combined := range []string{"no", "yes"} {
		tr, _ := record(t, "--tool=callgrind", "--separate-threads=yes", "--dump-every-bb=20000", "--combine-dumps="+combined, program)
		for _, function := range []string{"spin", "ping", "pong", "worker"} {
			formattest.Check(t, tr, formattest.Fact{Row: function, Metric: "Ir", Value: inclusive[function]})
		}
		formattest.CheckTable(t, tr, `
			flat | 0.0.0 | ping | | calls | 4
			flat | 0.0.1 | ping | | calls | 2`)
	}
}

func TestCallgrindAnnotateReadsWhatIsWritten(t *testing.T) {
	source := formattest.Read(t, folded.Reader, formattest.Text("a.folded", "main 1\nmain;(7) odd 2\nmain;walk 10\nmain;walk;walk 20\nmain;walk;walk;leaf 40\nmain;leaf 100\n"))
	for range 2 { // first from whole paths, and then from pairs
		var written strings.Builder
		if _, err := callgrind.Writer.File(&written, source, source.Metrics()); err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), "out")
		if err := os.WriteFile(path, []byte(written.String()), 0o666); err != nil {
			t.Fatal(err)
		}
		theirs := annotate(t, "callgrind_annotate", "--threshold=100", "--inclusive=yes", path)
		source = read(t, written.String())
		for function, want := range map[string]float64{"main": 173, "walk": 70, "leaf": 140, "(7) odd": 2} {
			if theirs[function] != want {
				t.Errorf("callgrind_annotate gives %s %v, want %v", function, theirs[function], want)
			}
			formattest.Check(t, source, formattest.Fact{Row: function, Metric: "samples", Value: want})
		}
		formattest.CheckTable(t, source, `
			flat | 0 | walk | samples | exclusive | 30
			flat | 0 | walk |         | calls     | absent`)
	}
}
