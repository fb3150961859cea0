package collector

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/stint/stint/internal/formats/run"
)

// The bytes of a spool's lock file. Unlike flock, byte locks can be tested
// without being taken, and the kernel still frees them however their holder dies.
const (
	gateLock      = 0              // held while joining, leaving or removing the spool
	memberLock    = run.MemberLock // shared by every `stint run` of the spool
	collectorLock = 2              // held by the one that watches and packs
	packLock      = 3              // held while writing to the run folder
	spawnedLock   = 4              // shared by the members whose ranks were spawned
)

type lockFile struct{ *os.File }

func openLocks(dir string) (lockFile, error) {
	path := filepath.Join(dir, run.LockName)
	if isDangling(path) {
		_ = os.Remove(path) // opening reports the cause
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	return lockFile{file}, err
}

// fcntl returns the lock's type as the kernel left it. The file may be closed meanwhile.
func (f lockFile) fcntl(command int, kind int16, which int64) (int16, error) {
	raw, err := f.SyscallConn()
	if err != nil {
		return 0, err
	}
	lock := unix.Flock_t{Type: kind, Start: which, Len: 1}
	closed := raw.Control(func(fd uintptr) {
		for err = unix.EINTR; errors.Is(err, unix.EINTR); {
			err = unix.FcntlFlock(fd, command, &lock)
		}
	})
	return lock.Type, errors.Join(closed, os.NewSyscallError("lock", err))
}

func (f lockFile) lock(which int64) error {
	_, err := f.fcntl(unix.F_OFD_SETLKW, unix.F_WRLCK, which)
	return err
}

func (f lockFile) share(which int64) error {
	_, err := f.fcntl(unix.F_OFD_SETLKW, unix.F_RDLCK, which)
	return err
}

func (f lockFile) tryLock(which int64) bool {
	_, err := f.fcntl(unix.F_OFD_SETLK, unix.F_WRLCK, which)
	return err == nil
}

func (f lockFile) unlock(which int64) {
	_, _ = f.fcntl(unix.F_OFD_SETLK, unix.F_UNLCK, which) // failing that, closing does it
}

// heldByOthers errs on the side of yes, which removes nothing.
func (f lockFile) heldByOthers(which int64) bool {
	kind, err := f.fcntl(unix.F_OFD_GETLK, unix.F_WRLCK, which)
	return err != nil || kind != unix.F_UNLCK
}

// markRemoved tells those who have the file open that the spool was removed by its last user, and not by an outsider.
func (f lockFile) markRemoved() { _ = f.Truncate(1) } // this takes no space

// removed reports whether the spool went away while the caller waited for its gate.
func (f lockFile) removed() bool {
	info, err := f.Stat()
	return err != nil || info.Size() > 0
}
