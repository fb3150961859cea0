package perixml_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/perixml"
)

const document = `<p:Study xmlns:p="urn:study">
<p:machine><p:name>big</p:name><p:type>cluster</p:type></p:machine>
<p:data><p:Process ID="4">
<p:eventInstance id="20"><p:metric id="3">1.5</p:metric><p:metric id="1">100</p:metric></p:eventInstance>
<p:eventInstance id="10"><p:metric id="3">2</p:metric></p:eventInstance>
<p:eventInstance id="30"><p:metric id="3">4</p:metric></p:eventInstance>
</p:Process></p:data>
<p:metricDef id="1"><p:name>flops</p:name></p:metricDef>
<p:METRICDEF id="3"><p:name>Wall time</p:name><p:description>elapsed</p:description></p:METRICDEF>
<p:eventDef id="20"><p:procedure>step</p:procedure><p:type>loop</p:type><p:source><p:module>a.f</p:module></p:source></p:eventDef>
<p:eventDef id="10"><p:procedure>step</p:procedure><p:type>loop</p:type><p:module>a.f</p:module><p:startline/></p:eventDef>
<p:eventDef id="30"><p:procedure>exit</p:procedure><p:type>procedure</p:type></p:eventDef>
</p:Study>
`

func TestAnyPrefixCaseDepthAndOrder(t *testing.T) {
	formattest.CheckTable(t, formattest.Read(t, perixml.Reader, formattest.Text("a.xml", document)), `
		flat | 4 | step (loop) a.f  |       | exclusive | 3.5
		flat | 4 | step (loop) a.f  | flops | inclusive | 100
		flat | 4 | exit (procedure) |       | inclusive | 4
		flat | 4 | exit (procedure) | flops | inclusive | absent
		flat | 4 | exit (procedure) |       | calls     | absent`)
}

func TestDamage(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{`Instance id="30"`, `Instance id="31"`, "event 31, which no <eventDef> defines"},
		{`metric id="1"`, `metric id="2"`, "metric 2, which no <metricDef> defines"},
		{`ID="4"`, `ID="four"`, "a.xml:3: <Process> has no id"},
		{">1.5<", ">1,5<", `a.xml:4: "1,5" has a decimal comma`},
	} {
		formattest.CheckComplaint(t, perixml.Reader, c.want, formattest.Text("a.xml", strings.Replace(document, c.old, c.new, 1)))
	}
}

func TestDescriptionAloneIsExplained(t *testing.T) {
	file := formattest.Text("a.xml", `<peri:run xmlns:peri="http://peri-scidac.org/"><peri:name>a</peri:name></peri:run>`)
	if !perixml.Reader.Sniff(file) {
		t.Error("the document is not recognised")
	}
	formattest.CheckComplaint(t, perixml.Reader, "holds no measurements", file)
}

func TestSavedAndCut(t *testing.T) { formattest.CheckText(t, perixml.Reader, "a.xml", document) }

func FuzzRead(f *testing.F) { formattest.Fuzz(f, perixml.Reader, "a.xml", document) }
