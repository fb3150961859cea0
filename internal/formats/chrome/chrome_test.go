package chrome_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/chrome"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/trial"
)

const events = `{}
,{"ph":"M","pid":70,"name":"process_name","args":{"name":"app"}}
,{"ph":"M","pid":70,"tid":9,"name":"thread_name","args":{"name":"pool"}}
,{"ph":"X","pid":70,"tid":70,"name":"in\u006eer","ts":1700000000000001.001,"dur":0.002,"args":{"ph":"B"}}
,{"ph":"B","pid":70,"tid":70,"name":"outer","cat":"a,b","ts":1700000000000000}
,{"ph":"i","pid":70,"tid":70,"name":"mark","ts":1700000000000002}
,{"ph":"E","pid":70,"tid":70,"ts":1.70000000000001e15}
,{"ph":"B","pid":"70","tid":"9","name":"task","ts":"5"}
,{"ph":"B","pid":"70","tid":"9","name":"empty","ts":"8"}
,{"ph":"E","pid":"70","tid":"9","ts":"8"}
,{"ph":"E","pid":"70","tid":"9","ts":"8"}
,{"ph":"X","pid":100,"tid":1,"name":"child","ts":0,"dur":7}`

const object = `{"displayTimeUnit":"ns","traceEvents":[` + events + `],"otherData":{"version":[1]}}`

func read(t *testing.T, contents ...string) *trial.Trial {
	t.Helper()
	var files []*formats.File
	for _, content := range contents {
		files = append(files, formattest.Text("trace", content))
	}
	return formattest.Read(t, chrome.Reader, files...)
}

func TestValues(t *testing.T) {
	tr := read(t, object)
	formattest.CheckTable(t, tr, `
		tree | 0     | outer => inner | | inclusive | 2e-9
		tree | 0     | outer          | | exclusive | 9.998e-6
		flat | 0     | mark           | | calls     | absent
		tree | 0.0.1 | task => empty  | | calls     | 1
		tree | 0.1.0 | child          | | inclusive | 7e-6`)
	if label := tr.Threads()[1].Metadata["Label"]; label != "app, pool" || len(tr.Warnings) > 0 {
		t.Errorf("got the label %q, and the warnings %q", label, tr.Warnings)
	}
}

func TestThreadsAreNotTakenToShareWork(t *testing.T) {
	if got := read(t, object).Metadata[wellknown.UnrelatedKey]; got != wellknown.UnrelatedThreads {
		t.Errorf("what is unrelated is %q", got)
	}
}

func TestDecimalCommaIsNamed(t *testing.T) {
	formattest.CheckComplaint(t, chrome.Reader, "decimal comma", formattest.Text("trace", strings.Replace(object, "0.002", "0,002", 1)))
}

func TestForms(t *testing.T) {
	want := formattest.Describe(read(t, object))
	for _, content := range []string{"[" + events + "]", "[" + events, "[" + events + ",\n", "[" + events + ",\n]\n", "\ufeff \r\n" + object} {
		formattest.CheckSame(t, formattest.Describe(read(t, content)), want)
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	for size := 1; size < len(object); size++ {
		formattest.CheckComplaint(t, chrome.Reader, "cut short", formattest.Text("trace", object[:size]))
	}
	formattest.CheckComplaint(t, chrome.Reader, "cut short", formattest.Text("trace", "["+events[:len(events)-1]))
}

func TestDamage(t *testing.T) {
	for content, want := range map[string]string{
		strings.Replace(object, `"dur":7`, `"dur":7x`, 1):    "invalid character 'x'",
		strings.Replace(object, `"dur":7`, `"dur":"7,5"`, 1): `its dur "7,5" is not a time`,
		strings.Replace(object, `"ts":0,`, ``, 1):            `the event "child": its ts "" is not a time`,
		strings.Replace(object, `,"dur":7`, ``, 1):           "lacks the end of 1 call",
		strings.Replace(object, `"dur":7`, `"dur":-1`, 1):    "lacks the end of 1 call",
		object + object:                                    "more follows",
		`[{"ph":"C","name":"n","ts":1}]`:                   "no calls",
		"[" + strings.Repeat(`{"ph":"B","ts":1},`, 10_001): "over the limit of 10000 deep",
	} {
		formattest.CheckComplaint(t, chrome.Reader, want, formattest.Text("trace", content))
	}
}

func pytorch(rank int) string {
	return fmt.Sprintf(`{"distributedInfo":{"backend":"nccl","rank":%d},"host_name":"n1","traceEvents":[
{"ph":"X","cat":"cpu_op","name":"aten::mm","pid":500,"tid":500,"ts":10,"dur":5},
{"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":12,"dur":20,"args":{"stream":7}},
{"ph":"X","cat":"kernel","name":"relu","pid":0,"tid":7,"ts":25,"dur":2,"args":{"stream":7}},
{"ph":"X","cat":"cuda_sync","name":"Stream Sync","pid":0,"tid":7,"ts":13,"dur":30},
{"ph":"X","cat":"Trace","name":"PyTorch Profiler (0)","pid":"Spans","tid":"PyTorch Profiler","ts":0,"dur":50}]}`, rank)
}

func TestPyTorch(t *testing.T) {
	tr := read(t, pytorch(3), pytorch(1))
	formattest.CheckTable(t, tr, `
		tree | 3     | aten::mm        | | inclusive | 5e-6
		tree | 1.0.1 | gemm            | | exclusive | 20e-6
		tree | 1.0.1 | relu            | | exclusive | 2e-6
		user | 1     | Stream Sync (s) | | mean      | 30e-6`)
	if threads := tr.Threads(); len(threads) != 4 || threads[1].Kind != trial.GPUStream || threads[1].Host != "n1" {
		t.Errorf("got %d threads, and the second is %+v", len(threads), threads[1])
	}
	for other, want := range map[string]int{pytorch(1): 1, pytorch(0): 2, object: 2} {
		if runs := chrome.Reader.Runs([]*formats.File{formattest.Text("a", pytorch(0)), formattest.Text("b", other)}); len(runs) != want {
			t.Errorf("with %.50s there are %d runs, want %d", other, len(runs), want)
		}
	}
}

func TestAKernelWithoutLengthIsNotCalledByTheNext(t *testing.T) {
	tr := read(t, `[{"ph":"M","pid":1,"tid":2,"name":"thread_name","args":{"name":"stream","gpu_stream":true}},
{"ph":"X","pid":1,"tid":2,"cat":"GPU","name":"scale","ts":5,"dur":0},{"ph":"X","pid":1,"tid":2,"cat":"GPU","name":"scale","ts":5,"dur":3}]`)
	if tr.Len(trial.Tree) != 1 || len(tr.Warnings) > 0 {
		t.Errorf("there are %d paths, and the warnings %q", tr.Len(trial.Tree), tr.Warnings)
	}
}

func TestProcessesThatCallMPIAreRanks(t *testing.T) {
	formattest.CheckTable(t, read(t, `[{"ph":"X","pid":10,"name":"MPI_Recv","ts":0,"dur":1},{"ph":"X","pid":9,"name":"MPI_Send","ts":0,"dur":1},
{"ph":"X","pid":1,"name":"mpirun","ts":0,"dur":1},{"ph":"X","pid":2,"name":"idle","ts":0,"dur":1},{"ph":"M","pid":2,"name":"process_name","args":{"name":"Rank 5"}}]`), `
		flat | 0     | MPI_Send | | calls | 1
		flat | 1     | MPI_Recv | | calls | 1
		flat | 5     | idle     | | calls | 1
		flat | 0.1.0 | mpirun   | | calls | 1`)
}

func TestProcessesNamedAsOneRankShareIt(t *testing.T) {
	formattest.CheckTable(t, read(t, `[{"ph":"X","pid":1,"name":"main","ts":0,"dur":1},{"ph":"M","pid":1,"name":"process_name","args":{"name":"Rank 0"}},
{"ph":"X","pid":2,"name":"child","ts":0,"dur":1},{"ph":"M","pid":2,"name":"process_name","args":{"name":"Rank 0, process 1"}},
{"ph":"X","pid":3,"name":"other","ts":0,"dur":1},{"ph":"M","pid":3,"name":"process_name","args":{"name":"Rank 1"}}]`), `
		flat | 0     | main  | | calls | 1
		flat | 0.1.0 | child | | calls | 1
		flat | 1     | other | | calls | 1`)
}

// clang adds up each kind of event itself, counting a recursive one once, and rounds each to a microsecond only afterwards.
func TestAgreesWithClang(t *testing.T) {
	_, err := exec.LookPath("clang++")
	testenv.Require(t, err)
	dir := t.TempDir()
	clang := exec.Command("clang++", "-x", "c++", "-c", "-ftime-trace", "-ftime-trace-granularity=0", "-o", filepath.Join(dir, "unit.o"), "-")
	clang.Stdin = strings.NewReader("template<int n> struct F { enum { v = F<n-1>::v + 1 }; }; template<> struct F<0> { enum { v }; }; int f() { return F<40>::v; }")
	if output, err := clang.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	content, err := os.ReadFile(filepath.Join(dir, "unit.json"))
	var file struct {
		TraceEvents []struct {
			Name string
			Dur  float64
		}
	}
	if err != nil || json.Unmarshal(content, &file) != nil {
		t.Fatalf("clang wrote no trace: %v", err)
	}
	tr, compared := read(t, string(content)), 0
	for _, e := range file.TraceEvents {
		if name, isTotal := strings.CutPrefix(e.Name, "Total "); isTotal && (name == "InstantiateClass" || name == "ExecuteCompiler" || name == "Backend") {
			got := formattest.Fact{Row: name, Kind: trial.Inclusive}.Measure(t, tr) * 1e6
			if compared++; !(got > e.Dur-5 && got < e.Dur+5) {
				t.Errorf("%s takes %v µs, and clang says %v", name, got, e.Dur)
			}
		}
	}
	if compared != 3 || len(tr.Threads()) != 1 {
		t.Errorf("%d totals were compared, and there are %d threads", compared, len(tr.Threads()))
	}
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, chrome.Reader, "trace", object, "["+events, pytorch(0))
}

func TestTraces(t *testing.T) {
	const first = `[{"ph":"X","name":"inner","ts":12,"dur":1},{"ph":"X","name":"outer","ts":11,"dur":4},{"ph":"X","name":"late","ts":13.5,"dur":9}]`
	const want = "1000 -\n1000 outer\n2000 inner\n3000 outer\n5000 -\n5000 late\n12500 -\n12500 -"
	formattest.CheckSteps(t, read(t, first, `[{"ph":"X","name":"early","ts":10,"dur":1}]`), "0", want)

	path := filepath.Join(t.TempDir(), "trace.json")
	write := func(content string) {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(first)
	tr, err := formattest.TryRead(chrome.Reader, formats.NewFile(path), formattest.Text("second", first))
	if err != nil {
		t.Fatal(err)
	}
	write(strings.ReplaceAll(first, "inner", "other"))
	if _, err := tr.Trace(tr.Threads()[0]); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("the trace of a file that has changed gives the error %v", err)
	}
}
