package psrun_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/psrun"
)

func report(root string, pid, thread int, body string) string {
	return fmt.Sprintf(`<%s>
<hostname>where it was processed</hostname>
<executioninfo><hostname>n1</hostname><pid>%d</pid><thread>%d</thread><wallclock units="ticks">4000000000</wallclock></executioninfo>
<machineinfo><cpuinfo><clockspeed units="MHz">2000</clockspeed></cpuinfo></machineinfo>
%s
</%[1]s>
`, root, pid, thread, body)
}

const counts = `<hwpceventdata multiplexed="yes"><hwpcevent name="PAPI_FP_OPS"> 5000000000 </hwpcevent></hwpceventdata>`

func profile(event string) string {
	return `<hwpcprofile><hwpcevent name="` + event + `"/><period>1000</period>
<module name="libc"><file name="??"><function name="??"><line lineno="0">1</line></function></file></module>
<module name="app"><file name="??"><function name="??"><line lineno="0">2</line></function></file>
<file name="a.cc"><function name="f&lt;int&gt;"><line lineno="9">5</line></function></file></module>
</hwpcprofile>`
}

const raw = `<hwpcprofiledata><profileinfo><profileevent name="PAPI_TOT_CYC"/><threshold>100</threshold></profileinfo>
<module file="app" offset="400000"><samples><sample pc="40a1">3</sample><sample pc="40b2">4</sample></samples></module>
</hwpcprofiledata>`

var several = "<multihwpcreport>\n" + report("hwpcreport", 7, 0, counts) + report("hwpcreport", 5, 0, counts) + report("hwpcreport", 7, 1, counts) + "</multihwpcreport>\n"

func TestReports(t *testing.T) {
	for _, c := range []struct{ content, facts string }{
		{several, `
			flat | 0.0.1 | Entire application | PAPI_FP_OPS | inclusive | 5e9
			flat | 1.0.0 | Entire application |             | exclusive | 2
			flat |       | Entire application |             | calls     | 3`},
		{strings.Replace(report("hwpcreport", 1, 0, counts), `"ticks">4000000000`, `"seconds">1.5`, 1),
			`flat | | Entire application | | inclusive | 1.5`},
		{report("hwpcprofilereport", 1, 0, profile("PAPI_L2_DCM")+profile("ITIMER_PROF")), `
			flat | | ??:??:0                             | PAPI_L2_DCM | exclusive | 3
			flat | | Entire application                  | PAPI_L2_DCM | inclusive | 8
			tree | | Entire application => f<int>:a.cc:9 |             | exclusive | 1.25
			flat | | f<int>:a.cc:9                       |             | calls     | absent`},
		{report("hwpcreport", 1, 0, raw), `flat | | app | PAPI_TOT_CYC | exclusive | 7`},
	} {
		formattest.CheckTable(t, formattest.Read(t, psrun.Reader, formattest.Text("a.xml", c.content)), c.facts)
	}
}

func TestDamage(t *testing.T) {
	one := report("hwpcreport", 1, 0, counts)
	for content, want := range map[string]string{
		"<resourcereport/>":                       "holds no profile",
		report("hwpcreport", 1, 0, ""):            "neither counts nor samples",
		strings.Replace(one, "5000000000", "", 1): `a.xml:5: "" is not a number`,
		several[:len(several)-50]:                 "only what comes before is read",
	} {
		formattest.CheckComplaint(t, psrun.Reader, want, formattest.Text("a.xml", content))
	}
	formattest.CheckComplaint(t, psrun.Reader, "two reports give PAPI_FP_OPS", formattest.Text("a.xml", one), formattest.Text("b.xml", one))
}

func TestSavedAndCut(t *testing.T) { formattest.CheckText(t, psrun.Reader, "a.xml", several) }

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, psrun.Reader, "a.xml", several, report("hwpcprofilereport", 1, 0, profile("ITIMER_PROF")+raw))
}
