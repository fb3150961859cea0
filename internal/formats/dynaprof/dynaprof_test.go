package dynaprof_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/dynaprof"
	"github.com/stint/stint/internal/formats/formattest"
)

const block = `TOTAL,0,900,1,900,900,900,0,900,900
f<a,b>,4,100,1,100,100,900,5,900,900
g,500,3,100,200
0,0,0,0,0
g,300,2,100,200
TOTAL_x,0,0,0,0
g	0	800	5	100	200	800	0	100	200
TOTAL_x,1,0,0,0,0,0,0,0,0
g,0,0,0,0
`

const counters = "# probe\n# 9 lives\n# 2\n# PAPI_FP_INS: Floating point\n# PAPI_L1_DCM\n" + block + block

func TestCounters(t *testing.T) {
	formattest.CheckTable(t, formattest.Read(t, dynaprof.Reader, formattest.Text("a.papiprobe.80", counters)), `
		flat | 0 | f<a,b>      | PAPI_L1_DCM | exclusive   | 100
		flat | 0 | f<a,b>      |             | subroutines | 5
		flat | 0 | g           |             | calls       | 5
		flat | 0 | TOTAL_x     |             | calls       | absent
		tree | 0 | f<a,b> => g | PAPI_FP_INS | inclusive   | 800
		tree | 0 | f<a,b> => g | PAPI_FP_INS | exclusive   | absent
		tree | 0 | f<a,b> => g |             | calls       | 5`)
}

func TestProcessesAndThreads(t *testing.T) {
	trial := formattest.Read(t, dynaprof.Reader,
		formattest.Text("a.wallclockprobe.80.0", block), formattest.Text("a.wallclockprobe.80.3", block), formattest.Text("a.wallclockprobe.12", block))
	formattest.CheckTable(t, trial, `
		flat | 0.0.3 | g | | inclusive | 0.0008
		flat | 1.0.0 | g | | calls     | 5`)
}

func TestOtherTablesWithTotalsAreNotClaimed(t *testing.T) {
	if dynaprof.Reader.Sniff(formattest.Text("sales.csv", "east,1,2,3,4,5,6,7,8,9\nTOTAL,1,2,3,4,5,6,7,8,9\n")) {
		t.Error("a spreadsheet is claimed")
	}
}

func TestDamage(t *testing.T) {
	for content, want := range map[string]string{
		strings.Replace(block, "g,500", "g,5OO", 1):   `a:3: "5OO" is not a number`,
		strings.TrimSuffix(block, "g,0,0,0,0\n"):      `among the children of "TOTAL_x"`,
		strings.TrimSuffix(counters, block):           "cut short",
		strings.Replace(counters, "# 2", "# 3000", 1): "fewer counters than its 3000",
		block + block: "more blocks than its 1 metrics",
	} {
		formattest.CheckComplaint(t, dynaprof.Reader, want, formattest.Text("a", content))
	}
}

func TestSavedAndCut(t *testing.T) {
	formattest.CheckText(t, dynaprof.Reader, "a.papiprobe.1", counters)
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, dynaprof.Reader, "a.papiprobe.1", block, counters) }
