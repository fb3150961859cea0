package source

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stint/stint/internal/profile/sampled"
	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// tree writes files, each with its own name as its text unless a text follows an equals sign.
func tree(t *testing.T, files ...string) string {
	t.Helper()
	root := t.TempDir()
	for _, file := range files {
		name, text, given := strings.Cut(file, "=")
		if !given {
			text = name
		}
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func finderOf(t *testing.T, started time.Time, folders []string, files ...string) *Finder {
	t.Helper()
	run, lines := trial.New(), &trial.Lines{}
	run.AddThread(trial.ThreadID{}).SetMetadata(wellknown.StartedKey, strconv.FormatInt(started.UnixMicro(), 10))
	for _, file := range files {
		lines.Add(trial.Line{Path: trial.None, File: file, Number: 1})
	}
	run.SetLines(func() (*trial.Lines, error) { return lines, nil })
	f, err := NewFinder(run, folders)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestTheLongestEndingDecides(t *testing.T) {
	root := tree(t, "fluid/grid.c", "solid/grid.c", "a/io.c", "b/io.c", "a/same.h=x", "b/same.h=x", "mine/util.c", "main.c", ".git/hidden.c")
	want := map[string]string{
		"/old/fluid/grid.c": "fluid/grid.c", "/old/solid/grid.c": "solid/grid.c", "/old/src/main.c": "main.c", "/old/same.h": "x",
		"/old/io.c":        "several different files match equally well",
		"/old/mine/util.c": "mine/util.c", "/library/util.c": ErrMissing.Error(), "/old/hidden.c": ErrMissing.Error(),
	}
	var names []string
	for name := range want {
		names = append(names, name)
	}
	f := finderOf(t, time.Now(), []string{root}, names...)
	for name, want := range want {
		file, err := f.Open(name)
		if got, _ := file.Line(1); got != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s is %q, %v; want %s", name, got, err, want)
		}
	}
}

func TestOnlySmallRegularTextFilesAreRead(t *testing.T) {
	root := tree(t, "large", "binary=a\x00b", "folder/file")
	if err := os.Truncate(filepath.Join(root, "large"), maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"large": "over the limit", "binary": "not a text file", "folder": "not a regular file", "binary/below": "not found"} {
		if _, err := finderOf(t, time.Now(), nil).Open(filepath.Join(root, name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestAFileIsNewerOnlyIfItChangedAfterTheStart(t *testing.T) {
	name := filepath.Join(tree(t, "a.c"), "a.c")
	for age, want := range map[time.Duration]bool{time.Hour: true, -time.Hour: false} {
		if file, err := finderOf(t, time.Now().Add(-age), nil).Open(name); err != nil || file.Newer != want {
			t.Errorf("a run %v ago: %+v, %v", age, file, err)
		}
	}
}

func TestListingsPutTheHottestFirst(t *testing.T) {
	root := tree(t, "a.c=1\r\n2\r\n3\n4\n5\n6\n7\n8\n9", "b.c=one")
	at := func(file string, line int, seconds float64) sampled.HotLine {
		return sampled.HotLine{Source: sampled.Source{File: filepath.Join(root, file), Line: line}, Seconds: seconds}
	}
	all := []sampled.HotLine{at("b.c", 7, 5), at("a.c", 9, 4), at("a.c", 1, 3), at("a.c", 3, 2), at("a.c", 2, 1)}
	var got []string
	for _, l := range finderOf(t, time.Now(), nil).List(all, all[:4], 1) {
		got = append(got, fmt.Sprint(filepath.Base(l.Name), " ", l.Seconds, " ", l.Short))
		for _, excerpt := range l.Excerpts {
			for _, line := range excerpt {
				got = append(got, fmt.Sprintf("%d:%s=%g", line.Number, line.Text, line.Seconds))
			}
		}
	}
	if got, want := strings.Join(got, " "), "a.c 10 false 8:8=0 9:9=4 1:1=3 2:2=1 3:3=2 4:4=0 b.c 5 true 7:=5"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
