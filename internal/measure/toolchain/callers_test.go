package toolchain_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/sizeclass"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

var optimized = []string{"-O2", "-g", "-fno-optimize-sibling-calls"}

// callersOf returns a rank's paths to one call, without that call's name.
func (j job) callersOf(rank int, call string) tallies {
	paths := tallies{}
	for name, row := range j.rows(rank, trial.Tree) {
		if callers, found := strings.CutSuffix(name, trial.Separator+call); found {
			paths[callers] = row
		}
	}
	return paths
}

// checkCallSite checks that all of a call's time is at the line of a source that has the mark.
func (j job) checkCallSite(t *testing.T, call, source, mark string) {
	t.Helper()
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	before, _, _ := strings.Cut(string(text), mark)
	lines, err := j.Lines()
	if err != nil {
		t.Fatal(err)
	}
	for _, th := range j.Threads() {
		there, row := 0.0, lines.Seconds.Row(th)
		for i, id := range row.IDs {
			line := lines.All()[id]
			if j.Region(j.Path(line.Path).Region).Name == call && filepath.Base(line.File) == filepath.Base(source) && line.Number == strings.Count(before, "\n")+1 {
				there += row.Values[i]
			}
		}
		if all, _ := j.Exclusive(th.ID, call, wellknown.TimeMetric); math.Abs(there-all) > 1e-9 {
			t.Errorf("thread %v has %g s in %s, and %g s at %s", th.ID, all, call, there, mark)
		}
	}
}

func TestEachStackHasItsOwnCalls(t *testing.T) {
	var plugins []string
	for _, name := range []string{"first", "other"} {
		plugins = append(plugins, mpitest.Compile(t, "cc", "testdata/callers_plugin.c", slices.Concat(optimized, []string{"-DNAME=" + name, "-shared", "-fPIC"})...))
	}
	words := func(calls, each float64) tally { return tally{calls, 4 * calls * each, 4 * calls * each} }
	want := tallies{
		"main => twins => left => MPI_Relay => total":          words(30, 1),
		"main => twins => middle => MPI_Relay => total":        words(20, 2),
		"main => twins => right => MPI_Relay => total":         words(10, 3),
		"main => stale => deep => shallow => stretch => total": words(5, 1),
		"main => stale => stretch => total":                    words(10, 1),
		"main => grow => total":                                words(30000, 1),
		"main => descend => total":                             words(2, 1),
		"main => descend => descend => total":                  words(2, 1),
		"main => descend => descend => descend => total":       words(2, 1),
		"worker => left => MPI_Relay => total":                 words(7, 1),
		"main => load => first => total":                       words(1, 1),
		"main => load => other => total":                       words(1, 1),
	}
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		if mpi.Name == mpitest.MPICH.Name {
			mpitest.Need(t, "clang")
			t.Setenv("MPICH_CC", "clang")
		}
		program := mpi.Compile(t, "testdata/callers.c", append([]string{"-pthread", "-ldl", "-fno-stack-clash-protection"}, optimized...)...)
		j := measure(t, mpi.Launch(1, append([]string{program}, plugins...)...)...)
		checkTallies(t, 0, j.callersOf(0, "MPI_Allreduce()"), want)
		checkTallies(t, 0, j.callersOf(0, "MPI_Send()"), tallies{"main => often => tell": {96, 384, 0}, "main => seldom => tell": {4, 16, 0}})
		j.checkCallSite(t, "MPI_Allreduce()", "testdata/callers.c", "@total")
		checkCallersHoldTheirCalls(t, j.Trial)
		if id, _ := j.FindRegion("MPI_Relay"); j.Region(id).Class.IsMPI() {
			t.Error("the program's MPI_Relay counts as MPI")
		}
		checkTallies(t, 0, j.timers(t).rows(0, trial.Tree), j.rows(0, trial.Flat))
	})
}

func checkCallersHoldTheirCalls(t *testing.T, p *trial.Trial) {
	t.Helper()
	inclusive, _ := p.Values(trial.Tree, trial.Inclusive, p.TimeMetric())
	exclusive, _ := p.Values(trial.Tree, trial.Exclusive, p.TimeMetric())
	children, _ := p.Children()
	for _, th := range p.Threads() {
		for i, id := range inclusive.Row(th).IDs {
			sum, _ := exclusive.At(th, id)
			for _, child := range children[id] {
				time, _ := inclusive.At(th, child)
				sum += time
			}
			if time := inclusive.Row(th).Values[i]; math.Abs(time-sum) > 1e-6 {
				t.Errorf("%s takes %g s, and its parts %g s", p.RowName(trial.Tree, id), time, sum)
			}
		}
	}
}

func TestACoroutineOutlivesTheMemoryAroundItsStack(t *testing.T) {
	j := measure(t, mpitest.OpenMPI.Launch(1, mpitest.OpenMPI.Compile(t, "testdata/coroutines.c", optimized...))...)
	if calls, _ := j.Calls(trial.ThreadID{}, "MPI_Barrier()"); calls != 6 {
		t.Errorf("there are %g calls", calls)
	}
	var paths []string
	for id := range trial.ID(j.Len(trial.Tree)) {
		if name, _ := j.belowRoot(trial.Tree, id); strings.HasSuffix(name, "MPI_Bcast()") {
			paths = append(paths, name)
		}
	}
	isCut := func(path string) bool { return !strings.Contains(path, "large_frames => large_frame => ") }
	if len(paths) != 2 || slices.ContainsFunc(paths, isCut) {
		t.Errorf("the calls from large frames are at %q", paths)
	}
}

func TestEverNewStacksAreNotAllUnwound(t *testing.T) {
	j := measure(t, mpitest.OpenMPI.Launch(1, mpitest.OpenMPI.Compile(t, "testdata/search.c", optimized...))...)
	if calls, _ := j.Calls(trial.ThreadID{}, "MPI_Iprobe()"); calls != 1<<17 {
		t.Errorf("there are %g calls", calls)
	}
	checkContains(t, strings.Join(j.Warnings, " "), "without their callers")
}

func TestAStrippedProgramKeepsItsPathsApart(t *testing.T) {
	program := mpitest.OpenMPI.Compile(t, "testdata/callers.c", append([]string{"-pthread", "-ldl", "-s"}, optimized...)...)
	var counts []float64
	for _, row := range measure(t, mpitest.OpenMPI.Launch(1, program)...).callersOf(0, "MPI_Allreduce()") {
		counts = append(counts, row.count)
	}
	if slices.Sort(counts); !slices.Equal(counts, []float64{2, 2, 2, 5, 7, 10, 10, 20, 30, 30000}) {
		t.Errorf("the paths have %v calls", counts)
	}
}

func TestFortranCallsHangUnderTheirCallers(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		for _, binding := range []string{"MPIF_H", "USE_MPI", "USE_MPI_F08"} {
			t.Run(binding, func(t *testing.T) {
				j := measure(t, mpi.Launch(2, mpi.Compile(t, "testdata/callers.F90", append([]string{"-D" + binding, "-J" + t.TempDir(), "-ffree-line-length-none"}, optimized...)...))...)
				got, innermost := tallies{}, regexp.MustCompile(`(\w+) => \S*total$`)
				for path, row := range j.callersOf(1, "MPI_Allreduce()") {
					got.add(innermost.ReplaceAllString(innermost.FindString(path), "$1"), row)
				}
				checkTallies(t, 1, got, tallies{"predictor": {5, 20, 20}, "corrector": {10, 40, 40}})
				j.checkCallSite(t, "MPI_Allreduce()", "testdata/callers.F90", "@total")
			})
		}
	})
}

func TestCallersStandBetweenTimersAndCalls(t *testing.T) {
	program := mpitest.Compile(t, mpitest.OpenMPI.Tool("mpicxx"), "testdata/callers_timers.cc", slices.Concat(optimized, apiFlags(t))...)
	j := measure(t, mpitest.OpenMPI.Launch(1, program)...)
	checkTallies(t, 0, j.callersOf(0, "MPI_Barrier()"), tallies{
		"solver => grid::Halo::push() => grid::Halo::meet()": {count: 3},
		"solver => grid::Halo::pull() => grid::Halo::meet()": {count: 6},
		"main => grid::Halo::push() => grid::Halo::meet()":   {count: 1},
	})
	checkCallersHoldTheirCalls(t, j.Trial)

	dump, err := os.ReadFile(filepath.Join(j.dir, "dump.0.0.0"))
	if rows := regexp.MustCompile(`solver => MPI_Barrier\(\) *" (\d+)`).FindAllSubmatch(dump, -1); err != nil || len(rows) != 1 || string(rows[0][1]) != "9" {
		t.Errorf("the program's own dump has %q, %v", rows, err)
	}
}

func TestCallersHaveNoPartialCounts(t *testing.T) {
	t.Setenv("STINT_COUNTERS", "task-clock")
	j := measure(t, mpitest.OpenMPI.Launch(1, mpitest.OpenMPI.Compile(t, "testdata/callers.c", append([]string{"-pthread", "-ldl"}, optimized...)...))...)
	whole, _ := j.Inclusive(trial.ThreadID{}, "callers", "task-clock")
	inCalls, _ := j.Inclusive(trial.ThreadID{}, "MPI_Allreduce()", "task-clock")
	if _, has := j.Inclusive(trial.ThreadID{}, "main", "task-clock"); has || inCalls <= 0 || whole <= inCalls {
		t.Errorf("the program counts %g and its calls %g; main has a count: %v", whole, inCalls, has)
	}
	if got := j.callersOf(0, "MPI_Send()")["main => seldom => tell"]; got.count != 4 {
		t.Errorf("with counters, a path has %+v", got)
	}
}

func TestPollsAreCountedExactly(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		j := measure(t, mpi.Launch(1, mpi.Compile(t, "testdata/polls.c", optimized...))...)
		var few, many float64
		if _, err := fmt.Sscan(j.stdout, &few, &many); err != nil {
			t.Fatal(err)
		}
		checkTallies(t, 0, j.callersOf(0, "MPI_Testany()"), tallies{"main => briefly => arrived": {count: few}, "main => patiently => arrived": {many, 0, 4}})
		checkCallersHoldTheirCalls(t, j.Trial)
		checkTallies(t, 0, j.callersOf(0, "MPI_Iprobe()"), tallies{"main => odd => probe": {count: 39998}, "main => even => probe": {count: 20002}})
		// The loop does nothing else for a second, and only samples can tell that.
		if seconds, _ := j.Exclusive(trial.ThreadID{}, "MPI_Testany()", wellknown.TimeMetric); seconds < 0.3 {
			t.Errorf("the polls took %g s", seconds)
		}
	})
}

// checkSizes compares a rank's classes of size, which must also hold all the time of their calls.
func (j job) checkSizes(t *testing.T, rank int, want tallies) {
	t.Helper()
	got, seconds, th := tallies{}, map[string]float64{}, j.Thread(trial.ThreadID{Node: rank})
	for id := range trial.ID(j.Len(trial.User)) {
		samples, found := j.Samples(th, id)
		if class, unit := sizeclass.Parse(j.RowName(trial.User, id)); found && unit == trial.Bytes {
			got[strings.TrimPrefix(class.BytesEvent(), "Bytes of ")] = tally{samples.Count, samples.Count * samples.Mean, 0}
		} else if found && unit == trial.Seconds {
			seconds[class.Call] += samples.Count * samples.Mean
		}
	}
	checkTallies(t, rank, got, want)
	for call, sum := range seconds {
		if whole, _ := j.Exclusive(th.ID, call, wellknown.TimeMetric); math.Abs(sum-whole) > 1e-9 {
			t.Errorf("rank %d has %g s in %s, and %g s in its classes", rank, whole, call, sum)
		}
	}
}

func TestTimeIsKeptBySizeAndCommunicator(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		j := measure(t, mpi.Launch(4, mpi.Compile(t, "testdata/sizes.c"))...)
		const large, row = "262145 to 2097152 bytes", ", on row (ranks 2-3)"
		for rank, want := range map[int]tallies{
			2: {
				"MPI_Bcast(), 65 to 512 bytes, on ranks 0,2": {1, 65, 0},
				"MPI_Isend(), " + large + row:                {1, 1 << 20, 0},
				"MPI_Wait(), " + large + row:                 {1, 1 << 20, 0},
				"MPI_Send(), 1 to 8 bytes" + row:             {1, 4, 0},
				"MPI_Send(), 65 to 512 bytes" + row:          {1, 100, 0},
			},
			3: {
				"MPI_Bcast(), 65 to 512 bytes, on ranks 1,3": {1, 65, 0},
				"MPI_Waitall(), " + large + row:              {1, 1<<20 + 4, 0},
				"MPI_Mrecv(), 65 to 512 bytes" + row:         {1, 100, 0},
			},
		} {
			want["MPI_Bcast(), 1 to 8 bytes, on MPI_COMM_WORLD"] = tally{1, 8, 0}
			want["MPI_Bcast(), 9 to 64 bytes, on MPI_COMM_WORLD"] = tally{2, 73, 0}
			want["MPI_Barrier(), 0 to 0 bytes, on ranks 0-3"] = tally{3, 0, 0}
			j.checkSizes(t, rank, want)
		}
	})
}

// Sends and receives have short ways, which only a call that is often repeated takes.
func TestRepeatedMessagesAreExact(t *testing.T) {
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		j := measure(t, mpi.Launch(1, mpitest.Compile(t, mpi.Tool("mpicxx"), "testdata/repeats.cc", "-O2", "-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX"))...)
		const calls, bytes = 50000, 49950*8 + 50*100
		rows := j.rows(0, trial.Flat)
		checkTallies(t, 0, tallies{"received": rows["MPI_Recv()"], "failed": rows["MPI_Send()"], "sizes": j.events(0)["Message size received from all nodes"]},
			tallies{"received": {calls, 0, bytes}, "failed": {calls, 0, 0}, "sizes": {calls, bytes, 0}})
		want := tallies{}
		for _, call := range []string{"MPI_Bsend()", "MPI_Recv()"} {
			want[call+", 1 to 8 bytes, on MPI_COMM_WORLD"] = tally{49950, 49950 * 8, 0}
			want[call+", 65 to 512 bytes, on MPI_COMM_WORLD"] = tally{50, 50 * 100, 0}
		}
		j.checkSizes(t, 0, want)
	})
}
