package launch_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/internal/profile/timeline"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

// centre returns the mean moment of the time under a function, and that time.
func (p profile) centre(function string) (moment, seconds float64) {
	line, err := p.Timeline(p.Threads()[0])
	if err != nil {
		p.t.Fatal(err)
	}
	for _, s := range line.Shares {
		if bin := timeline.Bin(line, int(s.Bin)); strings.Contains(p.RowName(trial.Tree, s.Path), "=> "+function) {
			moment, seconds = moment+float64(s.Seconds)*(bin.From+bin.Until)/2, seconds+float64(s.Seconds)
		}
	}
	return moment / seconds, seconds
}

func TestTimelineHasThePhasesInOrder(t *testing.T) {
	mpitest.Need(t, "cc")
	s := newSite(t)
	s.copySamples("phases.c", "busy.h")
	s.shell("cc -O1 -g -o app src/phases.c").expect(0)
	s.sample("./app")
	p := s.open("out")
	first, inFirst := p.centre("first")
	second, inSecond := p.centre("second")
	if !(first+0.5 < second) || inFirst < 0.15 || inSecond < 0.15 {
		t.Fatalf("first has %g s around %g, and second %g s around %g", inFirst, first, inSecond, second)
	}
	middle := fmt.Sprint((first + second) / 2)
	s.run("stint", "report", "--span", ":"+middle, "out").shows(`This is the profile for the first`, `~first`)
	s.run("stint", "report", "--view", "lines", "--span", middle+":", "out").shows(`phases.c:7 +second`)
	s.run("stint", "diff", "--span", ":"+middle, "--span", middle+":", "out").shows(`A +out at :`, `\+.* second`)
	s.run("stint", "report", "--view", "files", "--span", "0:", "out").expect(2, "--span does not apply to --view files")
	s.run("stint", "summary", "--span", "1h:", "out").expect(1, "nothing ran in that span; the timeline goes from 0 to")
}

func TestShortProcessesAreInTheTimeline(t *testing.T) {
	mpitest.Need(t, "cc")
	s := newSite(t)
	s.copySamples("split.c", "busy.h")
	s.shell("cc -O1 -g -o app src/split.c").expect(0)
	s.run("stint", "run", "-o", "out", "sh", "-c", "./app; ./app; sleep 4").expect(0)
	s.run("stint", "report", "--span", "0:", "out").shows(`~inlined`)
}

// tracedCalls counts by region the calls in a thread's trace.
func (p profile) tracedCalls(th *trial.Thread) (*trial.Trace, map[string]float64) {
	trace, err := p.Trace(th)
	if err != nil || !slices.IsSorted(trace.Times) || len(trace.Paths) == 0 || trace.Paths[len(trace.Paths)-1] != trial.None {
		p.t.Fatalf("the trace of %v has %d steps: %v", th.ID, len(trace.Paths), err)
	}
	var sums timeline.Sums
	sums.AddTrace(p.Trial, trace, timeline.Span{Until: math.Inf(1)})
	_, row := sums.Rows()
	calls := map[string]float64{}
	for i, path := range row.IDs {
		calls[p.Region(p.Path(path).Region).Name] += row.Values[i]
	}
	return trace, calls
}

func TestTraceHasEveryCallAndMessage(t *testing.T) {
	const rounds = 700 // more than a block holds
	t.Parallel()
	mpitest.Each(t, func(t *testing.T, mpi mpitest.MPI) {
		s := newSite(t)
		program := build(t, "traced-"+mpi.Name, mpi.Tool("mpicc")+` -Wall -Wextra -Werror -o "$0" testdata/traced.c && stint config --build-for "$0"`)
		for folder, ending := range map[string][]string{"ended": nil, "killed": {"killed"}} {
			s.run(slices.Concat([]string{"stint", "run", "-o", folder, "--trace", "--"}, mpi.Launch(2, program, fmt.Sprint(rounds)), ending)...)
			p := s.open(folder)
			trace, calls := p.tracedCalls(p.Thread(trial.ThreadID{}))
			for _, call := range []string{"Irecv", "Isend", "Waitall", "Sendrecv", "Bcast"} {
				if got := calls["MPI_"+call+"()"]; got != rounds {
					t.Errorf("%v: %g calls of %s", ending, got, call)
				}
			}
			seen, posted := map[string]int{}, map[uint32]bool{}
			for _, e := range trace.Exchanges {
				if e.Posts != e.Completes && posted[e.Request] == e.Posts {
					t.Fatalf("%+v has no other half", e)
				}
				posted[e.Request] = e.Posts
				seen[fmt.Sprintf("%s %d: peer %d, tag %d, %d B", p.Region(p.Path(trace.Paths[e.Step]).Region).Class.Call, e.Kind, e.Peer, e.Tag, e.Bytes)]++
			}
			for _, want := range []string{
				"MPI_Irecv 2: peer -1, tag -1, 0 B", "MPI_Isend 1: peer 1, tag 5, 10 B", "MPI_Waitall 2: peer 1, tag 5, 11 B", "MPI_Waitall 1: peer 1, tag 5, 10 B",
				"MPI_Sendrecv 1: peer 1, tag 6, 20 B", "MPI_Sendrecv 2: peer 1, tag 6, 21 B", "MPI_Bcast 3: peer 1, tag 0, 30 B",
			} {
				if seen[want] != rounds {
					t.Errorf("%v: want %s in each round, got %v", ending, want, seen)
				}
			}
		}
	})
}

func TestTraceOfThreadsAndItsLimit(t *testing.T) {
	mpitest.Need(t, "cc")
	s, program := newSite(t), build(t, "traced-threads", `cc -Wall -Wextra -Werror -pthread -o "$0" testdata/traced_threads.c $(stint config --cflags --libs)`)
	s.run("stint", "run", "-o", "out", "--trace", program, "20000").expect(0)
	p := s.open("out")
	for _, th := range p.Threads() {
		if _, calls := p.tracedCalls(th); calls["outer"] != 20000 || calls["inner"] != 20000 || len(p.Threads()) != 5 {
			t.Errorf("%v of %d threads has %v", th.ID, len(p.Threads()), calls)
		}
	}
	s.shell("rm -r out/trace && stint report out && stint export --to chrome -o out.json out").expect(1, "is missing or cut short")

	s.run("stint", "run", "-o", "small", "--trace", "--trace-limit", "1MiB", program, "100000").expect(0, "the trace ends after about .* since it reached --trace-limit")
	p = s.open("small").calls("0", "inner", 100000)
	if _, calls := p.tracedCalls(p.Threads()[0]); calls["inner"] < 20000 || calls["inner"] > 40000 {
		t.Errorf("1 MiB holds %v", calls)
	}
	s.shell(`test -z "$(find small/trace -size +1024k -type f)"`).expect(0)
	s.run("stint", "run", "--trace-limit", "1GB", "true").expect(2, "needs --trace")
}
