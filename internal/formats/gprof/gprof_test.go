package gprof_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/gprof"
)

const flat = `Flat profile:

Each sample counts as 0.01 seconds.
  %   cumulative   self              self     total
 time   seconds   seconds    calls   s/call   s/call  name
 50.00      2.00     2.00 5000000000     0.00     0.00  at(int (&) [3], int)
 25.00      3.00     1.00        3     0.33     1.00  ping
 12.50      3.50     0.50        2     0.25     0.25  pong
 12.50      4.00     0.50                             mcount

`

const graph = `index % time    self  children    called     name
                                                 <spontaneous>
[1]     87.5    0.00    3.50                 main [1]
                1.50    2.00       1/1           ping <cycle 1> [3]
-----------------------------------------------
[2]     87.5    1.50    2.00       1+4       <cycle 1 as a whole> [2]
                1.00    2.00       3             ping <cycle 1> [3]
                0.50    0.00       2             pong <cycle 1> [5]
-----------------------------------------------
                                   2             pong <cycle 1> [5]
                1.50    2.00       1/1           main [1]
[3]     75.0    1.00    2.00       3         ping <cycle 1> [3]
                2.00    0.00 5000000000/5000000000     at(int (&) [3], int) [4]
                                   2             pong <cycle 1> [5]
-----------------------------------------------
                                   7             at(int (&) [3], int) [4]
                2.00    0.00 5000000000/5000000000     ping <cycle 1> [3]
[4]     50.0    2.00    0.00 5000000000+7       at(int (&) [3], int) [4]
                                   7             at(int (&) [3], int) [4]
-----------------------------------------------
                                   2             ping <cycle 1> [3]
[5]     12.5    0.50    0.00       2         pong <cycle 1> [5]
                                   2             ping <cycle 1> [3]
-----------------------------------------------
`

const bsd = `                                  called/total       parents
index  %time    self descendents  called+self    name    	index
                                  called/total       children

                0.25        0.00       4/4           .main [2]
[1]    100.0    0.25        0.00       4         .step_ [1]

-----------------------------------------------

  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
100.0       0.25     0.25        4    62.50    62.50  .step_ [1]
  0.0       0.25     0.00        9     0.00     0.00  init_ (17)
`

// untimed is what gprof prints for a sampling rate of 0.
const untimed = `Each sample counts as inf seconds.
 time   seconds   seconds    calls  ms/call  ms/call  name
  -nan       inf      inf        9      inf      inf  step
  0.00      -nan     -nan                             nan

index % time    self  children    called     name
                 inf    -nan       9/9           main [2]
[1]     -nan     inf    -nan       9         step [1]
-----------------------------------------------
`

func TestReports(t *testing.T) {
	for _, c := range []struct{ content, facts string }{
		{flat + graph, `
			flat | 0 | main                 | | inclusive   | 3.5
			flat | 0 | main                 | | calls       | absent
			flat | 0 | mcount               | | exclusive   | 0.5
			flat | 0 | ping                 | | subroutines | 5000000002
			flat | 0 | at(int (&) [3], int) | | calls       | 5000000007
			flat | 0 | <cycle 1 as a whole> | | inclusive   | absent
			tree | 0 | main => ping         | | inclusive   | 3.5
			tree | 0 | ping => pong         | | calls       | 2
			tree | 0 | ping => pong         | | inclusive   | absent`},
		{flat, `
			flat | 0 | ping | | calls     | 3
			flat | 0 | ping | | inclusive | absent`},
		{untimed, `
			flat | 0 | step         | | calls     | 9
			flat | 0 | step         | | exclusive | absent
			tree | 0 | main => step | | calls     | 9`},
		{graph, `flat | 0 | pong | | exclusive | 0.5`},
		{flat + graph + flat + graph, `flat | 1 | ping | | exclusive | 1`},
		{bsd, `
			tree | 0 | .main => .step_ | | calls | 4
			flat | 0 | init_           | | calls | 9`},
	} {
		formattest.CheckTable(t, formattest.Read(t, gprof.Reader, formattest.Text("a", c.content)), c.facts)
	}
}

func TestFixNames(t *testing.T) {
	read, err := gprof.Reader.Read([]*formats.File{formattest.Text("a", bsd)}, formats.Options{FixNames: true})
	if err != nil || read.Finish() != nil {
		t.Fatal(err)
	}
	formattest.CheckTable(t, read, `
		tree | 0 | main => step_ | | calls | 4
		flat | 0 | init          | | calls | 9`)
}

func TestDamage(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{"", "neither a flat profile nor a call graph"},
		{formattest.Before(flat, " 12.50"), "ends at 75.0% of the time"},
		{formattest.Before(graph, "[4]     50"), "a:17: the report is cut short"},
		{strings.Replace(flat, "3.00     1.00", "3.00     1.o0", 1), "a:7: "},
		{strings.Replace(graph, "75.0    1.00", "75.0    1.o0", 1), "a:12: "},
		{untimed, "times of nan or inf"},
		{"gmon\x01\x00\x00\x00", "name the executable"},
	} {
		formattest.CheckComplaint(t, gprof.Reader, c.want, formattest.Text("a", c.content))
	}
}

func TestSavedAndCut(t *testing.T) {
	for _, content := range []string{flat + graph, bsd} {
		formattest.CheckText(t, gprof.Reader, "a", content)
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, gprof.Reader, "a", flat+graph, bsd, untimed) }
