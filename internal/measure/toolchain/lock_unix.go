//go:build unix

package toolchain

import (
	"errors"
	"os"
	"syscall"
)

// tryLock reports whether the caller may go ahead. It may on a file system
// without locks, since they only save work.
func tryLock(file *os.File) bool {
	return !errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
