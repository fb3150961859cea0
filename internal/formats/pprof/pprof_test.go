package pprof_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/pprof"
)

const gperftoolsText = `Using local file ./heat.
Total: 50 samples
      30  60.0%  60.0%       35  70.0% Grid::operator new
      15  30.0%  90.0%       50 100.0% main
       5  10.0% 100.0%        5  10.0% Grid::operator new
`

const pprofText = `File: heat
Type: cpu
Showing nodes accounting for 1.59s, 100% of 1.59s total
      flat  flat%   sum%        cum   cum%
     1.20s 75.47% 75.47%      1.20s 75.47%  main.dot (inline)
     390ms 24.53%   100%      1.59s   100%  main.solve
         0     0%   100%      1.59s   100%  runtime.main
`

// pprofFiles has a line for each function of a file.
const pprofFiles = `Showing nodes accounting for 10s, 100% of 10s total
      flat  flat%   sum%        cum   cum%
        4s 40.00% 40.00%        10s   100%  main.go (inline)
        2s 20.00% 60.00%         2s 20.00%  leaves.go
        2s 20.00% 80.00%         2s 20.00%  leaves.go
        1s 10.00% 90.00%         3s 30.00%  unsure.go
        1s 10.00%   100%         3s 30.00%  unsure.go
         0     0%   100%         7s 70.00%  main.go
`

const heap = `heap profile:      3:     4096 [     5:     8192] @ heapprofile
     1:     1024 [     3:     5120] @ 0x00001001 0x00003001
     2:     3072 [     2:     3072] @ 0x00002001 0x00003001

MAPPED_LIBRARIES:
`

func words(order binary.AppendByteOrder, size int, values ...uint64) string {
	var content []byte
	for _, value := range values {
		if size == 4 {
			content = order.AppendUint32(content, uint32(value))
		} else {
			content = order.AppendUint64(content, value)
		}
	}
	return string(content)
}

// cpu has a period of 4 ms, and a stack that is on two records.
func cpu(order binary.AppendByteOrder, size int) string {
	return words(order, size, 0, 3, 0, 4000, 0, 5, 2, 0x1010, 0x1201, 2, 1, 0x1200, 3, 2, 0x1010, 0x1201, 0, 1, 0) +
		"00001000-00002000 r-xp 00004000 08:01 7 /gone/heat\n"
}

var symbolized = "--- symbol\nbinary=./heat\n0x0010 solve()<0000000000000008>--I::operator--\n0x0020 main\n---\n--- profile\n" +
	words(binary.LittleEndian, 8, 0, 3, 0, 1, 0, 6, 2, 0x10, 0x20)

// protobuf has dot inlined in solve, which calls itself.
func protobuf(tb testing.TB) string {
	tb.Helper()
	solve, dot := &profile.Function{ID: 7, Name: "solve", Filename: "a.c", StartLine: 3}, &profile.Function{ID: 9, SystemName: "_Z3doti"}
	outer := &profile.Location{ID: 4, Line: []profile.Line{{Function: solve}}}
	inner := &profile.Location{ID: 5, Line: []profile.Line{{Function: dot}, {Function: solve}}}
	bare := &profile.Location{ID: 6, Address: 0xbeef}
	p := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, {Type: "cpu", Unit: "nanoseconds"}},
		Function:   []*profile.Function{solve, dot}, Location: []*profile.Location{outer, inner, bare},
		Sample: []*profile.Sample{
			{Location: []*profile.Location{inner, outer}, Value: []int64{2, 2e9}, Label: map[string][]string{"worker": {"a"}}},
			{Location: []*profile.Location{inner, outer}, Value: []int64{1, 1e9}},
			{Location: []*profile.Location{bare, outer}, Value: []int64{4, 5e8}},
		},
	}
	var content bytes.Buffer
	if err := p.WriteUncompressed(&content); err != nil {
		tb.Fatal(err)
	}
	return content.String()
}

func TestKinds(t *testing.T) {
	const cpuFacts = `
		tree | 0 | heat+0x4200 => heat+0x4010 | samples | exclusive | 8
		flat | 0 | heat+0x4200                |         | inclusive | 0.04`
	for _, c := range []struct{ content, facts string }{
		{gperftoolsText, `
			flat | 0 | Grid::operator new | samples | exclusive | 35
			flat | 0 | main               | samples | inclusive | 50
			flat | 0 | main               | samples | calls     | absent`},
		{"Total: 1.5 MB\n 1.5 100.0% 100.0% 1.5 100.0% main\n", `flat | 0 | main | space | exclusive | 1572864`},
		{pprofText, `
			flat | 0 | main.dot     | | exclusive | 1.2
			flat | 0 | main.solve   | | exclusive | 0.39
			flat | 0 | runtime.main | | inclusive | 1.59`},
		{pprofFiles, `
			flat | 0 | main.go   | | inclusive | 10
			flat | 0 | leaves.go | | inclusive | 4
			flat | 0 | unsure.go | | exclusive | 2
			flat | 0 | unsure.go | | inclusive | absent`},
		{formattest.Before(gperftoolsText, "      15"), `flat | 0 | <not listed> | samples | exclusive | 20`},
		{cpu(binary.LittleEndian, 8), cpuFacts},
		{cpu(binary.BigEndian, 4), cpuFacts},
		{symbolized, `tree | 0 | main => solve() => I::operator-- | samples | exclusive | 6`},
		{heap, `
			flat | 0 | 0x3000 | inuse_space   | inclusive | 4096
			flat | 0 | 0x1000 | alloc_objects | exclusive | 3`},
		{protobuf(t), `
			tree | 0 | solve => solve => dot(int) |         | exclusive | 3
			flat | 0 | solve                      |         | inclusive | 3.5
			flat | 0 | 0xbeef                     | samples | exclusive | 4`},
	} {
		formattest.CheckTable(t, formattest.Read(t, pprof.Reader, formattest.Text("a", c.content)), c.facts)
	}
}

func TestDefaultSampleType(t *testing.T) {
	for named, want := range map[string]string{"": "cpu", "samples": "samples", "cpu": "cpu"} {
		p, err := profile.ParseData([]byte(protobuf(t)))
		if err != nil {
			t.Fatal(err)
		}
		var content bytes.Buffer
		if p.DefaultSampleType = named; p.Write(&content) != nil {
			t.Fatal("the profile cannot be written")
		}
		read := formattest.Read(t, pprof.Reader, formattest.Text("a", content.String()))
		if read.DefaultMetric().Name != want || read.TimeMetric().Name != "cpu" {
			t.Errorf("with %q, the default is %s and the time %s", named, read.DefaultMetric().Name, read.TimeMetric().Name)
		}
	}
}

func TestOneBadRankLosesNoOther(t *testing.T) {
	whole := protobuf(t)
	read := formattest.Read(t, pprof.Reader, formattest.Text("a", whole), formattest.Text("b", whole[:9]), formattest.Text("c", whole))
	formattest.CheckTable(t, read, `flat | 2 | solve | | inclusive | 3.5`)
	if !read.Incomplete || len(read.Threads()) != 2 {
		t.Errorf("got %d threads and the warnings %q", len(read.Threads()), read.Warnings)
	}
}

func TestDamage(t *testing.T) {
	whole := cpu(binary.LittleEndian, 8)
	for _, c := range []struct{ content, want string }{
		{"", "not a profile or report"},
		{whole, "/gone/heat is missing"},
		{whole[:100], "offset 96: the file is cut short"},
		{words(binary.LittleEndian, 8, 0, 3, 0, 1, 0, 1, 1<<60, 7), "offset 40: the file is cut short"},
		{symbolized[:len(symbolized)-1], "cut short"},
		{protobuf(t)[:30], "cut short"},
		{formattest.Before(heap, "MAPPED"), "cut short"},
		{formattest.Before(pprofText, "     390ms"), "75.47% of the total, not 100%"},
		{strings.Replace(pprofText, "390ms", "3,9ms", 1), `a:6: "3,9" has a decimal comma`},
		{gperftoolsText + gperftoolsText, "a second report"},
	} {
		formattest.CheckComplaint(t, pprof.Reader, c.want, formattest.Text("a", c.content))
	}
}

func TestSavedAndCut(t *testing.T) {
	for _, content := range []string{gperftoolsText, pprofText} {
		formattest.CheckText(t, pprof.Reader, "a", content)
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, pprof.Reader, "a", gperftoolsText, pprofText, heap, cpu(binary.LittleEndian, 8), symbolized, protobuf(f), goMutex, goGoroutines)
}
