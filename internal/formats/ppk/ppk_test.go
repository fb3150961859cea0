package ppk

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// java lays values out as DataOutputStream does, without the encoder under test.
func java(values ...any) string {
	var data []byte
	for _, value := range values {
		switch value := value.(type) {
		case int:
			data = binary.BigEndian.AppendUint32(data, uint32(value))
		case float64:
			data = binary.BigEndian.AppendUint64(data, math.Float64bits(value))
		case string:
			data = append(binary.BigEndian.AppendUint16(data, uint16(len(value))), value...)
		}
	}
	return string(data)
}

var (
	attributes  = java(0, 1, "os", "Linux", 2, 0, 0, 0, 1, "host", "east", 4, 0, 1, 1, "host", "west")
	header      = magic + java(2, 1, len(attributes)) + attributes
	definitions = java(2, "TIME", "PAPI_FP_OPS", 1, "MPI", 2, "main ", 0, "MPI_Send()", 1, 0, 1, "size")
	firstThread = java(0, 0, 0, 2, 0, 1.0, 4.0, 1e6, 3e6, 10.0, 30.0, 1, 4.0, 0.0, 2e6, 2e6, 20.0, 20.0, 1, 0, 2, 8.0, 16.0, 12.0, 320.0)
	lastThread  = java(4, 0, 1, 1, 0, 1.0, 0.0, 5e6, 5e6, 7.0, 7.0, 0)
	whole       = header + definitions + java(2) + firstThread + lastThread
)

func gzipped(content string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(content)) // a buffer takes everything
	w.Close()
	return packed.String()
}

func file(content string) *formats.File { return formattest.Text("a.ppk", content) }

func TestRead(t *testing.T) {
	tr := formattest.Read(t, Reader, file(gzipped(whole)))
	formattest.CheckTable(t, tr, `
		flat | 0     | main       | TIME        | inclusive   | 3
		flat | 0     | main       | PAPI_FP_OPS | exclusive   | 10
		flat | 0     | main       |             | subroutines | 4
		flat | 4.0.1 | main       | TIME        | exclusive   | 5
		flat | 4.0.1 | MPI_Send() |             | calls       | absent
		user | 0     | size       |             | min         | 8
		user | 0     | size       |             | max         | 16`)
	if tr.Metadata["os"] != "Linux" || tr.Threads()[1].Metadata["host"] != "west" || !slices.Equal(tr.Region(1).Groups, []string{"MPI"}) {
		t.Errorf("metadata %q and %q, groups %q", tr.Metadata, tr.Threads()[1].Metadata, tr.Region(1).Groups)
	}
}

func TestVersion1HasAHeaderToSkip(t *testing.T) {
	tr := formattest.Read(t, Reader, file(magic+java(1, 1, 4, 99)+definitions+java(1)+lastThread))
	formattest.CheckTable(t, tr, "flat | | main | | exclusive | 5")
}

func TestDamage(t *testing.T) {
	badChecksum := []byte(gzipped(whole))
	badChecksum[len(badChecksum)-5]++
	for want, content := range map[string]string{
		"needs a reader of version 3":       magic + java(3, 3, 0),
		"the number of metrics is -1":       header + java(-1),
		`metric "TIME" is listed twice`:     header + java(2, "TIME", "TIME"),
		"no timer 2 among the 2":            header + definitions + java(1, 0, 0, 0, 1, 2),
		"thread 4.0.1 is listed twice":      header + definitions + java(2) + lastThread + lastThread,
		"a.ppk: offset 105 of the unpacked": header + java(0, math.MaxInt32),
		"checksum":                          string(badChecksum),
		"the values of 1 threads are kept":  whole[:len(whole)-9],
	} {
		formattest.CheckComplaint(t, Reader, want, file(content))
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for _, content := range []string{whole, gzipped(whole)} {
		for size := range len(content) {
			if tr, err := formattest.TryRead(Reader, file(content[:size])); err == nil && !tr.Incomplete {
				t.Fatalf("a cut at %d of %d goes unnoticed", size, len(content))
			}
		}
	}
}

func TestStringsAreModifiedUTF8(t *testing.T) {
	const text, encoded = "a\x00é😀", "a\xc0\x80\xc3\xa9\xed\xa0\xbd\xed\xb8\x80"
	var e encoder
	if e.string(text); string(e.data) != java(encoded) {
		t.Errorf("it is written as %q", e.data)
	}
	if got := newDecoder(strings.NewReader(java(encoded))).string(); got != text {
		t.Errorf("it is read as %q", got)
	}
}

func TestWriteTellsWhatDoesNotFit(t *testing.T) {
	tr := formattest.Read(t, Reader, file(whole))
	tr.Metadata["environment"] = strings.Repeat("é", maxString)
	tr.AddSamples(tr.Threads()[1], 0, trial.Samples{Count: 1 << 40, Min: 1, Max: 1, Mean: 1, SumSqr: 1 << 40})
	var packed strings.Builder
	dropped, err := write(&packed, tr, tr.Metrics())
	if err != nil || len(dropped) != 2 {
		t.Fatalf("dropped %q, %v", dropped, err)
	}
	formattest.CheckTable(t, formattest.Read(t, Reader, file(packed.String())), "user | 4.0.1 | size | | numevents | 2147483647")
}

func FuzzRead(f *testing.F) { formattest.Fuzz(f, Reader, "a.ppk", whole) }
