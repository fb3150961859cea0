package cube

import (
	"archive/tar"
	"bytes"
	"encoding/xml"
	"io"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/cubepl"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// roundTrip also checks that strict readers accept the archive and its anchor.
func roundTrip(tb testing.TB, t *trial.Trial, metrics ...*trial.Metric) (copied *trial.Trial, anchor, dropped string) {
	tb.Helper()
	var written bytes.Buffer
	losses, err := write(&written, t, metrics)
	must(tb, err)
	archive := tar.NewReader(bytes.NewReader(written.Bytes()))
	for name := ""; name != anchorName; {
		header, err := archive.Next()
		must(tb, err)
		name = header.Name
	}
	content, err := io.ReadAll(archive)
	must(tb, err)
	must(tb, xml.Unmarshal(content, &struct{}{}))
	return open(tb, written.String()), string(content), strings.Join(losses, "\n")
}

func TestRoundTrip(t *testing.T) {
	original := open(t, pack(members(bigEndian, true)))
	copied, _, _ := roundTrip(t, original, original.Metrics()...)
	formattest.CheckTable(t, copied, facts4)
	if copied.PathAttributes(1)["n"] != "8" || copied.Region(0).EndLine != 9 || copied.Metric("half").Parent != copied.TimeMetric() {
		t.Errorf("definitions were lost:\n%s", strings.Join(formattest.Describe(copied), "\n"))
	}
}

func TestCorpusLosesNoValue(t *testing.T) {
	paths, err := filepath.Glob(formattest.Corpus(t, "cube", "*", "data", "*"))
	must(t, err)
	for _, path := range paths {
		original := formattest.Read(t, Reader, formats.NewFile(path))
		cubepl.New(original, cubepl.Options{})
		copied, _, _ := roundTrip(t, original, original.Metrics()...)
		for _, m := range original.Metrics() {
			want, err := original.Values(trial.Tree, trial.Inclusive, m)
			must(t, err)
			got, err := copied.Values(trial.Tree, trial.Inclusive, copied.Metric(m.Name))
			must(t, err)
			for i, th := range original.Threads() {
				for id := range trial.ID(original.Len(trial.Tree)) {
					x, _ := got.At(copied.Threads()[i], id)
					if y, _ := want.At(th, id); math.Abs(x-y) > 1e-9*math.Abs(y) {
						t.Fatalf("%s: %s of %s on %s = %v, want %v", path, m.Name, original.RowName(trial.Tree, id), th.ID, x, y)
					}
				}
			}
		}
	}
}

// flatRun has names that neither XML nor CubePL can take as they are.
func flatRun(tb testing.TB) *trial.Trial {
	t := trial.New()
	time := t.AddMetric(trial.Metric{Name: "WALL CLOCK", Unit: trial.Seconds})
	misses := t.AddMetric(trial.Metric{Name: `L1 "misses"`})
	th := t.AddThread(trial.ThreadID{Node: 3, Context: 2})
	for i, name := range []string{"f<a&b>\x01", "MPI_Barrier()"} {
		id := t.AddRegion(name)
		t.Store(trial.Flat, trial.Exclusive, time).Add(th, id, float64(2+i))
		t.Store(trial.Flat, trial.Inclusive, time).Add(th, id, 5)
		t.Store(trial.Flat, trial.Exclusive, misses).Add(th, id, 12)
		t.Store(trial.Flat, trial.Calls, nil).Add(th, id, 4)
	}
	t.AddUserEvent("bytes")
	must(tb, t.Finish())
	return t
}

func TestFlatProfile(t *testing.T) {
	original := flatRun(t)
	copied, anchor, dropped := roundTrip(t, original, original.Metrics()...)
	formattest.CheckTable(t, copied, `
		tree | 3 | MPI_Barrier() | WALL CLOCK  | exclusive | 3
		flat | 3 | f<a&b>`+"\uFFFD"+` | L1 "misses" | exclusive | 12
		flat | 3 | MPI_Barrier() |             | calls     | 4`)
	for _, want := range []string{"<uniq_name>time<", "<uniq_name>visits<", "<paradigm>mpi<", wrapperName} {
		if !strings.Contains(anchor, want) {
			t.Errorf("the anchor lacks %s", want)
		}
	}
	for _, want := range []string{"inclusive values are left out", "user events are left out", "absent values", "numbered anew"} {
		if !strings.Contains(dropped, want) {
			t.Errorf("%q is not among the losses:\n%s", want, dropped)
		}
	}
}

func TestFormulaBringsWhatItNeeds(t *testing.T) {
	original := flatRun(t)
	must(t, cubepl.New(original, cubepl.Options{}).Define(
		cubepl.Definition{Init: "{ global(k); ${k} = 10; return 0; }"},
		cubepl.Definition{Name: "odd one", Formula: `${k} * metric::"L1 \"misses\""() / metric::mpi_sync_time()`},
	))
	copied, anchor, _ := roundTrip(t, original, original.Metric("odd one"))
	formattest.CheckTable(t, copied, `flat | | MPI_Barrier() | odd one | exclusive | 40`)
	if !strings.Contains(anchor, "<cubepl>${k} * metric::L1__misses_() / ") || !copied.Metric(`L1 "misses"`).Hidden || len(copied.Warnings) > 0 {
		t.Errorf("the warnings are %q, and the anchor is\n%s", copied.Warnings, anchor)
	}
}

func TestGPUStreamStaysOne(t *testing.T) {
	original := flatRun(t)
	original.Threads()[0].Kind = trial.GPUStream
	copied, anchor, _ := roundTrip(t, original, original.Metrics()...)
	if kind := copied.Threads()[0].Kind; kind != trial.GPUStream || !strings.Contains(anchor, "<type>gpu<") {
		t.Errorf("the stream became a thread of the kind %v", kind)
	}
}
