// Package source finds and reads the source files that a trial names, and chooses the parts of them to show.
//
// A trial can come from a stranger, and so can name any path. Only regular files of bounded size are read.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/stint/stint/internal/profile/wellknown"
	"github.com/stint/stint/trial"
)

// maxFileSize leaves room for generated code, such as SQLite in one file.
const maxFileSize = 16 << 20

// A File is the text of a source file.
type File struct {
	Path  string   // where it was found
	Lines []string // valid UTF-8 without line ends, which may still hold control characters
	Newer bool     // it was changed after the run began

	content  []byte
	modified time.Time
}

// Line returns the text of a line, counted from 1, and whether the file has it. A nil File has none.
func (f *File) Line(number int) (string, bool) {
	if f == nil || number < 1 || number > len(f.Lines) {
		return "", false
	}
	return f.Lines[number-1], true
}

func read(path string) (*File, error) {
	info, err := os.Stat(path) // first, since opening a device may already do something
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return nil, ErrMissing
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, maxFileSize>>20)
	}
	opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	// The files of /proc claim to be empty, and reading some of them never ends.
	content, err := io.ReadAll(io.LimitReader(opened, info.Size()))
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(content, 0) >= 0 {
		return nil, fmt.Errorf("%s is not a text file", path)
	}
	file := &File{Path: path, content: content, modified: info.ModTime()}
	for line := range strings.Lines(strings.ToValidUTF8(strings.TrimPrefix(string(content), "\ufeff"), "\ufffd")) {
		file.Lines = append(file.Lines, strings.TrimRight(line, "\r\n"))
	}
	return file, nil
}

// startOf returns when the trial's first thread started, or zero.
func startOf(t *trial.Trial) time.Time {
	if len(t.Threads()) > 0 {
		if micros, err := strconv.ParseInt(wellknown.Metadata(t, t.Threads()[0], wellknown.StartedKey), 10, 64); err == nil {
			return time.UnixMicro(micros)
		}
	}
	return time.Time{}
}
