package align

import (
	"slices"
	"testing"

	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

func flat(format string, names ...string) *trial.Trial {
	t := trial.New()
	t.Format = format
	for _, name := range names {
		t.AddRegion(name)
	}
	return t
}

func TestRegions(t *testing.T) {
	for name, c := range map[string]struct {
		a, b *trial.Trial
		same []int // for each region of b, the one of a that it matches, or -1
	}{
		"a function that moved":  {flat("tau", "init", "solve [{a.c} {1,1}-{9,1}]"), flat("tau", "solve [{a.c} {5,1}-{13,1}]", "new"), []int{1, -1}},
		"namesakes in two files": {flat("tau", "f [{a.c} {1,1}]", "f [{b.c} {1,1}]"), flat("tau", "f [{b.c} {1,1}]", "f [{c.c} {1,1}]"), []int{1, -1}},
		"two tools":              {flat("tau", "MPI_Send()", "void solve(Mat *) C", "SWEEP"), flat("gprof", "sweep_", "solve", "mpi_send_"), []int{2, 1, 0}},
		"one tool":               {flat("tau", "void solve(Mat *) C", "SWEEP"), flat("tau", "solve", "sweep"), []int{-1, -1}},
	} {
		rows := Regions(c.a, c.b)
		var got []int
		for _, row := range rows.Of[1] {
			got = append(got, slices.Index(rows.Of[0], row))
		}
		if !slices.Equal(got, c.same) {
			t.Errorf("%s: got %v, want %v", name, got, c.same)
		}
	}
}

func TestPathsMatchWithOrWithoutAProgramRoot(t *testing.T) {
	rooted := trialtest.Tree(t, map[string]trialtest.Seconds{"0": {"main/solve": 1, "main/setup/solve": 1}})
	bare := flat("")
	bare.Shape = trial.FullTree
	solve := bare.AddPath(bare.AddPath(trial.None, bare.AddRegion("main")), bare.AddRegion("solve"))
	rows := Paths(Regions(rooted, bare), rooted, bare)
	row := rows.Of[1][solve]
	if rows.Len() != 5 || row != rows.Of[0][trialtest.Path(rooted, "main/solve")] || rows.Name(row) != "app => main => solve" {
		t.Errorf("the %d rows are %v, and solve is in %q", rows.Len(), rows.Of, rows.Name(row))
	}
}

func TestBareName(t *testing.T) {
	for name, want := range map[string]string{
		"void solve(Mat *) C [{a.c} {1,1}-{9,1}]": "solve",
		"double *Grid::at(int) const":             "Grid::at",
		"solve void (Mat *)":                      "solve",
		"memcpy [libc.so.6]":                      "memcpy",
		"tiny [THROTTLED]":                        "tiny",
		"step [3]":                                "step [3]",
	} {
		if got := BareName(name); got != want {
			t.Errorf("%q is %q, want %q", name, got, want)
		}
	}
}
