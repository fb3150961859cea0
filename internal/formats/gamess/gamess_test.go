package gamess_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/gamess"
)

const log = ` PARALLEL VERSION RUNNING WITH   4 PROCESSORS
 EXECUTION OF GAMESS BEGUN Fri Jan  2 03:04:05 2026
 TOTAL NUMBER OF ATOMS        =    3
 ..... END OF SOMETHING UNTIMED .....
 .....DONE WITH  MP2   ENERGY.....
 ..... ANOTHER DOTTED LINE .....
 ON NODE    0, STEP CPU TIME =     1.25 TOTAL CPU TIME =   1.3 (    0.0 MIN)
 TOTAL WALL CLOCK TIME=        0.2 SECONDS, CPU UTILIZATION IS 100.00%
 OVERHEAD: 12 INTEGRALS, CPU TIME=        9.00
 CPU     0: STEP CPU TIME=     0.50 TOTAL CPU TIME=        1.8 (    0.0 MIN)
 TOTAL WALL CLOCK TIME=        0.3 SECONDS, CPU UTILIZATION IS 100.00%
 ...... END OF MP2 ENERGY ......
 STEP CPU TIME =     2.00 TOTAL CPU TIME =        3.8 (    0.1 MIN)
 TOTAL WALL CLOCK TIME=        4.3 SECONDS, CPU UTILIZATION IS  88.00%
 EXECUTION OF GAMESS TERMINATED NORMALLY Fri Jan  2 03:04:09 2026
`

const firefly = ` EXECUTION OF FIREFLY BEGUN 03:04:05  2-JAN-2026
 ..... DONE SETTING UP THE RUN .....
 CPU        TIME:   STEP =      0.25 ,  TOTAL =        0.6 SECONDS (    0.0 MIN)
 WALL CLOCK TIME:   STEP =      0.75 ,  TOTAL =        0.9 SECONDS (    0.0 MIN)
 EXECUTION OF FIREFLY TERMINATED NORMALLY 03:04:06  2-JAN-2026
`

func TestSteps(t *testing.T) {
	trial := formattest.Read(t, gamess.Reader, formattest.Text("a.log", "not UTF-8: \xff\n"+log))
	formattest.CheckTable(t, trial, `
		tree | 0 | MAIN => MP2 ENERGY |          | exclusive | 4.2
		flat | 0 | MP2 ENERGY         | CPU TIME | inclusive | 3.25
		flat | 0 | MP2 ENERGY         |          | calls     | 2
		flat | 0 | (unlabelled)       |          | inclusive | 0.1
		flat | 0 | MAIN               |          | inclusive | 4.3
		flat | 0 | MAIN               |          | exclusive | 0`)
	if trial.Incomplete || trial.Metadata["processes"] != "4" || trial.Metadata["TOTAL NUMBER OF ATOMS"] != "3" {
		t.Errorf("got warnings %q and metadata %q", trial.Warnings, trial.Metadata)
	}
}

func TestSeveralRunsInOneLogAddUp(t *testing.T) {
	formattest.CheckTable(t, formattest.Read(t, gamess.Reader, formattest.Text("a.log", log+firefly+log)), `
		flat | 0 | SETTING UP THE RUN | CPU TIME | inclusive | 0.25
		flat | 0 | MAIN               |          | inclusive | 9.35`)
}

func TestDamage(t *testing.T) {
	for content, want := range map[string]string{
		formattest.Before(log, " ...... END OF MP2"):  "a.log:11: the log does not end with TERMINATED NORMALLY",
		formattest.Before(log, " ON NODE"):            "before its first timed step",
		strings.Replace(log, "   2.00", "*******", 1): `a.log:13: "*******" is not a number`,
	} {
		formattest.CheckComplaint(t, gamess.Reader, want, formattest.Text("a.log", content))
	}
}

func TestSavedAndCut(t *testing.T) {
	formattest.CheckText(t, gamess.Reader, "a.log", log)
	formattest.CheckText(t, gamess.Reader, "a.log", firefly)
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, gamess.Reader, "a.log", log, firefly) }
