package paraver_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/paraver"
)

const header = "#Paraver (01/02/2026 at 10:30):10000_ms:1(4):2:1(2:1),1:1(1:1),0\n"

// Thread 1.1.1 is in solve from 1 s to 7 s, and within that sends from 2 s to 4 s.
// The other application enters MPI_Send at 6 s and never leaves it.
const trace = header + `c:1:1:1:1
1:1:1:1:1:0:2000:1
2:1:1:1:1:500:50000001:0
2:1:1:1:1:1000:60000019:1:60000119:1:42000050:10
2:1:1:1:1:2000:50000001:1:42000050:20:70000001:4
3:1:1:1:1:2000:2000:2:2:1:1:3000:3000:4096:-1
2:1:1:1:1:4000:42000050:9223372036854775808:50000001:0
2:3:2:1:1:6000:50000001:1
1:1:1:1:1:6000:10000:1
2:1:1:1:1:7000:60000019:0:42000050:5
2:1:1:1:1:8000:1000:7
2:1:1:1:1:10000:1000:0
`

const names = `STATES
1    Running

STATES_COLOR
1    {0,0,255}

EVENT_TYPE
9   50000001    MPI Point-to-point
VALUES
0   Outside MPI
1   MPI_Send

EVENT_TYPE
0   60000019    User function
VALUES
1   solve it

EVENT_TYPE
0   60000119    User function line
VALUES
1   42 (heat.c, heat)

EVENT_TYPE
7  42000050 (PAPI_TOT_INS) Instr completed
`

const plain = "\tOutside MPI\tMPI_Send\t\nTHREAD 1.1.1\t1500000.00\t250.00\t\nTHREAD 1.2.2\t2e6\t0\t\n\nTotal\t3500000\t250\t\n"

const headed = `Paraver 2D histogram
Trace File: "heat.prv"
Selected Function: "Time"
Begin Time: 0 End Time: 4,000,000,000 Duration: 4,000,000,000

Objects/Intervals End MPI_Send MPI_Wait
THREAD 1.1.1 1 s 1,500.5 ms 25 %
Total 1 s 1 s 1 s
`

func TestTrace(t *testing.T) {
	read := formattest.Read(t, paraver.Reader, formattest.Text("a.prv", trace), formattest.Text("a.pcf", names),
		formattest.Text("a.row", "LEVEL NODE SIZE 1\nnode7\n"))
	formattest.CheckTable(t, read, `
		flat | 0     | .TAU application  |              | exclusive | 4
		flat | 0.0.1 | .TAU application  |              | inclusive | 10
		flat | 0     | solve it          |              | exclusive | 4
		flat | 1     | MPI_Send          |              | exclusive | 4
		tree | 0     | .TAU application => solve it => MPI_Send | | inclusive | 2
		flat |       | MPI_Send          |              | calls     | 2
		flat | 0     | .TAU application  | PAPI_TOT_INS | exclusive | 10
		flat | 0     | solve it          | PAPI_TOT_INS | exclusive | 25
		flat | 0     | MPI_Send          | PAPI_TOT_INS | exclusive | 9223372036854775808
		user | 0     | State : Running   |              | mean      | 3
		user | 0     | State : Running   |              | sumsqr    | 20
		user | 0     | Message size sent |              | max       | 4096`)
	id, _ := read.FindRegion("solve it")
	if region := read.Region(id); region.File != "heat.c" || region.Line != 42 || len(read.Warnings) > 0 {
		t.Errorf("got %+v and the warnings %q", region, read.Warnings)
	}
}

func TestStatesStandInForRegions(t *testing.T) {
	read := formattest.Read(t, paraver.Reader, formattest.Text("a.prv", header+"1:1:1:1:1:3000:10000:1\n"), formattest.Text("a.pcf", names))
	formattest.CheckTable(t, read, `
		tree | 0 | .TAU application => Running | | inclusive | 7
		tree | 0 | .TAU application            | | exclusive | 3`)
}

// The records fill many batches, and there are more paths than a thread's first table holds.
func TestLongTrace(t *testing.T) {
	const steps, functions = 20_000, 50
	var text strings.Builder
	fmt.Fprintf(&text, "#Paraver (01/02/2026 at 10:30):%d_ms:1(1):1:1(2:1)\n", 10*steps)
	for step := range steps {
		// The function ends before the call within it does.
		fmt.Fprintf(&text, "2:1:1:1:%[1]d:%[2]d0:60000019:%[3]d\n2:1:1:1:%[1]d:%[2]d1:50000001:1:42000050:7\n2:1:1:1:%[1]d:%[2]d3:60000019:0\n2:1:1:1:%[1]d:%[2]d7:50000001:0:42000050:0\n",
			1+step%2, step, 1+step%functions)
	}
	pcf := formattest.Text("a.pcf", names)
	formattest.CheckTable(t, formattest.Read(t, paraver.Reader, formattest.Text("a.prv", text.String()), pcf), `
		tree | 0     | .TAU application => solve it             |              | calls       | 400
		tree | 0     | .TAU application => solve it             | PAPI_TOT_INS | exclusive   | 2800
		tree | 0     | .TAU application => solve it => MPI_Send |              | exclusive   | 0.8
		tree | 0     | .TAU application => solve it => MPI_Send | PAPI_TOT_INS | exclusive   | absent
		tree | 0.0.1 | .TAU application => MPI_Send             |              | exclusive   | 40
		tree | 0.0.1 | .TAU application => MPI_Send             | PAPI_TOT_INS | exclusive   | 0
		tree | 0.0.1 | .TAU application                         |              | subroutines | 10000`)
	formattest.CheckComplaint(t, paraver.Reader, "a.prv:20002: the header has no thread 1.1.3",
		formattest.Text("a.prv", strings.Replace(text.String(), ":1:50000:", ":3:50000:", 1)+"damage\n"), pcf)
}

func TestOptions(t *testing.T) {
	for content, facts := range map[string]string{
		trace: `flat | 0 | 1000 7   | | inclusive | 2`,
		plain: `flat | 0 | MPI_Send | | inclusive | 0.25`,
	} {
		read, err := paraver.Reader.Read([]*formats.File{formattest.Text("a", content)}, formats.Options{EventTypes: []uint{1000}, TableUnit: "ms"})
		if err != nil || read.Finish() != nil {
			t.Fatal(err)
		}
		formattest.CheckTable(t, read, facts)
	}
}

func TestTables(t *testing.T) {
	const vertical = "\tTHREAD 1.1.1\tTHREAD 1.2.2\t\nOutside MPI\t1500000\t2000000\t\nMPI_Send\t250\t0\t\n\nTotal\t1\t1\t\n"
	for _, content := range []string{plain, vertical, strings.ReplaceAll(plain, "\t", ","),
		strings.NewReplacer("2e6", "2,000,000", "\t0\t", "\t-nan\t").Replace(plain),
		regexp.MustCompile(`(?m)[^\t\n]+|^`).ReplaceAllString(plain, `"$0"`)} {
		formattest.CheckTable(t, formattest.Read(t, paraver.Reader, formattest.Text("a.csv", content)), `
			flat | 0     | MPI_Send    | | exclusive | 0.00025
			flat | 1.0.1 | Outside MPI | | inclusive | 2
			flat | 0     | MPI_Send    | | calls     | absent`)
	}
	bursts := strings.NewReplacer(`"Time"`, `"# Bursts"`, "1 s 1,500.5 ms 25 %", "1 1,200 3").Replace(headed)
	formattest.CheckTable(t, formattest.Read(t, paraver.Reader, formattest.Text("time", headed), formattest.Text("calls", bursts)), `
		flat | 0 | MPI_Send         | | exclusive | 1.5005
		flat | 0 | MPI_Send         | | calls     | 1200
		flat | 0 | MPI_Wait         | | inclusive | 1
		flat | 0 | .TAU application | | exclusive | 1.4995
		flat | 0 | End              | | inclusive | absent`)
}

func TestDamage(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(trace)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ content, want string }{
		{"", "neither a Paraver trace nor"},
		{trace, "no .pcf file"},
		{formattest.Before(trace, "00:50000001:1\n"), "a:9: the trace is cut short; the profile is of its first 4 s"},
		{packed.String()[:packed.Len()-30], "the trace is cut short"},
		{formattest.Before(trace, "2:3:2"), "the records end at 4 s of 10 s"},
		{strings.Replace(trace, "2:3:2:1:1", "2:3:2:1:2", 1), "a:9: the header has no thread 2.1.2"},
		{strings.Replace(trace, ":7000:", ":700:", 1), "a:11: time goes back from 4000 to 700"},
		{strings.Replace(trace, ":7000:", ":7o00:", 1), `a:11: "7o00" is not a whole number`},
		{strings.Replace(trace, "1(2:1)", "1(2000000:1)", 1), "a:1: the threads are over the limit"},
		{strings.Replace(trace, "1(2:1)", "1(1000000:1)", 1), "999999 of the header's 1000001 threads have no record"},
		{plain, "read as microseconds"},
		{strings.Replace(plain, "250.00", "250,00", 1), `a:2: "250,00" has a decimal comma`},
		{formattest.Before(plain, "THREAD 1.2"), "rows may be missing"},
		{strings.Replace(headed, " 25 %", "", 1), "a:7: the row has 2 values for 3 columns"},
	} {
		formattest.CheckComplaint(t, paraver.Reader, c.want, formattest.Text("a", c.content))
	}
}

func TestSavedAndCut(t *testing.T) {
	for _, content := range []string{trace, plain, headed} {
		formattest.CheckText(t, paraver.Reader, "a", content)
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, paraver.Reader, "a.prv", trace, plain, headed) }

func FuzzNames(f *testing.F) {
	formattest.FuzzBeside(f, paraver.Reader, formattest.Text("a.prv", trace), "a.pcf", names, "LEVEL NODE SIZE 1\nnode7\n")
}

func TestTraces(t *testing.T) {
	const header = "#Paraver (01/02/2026 at 10:30):100_ns:1(2):1:2(1:1,1:1),1\n"
	const mpi = "EVENT_TYPE\n9 50000001 Messages\nVALUES\n1 MPI_Send\n2 MPI_Irecv\n3 MPI_Wait\n\nEVENT_TYPE\n9 50000002 Collectives\nVALUES\n7 MPI_Bcast\n"
	tr := formattest.Read(t, paraver.Reader, formattest.Text("a.pcf", mpi), formattest.Text("a.prv", header+`2:2:1:2:1:5:50000001:2
2:2:1:2:1:10:50000001:0
2:2:1:2:1:10:50000001:3
2:1:1:1:1:30:50000001:1
3:1:1:1:1:30:31:2:1:2:1:5:40:64:9
2:1:1:1:1:35:50000001:0
2:2:1:2:1:40:50000001:0
2:2:1:2:1:40:50000002:7:50100001:8:50100003:1:50100004:1
2:1:1:1:1:50:50000002:7:50100001:0:50100004:1
2:1:1:1:1:100:50000002:0
2:2:1:2:1:100:50000002:0
`))
	formattest.CheckSteps(t, tr, "0", `
		0 .TAU application
		30 MPI_Send, does send with 1 tag 9 of 64 bytes
		35 .TAU application
		50 MPI_Bcast, does collective with 1 tag 0 of 0 bytes
		100 .TAU application
		100 -`)
	formattest.CheckSteps(t, tr, "1", `
		0 .TAU application
		5 MPI_Irecv, posts receive with 0 tag 9 of 64 bytes
		10 .TAU application
		10 MPI_Wait, completes receive with 0 tag 9 of 64 bytes
		40 .TAU application
		40 MPI_Bcast, does collective with 1 tag 0 of 8 bytes
		100 .TAU application
		100 -`)
	tr = formattest.Read(t, paraver.Reader, formattest.Text("a.pcf", names), formattest.Text("a.prv", header+"1:1:1:1:1:20:100:1\n"))
	formattest.CheckSteps(t, tr, "0", "0 .TAU application\n20 Running\n100 .TAU application\n100 -")
}
