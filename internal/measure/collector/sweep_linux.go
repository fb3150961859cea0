package collector

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stint/stint/internal/formats/run"
	"github.com/stint/stint/internal/record/ledger"
)

// Sweep collects and removes the spools that killed runs have left under root.
func Sweep(root string) {
	entries, _ := os.ReadDir(root) // then there is nothing to sweep
	prefix := spoolPrefix()
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			spoolAt(filepath.Join(root, entry.Name())).sweep()
		}
	}
}

func (s spool) sweep() {
	if !s.IsOurs() {
		return
	}
	if locks, err := openLocks(s.Dir()); err == nil {
		defer locks.Close()
		s.settle(locks, false, func() {})
	}
}

// Adopt is Join for a process that sees to a spool after its members have left or were killed.
// It does not count as one of them, and calls Settle in place of Checkpoint and Leave.
func Adopt(dir string) (m *Member, err error) {
	m = &Member{spool: spoolAt(dir)}
	if !strings.HasPrefix(filepath.Base(dir), spoolPrefix()) || !m.spool.IsOurs() {
		return nil, fmt.Errorf("%s is no spool of this user", dir)
	}
	if m.node, err = m.spool.Manifest(); err != nil {
		return nil, err
	}
	if m.folder, err = os.Readlink(m.spool.Path(folderName)); err != nil {
		return nil, err
	}
	m.locks, err = openLocks(dir)
	return m, err
}

// CheckpointInterval returns the longest time between two saves of the run.
func (m *Member) CheckpointInterval() time.Duration { return m.node.Run.Checkpoint }

// AwaitOthers blocks while the spool has members.
func (m *Member) AwaitOthers() {
	_ = m.locks.lock(memberLock) // Settle looks for itself
	m.locks.unlock(memberLock)
}

// Settle packs and removes the spool if all its processes have ended, and calls flush before that.
// Otherwise it reports that the spool is in use, after a checkpoint if save is set.
func (m *Member) Settle(save bool, flush func()) (inUse bool) {
	return m.spool.settle(m.locks, save, flush)
}

// settle leaves a spool that cannot be packed now, unless its folder has gone.
func (s spool) settle(locks lockFile, save bool, flush func()) (inUse bool) {
	if !locks.tryLock(gateLock) {
		return true
	}
	defer locks.unlock(gateLock)
	switch {
	case locks.removed():
		return false
	case locks.heldByOthers(memberLock):
		return true
	case s.hasProcesses():
		if save {
			_ = s.collect(s.QuickSnapshot) // there is no one to tell
		}
		return true
	}
	flush()
	if err := s.collect(s.finalSnapshot); err == nil || errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrTaken) {
		s.remove(locks)
	}
	return false
}

// hasProcesses reports whether a process has a ledger in the spool, or may yet make one.
func (s spool) hasProcesses() bool {
	return s.AnyAliveThat(func(w *ledger.Watcher) bool { return !w.StandIn() }) || s.isExpected()
}

// isExpected reports whether a process has been told of the spool.
func (s spool) isExpected() bool {
	entry, seen := []byte(ledger.DirVariable+"="+s.Dir()+"\x00"), map[string]bool{}
	for range 2 { // a daemon may fork and exit between the listing and the look
		processes, _ := filepath.Glob("/proc/[0-9]*") // only a bad pattern fails
		if slices.ContainsFunc(processes, func(dir string) (told bool) {
			told, seen[dir] = !seen[dir] && bytes.Contains(environmentOf(dir), entry), true
			return told
		}) {
			return true
		}
	}
	return false
}

// environmentOf waits for a process that is in the midst of exec, when it has a program but no arguments yet.
func environmentOf(dir string) (environment []byte) {
	for range 50 {
		var err error
		if environment, err = os.ReadFile(dir + "/environ"); err != nil || len(environment) > 0 { // other users' are closed
			break
		}
		if _, err := os.Readlink(dir + "/exe"); err != nil {
			break
		}
		if arguments, _ := os.ReadFile(dir + "/cmdline"); len(arguments) > 0 {
			environment, _ = os.ReadFile(dir + "/environ")
			break
		}
		time.Sleep(time.Millisecond)
	}
	return environment
}

// collect writes only to a folder that is still the run's, and makes none.
func (s spool) collect(snapshot func() ([]*run.Part, error)) error {
	folder, err := os.Readlink(s.Path(folderName))
	if err != nil {
		return err
	}
	owner, err := readClaim(folder)
	if err != nil {
		return err
	}
	parts, err := snapshot()
	if err != nil {
		return err
	}
	if owner.ID != parts[0].Run.ID {
		return ErrTaken
	}
	s.publishSeries(folder, parts)
	return run.WriteParts(folder, parts, false)
}
