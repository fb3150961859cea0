package launch_test

import (
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/classify"
	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv"
	"github.com/stint/stint/trial"
)

// withPoCL hides any other driver, and lets the tests share the kernels that it has compiled.
func withPoCL(t *testing.T) *site {
	_, err := os.Stat("/usr/include/CL/cl.h")
	testenv.Require(t, err)
	s := newSite(t)
	s.env = append(s.env, "OCL_ICD_VENDORS=libpocl.so.2", "POCL_CACHE_DIR="+filepath.Join(bin, "pocl"), "XDG_CACHE_HOME="+s.dir)
	return s
}

func (p profile) sums(metric string, want map[string]float64) {
	p.t.Helper()
	for pattern, value := range want {
		if got := p.own(metric, pattern); math.Abs(got-value) > 1e-9*value {
			p.t.Errorf("%s has %g of %q, want %g; the paths are:\n%s", pattern, got, metric, value, strings.Join(p.paths(), "\n"))
		}
	}
}

func (p profile) streams() []*trial.Thread {
	return slices.DeleteFunc(slices.Clone(p.Threads()), func(th *trial.Thread) bool { return th.Kind != trial.GPUStream })
}

func TestOpenCLIsMeasuredUnseen(t *testing.T) {
	s := withPoCL(t)
	program := optimised(t, "opencl", "gcc", "-g -pthread -fno-optimize-sibling-calls ../opencl/uses.c -lOpenCL")
	plain := s.run(program).expect(0).stdout
	measured := s.run("stint", "run", "--trace", "-o", "out", program).expect(0)
	measured.prints(plain)
	p := s.open("out").complete().addsUp()
	const launch = ` => clEnqueueNDRangeKernel\(\) => `
	p.sums("", map[string]float64{
		"^opencl => in_thread" + launch + "scale$": 1000, "main => out_of_order" + launch + "scale$": 7, "main => out_of_order" + launch + "relax$": 1,
		"main => with_callbacks" + launch + "scale$": 5, "scale$": 1012, `moves => clEnqueueNDRangeKernel\(\)$`: 1, "moves" + launch: 0, `HtoD]$`: 3,
	})
	p.sums(wellknown.CopiedMetric, map[string]float64{`moves => clEnqueueWriteBuffer\(\) => .*HtoD]$`: 3000, "DtoD": 200, "DtoH": 128, "fill": 64, " map": 32})
	took, _ := strconv.ParseFloat(regexp.MustCompile(`took (\d+) ns`).FindStringSubmatch(measured.stderr)[1], 64)
	p.sums(wellknown.DeviceTimeMetric, map[string]float64{"with_timer" + launch + "relax$": took / 1e9})
	p.sums(wellknown.TimeMetric, map[string]float64{"^relax$": p.own(wellknown.DeviceTimeMetric, "relax$"), "=> relax$": 0})
	if len(p.streams()) != 5 || len(p.Threads()) != 8 || strings.Contains(strings.Join(p.Warnings, ""), "device") {
		t.Errorf("%d threads, of which %d are streams; warnings: %q", len(p.Threads()), len(p.streams()), p.Warnings)
	}
	s.run("stint", "summary", "out").expect(0).shows(`3 threads, 5 GPU streams`, `Device .* in kernels`)
	s.run("stint", "report", "--view", "tree", "--all", "out").expect(0).shows(`copied +device time`)
	s.run("stint", "export", "--to", "json", "--view", "tree", "out").expect(0).shows(`"streams": ?"GPU 0, stream 2"`)

	s.run("stint", "export", "--to", "chrome", "-o", "out.json", "out").expect(0)
	back := s.open("out.json")
	if copied, _ := back.FindRegion("[OpenCL copy HtoD]"); len(back.streams()) != 5 || !classify.IsCopy(back.Region(copied).Class) {
		t.Errorf("%d streams have come back, and a copy as %+v", len(back.streams()), back.Region(copied).Class)
	}
	back.sums("", map[string]float64{"^scale$": 1012})
	// A trace gives no length to a kernel that seems to run during another. Seven may really do so.
	if covered := strings.Count(s.run("grep", `"name":"scale"`, "out.json").stdout, `"dur":0}`); covered > 10 {
		t.Errorf("%d kernels have no length", covered)
	}

	s.run("stint", "run", "--without", "opencl", "-o", "without", program).expect(0).prints(plain)
	if off := s.open("without"); len(off.streams()) > 0 || off.Metric(wellknown.DeviceTimeMetric) != nil {
		t.Error("OpenCL was measured")
	}
}

func TestOpenCLIsMeasuredWhereItIsOpenedLate(t *testing.T) {
	const python = "/usr/bin/python3"
	testenv.Require(t, exec.CommandContext(t.Context(), python, "-c", "import pyopencl").Run())
	script, err := filepath.Abs("testdata/opencl/steps.py")
	s := withPoCL(t)
	s.must(err)
	s.run("stint", "run", "-o", "out", python, script).expect(0).prints("3.0\n")
	s.open("out").sums("", map[string]float64{`steps.py => step => .*clEnqueueNDRangeKernel\(\) => shift$`: 3, `by_handle => .*clFinish\(\)$`: 1})
	s.run("stint", "report", "--view", "lines", "--all", "out").expect(0).shows(`steps\.py:14`)
}

func TestWorkMayBeReportedLateShuffledOrNever(t *testing.T) {
	const compile = "gcc -O2 -g -Wall -Werror -D_GNU_SOURCE -fno-optimize-sibling-calls "
	s := newSite(t)
	build(t, "libOpenCL.made-up.so", compile+`-shared -fPIC -o "$0" -I../../../libstint testdata/opencl/adapter.c $(stint config --cflags --libs)`)
	s.run("stint", "run", "-o", "out", build(t, "late", compile+`-pthread -o "$0" testdata/opencl/late.c "${0%/*}/libOpenCL.made-up.so"`)).expect(0)
	p := s.open("out").warns("lacks 4 of its kernels and copies").warns("lacks 199996 of its launches").warns("1 of the kernels and copies of late")
	p.sums("", map[string]float64{
		`main => many => launch\(\)$`: 300000, `main => many => launch\(\) => tiny$`: 100000, `\(unknown callers\) => tiny$`: 1, "inner": 0,
		`main => graph => launch\(\) => graph \(kernel\)$`: 50, `main => launch\(\) => solve\(float\*, int\)$`: 1,
	})
	p.sums(wellknown.DeviceTimeMetric, map[string]float64{`launch\(\) => tiny$`: 500e-6, `\[copy]$`: 50e-6})
	p.sums(wellknown.CopiedMetric, map[string]float64{"": 5000})
	if covered, alone := p.own(wellknown.DeviceIdleMetric, "overlapped"), p.own(wellknown.DeviceIdleMetric, "alone"); covered != 0 || alone < 0.05 {
		t.Errorf("the device is idle for %g s beside a kernel, and for %g s without one", covered, alone)
	}
	streams := p.streams()
	if last := streams[len(streams)-1].Metadata[wellknown.LabelKey]; len(streams) != 65 || last != "GPU 0, further streams" {
		t.Errorf("%d streams, the last being %q", len(streams), last)
	}

	// The long kernel lies where it ran, which is before the host went on alone.
	host, errHost := p.Timeline(p.Threads()[0])
	stream, errStream := p.Timeline(streams[0])
	s.must(errHost)
	s.must(errStream)
	middle := func(line *trial.Timeline, name string) float64 {
		var sum, weighted float64
		for _, share := range line.Shares {
			if bin := timeline.Bin(line, int(share.Bin)); strings.Contains(p.RowName(trial.Tree, share.Path), name) {
				sum, weighted = sum+float64(share.Seconds), weighted+float64(share.Seconds)*(bin.From+bin.Until)/2
			}
		}
		return weighted / sum
	}
	if ran, later := middle(stream, "solve"), middle(host, "alone"); len(host.Edges) > 8 && !(ran < later) {
		t.Errorf("the kernel lies at %g s, and what followed it at %g s", ran, later)
	}
}
