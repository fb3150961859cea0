package run

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/record/ledger"
	"github.com/stint/stint/trial"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// rankImage is the ledger of a rank that called "work" rank+1 times.
func rankImage(tb testing.TB, rank int) ledger.Image {
	tb.Helper()
	w, err := ledger.NewWriter("", rank)
	must(tb, err)
	var lane ledger.Lane
	must(tb, w.OpenMain(&lane))
	must(tb, w.NameTimer(1, "work", "", false))
	for range rank + 1 {
		must(tb, lane.Start(1))
		lane.StopAll(ledger.Now())
	}
	return w.Image()
}

// pack returns the file of a node, named host, of the run with this id.
func pack(tb testing.TB, id, host string, final bool, images ...ledger.Image) string {
	tb.Helper()
	var processes []Process
	for _, image := range images {
		processes = append(processes, NewProcess(image))
	}
	node := Header{Run: Description{ID: id, Started: time.Now()}, Node: host, Host: host, Final: final}
	var file bytes.Buffer
	must(tb, SplitJobs(node, processes)[0].encode(&file))
	return file.String()
}

func nodeFile(tb testing.TB, host string, final bool, rank int) *formats.File {
	tb.Helper()
	return formattest.Text(host+extension, pack(tb, "id", host, final, rankImage(tb, rank)))
}

func workCalls(thread string, calls float64) formattest.Fact {
	return formattest.Fact{View: trial.Flat, Thread: thread, Row: "work", Kind: trial.Calls, Value: calls}
}

func TestNodesMakeOneTrial(t *testing.T) {
	a := nodeFile(t, "a", true, 0)
	tr := formattest.Read(t, Reader, a, nodeFile(t, "b", true, 1), a)
	formattest.Check(t, tr, workCalls("0", 1), workCalls("1", 2), workCalls("", 3))
	if tr.Incomplete || tr.Metadata["Hosts"] != "a,b" || tr.Metadata["Ranks"] != "2" {
		t.Errorf("metadata %q, warnings %q", tr.Metadata, tr.Warnings)
	}
}

func TestALostNodeIsNamed(t *testing.T) {
	tr := formattest.Read(t, Reader, nodeFile(t, "a", true, 0), nodeFile(t, "b", false, 1))
	formattest.Check(t, tr, workCalls("", 3))
	if !tr.Incomplete || len(tr.Warnings) != 1 || !strings.HasPrefix(tr.Warnings[0], "b (rank 1) is still at work or was lost") {
		t.Errorf("the warnings are %q", tr.Warnings)
	}
	if len(tr.Absences) != 1 || tr.Absences[0].Host != "b" || !slices.Equal(tr.Absences[0].Ranks, []trial.RankRange{{First: 1, Last: 1}}) {
		t.Errorf("the absences are %+v", tr.Absences)
	}
}

func TestADamagedNodeLosesNoOther(t *testing.T) {
	cut := pack(t, "id", "b", true, rankImage(t, 1))
	tr := formattest.Read(t, Reader, nodeFile(t, "a", true, 0), formattest.Text("b.stint", cut[:len(cut)-30]))
	formattest.Check(t, tr, workCalls("", 1))
	if !tr.Incomplete || !strings.Contains(tr.Warnings[0], "b.stint: ledger 1 of 1: the file is cut short") {
		t.Errorf("the warnings are %q", tr.Warnings)
	}
}

func TestRefusals(t *testing.T) {
	good := pack(t, "id", "a", true, rankImage(t, 0))
	for want, contents := range map[string][]string{
		"line 1: the run has version 2": {strings.Replace(good, "version 1", "version 2", 1)},
		"the line ends were converted":  {strings.ReplaceAll(good, "\n", "\r\n")},
		"line 2: the header is damaged": {strings.Replace(good, "{", "[", 1)},
		"ledger 2 of 2":                 {strings.Replace(good, `"ledgers":1`, `"ledgers":2`, 1)},
		"invalid checksum":              {good[:len(good)-8] + "12345678"},
		"it is of another run":          {good, pack(t, "other", "b", true, rankImage(t, 1))},
		"over the limit of 16 MiB":      {magic + "1\n" + strings.Repeat(" ", maxHeader+1)},
	} {
		var files []*formats.File
		for _, content := range contents {
			files = append(files, formattest.Text("a.stint", content))
		}
		if _, err := formattest.TryRead(Reader, files...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNoCutGoesUnnoticed(t *testing.T) {
	good := pack(t, "id", "a", true, rankImage(t, 0))
	for length := range len(good) {
		if _, err := formattest.TryRead(Reader, formattest.Text("a.stint", good[:length])); err == nil {
			t.Fatalf("the first %d of %d bytes were accepted", length, len(good))
		}
	}
}

func FuzzFile(f *testing.F) {
	formattest.Fuzz(f, Reader, "a.stint", pack(f, "id", "a", true, rankImage(f, 0), rankImage(f, 1)), pack(f, "id", "a", false))
}

// FuzzLedger gets behind the checksum, which stops most of what FuzzFile tries.
func FuzzLedger(f *testing.F) {
	seed := bytes.Clone(rankImage(f, 1).Bytes())
	f.Add(bytes.Clone(seed))
	const flagsOffset, standIn = 28, 4
	binary.NativeEndian.PutUint32(seed[flagsOffset:], standIn)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		if image, err := ledger.ParseImage(data); err == nil {
			_, _ = formattest.TryRead(Reader, formattest.Text("a.stint", pack(t, "id", "a", true, image)))
		}
	})
}
