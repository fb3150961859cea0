package run

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/internal/ledger"
)

// Sweep collects and removes the spools that killed runs have left under root.
func Sweep(root string) {
	entries, _ := os.ReadDir(root) // then there is nothing to sweep
	prefix := spoolPrefix()
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			spool(filepath.Join(root, entry.Name())).settle()
		}
	}
}

// Outlive waits for the end of a spool's members and processes, and then sweeps it if they have not.
func Outlive(dir string) {
	const longestPause = 200 * time.Millisecond // a program may go on for days
	pause := 5 * time.Millisecond
	s := spool(dir)
	if !strings.HasPrefix(filepath.Base(dir), spoolPrefix()) {
		return
	}
	for s.awaitMembers(); s.settle(); s.awaitMembers() {
		time.Sleep(pause)
		pause = min(2*pause, longestPause)
	}
}

func (s spool) awaitMembers() {
	if file, err := os.OpenFile(s.path(lockName), os.O_RDWR, 0); err == nil {
		defer file.Close()
		_ = lockFile{file}.lock(memberLock) // settle looks for itself
	}
}

// settle packs an abandoned spool into its run folder, and removes it. One that
// cannot be packed now stays, unless its folder has gone. It reports whether the
// spool is still in use.
func (s spool) settle() (inUse bool) {
	if !s.isOurs() {
		return false
	}
	locks, err := openLocks(string(s))
	if err != nil {
		return false
	}
	defer locks.Close()
	if !locks.tryLock(gateLock) || locks.removed() || locks.heldByOthers(memberLock) || AnyAlive(string(s)) || s.isExpected() {
		return true
	}
	if err := s.collect(); err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrTaken) {
		s.remove()
	}
	return false
}

// isExpected reports whether a process has been told of the spool, and so may yet make a ledger in it.
func (s spool) isExpected() bool {
	entry := []byte(ledger.DirVariable + "=" + string(s) + "\x00")
	environments, _ := filepath.Glob("/proc/[0-9]*/environ") // only a bad pattern fails
	return slices.ContainsFunc(environments, func(path string) bool {
		environment, _ := os.ReadFile(path) // other users' are closed
		return bytes.Contains(environment, entry)
	})
}

func (s spool) collect() error {
	folder, err := os.Readlink(s.path(folderName))
	if err != nil {
		return err
	}
	owner, err := readClaim(folder)
	if err != nil {
		return err
	}
	parts, err := s.finalSnapshot()
	if err != nil {
		return err
	}
	if owner.ID != parts[0].Run.ID {
		return ErrTaken
	}
	s.publishCurve(folder, parts)
	return writeParts(folder, parts, false)
}
