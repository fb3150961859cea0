package toolchain_test

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/internal/analyze/userevents"
	"github.com/stint/stint/internal/cli"
	"github.com/stint/stint/internal/measure/toolchain"
	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/sizeclass"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/internal/testenv/mpitest"
	"github.com/stint/stint/trial"
)

// asStint makes the test's executable be stint, which starts itself for each rank.
const asStint = "STINT_TEST_AS_STINT"

// otherSourceTree names a folder from which that stint builds libstint.
const otherSourceTree = "STINT_TEST_SOURCE_TREE"

func TestMain(m *testing.M) {
	if dir := os.Getenv(otherSourceTree); dir != "" {
		*toolchain.SourceTree = os.DirFS(dir)
	}
	if os.Getenv(asStint) != "" || cli.IsHelper() {
		cli.Main()
	}
	mpitest.ShareCache()
	os.Setenv("STINT_CFLAGS", "-Wall -Wextra -Wshadow -Werror")
	os.Exit(m.Run())
}

// A job is a command that `stint run` has measured, in a folder of its own.
type job struct {
	*trial.Trial
	dir, stdout, stderr string
	err                 error
}

func stint(t *testing.T, dir string, args ...string) job {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := mpitest.Command(t, append([]string{self}, args...)...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	cmd.Env = append(cmd.Environ(), asStint+"=1")
	err = cmd.Run()
	return job{dir: dir, stdout: stdout.String(), stderr: stderr.String(), err: err}
}

func attempt(t *testing.T, command ...string) job {
	t.Helper()
	j := stint(t, t.TempDir(), append([]string{"run", "-o", "run", "--"}, command...)...)
	var err error
	if j.Trial, err = format.Open(filepath.Join(j.dir, "run")); err != nil {
		t.Fatalf("%v\n%s", err, j.stderr)
	}
	return j
}

func measure(t *testing.T, command ...string) job {
	t.Helper()
	j := attempt(t, command...)
	if j.err != nil || j.Incomplete {
		t.Fatalf("%v, incomplete: %v\n%s%s", j.err, j.Incomplete, j.stdout, j.stderr)
	}
	return j
}

func checkContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// A tally is a call's count and bytes or, without received, a user event's count and sum.
type tally struct{ count, sent, received float64 }

type tallies map[string]tally

func (ts tallies) add(name string, more tally) {
	ts[name] = tally{ts[name].count + more.count, ts[name].sent + more.sent, ts[name].received + more.received}
}

// rows returns a rank's calls or call paths, over all its threads, less the root, what was sampled, and the calls of the C library.
func (j job) rows(rank int, view trial.View) tallies {
	rows, hasFiles := tallies{}, userevents.HasFiles(j.Trial)
	for _, th := range j.Threads() {
		for id := range trial.ID(j.Len(view)) {
			region := id
			if view == trial.Tree {
				region = j.Path(id).Region
			}
			if r := j.Region(region); slices.Contains(r.Groups, "WAIT") || hasFiles && slices.Contains(r.Groups, "IO") && !r.Class.IsMPI() {
				continue
			}
			name := j.RowName(view, id)
			calls, _ := j.Calls(th.ID, name)
			sent, _ := j.Exclusive(th.ID, name, wellknown.SentMetric)
			received, _ := j.Exclusive(th.ID, name, wellknown.ReceivedMetric)
			if name, isRoot := j.belowRoot(view, id); th.ID.Node == rank && calls > 0 && !isRoot {
				rows.add(name, tally{calls, sent, received})
			}
		}
	}
	return rows
}

func (j job) belowRoot(view trial.View, id trial.ID) (name string, isRoot bool) {
	if view == trial.Flat {
		return j.Region(id).Name, j.Region(id).Program
	}
	_, name, below := strings.Cut(j.RowName(view, id), trial.Separator)
	return name, !below
}

// timers leaves the trial with only its timers and calls.
func (j job) timers(t *testing.T) job {
	t.Helper()
	if err := sampled.Hide(j.Trial); err != nil {
		t.Fatal(err)
	}
	return j
}

// events leaves out the classes of size.
func (j job) events(rank int) tallies {
	events := tallies{}
	for _, th := range j.Threads() {
		for id := range trial.ID(j.Len(trial.User)) {
			_, unitOfClass := sizeclass.Parse(j.RowName(trial.User, id))
			if samples, found := j.Samples(th, id); found && th.ID.Node == rank && unitOfClass == "" {
				events.add(j.RowName(trial.User, id), tally{count: samples.Count, sent: math.Round(1024*samples.Count*samples.Mean) / 1024})
			}
		}
	}
	return events
}

func checkTallies(t *testing.T, rank int, got, want tallies) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			t.Errorf("rank %d, %s: %+v, want %+v", rank, name, got[name], want[name])
		}
	}
}

// expected adds up what a rank wrote through testdata/expect.h.
func (j job) expected(t *testing.T, rank int) tallies {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(j.dir, "expected."+strconv.Itoa(rank)))
	if err != nil {
		t.Fatal(err)
	}
	want := tallies{}
	for line := range strings.Lines(string(text)) {
		one := tally{count: 1}
		if _, err := fmt.Sscan(line, &one.sent, &one.received); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		want.add(strings.Join(strings.Fields(line)[2:], " "), one)
	}
	return want
}

// checkExpected compares every call and every peer, and those other events that the program names.
func (j job) checkExpected(t *testing.T, ranks int) {
	t.Helper()
	if slices.ContainsFunc(j.Warnings, func(warning string) bool { return !strings.Contains(warning, "how much MPI_Isendrecv receives") }) {
		t.Errorf("warnings: %q", j.Warnings)
	}
	for rank := range ranks {
		got, want := j.rows(rank, trial.Flat), j.expected(t, rank)
		for name, event := range j.events(rank) {
			if _, named := want[name]; named || strings.Contains(name, " node ") {
				got[name] = event
			}
		}
		checkTallies(t, rank, got, want)
	}
}
