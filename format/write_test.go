package format_test

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stint/stint/format"
	"github.com/stint/stint/trial"
)

func smallTrial(t *testing.T) *trial.Trial {
	tr := trial.New()
	tr.AddMetric(trial.Metric{Name: "TIME", Unit: trial.Seconds})
	for _, kind := range []trial.Kind{trial.Inclusive, trial.Exclusive, trial.Calls} {
		must(t, tr.Put(kind, trial.ThreadID{}, "main", "TIME", 2))
	}
	return tr
}

// present returns all files below the current folder.
func present(t *testing.T) tree {
	files := tree{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = string(readFile(t, path))
		}
		return err
	}))
	return files
}

func TestWritePlacesItsFiles(t *testing.T) {
	for name, test := range map[string]struct {
		before             tree
		format, path, want string
	}{
		"a new file":            {nil, "trial", "a.stint", "a.stint"},
		"over an older file":    {tree{"a.stint": "old"}, "trial", "a.stint", "a.stint"},
		"a new folder":          {nil, "tau", "a/b/", "a/b/profile.0.0.0"},
		"an empty folder":       {tree{"a/": ""}, "tau", "a", "a/profile.0.0.0"},
		"beside what is no run": {tree{"notes": "x"}, "tau", ".", "notes profile.0.0.0"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, test.before)
			_, err := format.Write(smallTrial(t), test.format, test.path)
			must(t, err)
			if got := strings.Join(slices.Sorted(maps.Keys(present(t))), " "); got != test.want {
				t.Errorf("the files are %s, want %s", got, test.want)
			}
			copied, err := format.Open(test.path)
			must(t, err)
			if got, _ := copied.Exclusive(trial.ThreadID{}, "main", "TIME"); got != 2 {
				t.Errorf("main has %v", got)
			}
		})
	}
}

func TestFailedWriteChangesNothing(t *testing.T) {
	broken := smallTrial(t)
	broken.AddMetric(trial.Metric{Name: "bad", Load: func(trial.View, trial.Kind) (*trial.Column, error) { return nil, errors.New("cut short") }})
	for name, test := range map[string]struct {
		before             tree
		format, path, want string
	}{
		"a file":               {tree{"a": "old"}, "trial", "a", "a: metric bad: cut short"},
		"a folder":             {tree{}, "tau", "a", "cut short"},
		"an older run":         {tree{"a/profile.7.0.0": timeProfile}, "tau", "a", "a: the folder already holds a profile (a/profile.7.0.0)"},
		"an older run's parts": {tree{"a/MULTI__X/profile.7.0.0": timeProfile}, "tau", "a", "already holds a profile"},
		"a file in the way":    {tree{"a": "old"}, "tau", "a", "a: not a directory"},
		"a folder in the way":  {tree{"a/b": "old"}, "trial", "a", "a: is a directory"},
		"no such folder":       {tree{}, "trial", "a/b", "a/b: no such file or directory"},
		"a format only read":   {tree{}, "snap", "a", "the format snap is only read; those that are written are "},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, test.before)
			if _, err := format.Write(broken, test.format, test.path); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got  %v\nwant %s", err, test.want)
			}
			if after := present(t); !maps.Equal(after, test.before) {
				t.Errorf("the files are now %q", after)
			}
		})
	}
}

func TestWriteReplacesNoFileOfAFolder(t *testing.T) {
	before := tree{"profile.0.0.0": "someone's notes"}
	enter(t, before)
	if _, err := format.Write(smallTrial(t), "tau", "."); err == nil || !maps.Equal(present(t), before) {
		t.Errorf("Write fails with %v, and leaves %q", err, present(t))
	}
}

func TestWriteKeepsLinkAndMode(t *testing.T) {
	enter(t, tree{"real": "old"})
	must(t, errors.Join(os.Chmod("real", 0o600), os.Symlink("real", "link")))
	_, err := format.Write(smallTrial(t), "trial", "link")
	must(t, err)
	info, err := os.Stat("real")
	must(t, err)
	if name, _ := format.Detect("real"); name != "trial" || info.Mode().Perm() != 0o600 {
		t.Errorf("the link's target is of format %q and mode %v", name, info.Mode())
	}
}

func TestEncodeNeedsAFileFormat(t *testing.T) {
	if _, err := format.Encode(io.Discard, smallTrial(t), "tau"); err == nil || !strings.Contains(err.Error(), "needs a path") {
		t.Errorf("Encode fails with %v", err)
	}
}

func ringWithTimeline() *trial.Trial {
	run := openRing()
	run.SetTimelines(func(*trial.Thread) (*trial.Timeline, error) {
		return &trial.Timeline{Edges: []float64{0, 10}, Shares: []trial.Share{{Path: 0, Seconds: 1}, {Path: 1, Seconds: 9}}}, nil
	})
	return run
}

func TestANameIsOneFormatInBothDirections(t *testing.T) {
	for _, info := range format.List() {
		if !info.Read || !info.Write {
			continue
		}
		path := filepath.Join(t.TempDir(), "copy")
		_, err := format.Write(ringWithTimeline(), info.Name, path)
		must(t, err)
		if read, err := format.Open(path); err != nil || read.Format != info.Name {
			t.Errorf("what is written as %s is read as %v, %v", info.Name, read, err)
		}
	}
}

func TestOtherToolsFormatsSayThatTheyDropLinesAndTimelines(t *testing.T) {
	run := ringWithTimeline()
	run.SetLines(func() (*trial.Lines, error) { return &trial.Lines{}, nil })
	for _, info := range format.List() {
		if !info.Write {
			continue
		}
		dropped, err := format.Write(run, info.Name, filepath.Join(t.TempDir(), "copy"))
		must(t, err)
		own := slices.Contains([]string{"trial", "csv", "json"}, info.Name)
		if slices.Contains(dropped, "the time at each source line is left out") == own {
			t.Errorf("%s drops %q", info.Name, dropped)
		}
		if slices.Contains(dropped, "the timeline is left out") == (own || holdsEvents(info)) {
			t.Errorf("%s drops %q", info.Name, dropped)
		}
	}
}
