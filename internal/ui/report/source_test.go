package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/filter"
	"github.com/stint/stint/trial"
)

// located is two ranks of 10 s. Each computes for 4 s, reduces at two lines of solve, and waits at one of main.
func located(t *testing.T) (r run, folder string) {
	t.Helper()
	r, folder = newRun(), t.TempDir()
	const text = "void solve() {\n\tx = f(\"\x1b[2J\");\n\tMPI_Allreduce(a);\n\tMPI_Allreduce(b);\n}\n\n\n\n\n\n\n\nmain() { MPI_Barrier(); }\n"
	if err := os.WriteFile(filepath.Join(folder, "app.c"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	lines := &trial.Lines{}
	for rank := range 2 {
		for _, at := range []struct {
			path, function string
			line           int
			seconds        float64
		}{{"app/solve", "solve", 2, 4}, {"app/solve/MPI_Allreduce()", "solve", 3, 1}, {"app/solve/MPI_Allreduce()", "solve", 4, 3}, {"app/MPI_Barrier()", "main", 13, 2}} {
			r.spend(r.rank(rank), at.path, at.seconds, 1)
			lines.Seconds.Add(r.rank(rank), lines.Add(trial.Line{Path: r.path(at.path), Function: at.function, File: "/gone/app.c", Number: at.line}), at.seconds)
		}
	}
	r.SetLines(func() (*trial.Lines, error) { return lines, nil })
	return r, folder
}

func TestSourceHasItsTimeBesideIt(t *testing.T) {
	r, folder := located(t)
	got := render(t, r.Trial, Options{View: Source, SourceDirs: []string{folder}})
	checkLines(t, got, "/gone/app.c: 20.0 s, 100.0%", "The text is read from "+filepath.Join(folder, "app.c")+".", "1 void solve() {",
		"40.0% 8.00 s 2 x = f(\"\ufffd[2J\");", "30.0% 6.00 s 4 MPI_Allreduce(b);", "└ 6.00 s in MPI_Allreduce", "...", "20.0% 4.00 s 13 main() { MPI_Barrier(); }")
	got = render(t, r.Trial, Options{View: Source, SourceDirs: []string{folder}, Only: r.Threads()[1:], Filter: filter.Filter{Name: "Barrier"}})
	if checkLines(t, got, "20.0% 2.00 s 13 main() { MPI_Barrier(); }"); strings.Contains(got, "MPI_Allreduce") {
		t.Errorf("the filter passes\n%s", got)
	}
}

func TestMissingSourceStillHasItsTimes(t *testing.T) {
	r, _ := located(t)
	checkLines(t, render(t, r.Trial, Options{View: Source}), "There is no text, because the file was not found.", "40.0% 8.00 s 2 solve",
		"If the source files are in another folder now, name it with --source-dir.")
}

func TestCallSitesAreToldApart(t *testing.T) {
	r, _ := located(t)
	checkLines(t, render(t, r.Trial, Options{View: Lines}), "30.0% 6.00 s app.c:4 MPI_Allreduce solve", "40.0% 8.00 s app.c:2 solve")
	first := r.Threads()[:1]
	checkLines(t, render(t, r.Trial, Options{View: Tree, Only: first}),
		"30.0% 3.00 s │ at app.c:4", "10.0% 1.00 s │ at app.c:3", "20.0% 2.00 s 2.00 s 1 └ MPI_Barrier() at app.c:13")
	checkLines(t, render(t, r.Trial, Options{View: Callers, Only: first}), "30.0% 3.00 s at app.c:4", "20.0% 2.00 s 2.00 s 1 called by app at app.c:13")
}
