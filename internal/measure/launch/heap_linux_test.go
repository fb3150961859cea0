package launch_test

import (
	"math"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

const mebibyte = 1 << 20

func heapUses(t *testing.T, name, flags string) string {
	t.Helper()
	return optimised(t, "heap-"+name, "gcc", "-g -pthread -fno-builtin -fno-optimize-sibling-calls -fno-ipa-icf ../heap/uses.c "+flags)
}

// own sums, over threads, a metric of the paths that match. It takes "" for their calls.
func (p profile) own(metric, pattern string) (sum float64) {
	p.t.Helper()
	kind := trial.Exclusive
	if metric == "" {
		kind = trial.Calls
	} else if p.Metric(metric) == nil {
		p.t.Fatalf("there is no metric %q", metric)
	}
	total, matches := p.column(kind, p.Metric(metric)).Total(), regexp.MustCompile(pattern).MatchString
	for i, id := range total.IDs {
		if matches(p.RowName(trial.Tree, id)) {
			sum += total.Values[i]
		}
	}
	return sum
}

func TestTheHeapIsSampledBesideAnyAllocator(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string]string{"glibc": "", "jemalloc": "-l:libjemalloc.so.2", "tcmalloc": "-l:libtcmalloc_minimal.so.4", "asan": "-fsanitize=address"} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			if library, named := strings.CutPrefix(flags, "-l:"); named && !strings.HasPrefix(s.run("gcc", "-print-file-name="+library).stdout, "/") {
				mpitest.Need(t, library) // which it will not find
			}
			s.env = append(s.env, "ASAN_OPTIONS=allocator_may_return_null=1:detect_leaks=0")
			program := heapUses(t, name, flags)
			s.run("stint", "run", "-o", "edges", program, "edges").expect(0).prints(s.run(program, "edges").expect(0).stdout)
			p := s.sample(program, "kinds")
			s.run("stint", "summary", "out").expect(0).shows(`Memory .* of the heap at its peak is from passing\n`)
			// Large blocks are exact. Small ones lack what came after their last two samples.
			for function, want := range map[string]struct{ allocated, atPeak, notFreed, slack float64 }{
				"lasting": {16, 16, 16, 0}, "passing": {96, 96, 0, 0}, "churning": {19, 0, 0, 1}, "piecemeal": {32, 0, 32, 2},
				"resizing": {16, 0, 8, 2}, "aligning": {8, 0, 8, 0}, "handing_over": {4, 0, 0, 1},
			} {
				metrics := map[string]float64{wellknown.HeapAllocatedMetric: want.allocated, wellknown.HeapAtPeakMetric: want.atPeak, wellknown.HeapNotFreedMetric: want.notFreed}
				for metric, mebibytes := range metrics {
					if got := p.own(metric, "main => kinds => "+function+"$") / mebibyte; math.Abs(got-mebibytes) > want.slack {
						t.Errorf("%s has %g MiB of %s, want %g", function, got, metric, mebibytes)
					}
				}
			}
		})
	}
}

func TestSanitizersReportWhatTheyWouldWithoutStint(t *testing.T) {
	for _, sanitizer := range []string{"leak", "thread"} {
		t.Run(sanitizer, func(t *testing.T) {
			s, program := newSite(t), heapUses(t, sanitizer, "-fsanitize="+sanitizer)
			s.env = append(s.env, "LSAN_OPTIONS=allocator_may_return_null=1:use_stacks=0:use_registers=0", "TSAN_OPTIONS=allocator_may_return_null=1")
			want, summary := s.run(program, "kinds"), regexp.MustCompile(`SUMMARY: .*`)
			got := s.run("stint", "run", "-q", "-o", "out", program, "kinds").expect(want.status)
			if summary.FindString(got.stderr) != summary.FindString(want.stderr) {
				t.Errorf("got\n%s\nwant\n%s", got.stderr, want.stderr)
			}
		})
	}
}

func TestThreadsAndForksLeaveNothingOnTheHeap(t *testing.T) {
	p := newSite(t).sample(heapUses(t, "glibc", ""), "stress")
	if allocated, left := p.own(wellknown.HeapAllocatedMetric, "stressing$"), p.own(wellknown.HeapNotFreedMetric, "stress(ing)?$"); allocated < 1000*mebibyte || left != 0 {
		t.Errorf("%g of %g bytes were not freed", left, allocated)
	}
}

func TestATracedCallIsNotTakenForAnAllocationWithItsStack(t *testing.T) {
	s, mpi := newSite(t), mpitest.MPICH
	job := mpi.Launch(1, optimised(t, "dispatch", mpi.Tool("mpicc"), "../heap/dispatch.c"))
	s.run(append([]string{"stint", "run", "--trace", "-o", "out", "--"}, job...)...).expect(0)
	if got := s.open("out").called(`main => MPI_Send\(\)$`, 10).own(wellknown.HeapAllocatedMetric, "main$"); got < 40*mebibyte {
		t.Errorf("%g bytes were allocated", got)
	}
}

func TestTheHeapCanBeLeftAlone(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "-o", "out", "--without", "heap", heapUses(t, "glibc", ""), "kinds").expect(0)
	if s.open("out").Metric(wellknown.HeapAllocatedMetric) != nil {
		t.Error("the heap was sampled")
	}
}

func TestAKilledRunKeepsItsHeapAndResidentSize(t *testing.T) {
	s := newSite(t)
	s.run("stint", "run", "-o", "out", heapUses(t, "glibc", ""), "killed").expect(killedBy(syscall.SIGKILL))
	if left := s.open("out").own(wellknown.HeapNotFreedMetric, "killed => remember$"); left != 200*mebibyte {
		t.Errorf("%g bytes were not freed", left)
	}
	s.run("stint", "export", "--to", "json", "--view", "tree", "out").expect(0).shows(`"allocated at": ?".*uses\.c:61"`)
	s.run("stint", "top", "--quantity", "Resident", "out").expect(0).shows(`Resident memory: [\d.]+ MiB on average`)
}

func TestRunningOutOfMemoryNamesTheFunction(t *testing.T) {
	s, program := newSite(t), optimised(t, "grows", "g++", "-g ../heap/grows.cpp")
	s.run("stint", "run", "-o", "out", "prlimit", "--core=0", "--as=400000000", program).expect(killedBy(syscall.SIGABRT))
	if first := s.open("out").summary().Findings[0]; first.Event != "memoize(long)" || !strings.HasSuffix(first.Source, "grows.cpp:7") || !strings.Contains(first.Title, "whose memory") {
		t.Errorf("got %+v", first)
	}
}
