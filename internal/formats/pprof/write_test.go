package pprof_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/pprof"
	"github.com/stint/stint/trial"
)

// writeTwoRanks has rank r spend 1 s in main, and r+2 s in 10 calls of solve.
func writeTwoRanks(t *testing.T) (path string) {
	t.Helper()
	source := trial.New()
	source.Shape, source.Metadata["Program"] = trial.FullTree, "app"
	times := source.Store(trial.Tree, trial.Exclusive, source.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds}))
	source.AddMetric(trial.Metric{Name: "peak", Rule: trial.Maximum})
	main := source.AddPath(trial.None, source.AppendRegion(trial.Region{Name: "main", Module: "/lib/libframe.so"}))
	solve := source.AddPath(main, source.AppendRegion(trial.Region{Name: "void solve<3>(int)", Module: "/bin/app"}))
	for rank := range 2 {
		th := source.AddThread(trial.ThreadID{Node: rank})
		times.Add(th, main, 1)
		times.Add(th, solve, float64(rank+2))
		source.Store(trial.Tree, trial.Calls, nil).Add(th, solve, 10)
	}
	if err := source.Finish(); err != nil {
		t.Fatal(err)
	}
	var written bytes.Buffer
	dropped, err := pprof.Writer.File(&written, source, source.Metrics())
	if want := []string{"the metric peak is left out, since it has no exclusive values that add up", "metadata is left out"}; err != nil || !slices.Equal(dropped, want) {
		t.Fatalf("got %q, %v; want %q", dropped, err, want)
	}
	path = filepath.Join(t.TempDir(), "a.pb.gz")
	if err := os.WriteFile(path, written.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheProgramIsTheFirstMapping(t *testing.T) {
	content, err := os.ReadFile(writeTwoRanks(t))
	if err != nil {
		t.Fatal(err)
	}
	if written, err := profile.ParseData(content); err != nil || written.Mapping[0].File != "/bin/app" {
		t.Errorf("got %v, %v", written, err)
	}
}

func TestRoundTrip(t *testing.T) {
	formattest.CheckTable(t, formattest.Read(t, pprof.Reader, formats.NewFile(writeTwoRanks(t))), `
		tree | 0 | main                       |       | inclusive | 7
		tree | 0 | main => void solve<3>(int) | calls | exclusive | 20`)
}

func TestGoToolPprofReadsTheOutput(t *testing.T) {
	path := writeTwoRanks(t)
	for flag, facts := range map[string]string{
		"-cum": `
			flat | 0 | main               | TIME | inclusive | 7
			flat | 0 | void solve<3>(int) | TIME | exclusive | 5`,
		"-tagfocus=thread=^1": `flat | 0 | main               | TIME  | inclusive | 4`,
		"-sample_index=calls": `flat | 0 | void solve<3>(int) | calls | exclusive | 20`,
	} {
		var complaints bytes.Buffer
		cmd := exec.Command("go", "tool", "pprof", "-top", flag, path)
		cmd.Stderr = &complaints
		top, err := cmd.Output()
		if err != nil || complaints.Len() > 0 {
			t.Fatalf("%s: %v: %s", flag, err, &complaints)
		}
		formattest.CheckTable(t, formattest.Read(t, pprof.Reader, formattest.Text("top", string(top))), facts)
	}
}
