// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// DraftPrefix hides a file until it is whole, so that detection passes over it.
const DraftPrefix = ".stint-draft-"

// DraftIn stands in for os.CreateTemp, whose files are private whatever the umask.
func DraftIn(folder string) string { return filepath.Join(folder, DraftPrefix+rand.Text()) }

// Write makes or replaces a file with what fill writes. If that fails, the file stays as it was.
// Links are followed. A pipe, a device or an open descriptor, such as /dev/stdout, is written to.
func Write(path string, fill func(io.Writer) error) error {
	err := write(path, fill)
	var failure *fs.PathError
	if errors.As(err, &failure) && strings.HasPrefix(filepath.Base(failure.Path), DraftPrefix) {
		failure.Path = path
	}
	return err
}

func write(path string, fill func(io.Writer) error) error {
	target, isDescriptor := follow(path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return replace(target, nil, fill)
	case err != nil:
		return err
	case isDescriptor || !info.Mode().IsRegular():
		return stream(path, info, fill)
	}
	old, err := os.OpenFile(path, os.O_WRONLY, 0) // a rename would not stop at a read-only file
	if err != nil {
		return err
	}
	return cmp.Or(replace(target, old, fill), old.Close())
}

// follow returns the path at the end of any links, where there need be no file.
func follow(path string) (target string, isDescriptor bool) {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if err != nil {
			break
		}
		if dir == "/dev/fd" || strings.HasPrefix(dir, "/proc/") && filepath.Base(dir) == "fd" {
			return path, true
		}
		path = filepath.Join(dir, name)
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = next; !filepath.IsAbs(next) {
			path = dir + string(filepath.Separator) + next // Join would take ".." out too early
		}
	}
	return path, false
}

func stream(path string, info fs.FileInfo, fill func(io.Writer) error) error {
	// Linux opens /dev/stdout anew, with an offset of its own, or not at all if it is a socket.
	for _, own := range []*os.File{os.Stdout, os.Stderr} {
		if other, err := own.Stat(); err == nil && os.SameFile(info, other) {
			return fill(own)
		}
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return cmp.Or(fill(file), file.Close())
}

// replace fills a draft, and puts it in place of old, which may be nil.
func replace(path string, old *os.File, fill func(io.Writer) error) error {
	draft, err := os.OpenFile(DraftIn(filepath.Dir(path)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	closedFolder := old != nil && (errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS))
	if closedFolder {
		draft, err = os.CreateTemp("", DraftPrefix)
	}
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if info, err := old.Stat(); err == nil && !closedFolder {
		_ = draft.Chmod(info.Mode().Perm()) // some file systems have no modes
	}
	if err := cmp.Or(fill(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if !closedFolder {
		// A rename fails for a file that is mounted into a container, or is another user's in /tmp.
		if err := os.Rename(draft.Name(), path); err == nil || old == nil {
			return err
		}
	}
	return overwrite(old, draft.Name())
}

// overwrite copies a draft into a file that cannot be renamed over. What makes the file
// longer is written first, so that a full disk is met while the old content is still whole.
func overwrite(old *os.File, draftPath string) error {
	draft, err := os.Open(draftPath)
	if err != nil {
		return err
	}
	defer draft.Close()
	oldSize, oldErr := old.Seek(0, io.SeekEnd)
	size, err := draft.Seek(0, io.SeekEnd)
	if err := cmp.Or(oldErr, err); err != nil {
		return err
	}
	copyPart := func(from, to int64) error {
		_, err := io.Copy(io.NewOffsetWriter(old, from), io.NewSectionReader(draft, from, to-from))
		return cmp.Or(err, old.Sync())
	}
	common := min(oldSize, size)
	if err := copyPart(common, size); err != nil {
		return errors.Join(err, old.Truncate(oldSize))
	}
	return cmp.Or(copyPart(0, common), old.Truncate(size))
}
