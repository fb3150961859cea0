package mpip_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/mpip"
)

const header = `@ mpiP
@ Start time          : 2026 01 02 03:04:05
@ Collector PID       : 77
`

const verbose = header + `@ MPI Task Assignment : 0 east
@ MPI Task Assignment : 1 west
------------
@--- MPI Time (seconds) ---
------------
Task AppTime MPITime MPI%
   0      10       3   30
   1      10   0.001  nan
   *      20       3   15
@--- Callsite statistics (all, milliseconds): 4 ---
Name Site Rank Count Max  Mean Min App% MPI%
Send    1    0     4 600   500 400   20   66
Send    1    *     4 600   500 400   20   66

Send    2    0     1 600 1e+03 400   10   33
Send    2    *     1 600 1e+03 400   10   33

Put     3    1     1   1     1   1    0  100
Put     3    *     1   1     1   1    0  100
@--- Callsites: 3 ---
 ID Lev File/Address Line Parent_Funct             MPI_Call
  1   0 my grid.cc     12 Grid<3, 4 >::swap(int)   Send
  1   1 0x4005d0          [unknown]
  2   0 my grid.cc     12 Grid<3, 4 >::swap(int)   Send
  2   1 0x4005d0          [unknown]
  3   0 0x7f00aa          [unknown]                Put
@--- Callsite Message Sent statistics (all, sent bytes) ---
Name Site Rank Count Max Mean Min Sum
Send    1    0     4  16   10   8  40
Send    2    0     1  60   60  60  60
@--- Callsite RMA statistics (all, origin bytes) ---
Name Site Rank Count Max Mean Min Sum
Put     3    1     1  32   32  32  32
@--- End of Report ---
`

const concise = header + `@--- Task Time Statistics (seconds) ---
          AppTime MPITime MPI% App Task MPI Task
Max            10       3             0        0
Mean           10     1.5
Aggregate      20       3   15
@--- Aggregate Time (top twenty, descending, milliseconds) ---
Call Site  Time App% MPI%
Send    1 3e+03   15  100
@--- Callsite Time statistics (all callsites, milliseconds): 1 ---
Name Site Tasks  Max Mean  Min MaxRnk MinRnk
Send    1     2 2000 1500 1000      0      1
@--- Callsite Message Sent statistics (all callsites, sent bytes): 1 ---
Name Site Tasks Max Mean Min MaxRnk MinRnk
Send    1     2  60   50  40      0      1
@--- End of Report ---
`

const sendPath = "[unknown] [Address:0x4005d0] => Grid<3, 4 >::swap(int) [file:my grid.cc line:12] => MPI_Send"

func TestVerbose(t *testing.T) {
	trial := formattest.Read(t, mpip.Reader, formattest.Text("a.mpiP", verbose))
	formattest.CheckTable(t, trial, strings.ReplaceAll(`
		tree | 0 | .MpiP.Application => PATH    | | exclusive | 3
		tree | 0 | .MpiP.Application => PATH    | | calls     | 5
		flat | 0 | [unknown] [Address:0x4005d0] | | inclusive | 3
		flat | 0 | [unknown] [Address:0x4005d0] | | calls     | absent
		flat | 0 | .MpiP.Application            | | exclusive | 7
		flat | 1 | MPI_Send                     | | exclusive | absent
		user | 0 | Sent bytes : PATH            | | mean      | 20
		user | 0 | Sent bytes : PATH            | | sumsqr    | absent
		user | 1 | RMA bytes : [unknown] [Address:0x7f00aa] => MPI_Put | | max | 32`, "PATH", sendPath))
	if host := trial.Threads()[1].Metadata["host"]; host != "west" || len(trial.Warnings) > 0 {
		t.Errorf("got host %q and warnings %q", host, trial.Warnings)
	}
}

func TestConcise(t *testing.T) {
	trial := formattest.Read(t, mpip.Reader, formattest.Text("a.mpiP", concise))
	formattest.CheckTable(t, trial, `
		flat | 0 | MPI_Send              | | exclusive | 3
		flat | 0 | MPI_Send              | | calls     | absent
		flat | 0 | .MpiP.Application     | | exclusive | 17
		user | 0 | Sent bytes : MPI_Send | | max       | absent`)
	if ranks := trial.Metadata["summed ranks"]; ranks != "2" {
		t.Errorf("got %q ranks", ranks)
	}
}

func TestRowsBelowThreshold(t *testing.T) {
	file := formattest.Text("a.mpiP", strings.Replace(verbose, "Send    2    0     1 600 1e+03 400   10   33\n", "", 1))
	formattest.CheckComplaint(t, mpip.Reader, "options -t and -d", file)
	formattest.CheckTable(t, formattest.Read(t, mpip.Reader, file), `
		flat | 0 | MPI_Send             | | exclusive | 2
		flat | 0 | (unlisted MPI calls) | | exclusive | 1
		flat | 0 | .MpiP.Application    | | exclusive | 7`)
}

func TestCallsitesWithoutLevels(t *testing.T) {
	content := strings.Replace(concise, "@--- End", "@--- Callsites: 1 ---\nID MPICall ParentFunction Filename Line PC\n1 Send swap grid.c 12 1000abc\n@--- End", 1)
	formattest.CheckTable(t, formattest.Read(t, mpip.Reader, formattest.Text("a.mpiP", content)),
		`tree | | .MpiP.Application => swap [file:grid.c line:12] => MPI_Send | | inclusive | 3`)
}

func TestBothReportsOfOneRun(t *testing.T) {
	short, long := formattest.Text("1.mpiP", concise), formattest.Text("2.mpiP", verbose)
	other := formattest.Text("3.mpiP", strings.Replace(concise, ": 77", ": 78", 1))
	if runs := mpip.Reader.Runs([]*formats.File{short, long, other}); len(runs) != 2 || runs[0][0] != long || runs[1][0] != other {
		t.Errorf("got runs %v", runs)
	}
	formattest.CheckTable(t, formattest.Read(t, mpip.Reader, short, long), `flat | | MPI_Send | | calls | 5`)
	formattest.CheckComplaint(t, mpip.Reader, "separate runs", long, other)
}

func TestDamage(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"   500 400   20   66", "   5O0 400   20   66", `a.mpiP:15: "5O0" is not a number`},
		{"Put     3    1     1   1", "Put     3    1", "a.mpiP:21: the row has 7 fields, but its heading has 9"},
		{"  1   1 0x", "  1   2 0x", "a.mpiP:26: call site 1 has level 2"},
		{"@--- End of Report ---\n", "", "cut short"},
	} {
		formattest.CheckComplaint(t, mpip.Reader, c.want, formattest.Text("a.mpiP", strings.Replace(verbose, c.old, c.new, 1)))
	}
}

func TestSavedAndCut(t *testing.T) {
	formattest.CheckText(t, mpip.Reader, "a.mpiP", verbose)
	formattest.CheckText(t, mpip.Reader, "a.mpiP", concise)
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, mpip.Reader, "a.mpiP", verbose, concise) }
