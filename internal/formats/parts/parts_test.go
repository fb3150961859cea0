package parts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/internal/formats/formattest"
	"github.com/stint/stint/trial"
)

// reader takes files of the form "RANK PATH SECONDS", where a rank below 0 is unknown and a path of one name is flat.
var reader = formats.Reader{Read: func(files []*formats.File, _ formats.Options) (*trial.Trial, error) {
	return Read(files, func(file *formats.File) (Part, error) {
		var rank int
		var path string
		var seconds float64
		if _, err := fmt.Sscan(string(file.Head()), &rank, &path, &seconds); err != nil {
			return Part{}, file.Errorf("%w", err)
		}
		t := trial.New()
		view, row := trial.Flat, trial.None
		if !strings.Contains(path, "/") {
			row = t.AddRegion(path)
		} else {
			view, t.Shape = trial.Tree, trial.FullTree
			for name := range strings.SplitSeq(path, "/") {
				row = t.AddPath(row, t.AddRegion(name))
			}
		}
		t.Store(view, trial.Exclusive, t.AddMetric(trial.Metric{Name: "time"})).Set(t.AddThread(trial.ThreadID{Node: max(rank, 0)}), row, seconds)
		t.Threads()[0].Kind = trial.MergedProcesses
		return Part{t, rank >= 0}, nil
	})
}}

func read(contents ...string) (*trial.Trial, error) {
	var files []*formats.File
	for i, content := range contents {
		files = append(files, formattest.Text(fmt.Sprint("file", i), content))
	}
	return formattest.TryRead(reader, files...)
}

func TestFilesJoinByNameAndKeepTheirThreads(t *testing.T) {
	joined, err := read("5 main/solve 1", "-1 main/io/solve 2", "5 main/solve 4")
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[trial.ThreadID]float64{{Node: 5}: 1, {Node: 1}: 2, {Node: 5, Context: 1}: 4} {
		if got, _ := joined.Exclusive(id, "solve", "time"); got != want {
			t.Errorf("thread %v has %g s in solve, want %g", id, got, want)
		}
		if kind := joined.Thread(id).Kind; kind != trial.MergedProcesses {
			t.Errorf("thread %v has become of kind %v", id, kind)
		}
	}
	if regions, paths := joined.Len(trial.Flat), joined.Len(trial.Tree); regions != 3 || paths != 4 {
		t.Errorf("there are %d regions and %d paths, want 3 and 4", regions, paths)
	}
}

func TestATreeAndAFlatListDoNotJoin(t *testing.T) {
	if _, err := read("0 main/solve 1", "1 solve 1"); err == nil || !strings.Contains(err.Error(), "file1: whole call paths and flat reports") {
		t.Errorf("got %v", err)
	}
}

func TestNumbered(t *testing.T) {
	var files []*formats.File
	for _, name := range strings.Fields("cpu.10.prof heap.1.prof cpu.9.prof.gz cpu.100.prof") {
		files = append(files, formattest.Text(name, ""))
	}
	var got []string
	for _, run := range Numbered(files) {
		for _, file := range run {
			got = append(got, file.Name())
		}
		got = append(got, "|")
	}
	if want := "cpu.9.prof cpu.10.prof cpu.100.prof | heap.1.prof |"; strings.Join(got, " ") != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
