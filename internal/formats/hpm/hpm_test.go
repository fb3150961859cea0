package hpm_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/hpm"
)

const sections = ` ########  Resource Usage Statistics  ########
 Maximum resident set size : 4096 Kbytes
 #######  End of Resource Statistics  ########

 Instrumented section: 1 - Label: pre - step: 1 - process: 6
 file: a.f, lines: 3 <--> 9
  Count: 2
  Wall Clock Time: 4.5 seconds
  Exclusive duration: 1.5 seconds
  PM_FPU_FMA (FPU: multiply-add (fused))  :  5000000000
  Utilization rate                        :  96.000 %

 Instrumented section: 1 - Label: pre - step: 1 - process: 6
  Count: 3
  Wall Clock Time: 2.5 seconds
  PM_FPU_FMA (FPU: multiply-add (fused))  :  70
`

const multiplexed = `Count: 12 cells
 Execution time (wall clock time): 2.25 seconds
 Set: 1
 Counting duration: 1.1 seconds
  PM_CYC (Processor cycles)  :  300
  PM_TLB_MISS (TLB misses)   :  20
 Set: 2
 Counting duration: 1.1 seconds
  PM_CYC (Processor cycles)  :  310
  PM_ST_CMPL (Stores)        :  40
  Derived metric group: default
  MIPS                       :  12.5
`

func TestSections(t *testing.T) {
	trial := formattest.Read(t, hpm.Reader, formattest.Text("perfhpm0006.1", sections))
	formattest.CheckTable(t, trial, `
		flat | 6.0.0 | pre - step: 1 |            | exclusive | 1.5
		flat | 6.0.0 | pre - step: 1 | PM_FPU_FMA | exclusive | 5e9
		flat | 6.0.1 | pre - step: 1 |            | exclusive | 2.5
		flat | 6.0.1 | pre - step: 1 |            | calls     | 3`)
	if region := trial.Region(0); region.File != "a.f" || region.Line != 3 || region.EndLine != 9 {
		t.Errorf("got region %+v", region)
	}
	if len(trial.Metrics()) != 2 || trial.Metadata["pre - step: 1: Utilization rate"] != "96.000 %" || trial.Metadata["Maximum resident set size"] != "4096 Kbytes" {
		t.Errorf("got %d metrics and metadata %q", len(trial.Metrics()), trial.Metadata)
	}
}

func TestWholePrograms(t *testing.T) {
	long := strings.Repeat("time step\n", 50_000) + multiplexed
	formattest.CheckTable(t, formattest.Read(t, hpm.Reader, formattest.Text("a", long), formattest.Text("b", multiplexed)), `
		flat | 1 | Entire Program |            | inclusive | 2.25
		flat | 0 | Entire Program |            | calls     | 1
		flat | 0 | Entire Program | PM_CYC     | inclusive | 300
		flat | 0 | Entire Program | PM_ST_CMPL | inclusive | 40`)
}

func TestDamage(t *testing.T) {
	file := formattest.Text("a", sections)
	formattest.CheckComplaint(t, hpm.Reader, "both hold process 6", file, formattest.Text("b", sections))
	formattest.CheckComplaint(t, hpm.Reader, `a:15: "2x5" is not a number`, formattest.Text("a", strings.Replace(sections, "2.5", "2x5", 1)))
	formattest.CheckComplaint(t, hpm.Reader, "lacks counters", formattest.Text("a", sections[:strings.LastIndex(sections, "  PM_")]))
}

func TestSavedAndCut(t *testing.T) {
	formattest.CheckText(t, hpm.Reader, "a", sections)
	formattest.CheckText(t, hpm.Reader, "a", multiplexed)
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, hpm.Reader, "a", sections, multiplexed) }
