package diagnosis

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/internal/profile/sizeclass"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/trialtest"
	"github.com/stint/stint/trial"
)

// dumping is a run of 10 s whose ranks spend these times in a call on a file, which a library makes for dump.
func dumping(t *testing.T, call string, calls, size float64, spent ...float64) *trial.Trial {
	ranks, longest, path := threads{}, max(spent[0], spent[len(spent)-1]), "dump/H5Dwrite/"+call
	for rank, s := range spent {
		ranks[string(rune('0'+rank))] = trialtest.Seconds{"solve": 10 - longest, path: s}
		if len(spent) > 1 {
			ranks[string(rune('0'+rank))]["MPI_Barrier"] = longest - s
		}
	}
	run := trialtest.Tree(t, ranks)
	run.SetPathAttributes(trialtest.Path(run, path), map[string]string{wellknown.CalledAtKey: "/src/dump.c:7"})
	for rank, th := range run.Threads() {
		if spent[rank] > 0 {
			sizeclass.Class{Call: call, Most: uint64(size), File: "out.dat"}.Add(run, th, calls, spent[rank], calls*size)
			run.Store(trial.Tree, trial.Calls, nil).Set(th, trialtest.Path(run, path), calls)
		}
	}
	return run
}

func TestCostlyWaysToUseFiles(t *testing.T) {
	for title, c := range map[string]struct {
		run  *trial.Trial
		want string
	}{
		"Many small writes to out.dat, in dump":   {dumping(t, "write()", 2e6, 8, 1.5), "io|dump||1.5"},
		"Many small reads from out.dat, in dump":  {dumping(t, "pread()", 2e6, 100, 3, 3), "io|dump||3"},
		"Many opens of out.dat, in dump":          {dumping(t, "fopen()", 5000, 0, 2), "io|dump||2"},
		"Many syncs of out.dat, in dump":          {dumping(t, "fsync()", 200, 0, 2), "io|dump||2"},
		"Rank 0 alone writes out.dat, in dump":    {dumping(t, "write()", 50, 1<<20, 4, 0, 0, 0), "io|dump|rank 0|3"},
		"takes 30.0% of the run, most in dump":    {dumping(t, "write()", 50, 1<<20, 3, 3), "io|dump||3"},
		"Many small writes to out.dat, in dump\n": {dumping(t, "write()", 2e6, 8, 4, 0), "io|dump|rank 0|4"},
	} {
		if f := expect(t, c.run, c.want)[0]; !strings.HasSuffix(f.Title, strings.TrimSpace(title)) || f.Source != "/src/dump.c:7" {
			t.Errorf("got %+v, want %q", f, title)
		}
	}
}

func TestManyFilesAreWorded(t *testing.T) {
	for want, f := range map[string]userevents.File{
		"various files, to read 8 B":            {Name: "*", Read: 8},
		"various files":                         {Name: wellknown.OtherFiles},
		"files in parts, to write 8 B":          {Name: strings.Repeat("deep/", 9) + "parts/*", Written: 8},
		"part-*.dat, to write 8 B and read 9 B": {Name: "part-*.dat", Written: 8, Read: 9},
	} {
		if got := fileName(f) + traffic(f); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestModerateUseOfFilesIsNoFinding(t *testing.T) {
	expect(t, dumping(t, "write()", 2e6, 8, 0.5))
	expect(t, dumping(t, "write()", 50, 1<<20, 1.5, 1.5))
	expect(t, dumping(t, "write()", 50, 1<<20, 0.9, 0, 0, 0))
}
