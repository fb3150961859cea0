// Package atomicfile writes files that appear whole or not at all.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
)

// DraftPrefix hides a file until it is whole, so that detection passes over it.
const DraftPrefix = ".stint-draft-"

// DraftIn stands in for os.CreateTemp, whose files are private whatever the umask.
func DraftIn(folder string) string { return filepath.Join(folder, DraftPrefix+rand.Text()) }

// Write makes or replaces a file with what fill writes. If that fails, the file stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	replacing := err == nil
	if replacing && !old.Mode().IsRegular() { // a pipe or a device must not be replaced
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(fill(file), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft, err := os.OpenFile(DraftIn(filepath.Dir(path)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if replacing {
		_ = draft.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	if err := cmp.Or(fill(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
