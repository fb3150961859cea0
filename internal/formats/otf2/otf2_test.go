package otf2

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/trial"
)

const firstLocation = 1 << 40 // the last rank's

// write has the OTF2 library write an archive, which testdata/write.c describes, and returns its anchor.
func write(tb testing.TB, arguments ...string) string {
	tb.Helper()
	_, err := exec.LookPath("otf2-config")
	testenv.Require(tb, err)
	dir := tb.TempDir()
	run(tb, "cc", "-o", filepath.Join(dir, "write"), "testdata/write.c", "-lotf2")
	run(tb, filepath.Join(dir, "write"), append([]string{filepath.Join(dir, "run")}, arguments...)...)
	return filepath.Join(dir, "run", "traces.otf2")
}

func run(tb testing.TB, program string, arguments ...string) string {
	tb.Helper()
	output, err := exec.Command(program, arguments...).CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%.2000s", program, err, output)
	}
	return string(output)
}

func TestValues(t *testing.T) {
	tr := formattest.Read(t, Reader, formats.NewFile(write(t, "3", "2")))
	formattest.CheckTable(t, tr, `
		tree | 0     | .TAU application                     |                | inclusive | 0.39
		tree | 0     | .TAU application                     |                | exclusive | 0.02
		tree | 0     | .TAU application => main             |                | exclusive | 0.02
		tree | 0     | .TAU application => main => solve    |                | inclusive | 0.2
		flat | 0     | main                                 |                | subroutines | 8
		flat | 2     | solve                                | PAPI_TOT_CYC   | exclusive | 1800
		flat | 0     | main                                 | PAPI_TOT_CYC   | inclusive | 1110
		flat | 1     | MPI_Send                             | bytes sent     | exclusive | 128
		flat | 1     | MPI_Recv                             | bytes received | exclusive | 128
		flat | 1     | MPI_Recv                             | bytes sent     | exclusive | 0
		flat | 1     | main                                 | bytes received | inclusive | 644
		flat | 1     | MPI_Allreduce                        | bytes sent     | exclusive | 8
		user | 0     | Message size sent to node 1          |                | numevents | 2
		user | 2     | Message size sent to node 0          |                | mean      | 64
		user | 2     | Message size sent to node 1          |                | mean      | absent
		user | 0     | Message size fetched from node 2     |                | max       | 500
		user | 1     | Message size sent to all nodes       |                | numevents | 2
		tree | 0.0.1 | write                                |                | inclusive | 0.05
		user | 0.0.1 | power                                |                | mean      | 250`)
	threads := tr.Threads()
	if len(threads) != 4 || threads[1].Kind != trial.GPUStream || threads[2].Host != "n07" || len(tr.Warnings) > 0 || tr.Metadata["Program"] != "ring" {
		t.Errorf("got %d threads, %+v, %+v, warnings %q and %q", len(threads), threads[1], threads[2], tr.Warnings, tr.Metadata)
	}
	for name, want := range map[string]trial.Class{
		"MPI_Send":      {Paradigm: trial.MPI, Activity: trial.Communicating, Role: trial.RolePointToPoint, Call: "MPI_Send"},
		"MPI_Allreduce": {Paradigm: trial.MPI, Activity: trial.Communicating, Role: trial.RoleAllToAll, Call: "MPI_Allreduce"},
		"solve":         {Paradigm: "compiler", Activity: trial.Computing, Role: trial.RoleFunction},
	} {
		id, _ := tr.FindRegion(name)
		if got := classify.Region(tr.Region(id)); got != want || tr.Region(id).File != "ring.c" {
			t.Errorf("%s is %+v in %q, want %+v", name, got, tr.Region(id).File, want)
		}
	}
	if id, _ := tr.FindRegion("write"); !slices.Equal(tr.Region(id).Groups, []string{"CUDA", "GPU"}) {
		t.Errorf("the kernel's groups are %q", tr.Region(id).Groups)
	}
	if _, listed := tr.FindRegion("sin"); listed {
		t.Error("a region that nobody enters is listed")
	}
}

// Each rank's events fill several chunks, and the library applies their mappings and clock offsets.
func TestAgreesWithOTF2Print(t *testing.T) {
	const ranks = 3
	anchor := write(t, strconv.Itoa(ranks), "4000")
	type key struct{ rank, region string }
	ticks := map[key]float64{}
	for _, m := range regexp.MustCompile(`(?m)^(ENTER|LEAVE) +(\d{13}) +(\d+) +Region: "(\w+)"`).FindAllStringSubmatch(run(t, "otf2-print", anchor), -1) {
		location, _ := strconv.ParseInt(m[2], 10, 64)
		time, _ := strconv.ParseFloat(m[3], 64)
		if m[1] == "ENTER" {
			time = -time
		}
		ticks[key{fmt.Sprint(ranks - 1 - (location - firstLocation)), m[4]}] += time
	}
	if len(ticks) != 6*ranks {
		t.Fatalf("otf2-print shows %v", ticks)
	}
	tr := formattest.Read(t, Reader, formats.NewFile(anchor))
	for k, sum := range ticks {
		formattest.Check(t, tr, formattest.Fact{Thread: k.rank, Row: k.region, Kind: trial.Inclusive, Value: sum / 1000})
	}
}

func TestGroupsWithOneID(t *testing.T) {
	formattest.CheckTable(t, formattest.Read(t, Reader, formats.NewFile(write(t, "3", "2", "reused"))), `
		flat | 0 | solve                       | | inclusive | 0.2
		user | 0 | Message size sent to node 1 | | numevents | 2`)
}

func TestCallingContexts(t *testing.T) {
	formattest.CheckTable(t, formattest.Read(t, Reader, formats.NewFile(write(t, "1", "0", "unwound"))), `
		tree | 0 | .TAU application => main                 | | exclusive | 0.1
		tree | 0 | .TAU application => main => solve        | | inclusive | 0.5
		tree | 0 | .TAU application => main => solve        | | calls     | 2
		tree | 0 | .TAU application => main => solve => sin | | exclusive | 0.3
		tree | 0 | .TAU application => main => solve => sin | | calls     | absent`)
}

// parts are the contents of an archive's files, by what follows "traces" in their paths.
type parts map[string][]byte

func load(tb testing.TB, anchor string) parts {
	tb.Helper()
	p, dir := parts{}, os.DirFS(filepath.Dir(anchor))
	err := fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			p[strings.TrimPrefix(path, "traces")], err = fs.ReadFile(dir, path)
		}
		return err
	})
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

// readerOf reads the archive with the given file in place of one part.
func (p parts) readerOf(replaced string) formats.Reader {
	return formats.Reader{Sniff: Reader.Sniff, Read: func(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
		find := func(suffix string) (*formats.File, bool) {
			if suffix == replaced {
				return files[0], true
			}
			return formats.NewMemoryFile("traces"+suffix, p[suffix]), p[suffix] != nil
		}
		anchor, _ := find(".otf2")
		return readArchive(anchor, find)
	}}
}

var (
	eventsPart = fmt.Sprintf("/%d.evt", int64(firstLocation))
	localPart  = fmt.Sprintf("/%d.def", int64(firstLocation))
)

func TestEveryCutIsNoticed(t *testing.T) {
	p := load(t, write(t, "2", "1"))
	for _, part := range []string{".def", localPart, eventsPart} {
		for size := range len(p[part]) - 1 { // the library does not read the last byte either
			formattest.CheckComplaint(t, p.readerOf(part), "cut short", formats.NewMemoryFile("part", p[part][:size]))
		}
	}
}

func TestDamage(t *testing.T) {
	anchor := write(t, "2", "1")
	p := load(t, anchor)
	changed := func(part string, offset int, value byte) []byte {
		content := slices.Clone(p[part])
		content[offset] = value
		return content
	}
	enter := bytes.Index(p[eventsPart], []byte{enterEvent, 1})
	for _, c := range []struct {
		part    string
		content []byte
		want    string
	}{
		{".otf2", p[".otf2"][:30], "the anchor is cut short"},
		{".otf2", changed(".otf2", 28, sionSubstrate), "SIONlib"},
		{".otf2", changed(".otf2", 8, 9), "format version 9"},
		{eventsPart, changed(eventsPart, 0, 9), "offset 0: no chunk starts here; the location is left out"},
		{eventsPart, changed(eventsPart, enter+2, 99), "the region 99 is not defined"},
		{eventsPart, changed(eventsPart, enter+1, 9), "the record is damaged"},
	} {
		formattest.CheckComplaint(t, p.readerOf(c.part), c.want, formats.NewMemoryFile("part", c.content))
	}
	for _, c := range [][2]string{{localPart, "names and times may be wrong"}, {eventsPart, "the file is missing; the location"}, {".def", "only the anchor"}} {
		if err := os.Remove(strings.TrimSuffix(anchor, ".otf2") + c[0]); err != nil {
			t.Fatal(err)
		}
		formattest.CheckComplaint(t, Reader, c[1], formats.NewFile(anchor))
	}
}

func TestUnknownRecordsAreSkipped(t *testing.T) {
	p := load(t, write(t, "2", "1"))
	long := slices.Concat([]byte{200, 0xff, 44, 1, 0, 0, 0, 0, 0, 0}, bytes.Repeat([]byte{enterEvent}, 300))
	describe := func(events []byte) []string {
		tr, err := formattest.TryRead(p.readerOf(eventsPart), formats.NewMemoryFile("part", events))
		if err != nil {
			t.Fatal(err)
		}
		return formattest.Describe(tr)
	}
	formattest.CheckSame(t, describe(slices.Insert(slices.Clone(p[eventsPart]), chunkHeaderSize, long...)), describe(p[eventsPart]))
}

func TestBigEndian(t *testing.T) {
	f := fields{data: []byte{2, 1, 3, 0, 0, 0, 0, 0, 0, 1, 2}, bigEndian: true}
	if number, full := f.number(), f.full(); number != 0x103 || full != 0x102 || f.broken {
		t.Errorf("got %#x and %#x", number, full)
	}
}

func TestAFolderWithAProfileIsLeftToIt(t *testing.T) {
	dir := t.TempDir()
	anchors := []*formats.File{formats.NewFile(filepath.Join(dir, "traces.otf2"))}
	alone := len(runs(anchors))
	if err := os.WriteFile(filepath.Join(dir, "scout.cubex"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	if beside := len(runs(anchors)); alone != 1 || beside != 0 {
		t.Errorf("got %d runs alone, and %d beside a profile", alone, beside)
	}
}

func fuzzPart(f *testing.F, part string, arguments ...string) {
	p := load(f, write(f, arguments...))
	formattest.Fuzz(f, p.readerOf(part), "part", string(p[part]))
}

func FuzzAnchor(f *testing.F)           { fuzzPart(f, ".otf2", "2", "1") }
func FuzzDefinitions(f *testing.F)      { fuzzPart(f, ".def", "2", "1") }
func FuzzLocalDefinitions(f *testing.F) { fuzzPart(f, localPart, "2", "1") }
func FuzzEvents(f *testing.F)           { fuzzPart(f, eventsPart, "2", "1") }
func FuzzContexts(f *testing.F)         { fuzzPart(f, eventsPart, "1", "0", "unwound") }

// By the corrected clocks, rank 2 begins 32 ms before rank 0.
func TestTraces(t *testing.T) {
	tr := formattest.Read(t, Reader, formats.NewFile(write(t, "3", "1")))
	formattest.CheckSteps(t, tr, "0", `
		32000000 .TAU application
		42000000 main
		52000000 solve
		152000000 main
		152000000 MPI_Send, posts send with 1 tag 9 of 64 bytes, completes send with 1 tag 9 of 64 bytes
		172000000 main
		172000000 MPI_Recv, does receive with 2 tag 9 of 64 bytes
		202000000 main
		202000000 MPI_Get
		212000000 main
		212000000 MPI_Allreduce, does collective with -1 tag 0 of 8 bytes
		252000000 main
		252000000 .TAU application
		262000000 -`)
}
