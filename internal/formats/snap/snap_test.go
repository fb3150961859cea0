package snap_test

import (
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/snap"
)

const firstSnapshot = `<profile_xml>
<thread id="1.0.0.77" node="1" context="0" thread="0">
<metadata><attribute><name>host</name><value>east</value></attribute></metadata>
</thread>
<definitions thread="1.0.0.77">
<metric id="0"><name>TIME</name><units>unknown</units></metric>
<metric id="1"><name>PAPI_FP_OPS</name></metric>
<event id="4"><name>main </name><group>TAU_DEFAULT</group></event>
</definitions>
<profile thread="1.0.0.77"><name>step 1</name>
<interval_data metrics="0 1 ">4 1 0 1000000 1000000 10 10</interval_data>
</profile>
</profile_xml>
`

const series = firstSnapshot + `<profile_xml>
<definitions thread="1.0.0.77">
<event id="9"><name><![CDATA[sum<int> ]]></name><group>TAU_USER</group></event>
<userevent id="0"><name>a &amp; b</name></userevent>
</definitions>
<profile thread="1.0.0.77"><name>final</name>
<interval_data metrics="1 0">
4 1 2 20 50 2000000 5000000 9 2 0
30 30 3000000 3000000
</interval_data>
<atomic_data>0 2 16 8 12 320</atomic_data>
</profile>
</profile_xml>
`

const mergedButRank0 = `<profile_xml><definitions thread="*">
<metric id="0"><name>TIME</name></metric>
<event id="0"><name>main</name></event><event id="1"><name>io</name></event><event id="2"><name>io  </name></event>
</definitions></profile_xml>` + "\x00\x00" + `<profile_xml>
<thread id="b" node="1" context="0" thread="0"/>
<profile thread="b"><interval_data metrics="0">0 1 0 4e6 4e6  1 0 0 0 0</interval_data></profile>
</profile_xml>
`

const merged = mergedButRank0 + `<profile_xml>
<thread id="a" node="0" context="0" thread="0"/>
<profile thread="a"><interval_data metrics="0">0 1 3 1e6 6e6  1 1 0 2e6 2e6  2 2 0 3e6 3e6</interval_data></profile>
<thread id="a" node="0" context="0" thread="0"><metadata><attribute><name>os</name><value>Linux</value></attribute></metadata></thread>
<derivedentity id="total"/>
<derivedprofile derivedentity="total"><derivedinterval_data metrics="0">0 2 3 5e6 1e7</derivedinterval_data></derivedprofile>
</profile_xml>
`

func TestASeriesGivesItsLastState(t *testing.T) {
	tr := formattest.Read(t, snap.Reader, formattest.Text("snapshot.1.0.0", series))
	formattest.CheckTable(t, tr, `
		flat | 1 | main     | TIME        | inclusive | 5
		flat | 1 | main     | PAPI_FP_OPS | exclusive | 20
		flat | 1 | sum<int> | TIME        | exclusive | 3
		flat | 1 | sum<int> |             | calls     | 2
		user | 1 | a & b    |             | max       | 16
		user | 1 | a & b    |             | min       | 8`)
	if tr.Incomplete || tr.Metadata["host"] != "east" {
		t.Errorf("warnings %q, metadata %q", tr.Warnings, tr.Metadata)
	}
}

func TestMerged(t *testing.T) {
	tr := formattest.Read(t, snap.Reader, formattest.Text("tauprofile.xml", merged))
	formattest.CheckTable(t, tr, `
		flat |   | main | TIME | exclusive | 5
		flat | 0 | io   | TIME | exclusive | 5
		flat | 0 | io   |      | calls     | 3
		flat | 1 | io   |      | calls     | absent`)
	if tr.Incomplete || len(tr.Threads()) != 2 || tr.Metadata["os"] != "Linux" {
		t.Errorf("%d threads, warnings %q, metadata %q", len(tr.Threads()), tr.Warnings, tr.Metadata)
	}
}

func TestACutSeriesGivesItsLastWholeState(t *testing.T) {
	for size := len(firstSnapshot); size < strings.LastIndex(series, "</profile>"); size++ {
		tr := formattest.Read(t, snap.Reader, formattest.Text("s", series[:size]))
		formattest.CheckTable(t, tr, "flat | 1 | main | TIME | inclusive | 1")
		if !tr.Incomplete {
			t.Fatalf("a cut at %d goes unnoticed", size)
		}
	}
}

func TestComplaints(t *testing.T) {
	for want, text := range map[string]string{
		"s has no rank 0":                       mergedButRank0,
		`ends with snapshot "step 1"`:           firstSnapshot,
		"s: there is no <profile>":              "<profile_xml></profile_xml>",
		"s:2: <thread> needs numbers":           strings.Replace(series, `node="1"`, "", 1),
		`s:5: <definitions> is for thread "1.0`: strings.Replace(series, `id="1.0.0.77"`, `id="x"`, 1),
		`s:11: no <event> has the id "5"`:       strings.Replace(series, ">4 1 0", ">5 1 0", 1),
		"s:11: the last row has 5 numbers":      strings.Replace(series, " 10 10<", " 10<", 1),
		`s:24: "3x" is not a number`:            strings.Replace(series, "320", "3x", 1),
	} {
		formattest.CheckComplaint(t, snap.Reader, want, formattest.Text("s", text))
	}
	formattest.CheckComplaint(t, snap.Reader, "b: thread 1.0.0 is also in a", formattest.Text("a", series), formattest.Text("b", series))
}

func TestEachMergedFileIsARun(t *testing.T) {
	runs := snap.Reader.Runs([]*formats.File{
		formattest.Text("new.xml", merged), formattest.Text("old.xml", merged),
		formattest.Text("snapshot.0.0.0", series), formattest.Text("snapshot.1.0.0", series),
	})
	if len(runs) != 3 || len(runs[2]) != 2 {
		t.Errorf("the runs are %v", runs)
	}
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, snap.Reader, "tauprofile.xml", series, merged) }
