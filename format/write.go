package format

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stint/stint/internal/base/atomicfile"
	"github.com/stint/stint/internal/formats"
	"github.com/stint/stint/trial"
)

// Encode writes a trial in a format that is one file. No metrics means all of
// them. It returns a sentence for each thing that the format could not hold.
func Encode(w io.Writer, t *trial.Trial, name string, metrics ...*trial.Metric) (dropped []string, err error) {
	writer, err := writerNamed(name)
	if err != nil {
		return nil, err
	}
	if writer.File == nil {
		return nil, fmt.Errorf("the format %s is a folder of files, so it needs a path to write to", writer.Name)
	}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if dropped, err = writer.File(buffered, t, orAll(metrics, t)); err != nil {
		return nil, err
	}
	return append(dropped, beyond(writer, t)...), buffered.Flush()
}

// Write is [Encode] to a path, for any format. A file replaces an older one, but
// only once it is whole. A folder's files are never put beside another profile.
func Write(t *trial.Trial, name, path string, metrics ...*trial.Metric) (dropped []string, err error) {
	writer, err := writerNamed(name)
	if err != nil {
		return nil, err
	}
	if writer.Folder != nil {
		err = writeFolder(filepath.Clean(path), func(folder string) (err error) {
			dropped, err = writer.Folder(folder, t, orAll(metrics, t))
			dropped = append(dropped, beyond(writer, t)...)
			return err
		})
	} else {
		err = atomicfile.Write(path, func(w io.Writer) (err error) {
			dropped, err = Encode(w, t, name, metrics...)
			return err
		})
	}
	if err != nil {
		return nil, plain(path, err)
	}
	return dropped, nil
}

// beyond names what only stint's own formats hold.
func beyond(writer *formats.Writer, t *trial.Trial) (dropped []string) {
	if writer.Foreign && t.HasLines() {
		dropped = append(dropped, "the time at each source line is left out")
	}
	if writer.Foreign && t.HasTimeSeries() {
		dropped = append(dropped, "the time series is left out")
	}
	if writer.Foreign && !writer.InTime && t.HasTraces() {
		dropped = append(dropped, "the trace is left out")
	} else if writer.Foreign && !writer.InTime && t.HasTimelines() {
		dropped = append(dropped, "the timeline is left out")
	}
	return dropped
}

func orAll(metrics []*trial.Metric, t *trial.Trial) []*trial.Metric {
	if len(metrics) == 0 {
		return t.Metrics()
	}
	return metrics
}

func writeFolder(path string, fill func(folder string) error) error {
	files, _, err := listFolder(path)
	exists := !errors.Is(err, fs.ErrNotExist)
	if exists && err != nil {
		return err
	}
	if older := firstProfile(files); older != nil {
		return fmt.Errorf("the folder already holds a profile (%s); name a new folder", older.Path)
	}
	parent := path
	if !exists {
		parent = filepath.Dir(path)
	}
	draft := atomicfile.DraftIn(parent)
	if err := os.MkdirAll(draft, 0o777); err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	if err := fill(draft); err != nil {
		return err
	}
	if !exists {
		return os.Rename(draft, path)
	}
	return moveEntries(draft, path)
}

func firstProfile(files []*formats.File) *formats.File {
	if groups, _ := byFormat(files, nil); len(groups) > 0 {
		return groups[0].files[0]
	}
	return nil
}

// moveEntries moves all of one folder's entries to another, or none.
func moveEntries(from, to string) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if _, err := os.Lstat(filepath.Join(to, entry.Name())); err == nil {
			return fmt.Errorf("the folder already holds %s; name a new folder", entry.Name())
		}
	}
	for i, entry := range entries {
		if err := os.Rename(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())); err != nil {
			for _, moved := range entries[:i] {
				err = errors.Join(err, os.RemoveAll(filepath.Join(to, moved.Name())))
			}
			return err
		}
	}
	return nil
}
