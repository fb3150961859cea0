package gptl_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/gptl"
)

const fullTree = `Underlying timing routine was nanotime.
Print method was full_tree.

Stats for thread 0:
             Called  Recurse Usr   sys   usr+sys Wallclock max   min   %_of_  top self_OH parent_OH AVG_MPI_BYTES FP_OPS e6_/_sec IPC
  top             1    -     9.0   0.5   9.5     10.0      10.0  10.0  100.00     0.0     0.0       -             1.0e+09  100.00 1.2
    fill (x) 2    1    -     2.0   0.0   2.0      3.0       3.0   3.0   30.00     0.0     0.0       -             3.0e+08  100.00 1.1
*     halo        4    -     1.0   0.0   1.0      4.0       1.5   0.5   40.00     0.0     0.0       8.0e+03           400    0.00 0.3
        7     2e+06    3     0.5   0.0   0.5      1.0       0.1   0.0   10.00     0.0     0.0       -                   0    0.00 nan
    solve         1    -     6.0   0.0   6.0      6.0       6.0   6.0   60.00     0.0     0.0       -             6.0e+08  100.00 1.5
*     halo        4    -     1.0   0.0   1.0      4.0       1.5   0.5   40.00     0.0     0.0       8.0e+03           400    0.00 0.3
        7     2e+06    3     0.5   0.0   0.5      1.0       0.1   0.0   10.00     0.0     0.0       -                   0    0.00 nan
  output      NOT PRINTED: timer is currently ON
    write         2    -     0.0   0.0   0.0      0.5       0.3   0.2    5.00     0.0     0.0       -                   0    0.00 0.0

Overhead sum = 0.001 wallclock seconds

Multiple parent info for thread 0:
Columns are count and name for the listed child

       1 fill (x) 2
       3 solve
       4   halo

`

const forkSummary = `***** GLOBAL STATISTICS (    8 MPI TASKS) *****

name     on processes threads count walltotal wallmax (proc thrd ) wallmin (proc thrd ) FP_OPS  total FP_OPS  max (proc thrd ) FP_OPS  min (proc thrd )
"a:run (1)" -   8   8 1.6e+01 4.0e+01  5.5 (     3      0)  4.5 (     0      0) 8.0e+03 1.2e+03 (1 0) 9.0e+02 (2 0)

`

func forkRank(rank int, seconds string) string {
	return fmt.Sprintf(`************ PROCESS %6d (%6d) ************

Stats for thread 0:
               On  Called Recurse   Wallclock   max   min   UTR Overhead
  "a:run (1)"   -       2    -      %s          3.0   1.0   0.0
    "t_prf"     y       0    -      0.0         0.0   0.0   0.0
Overhead sum = 0 wallclock seconds
`, rank, rank, seconds)
}

func TestRepeatedTimersAndEveryColumn(t *testing.T) {
	trial := formattest.Read(t, gptl.Reader, formattest.Text("timing.000003", fullTree))
	formattest.CheckTable(t, trial, `
		flat | 3 | halo                  |         | inclusive | 4
		flat | 3 | halo                  |         | exclusive | 3
		flat | 3 | 7                     |         | calls     | 2e6
		flat | 3 | fill (x) 2            |         | exclusive | 2
		flat | 3 | solve                 |         | exclusive | 3
		flat | 3 | top                   | usr     | exclusive | 1
		flat | 3 | top                   | FP_OPS  | exclusive | 1e8
		flat | 3 | top                   | wallmax | exclusive | 10
		flat | 3 | output                |         | inclusive | absent
		tree | 3 | output => write       |         | inclusive | 0.5`)
	var names []string
	for _, metric := range trial.Metrics() {
		names = append(names, metric.Name)
	}
	if want := []string{"usr", "sys", "TIME", "wallmax", "wallmin", "FP_OPS"}; !slices.Equal(names, want) {
		t.Errorf("got metrics %q, want %q", names, want)
	}
}

func TestTheTreeDividesARepeatedTimerAmongItsParents(t *testing.T) {
	formattest.CheckTable(t, formattest.Read(t, gptl.Reader, formattest.Text("timing.0", fullTree)), `
		tree | 0 | top => solve => halo      |         | inclusive | 3
		tree | 0 | top => solve => halo      |         | exclusive | 2.25
		tree | 0 | top => solve => halo      |         | calls     | 3
		tree | 0 | top => solve => halo      | wallmax | inclusive | 1.5
		tree | 0 | top => solve => halo => 7 |         | exclusive | 0.75
		tree | 0 | top => fill (x) 2 => halo |         | inclusive | 1`)

	withoutCalls, _, _ := strings.Cut(fullTree, "Multiple parent info")
	formattest.CheckTable(t, formattest.Read(t, gptl.Reader, formattest.Text("timing.0", withoutCalls)), `
		tree | 0 | top => solve => halo | | inclusive | 2
		flat | 0 | solve                | | exclusive | 4
		flat | 0 | halo                 | | exclusive | 3`)
}

func TestVariants(t *testing.T) {
	for name, c := range map[string]struct{ content, facts string }{
		"fork's summary": {forkSummary, `
			flat | 0 | a:run (1) |           | exclusive | 40
			flat | 0 | a:run (1) | wallmin   | inclusive | 4.5
			flat | 0 | a:run (1) | FP_OPS    | inclusive | 8000
			flat | 0 | a:run (1) | FP_OPSmax | inclusive | 1200`},
		"one file for all": {forkSummary + forkRank(0, "4.5") + forkRank(3, "5.5"), `
			flat | 3 | a:run (1) | | inclusive | 5.5
			flat |   | a:run (1) | | calls     | 4`},
		"appended": {forkRank(0, "4.5") + forkRank(0, "9"), `flat | | a:run (1) | | inclusive | 9`},
		"summary without threads": {
			"name  ncalls nranks mean_time std_dev wallmax (rank  ) wallmin (rank  )\nstep 12 3 2.0 0.1 2.1 (     1) 1.9 (     0)\n",
			`flat | | step | | inclusive | 6`},
		"summary without a total": {
			"name count wallmax (proc thrd ) wallmin (proc thrd )\nstep 12 2.1 (1 0) 1.9 (0 0)\n",
			`flat | | step | wallmax | inclusive | 2.1`},
		"nested OpenMP": {
			"Stats for thread 1:\n Called Recurse Wall max min maj min\n! a 1 1 - 2.0 2.0 2.0\n    b 2 - 1.5 1.0 0.5 1 0\nTotal calls = 3\n",
			"tree | 0.0.1 | a 1 | | exclusive | 0.5\nflat | | b | wallmin | inclusive | 0.5"},
		"SAM": {
			"Procid = 5\n\nStats for thread 0:\nName Called Wallclock Percent of total\n   total 1 9.0 100.0\n     sub 3 4.5 50.0\n\nTIMER OVERHEAD (wallclock seconds) = 0.1\n",
			"tree | 5 | total | | exclusive | 9\ntree | 5 | sub | | calls | 3"},
	} {
		t.Run(name, func(t *testing.T) {
			formattest.CheckTable(t, formattest.Read(t, gptl.Reader, formattest.Text("report", c.content)), c.facts)
		})
	}
}

func TestRandomTreesKeepTheirExclusiveTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var facts []string
	var grow func(path string, depth int) (rows string, inclusive int)
	grow = func(path string, depth int) (rows string, inclusive int) {
		name, own := fmt.Sprintf("timer %d", len(facts)), random.IntN(100)
		facts = append(facts, fmt.Sprintf("tree | | %s | | exclusive | %d", path+name, own))
		for range 3 - depth/2 - random.IntN(2) {
			below, seconds := grow(path+name+" => ", depth+1)
			rows, inclusive = rows+below, inclusive+seconds
		}
		return fmt.Sprintf("%*s%s 1 - %d 1 1\n", 2+2*depth, "", name, inclusive+own) + rows, inclusive + own
	}
	rows, _ := grow("", 0)
	content := "Stats for thread 0:\n Called Recurse Wall max min\n" + rows + "\n"
	formattest.CheckTable(t, formattest.Read(t, gptl.Reader, formattest.Text("timing.0", content)), strings.Join(facts, "\n"))
}

func TestRuns(t *testing.T) {
	for _, c := range []struct{ names, want string }{
		{"a.0 a.1 a_stats", "a.0 a.1;"},
		{"a.0 a.1 b.0 a_stats", "a.0 a.1;b.0;"},
		{"one two.1", "one two.1;"},
		{"a_stats b_stats", "a_stats;b_stats;"},
	} {
		var files []*formats.File
		for i, name := range strings.Fields(c.names) {
			content := forkRank(i, "1")
			if strings.HasSuffix(name, "_stats") {
				content = forkSummary
			}
			files = append(files, formattest.Text(name, content))
		}
		got := ""
		for _, run := range gptl.Reader.Runs(files) {
			for _, file := range run {
				got += file.Path + " "
			}
			got = strings.TrimSpace(got) + ";"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.names, got, c.want)
		}
	}
}

func TestBlankLastColumn(t *testing.T) {
	const table = `Stats for thread 0:
            Called  Recurse     Wall      max      min  Collide
  level 2        4        3    2.000    1.000 0.00e+00
  level 3        9        7    5.000    1.000 0.00e+00       12

`
	formattest.CheckTable(t, formattest.Read(t, gptl.Reader, formattest.Text("timing.0", table)), `
		flat | 0 | level 2 | | inclusive | 2
		flat | 0 | level 3 | | calls     | 9`)
}

func TestDamage(t *testing.T) {
	good := formattest.Text("t.0", forkRank(0, "4.5"))
	formattest.CheckComplaint(t, gptl.Reader, `t.1:5: "4x5" is not a number; the file is left out`, good, formattest.Text("t.1", forkRank(1, "4x5")))
	formattest.CheckComplaint(t, gptl.Reader, "t.0 and u.0 both hold rank 0", good, formattest.Text("u.0", forkRank(0, "1")))
	formattest.CheckComplaint(t, gptl.Reader, "t:7: the file is cut short", formattest.Text("t", formattest.Before(fullTree, "*     halo")))
	formattest.CheckComplaint(t, gptl.Reader, "numbered in the files' order", formattest.Text("a", fullTree), formattest.Text("b", fullTree))
	formattest.CheckComplaint(t, gptl.Reader, "without a table", formattest.Text("t", "GPTL version info: 8\n"))
}

func TestSavedAndCut(t *testing.T) {
	formattest.CheckText(t, gptl.Reader, "timing.0", fullTree)
	formattest.CheckText(t, gptl.Reader, "timing_stats", forkSummary)
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, gptl.Reader, "timing.0", fullTree, forkSummary, forkSummary+forkRank(1, "2"))
}
