package report

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/trial"
)

var update = flag.Bool("update", false, "rewrite the golden reports")

// A run is a trial with a full tree, under construction.
type run struct {
	*trial.Trial
	time *trial.Metric
}

func newRun() run {
	t := trial.New()
	t.Shape = trial.FullTree
	return run{t, t.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})}
}

// path adds "a/b/c", whose first region is the program.
func (r run) path(names string) trial.ID {
	id := trial.None
	for name := range strings.SplitSeq(names, "/") {
		region := r.AddRegion(name)
		r.Region(region).Program = r.Region(region).Program || id == trial.None
		if strings.HasPrefix(name, "MPI_") {
			r.Region(region).Groups = []string{"MPI"}
		}
		id = r.AddPath(id, region)
	}
	return id
}

func (r run) rank(rank int) *trial.Thread { return r.AddThread(trial.ThreadID{Node: rank}) }

func (r run) spend(th *trial.Thread, path string, seconds, calls float64) {
	r.Store(trial.Tree, trial.Exclusive, r.time).Add(th, r.path(path), seconds)
	r.Store(trial.Tree, trial.Calls, nil).Add(th, r.path(path), calls)
}

func (r run) move(th *trial.Thread, path, metric string, bytes float64) {
	column := r.Store(trial.Tree, trial.Exclusive, r.AddMetric(trial.Metric{Name: metric, Unit: trial.Bytes}))
	column.Zeros = true
	column.Add(th, r.path(path), bytes)
}

func (r run) send(th *trial.Thread, to string, messages, size float64) {
	samples := trial.Samples{Count: messages, Min: size, Max: size, Mean: size, SumSqr: messages * size * size}
	r.AddSamples(th, r.AddUserEvent("Message size sent to node "+to), samples)
}

// halo is four ranks of 10 s each. Rank r computes for 4+r s and waits for the
// slowest, so every mean and share in its reports can be worked out by hand.
func halo() run {
	r := newRun()
	for rank := range 4 {
		th := r.rank(rank)
		r.spend(th, "halo", 0.25, 1)
		r.spend(th, "halo/setup", 0.25, 1)
		r.spend(th, "halo/setup/MPI_Allreduce()", 0.5, 1)
		r.spend(th, "halo/solve", 0.5, 100)
		r.spend(th, "halo/solve/void Grid<double, 3>::relax(const std::vector<double> &, int)", float64(4+rank), 100_000)
		r.spend(th, "halo/solve/MPI_Sendrecv()", 1, 200)
		r.spend(th, "halo/solve/MPI_Allreduce()", 3.5-float64(rank), 100)
		r.move(th, "halo/solve/MPI_Sendrecv()", "bytes sent", 200<<20)
		r.move(th, "halo/solve/MPI_Sendrecv()", "bytes received", 200<<20)
		r.send(th, []string{"1", "2", "3", "0"}[rank], 200, 1<<20)
	}
	r.send(r.rank(0), "2", 3, 8)
	r.send(r.rank(0), "2 : halo => solve", 3, 8)
	for _, phase := range []string{"setup", "solve"} {
		r.Region(r.AddRegion(phase)).Phase = true
	}
	return r
}

func render(tb testing.TB, t *trial.Trial, o Options) string {
	tb.Helper()
	if err := t.Finish(); err != nil {
		tb.Fatal(err)
	}
	var out strings.Builder
	if err := Write(&out, t, o); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func checkGolden(t *testing.T, got string) {
	t.Helper()
	path := filepath.Join("testdata", filepath.Base(t.Name())+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("the report differs from %s; if it is right, run with -update.\n%s", path, got)
	}
}

// checkLines looks for whole lines, whatever the spaces between their words.
func checkLines(t *testing.T, report string, want ...string) {
	t.Helper()
	lines := map[string]bool{}
	for line := range strings.Lines(report) {
		lines[strings.Join(strings.Fields(line), " ")] = true
	}
	for _, line := range want {
		if !lines[line] {
			t.Errorf("no line %q in\n%s", line, report)
		}
	}
}
