package cube

import (
	"archive/tar"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// The tree is A(B(D(F)), C(E)), with ids that do not follow the document, and
// the two locations are listed against the order of their columns.
const definitions = `<program>
<region id="0" mod="a.c" begin="3" end="9"><name>A</name></region><region id="1"><name>B</name></region>
<region id="2"><name>C</name></region><region id="3"><name>D</name></region>
<region id="4"><name>E</name><paradigm>mpi</paradigm></region><region id="5"><name>F &lt;T&gt;</name></region>
<cnode id="0" calleeId="0">
 <cnode id="2" calleeId="1"><cnode id="4" calleeId="3"><cnode id="5" calleeId="5"/></cnode></cnode>
 <cnode id="1" line="7" calleeId="2"><parameter partype="numeric" parkey="n" parvalue="8"/><cnode id="3" calleeId="4"/></cnode>
</cnode>
</program>
<system><machine Id="0"><name>m</name><node Id="0"><name>n1</name>
<process Id="0"><name>p</name><rank>0</rank><thread Id="1"><name>t</name><rank>0</rank></thread></process>
<process Id="1"><name>p</name><rank>1</rank><thread Id="0"><name>t</name><rank>0</rank></thread></process>
</node></machine></system>
`

const anchor4 = `<?xml version="1.0" encoding="UTF-8"?>
<cube version="4.4"><metrics>
<metric id="0" type="EXCLUSIVE"><uniq_name>visits</uniq_name><dtype>UINT64</dtype><uom>occ</uom></metric>
<metric id="1" type="INCLUSIVE"><uniq_name>time</uniq_name><dtype>DOUBLE</dtype><uom>sec</uom>
 <metric id="7" type="PREDERIVED_EXCLUSIVE"><uniq_name>half</uniq_name><uom>sec</uom>
  <cubepl rowwise=false>metric::time() / 2</cubepl><cubeplaggr cubeplaggrtype=aggr>max(arg1, arg2)</cubeplaggr></metric>
</metric>
<metric id="2"><uniq_name>rate</uniq_name><dtype>RATE</dtype></metric>
<metric id="3"><uniq_name>unused</uniq_name><dtype>DOUBLE</dtype></metric>
</metrics>` + definitions + `</cube>`

const facts4 = `
	tree | 1 | A                    | time | inclusive | 100
	tree | 0 | A                    | time | exclusive | 4
	tree | 1 | A => B => D => F <T> | time | inclusive | 5
	tree | 1 | A => C => E          | time | inclusive | 7
	flat |   | B                    | time | exclusive | 33
	flat | 1 | C                    |      | calls     | 3
	flat | 0 | C                    |      | calls     | 0
	flat | 0 | B                    |      | calls     | 0
	flat |   | B                    | half | exclusive | 15
	flat |   | A                    | rate | exclusive | 2.5
	flat | 0 | A                    | unused | inclusive | 0`

func encode(order binary.ByteOrder, values ...any) string {
	var out bytes.Buffer
	for _, value := range values {
		if err := binary.Write(&out, order, value); err != nil {
			panic(err)
		}
	}
	return out.String()
}

func compress(order binary.ByteOrder, rows string, rowSize int) string {
	var table string
	var area bytes.Buffer
	for at := 0; at < len(rows); at += rowSize {
		start, w := area.Len(), zlib.NewWriter(&area)
		fmt.Fprint(w, rows[at:at+rowSize])
		w.Close()
		table += encode(order, uint64(at), uint64(start), uint64(area.Len()-start))
	}
	return compressedMagic + encode(order, uint64(len(rows)/rowSize)) + table + area.String()
}

func members(order binary.ByteOrder, compressed bool) map[string]string {
	data := func(rowSize int, values ...any) string {
		if compressed {
			return compress(order, encode(order, values...), rowSize)
		}
		return plainMagic + encode(order, values...)
	}
	index := indexMagic + encode(order, uint32(1), uint16(0))
	return map[string]string{
		anchorName: anchor4,
		"0.index":  index + encode(order, uint8(sparseIndex), uint32(1), uint32(4)),
		"0.data":   data(16, uint64(3), ^uint64(5)), // the second ran backwards
		"1.index":  index + encode(order, uint8(denseIndex)),
		"1.data":   data(16, []float64{100, 10, 40, 4, 20, 2, 10, 1, 5, 0.5, 7, 0.7}),
		"2.index":  index + encode(order, uint8(sparseIndex), uint32(1), uint32(0)),
		"2.data":   data(32, []float64{9, 3, 1, 1}),
	}
}

// pack has the habits of Cube's writers: wrong checksums, and zeros between members.
func pack(members map[string]string) string {
	var out []byte
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var one bytes.Buffer
		w := tar.NewWriter(&one)
		if err := addMember(w, name, []byte(members[name]), 0); err != nil || w.Flush() != nil {
			panic(err)
		}
		one.Bytes()[152]--
		out = slices.Concat(out, one.Bytes(), make([]byte, blockSize))
	}
	return string(out)
}

func open(tb testing.TB, content string) *trial.Trial {
	tb.Helper()
	t := formattest.Read(tb, Reader, formattest.Text("p.cubex", content))
	cubepl.New(t, cubepl.Options{})
	return t
}

func TestArchive(t *testing.T) {
	for _, order := range []binary.ByteOrder{littleEndian, bigEndian} {
		for _, compressed := range []bool{false, true} {
			formattest.CheckTable(t, open(t, pack(members(order, compressed))), facts4)
		}
	}
}

func TestDefinitionsAreKept(t *testing.T) {
	run := open(t, pack(members(littleEndian, false)))
	got := fmt.Sprint(run.Region(0).File, run.Region(0).Line, run.Region(4).Groups, run.PathAttributes(1)["n"], run.Metadata["Hostname"], run.Metric("half").Parent.Name)
	if want := "a.c3 [MPI]8n1time"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestABlueGenesHostIsItsPlace(t *testing.T) {
	run := formattest.Read(t, Reader, formats.NewFile(formattest.Corpus(t, "cube", "kripke-mpi-papi-bigendian", "data", "profile.cubex")))
	if got, want := run.Threads()[7].Host, "rack 3, midplane 1, nodeboard 12, nodecard 30"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFlatValuesAreTheTreesSums(t *testing.T) {
	files := members(littleEndian, false)
	files[anchorName] = strings.NewReplacer(`calleeId="5"`, `calleeId="1"`, `calleeId="4"`, `calleeId="3"`).Replace(anchor4)
	files["1.data"] = plainMagic + encode(littleEndian, []float64{100, 10, 40, 4, 20, 2, 10, 1, 5, math.NaN(), 7, 0.5})
	run := open(t, pack(files))
	formattest.CheckTable(t, run, `
		flat | 1 | B | | inclusive | 40
		flat | 1 | B | | exclusive | 35
		flat | 1 | D | | inclusive | 17
		flat | 0 | D | | exclusive | 1.5`)
	if len(run.Warnings) != 1 {
		t.Errorf("the warnings are %q, want one of the NaN", run.Warnings)
	}
}

// Damage to one metric can cost nothing else only if that metric is not read.
func TestMetricsLoadAlone(t *testing.T) {
	for _, c := range []struct {
		compressed bool
		member     string
		damage     func(string) string
		want       string
	}{
		{false, "1.data", func(s string) string { return s[:len(s)-1] }, "1.data: offset 105: the member is cut short of its 6 rows"},
		{false, "1.data", strings.ToLower, "1.data: offset 0: this is not a data member"},
		{false, "1.index", func(s string) string { return s[:17] + "\x02" }, "neither sparse nor dense"},
		{false, "1.index", func(s string) string { return s[:17] + "\x01\xff\xff\xff\x7f" }, "more rows than it has"},
		{false, "1.index", func(s string) string { return s[:17] + "\x01\x01\x00\x00\x00\x06\x00\x00\x00" }, "position 6 is repeated, or beyond"},
		{true, "1.data", func(s string) string { return s[:len(s)-1] + "!" }, "1.data: row 5: zlib: invalid checksum"},
		{true, "1.data", func(s string) string { return s[:11] + strings.Repeat("\xff", 8) + s[19:] }, "cut short"},
	} {
		files := members(littleEndian, c.compressed)
		files[c.member] = c.damage(files[c.member])
		run := open(t, pack(files))
		formattest.CheckTable(t, run, `flat | 1 | C | visits | exclusive | 3`)
		if _, err := run.Values(trial.Flat, trial.Exclusive, run.TimeMetric()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error with %q", err, c.want)
		}
	}
}

func TestBadDefinitions(t *testing.T) {
	for _, c := range [][3]string{
		{`version="4.4"`, `version="5.0"`, `anchor.xml:2: CUBE version "5.0" cannot be read`},
		{`calleeId="5"`, `calleeId="6"`, "calls region 6, which is not defined"},
		{`<cnode id="5"`, `<cnode id="3"`, "two call paths have the id 3"},
		{`<region id="1"`, `<region id="x"`, `the id of <region> is "x"`},
		{`<thread Id="1"`, `<thread Id="4000000000"`, "beyond the 2 locations"},
		{`RATE`, `SCALE_FUNC`, "metric rate is left out"},
		{`</system>`, ``, "anchor.xml:"},
		{`<metrics>`, `<metrics>` + strings.Repeat(`<metric id="9"/>`, maxMetrics), "over the limit of 10000 metrics"},
	} {
		files := members(littleEndian, false)
		files[anchorName] = strings.Replace(anchor4, c[0], c[1], 1)
		formattest.CheckComplaint(t, Reader, c[2], formattest.Text("p.cubex", pack(files)))
	}
}

func TestNameInAnotherEncoding(t *testing.T) {
	files := members(littleEndian, false)
	files[anchorName] = strings.Replace(anchor4, ">B<", ">l\xf6se<", 1)
	if name := open(t, pack(files)).Region(1).Name; name != "l\uFFFDse" {
		t.Errorf("the name is %q", name)
	}
}

func TestCutArchive(t *testing.T) {
	whole := pack(members(littleEndian, false))
	for size := 0; size < strings.Index(whole, "</cube>"); size += 97 {
		formattest.CheckComplaint(t, Reader, "p.cubex: ", formattest.Text("p.cubex", whole[:size]))
	}
}

const document3 = `<?xml version="1.0" encoding="UTF-8"?>
<cube version="3.0"><metrics>
<metric id="0"><disp_name>Time</disp_name><uniq_name>0Time</uniq_name><dtype>FLOAT</dtype><uom>usec</uom></metric>
<metric id="1"><disp_name>Visits</disp_name><uniq_name>1Visits</uniq_name><dtype>INTEGER</dtype><uom>occ</uom></metric>
</metrics>` + definitions + `<severity>
<matrix metricId="0"><row cnodeId="1">
1e6
2000000
</row><row cnodeId="3">500000 0</row></matrix>
<matrix metricId="1"><row cnodeId="3">4 0</row></matrix>
</severity></cube>
`

func TestDocument(t *testing.T) {
	formattest.CheckTable(t, open(t, document3), `
		tree | 1 | A      | | inclusive | 1.5
		tree | 0 | A => C | | exclusive | 2
		flat | 0 | B      | | exclusive | 0
		flat | 1 | E      | | calls     | 4`)
	formattest.CheckText(t, Reader, "p.cube", document3)
	for content, want := range map[string]string{
		strings.Replace(document3, ">4 0<", ">4<", 1):         "the row has 1 values for 2 threads",
		strings.Replace(document3, ">4 0<", ">4,5 0<", 1):     "p.cube:23: ",
		strings.Replace(document3, `Id="3">4`, `Id="9">4`, 1): "call path 9 is not defined",
		anchor4: "no <severity>",
	} {
		formattest.CheckComplaint(t, Reader, want, formattest.Text("p.cube", content))
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, Reader, "p.cubex", document3, pack(members(littleEndian, false)), pack(members(bigEndian, true)))
}

// FuzzMembers spares the fuzzer the tar file, whose sizes few changes survive.
func FuzzMembers(f *testing.F) {
	for _, compressed := range []bool{false, true} {
		files := members(littleEndian, compressed)
		f.Add(anchor4, files["1.index"], files["1.data"])
	}
	f.Fuzz(func(t *testing.T, anchor, index, data string) {
		content := pack(map[string]string{anchorName: anchor, "1.index": index, "1.data": data, "2.index": index, "2.data": data})
		run, err := formattest.TryRead(Reader, formats.NewMemoryFile("p.cubex", []byte(content)))
		if err != nil {
			return
		}
		cubepl.New(run, cubepl.Options{})
		formattest.Describe(run)
		var written bytes.Buffer
		if _, err := write(&written, run, run.Metrics()); err == nil {
			open(t, written.String())
		}
	})
}
