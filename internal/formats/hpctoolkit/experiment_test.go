package hpctoolkit_test

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/hpctoolkit"
)

// In experiment, main calls solve from two sites, and the first call has dot inlined.
const experiment = `<?xml version="1.0"?>
<!DOCTYPE HPCToolkitExperiment [ <!ELEMENT M EMPTY> ]>
<HPCToolkitExperiment version="2.2">
<Header n="heat"/>
<SecCallPathProfile><SecHeader>
<Metric i="0" n="CPUTIME (usec):Sum (I)" t="inclusive"/>
<Metric i="1" n="CPUTIME (usec):Sum (E)" t="exclusive"/>
<Metric i="2" n="CPUTIME (usec):Mean (I)" t="inclusive"/>
<Metric i="3" n="REALTIME (sec):Sum (I)" t="inclusive"/>
<MetricDB n="CPUTIME (usec) (I)" t="inclusive" db-id="0" db-num-metrics="1"/>
<File i="2" n="heat.c"/>
<Procedure i="2" n="main"/><Procedure i="3" n="solve"/><Procedure i="4" n="dot"/>
</SecHeader><SecCallPathProfileData><M n="0" v="1e+07"/>
<PF i="2" n="2" f="2" l="9"><M n="0" v="1e+07"/><M n="2" v="1e+07"/><M n="1" v="1e+06"/>
<L i="3"><M n="1" v="1e+06"/><S i="4"><M n="1" v="1e+06"/></S>
<C i="5"><PF i="6" n="3"><M n="0" v="6e+06"/><M n="1" v="6e+06"/>
<S i="7"><M n="1" v="2e+06"/></S>
<Pr i="8" n="4"><M n="0" v="4e+06"/><M n="1" v="4e+06"/></Pr>
</PF></C></L>
<C i="9"><PF i="10" n="3"><M n="0" v="3e+06"/><M n="1" v="3e+06"/></PF></C>
</PF>
</SecCallPathProfileData></SecCallPathProfile>
</HPCToolkitExperiment>
`

const versionOne = `<CSPROFILE><METRIC shortName="0" displayName="PAPI_TOT_CYC"/>
<PGM n="heat"><LM n="heat"><F n="heat.c">
<P n="solve" b="3" e="9"><M n="0" v="70"/><L b="4"><M n="0" v="60"/></L></P>
</F></LM></PGM></CSPROFILE>
`

// metricDB gives main this many microseconds, and the second call of solve half of them.
func metricDB(main float64) string {
	content := []byte("HPCPROF-metricdb__00.10b\x00\x00\x00\x0a\x00\x00\x00\x01")
	for _, value := range []float64{0: main, 1: main, 9: main / 2} {
		content = binary.BigEndian.AppendUint64(content, math.Float64bits(value))
	}
	return string(content)
}

func TestSums(t *testing.T) {
	read := formattest.Read(t, hpctoolkit.Reader, formattest.Text("experiment.xml", experiment))
	formattest.CheckTable(t, read, `
		tree | 0 | main                 | | inclusive | 10
		tree | 0 | main                 | | exclusive | 1
		tree | 0 | main => solve        | | inclusive | 9
		tree | 0 | main => solve        | | exclusive | 5
		tree | 0 | main => solve => dot | | exclusive | 4
		flat | 0 | main                 | | calls     | absent`)
	if main := read.Region(0); read.Name != "heat" || main.File != "heat.c" || main.Line != 9 {
		t.Errorf("got %q with %+v", read.Name, main)
	}
	formattest.CheckTable(t, formattest.Read(t, hpctoolkit.Reader, formattest.Text("old.xml", versionOne)),
		`flat | 0 | solve | PAPI_TOT_CYC | inclusive | 70`)
}

func TestClockWithoutSamplesIsNotMain(t *testing.T) {
	read := formattest.Read(t, hpctoolkit.Reader, formattest.Text("experiment.xml", strings.ReplaceAll(experiment, "CPUTIME (usec)", "cycles")))
	if metric := read.TimeMetric(); metric != nil {
		t.Errorf("the main time is %s", metric.Name)
	}
}

func TestMetricDBs(t *testing.T) {
	read := formattest.Read(t, hpctoolkit.Reader, formattest.Text("experiment.xml", experiment),
		formattest.Text("1.heat-3-d-000002-001-a8c0-77-0.metric-db", metricDB(8e6)),
		formattest.Text("1.heat-3-d-000000-000-a8c0-76-0.metric-db", metricDB(2e6)),
		formattest.Text("1.heat-3-d-000001-000-a8c0-78-0.metric-db", metricDB(1)[:50]))
	formattest.CheckTable(t, read, `
		flat | 2.0.1 | solve | | inclusive | 4
		flat |       | main  | | inclusive | 10`)
	if !read.Incomplete || !strings.Contains(read.Warnings[0], "offset 50: the file is cut short") {
		t.Errorf("got the warnings %q", read.Warnings)
	}
	if got := read.Threads()[0].Host; got != "a8c0" {
		t.Errorf("got the host %q", got)
	}
}

func TestDamagedExperiment(t *testing.T) {
	for _, c := range []struct{ content, want string }{
		{"", "not a file of an HPCToolkit database"},
		{"HPCRUN-profile____02.00b", "run hpcprof"},
		{metricDB(1), "experiment.xml is missing"},
		{formattest.Before(experiment, `<C i="9">`), "a:20: the file is cut short"},
		{formattest.Before(experiment, "<PF") + "</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>", "holds no samples"},
		{strings.Replace(experiment, "4e+06", "4,0", 1), `a:18: "4,0" has a decimal comma`},
		{strings.Replace(experiment, `<Pr i="8" n="4"`, `<Pr i="8" n="5"`, 1), `a:18: the table of procedures has no id "5"`},
	} {
		formattest.CheckComplaint(t, hpctoolkit.Reader, c.want, formattest.Text("a", c.content))
	}
}

func TestSavedAndCut(t *testing.T) { formattest.CheckText(t, hpctoolkit.Reader, "a", experiment) }

func FuzzExperiment(f *testing.F) { formattest.Fuzz(f, hpctoolkit.Reader, "a", experiment, versionOne) }

func FuzzMetricDB(f *testing.F) {
	formattest.FuzzBeside(f, hpctoolkit.Reader, formattest.Text("experiment.xml", experiment), "a.metric-db", metricDB(8e6))
}
