package nsys_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/formats/nsys"
	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/trial"
)

// The process is 80. Its first thread is 1342177360, a helper is 1342177300, and its global id is 1342177280.
const cuda = `
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'cudaMalloc_v3020'), (2, 'ioctl'), (3, 'poll'), (4, 'write'), (5, 'cudaDeviceSynchronize_v3020'),
	(6, 'step'), (7, 'MPI_Isend'), (8, 'MPI_Waitall'), (9, 'MPI_Irecv'), (10, 'solver');
CREATE TABLE ThreadNames (nameId INTEGER, globalTid INTEGER);
INSERT INTO ThreadNames VALUES (10, 1342177360);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INTEGER, end INTEGER, eventClass INTEGER, globalTid INTEGER, nameId INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (100, 400, 0, 1342177360, 1), (90, 410, 67, 1342177360, 1), (1500, 2000, 0, 1342177360, 5);
CREATE TABLE OSRT_API (start INTEGER, end INTEGER, globalTid INTEGER, nameId INTEGER);
INSERT INTO OSRT_API VALUES (200, 300, 1342177360, 2), (0, 5000, 1342177300, 3);
CREATE TABLE NVTX_EVENTS (start INTEGER, end INTEGER, eventType INTEGER, text TEXT, textId INTEGER, globalTid INTEGER);
INSERT INTO NVTX_EVENTS VALUES (0, 1000, 59, NULL, 6, 1342177360), (50, 500, 59, 'setup', NULL, 1342177360), (60, NULL, 34, 'mark', NULL, 1342177360);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INTEGER, end INTEGER, deviceId INTEGER, streamId INTEGER, globalPid INTEGER, demangledName INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1000, 1900, 0, 7, 1342177280, 4), (1100, 1200, 0, 7, 1342177280, 4);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start INTEGER, end INTEGER, deviceId INTEGER, streamId INTEGER, globalPid INTEGER, copyKind INTEGER, bytes INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (900, 950, 0, 13, 1342177280, 2, 4096);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start INTEGER, end INTEGER);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (1500, 2000);
`

func mpi(rank int) string {
	return cuda + fmt.Sprintf(`
CREATE TABLE MPI_RANKS (globalTid INTEGER, rank INTEGER);
INSERT INTO MPI_RANKS VALUES (1342177360, %d);
CREATE TABLE MPI_P2P_EVENTS (start INTEGER, end INTEGER, globalTid INTEGER, textId INTEGER, size INTEGER);
INSERT INTO MPI_P2P_EVENTS VALUES (600, 610, 1342177360, 7, 80), (620, 630, 1342177360, 9, 999);
CREATE TABLE MPI_START_WAIT_EVENTS (start INTEGER, end INTEGER, globalTid INTEGER, textId INTEGER, requestHandle INTEGER);
INSERT INTO MPI_START_WAIT_EVENTS VALUES (700, 900, 1342177360, 8, 1), (700, 900, 1342177360, 8, 2);`, rank)
}

func export(tb testing.TB, statements string) *formats.File {
	tb.Helper()
	dir := tb.TempDir()
	db, err := sql.Open("sqlite", filepath.Join(dir, "draft"))
	if err == nil {
		_, err = db.Exec("PRAGMA page_size = 512; PRAGMA synchronous = OFF;" + statements)
		db.Close()
	}
	path := filepath.Join(dir, "report #1?%20.sqlite")
	if err != nil || os.Rename(filepath.Join(dir, "draft"), path) != nil {
		tb.Fatalf("the export cannot be made: %v", err)
	}
	return formats.NewFile(path)
}

func contentOf(tb testing.TB, file *formats.File) []byte {
	tb.Helper()
	content, err := file.Bytes()
	if err != nil {
		tb.Fatal(err)
	}
	return content
}

func TestValues(t *testing.T) {
	tr := formattest.Read(t, nsys.Reader, export(t, cuda))
	formattest.CheckTable(t, tr, `
		tree | 0     | .TAU application                                         |              | exclusive | 500e-9
		tree | 0     | .TAU application => step => setup => cudaMalloc          |              | calls     | 1
		tree | 0     | .TAU application => step => setup => cudaMalloc => ioctl |              | inclusive | 100e-9
		flat | 0     | mark                                                     |              | calls     | absent
		tree | 0.0.1 | poll                                                     |              | inclusive | 5000e-9
		tree | 0.0.2 | write                                                    |              | exclusive | 1000e-9
		tree | 0.0.3 | [CUDA memcpy DtoH]                                       | bytes copied | exclusive | 4096`)
	threads := tr.Threads()
	if len(threads) != 4 || threads[2].Kind != trial.GPUStream || threads[0].Metadata["Label"] != "solver, thread 80" || len(tr.Warnings) > 0 {
		t.Errorf("got %d threads, %+v, %+v, and the warnings %q", len(threads), threads[0], threads[2], tr.Warnings)
	}
	for name, want := range map[string]trial.Activity{"cudaDeviceSynchronize": trial.Waiting, "poll": trial.Waiting, "write": trial.Computing} {
		if id, found := tr.FindRegion(name); !found || classify.Region(tr.Region(id)).Activity != want {
			t.Errorf("%s lacks the activity %d", name, want)
		}
	}
}

func TestRanks(t *testing.T) {
	files := []*formats.File{export(t, mpi(4)), export(t, mpi(2))}
	formattest.CheckTable(t, formattest.Read(t, nsys.Reader, files...), `
		tree | 4     | .TAU application => step => MPI_Waitall | | calls | 1
		user | 2     | Message size sent to all nodes          | | mean  | 80
		flat | 2.0.2 | write                                   | | calls | 2`)
	if together, apart := nsys.Reader.Runs(files), nsys.Reader.Runs(append(files, files[0])); len(together) != 1 || len(apart) != 3 {
		t.Errorf("got %d and %d runs", len(together), len(apart))
	}
}

// A database with a write-ahead log would get two more files from an ordinary reader.
func TestNothingIsWritten(t *testing.T) {
	file := export(t, "PRAGMA journal_mode = WAL;"+cuda)
	before := contentOf(t, file)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	fromDisk := formattest.Read(t, nsys.Reader, file)
	formattest.CheckSame(t, formattest.Describe(formattest.Read(t, nsys.Reader, formats.NewMemoryFile("pipe", before))), formattest.Describe(fromDisk))
	beside, _ := os.ReadDir(filepath.Dir(file.Path))
	left, _ := os.ReadDir(temporary)
	if len(beside) != 1 || len(left) != 0 || !bytes.Equal(contentOf(t, file), before) {
		t.Errorf("the file has changed, or there are %v beside it and %v left over", beside, left)
	}
}

func TestDamage(t *testing.T) {
	other := export(t, "CREATE TABLE trials (id INTEGER)")
	if nsys.Reader.Sniff(other) {
		t.Error("any database is claimed")
	}
	for want, file := range map[string]*formats.File{
		"no export of Nsight Systems":     other,
		"no SQLite file":                  formattest.Text("a", "text"),
		"cut short: it has 2000 of":       formats.NewMemoryFile("a", contentOf(t, export(t, cuda))[:2000]),
		"has no calls":                    export(t, "CREATE TABLE StringIds (id INTEGER, value TEXT)"),
		"OSRT_API: a call ends before it": export(t, cuda+"UPDATE OSRT_API SET end = -1"),
		"lacks the end of 2 calls":        export(t, cuda+"UPDATE NVTX_EVENTS SET end = NULL"),
	} {
		formattest.CheckComplaint(t, nsys.Reader, want, file)
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, nsys.Reader, "report.sqlite", string(contentOf(f, export(f, mpi(0)))))
}

func TestTraces(t *testing.T) {
	tr := formattest.Read(t, nsys.Reader, export(t, cuda))
	formattest.CheckSteps(t, tr, "0.0.1", "0 -\n0 poll\n5000 -\n5000 -")
	formattest.CheckSteps(t, tr, "0.0.3", "900 -\n900 [CUDA memcpy DtoH]\n950 -\n950 -")
}
